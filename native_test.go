package winsql_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/winsql/winsql"
)

type audit struct{ By string }

type address struct {
	City string
	Zip  *int32
}

type everything struct {
	audit
	ID      int64 `db:"id"`
	Small   int8
	Huge    uint64
	Ratio   float32
	On      bool
	Data    []byte
	Note    *string
	Maybe   sql.NullInt64
	Day     time.Time `sqltype:"date"`
	Took    time.Duration
	Price   decimal.Decimal `sqltype:"decimal(8,2)"`
	Home    *address
	Visited []address
	Ignored func() `db:"-"`
}

func TestStructsMakeARoundTrip(t *testing.T) {
	db, ctx := open(t, "?batch_size=100"), t.Context()
	price := decimal.RequireFromString("-12.50")
	full := everything{
		audit{"me"}, 1, -8, math.MaxUint64, 0.5, true, []byte{0, 255}, new("note"), sql.NullInt64{Int64: 3, Valid: true},
		time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), time.Minute, price, &address{"Oslo", new(int32(150))}, []address{{"Rome", nil}, {}}, nil,
	}
	rows := slices.Repeat([]everything{full, {Price: price}, {Price: price, Visited: []address{}}}, 700)
	pointers := make([]*everything, len(rows))
	for i := range rows {
		pointers[i] = &rows[i]
	}
	must(t, winsql.Register(ctx, db, "slice", rows))
	must(t, winsql.Register(ctx, db, "pointers", pointers))
	must(t, winsql.RegisterSeq(ctx, db, "seq", slices.Values(rows)))
	execute(t, db, "CREATE TABLE stored AS SELECT * FROM slice LIMIT 0")
	must(t, winsql.Append(ctx, db, "stored", rows))
	for _, table := range []string{"slice", "pointers", "seq", "stored"} {
		got, err := winsql.Collect[everything](ctx, db, "SELECT * FROM "+table)
		if err != nil || !reflect.DeepEqual(got, rows) {
			t.Errorf("%s: got %+v, %v", table, got[:min(3, len(got))], err)
		}
	}
	expect(t, db, "date decimal(8,2) 150 <nil>", "SELECT typeof(day), typeof(price), home.zip, visited[0].zip FROM slice WHERE id = 1 LIMIT 1")
}

func TestColumnsAreNotCopied(t *testing.T) {
	db, ctx := open(t, ""), t.Context()
	ids, names := make([]int64, 100_000), make([]string, 100_000)
	must(t, winsql.RegisterColumns(ctx, db, "t", winsql.Col("id", ids), winsql.Col("name", names), winsql.Col("f", make([]*float32, len(ids)))))
	execute(t, db, "CREATE TABLE copied AS SELECT * FROM t")
	ids[99_999], names[99_999] = 7, "last"
	expect(t, db, "7 last 0", "SELECT sum(id), max(name), count(f) FROM t")
	expect(t, db, "0", "SELECT sum(id) FROM copied")
	must(t, winsql.RegisterColumns(ctx, db, "t", winsql.Col("other", []bool{})))
	expect(t, db, "0", "SELECT count(other) FROM t")
	execute(t, db, "DROP TABLE t")
	expect(t, db, "copied table", "SHOW TABLES")
}

func TestRefusalsOfGoData(t *testing.T) {
	db, ctx := open(t, "", numbers), t.Context()
	type node struct{ Next *node }
	expectError(t, winsql.Register(ctx, db, "x", []node{}), winsql.KindType, "contains itself")
	expectError(t, winsql.Register(ctx, db, "x", []int{1}), winsql.KindType, "structs")
	expectError(t, winsql.Register(ctx, db, "x", []struct{ C chan int }{}), winsql.KindType, "field C")
	expectError(t, winsql.Register(ctx, db, "t", []audit{}), winsql.KindName, "exists")
	expectError(t, winsql.RegisterColumns(ctx, db, "x", winsql.Col("a", []int{1}), winsql.Col("b", []int{})), winsql.KindData, "column b")
	must(t, winsql.Register(ctx, db, "x", []*audit{nil}))
	expectError(t, failure(db.Exec("SELECT * FROM x")), winsql.KindData, "nil")
	expectError(t, failure(db.Exec("INSERT INTO x VALUES ('a')")), winsql.KindQuery, "x")

	expectError(t, failure(winsql.Collect[int](ctx, db, "SELECT CAST(NULL AS INT)")), winsql.KindData, "pointer")
	expectError(t, failure(winsql.Collect[int8](ctx, db, "SELECT 128")), winsql.KindData, "128 does not fit")
	expectError(t, failure(winsql.Collect[uint64](ctx, db, "SELECT -1")), winsql.KindData, "-1 does not fit")
	expectError(t, failure(winsql.Collect[int](ctx, db, "SELECT 1.5")), winsql.KindType, "cannot hold")
	expectError(t, failure(winsql.Collect[int](ctx, db, "SELECT 1, 2")), winsql.KindType, "2 columns")
	expectError(t, failure(winsql.Collect[audit](ctx, db, "SELECT 1 AS other")), winsql.KindName, `"other"`)
}

func TestAppend(t *testing.T) {
	db, ctx := open(t, "", "CREATE TABLE t (order_id INT PRIMARY KEY, day DATE, state STRING DEFAULT 'new')"), t.Context()
	type order struct {
		Day     string
		OrderID int
	}
	must(t, winsql.Append(ctx, db, "t", []order{{"2024-01-02", 1}}))
	must(t, winsql.AppendColumns(ctx, db, "T", winsql.Col("order_id", []int16{2})))
	expectError(t, winsql.Append(ctx, db, "t", []order{{"2024-01-03", 3}, {"2024-01-03", 1}}), winsql.KindConstraint, "1")
	expectError(t, winsql.Append(ctx, db, "t", []audit{{}}), winsql.KindName, "By")
	expect(t, db, "1 2 new; 2 <nil> new", "SELECT order_id, day(day), state FROM t")
}

func TestIterators(t *testing.T) {
	db, ctx := open(t, ""), t.Context()
	type row struct{ N int }
	returned := make(chan struct{})
	must(t, winsql.RegisterSeq(ctx, db, "endless", func(yield func(*row) bool) {
		for reused := new(row); yield(reused); {
			reused.N++
		}
		close(returned)
	}))
	expect(t, db, "0; 1; 2", "SELECT * FROM endless LIMIT 3")
	<-returned
	must(t, winsql.RegisterSeq2(ctx, db, "failing", func(yield func(row, error) bool) { yield(row{}, io.ErrUnexpectedEOF) }))
	if _, err := db.Exec("SELECT * FROM failing"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	must(t, winsql.RegisterSeq(ctx, db, "panicking", func(func(row) bool) { panic("oops") }))
	expectError(t, failure(db.Exec("SELECT * FROM panicking")), winsql.KindInternal, "oops")

	soon, cancel := context.WithCancel(ctx)
	must(t, winsql.RegisterSeq(ctx, db, "blocked", func(func(row) bool) {
		cancel()
		<-ctx.Done()
	}))
	expectError(t, failure(db.ExecContext(soon, "SELECT * FROM blocked")), winsql.KindCanceled, "stopped")
}

func TestBatches(t *testing.T) {
	var batches []winsql.Batch
	for batch, err := range winsql.Batches(t.Context(), open(t, "?batch_size=2"), "SELECT id, nullif(id, 2) / 2 AS half FROM range(?)", 4) {
		must(t, err)
		batches = append(batches, batch)
	}
	var got []any
	for _, batch := range batches {
		ids, _, err := winsql.Values[int32](batch, 0)
		must(t, err)
		halves, nulls, err := winsql.Values[float64](batch, 1)
		must(t, err)
		got = append(got, ids, halves, nulls)
	}
	if want := []any{[]int32{0, 1}, []float64{0, 0.5}, []bool(nil), []int32{2, 3}, []float64{0, 1.5}, []bool{true, false}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	_, _, err := winsql.Values[bool](batches[0], 1)
	expectError(t, err, winsql.KindType, "column half")
}

func TestScalarFunctions(t *testing.T) {
	db, ctx := open(t, "?threads=4", numbers), t.Context()
	type repeat struct {
		Text  string
		Times *int
	}
	must(t, winsql.RegisterFunc(ctx, db, "Again", func(in repeat) ([]string, error) {
		switch {
		case in.Times == nil:
			return []string{}, nil
		case *in.Times < 0:
			return nil, io.EOF
		}
		return slices.Repeat([]string{in.Text}, *in.Times), nil
	}))
	expect(t, db, "[1]; []; <nil>; [4 4 4 4]", "SELECT again(nullif(id, 3), nullif(id, 2)) FROM t")
	if _, err := db.Exec("SELECT again('a', -id) FROM t"); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	expectError(t, failure(db.Exec("SELECT again('a', 1.5)")), winsql.KindType, "argument 2")
	expectError(t, winsql.RegisterFunc(ctx, db, "lag", func(int) (int, error) { return 0, nil }), winsql.KindName, "built-in")

	for _, factor := range []int{2, 3} {
		must(t, winsql.RegisterFunc(ctx, db, "scale", func(n int) (int, error) { return factor * 1_000_000 / (1_000_000 - n), nil }))
		expect(t, db, "true", "SELECT scale(id) = ? FROM t LIMIT 1", factor)
	}
	for _, text := range []string{"SELECT scale(1000000)", "SELECT sum(scale(id)) FROM range(2000000)", "SELECT scale(id) FROM range(2000000)"} {
		expectError(t, failure(db.Exec(text)), winsql.KindInternal, "divide by zero")
	}
	expect(t, db, "4", count)
}

func TestAggregatesAgreeWithBuiltInOnes(t *testing.T) {
	for _, dsn := range []string{"?batch_size=3&threads=3", ""} {
		db := open(t, dsn, "CREATE TABLE t AS SELECT id, id % 3 AS k, nullif(CAST(id * 7 % 11 AS STRING), '4') AS s FROM range(200)")
		must(t, winsql.RegisterAggregate(t.Context(), db, "joined", winsql.Aggregate[string, string, string]{
			Lift:   func(s string) string { return s },
			Merge:  func(a, b string) string { return a + "," + b },
			Finish: func(s string) string { return s },
		}))
		for _, query := range []string{
			"SELECT F(s) FROM t GROUP BY k",
			"SELECT F(s) FROM t WHERE id < 0",
			"SELECT F(s) FILTER (WHERE k > 0) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING) FROM t",
			"SELECT F(s) OVER (PARTITION BY k ORDER BY id DESC) FROM t",
			"SELECT F(s) OVER (ORDER BY id ROWS BETWEEN k PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW) FROM t",
		} {
			want, err := dump(db.Query(strings.Replace(query, "F(s)", "string_agg(s, ',')", 1)))
			must(t, err)
			expect(t, db, want, strings.Replace(query, "F(s)", "joined(s)", 1))
		}
	}
}
