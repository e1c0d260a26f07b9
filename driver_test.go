package winsql_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/jmoiron/sqlx"
	"github.com/shopspring/decimal"

	"github.com/winsql/winsql"
)

const numbers = "CREATE TABLE t AS SELECT id, id * 10 AS v FROM range(1, 5)"

func TestPoolSharesOneDatabase(t *testing.T) {
	db := open(t, "")
	db.SetMaxIdleConns(0)
	execute(t, db, numbers+"; CREATE TEMPORARY VIEW big AS SELECT * FROM t WHERE v > 20")
	expect(t, db, "2", "SELECT count(*) FROM big")
	expectError(t, failure(open(t, ":memory:").Exec("SELECT * FROM t")), winsql.KindName, `"t"`)
}

func TestBadDataSourceNames(t *testing.T) {
	for dsn, part := range map[string]string{
		"?thread=2": `did you mean "threads"`, "?threads=0": "threads", "?memory_limit=lots": "not a size", "?mode=x": "ro or rw",
		"?disable_rules=nonesuch": "nonesuch", "?files=" + filepath.Join(t.TempDir(), "absent"): "absent",
	} {
		_, err := winsql.Open(dsn)
		e, _ := errors.AsType[*winsql.Error](err)
		if e == nil {
			t.Fatalf("%s: got %v", dsn, err)
		}
		expectError(t, err, e.Kind, part)
	}
}

func TestParameters(t *testing.T) {
	db := open(t, "", numbers)
	expect(t, db, "-1; -1; 10", "SELECT lag(v, ?, ?) OVER (ORDER BY id) FROM t LIMIT ?", 2, -1, 3)
	expect(t, db, "30; 50", "SELECT sum(v) OVER (ORDER BY id ROWS $1 PRECEDING) FROM t LIMIT $2 OFFSET $1", 1, 2)
	expect(t, db, "2 2", "SELECT id, :low FROM t WHERE id BETWEEN :low AND :high", sql.Named("high", 2), sql.Named("low", 2))
	expect(t, db, "1; 3", "SELECT id FROM t WHERE array_contains(?, id)", []int{3, 1})
	expect(t, db, "10; 20; 30; 40", "SELECT sum(v) OVER (ORDER BY timestamp_seconds(id) RANGE ? PRECEDING) FROM t", time.Millisecond)
	type level uint8
	name := "x"
	for _, c := range []struct {
		arg  any
		want string
	}{
		{nil, "void <nil>"}, {true, "boolean true"}, {level(3), "bigint 3"}, {float32(1.5), "double 1.5"}, {&name, "string x"},
		{(*string)(nil), "void <nil>"}, {[]byte("a"), "binary a"}, {uint64(math.MaxUint64), "decimal(20,0) 18446744073709551615"},
		{sql.NullInt32{Int32: 4, Valid: true}, "bigint 4"}, {decimal.RequireFromString("-0.050"), "decimal(3,3) -0.050"},
		{apd.New(12, 2), "decimal(4,0) 1200"}, {[]any{1, nil, 2.5}, "array<double> [1.0, null, 2.5]"},
		{struct{ A, B int32 }{1, 2}, "struct<A:int,B:int> {1, 2}"}, {map[string]any{"b": 1, "a": "x"}, "struct<a:string,b:bigint> {x, 1}"},
		{time.Date(2024, 3, 1, 1, 0, 0, 1500, time.FixedZone("", 7200)), "timestamp 2024-02-29 23:00:00.000001"},
	} {
		expect(t, db, c.want, "SELECT typeof($1), CAST($1 AS STRING)", c.arg)
	}
	cycle := []any{nil}
	cycle[0] = cycle
	expectError(t, failure(db.Exec("SELECT ?", cycle)), winsql.KindLimit, "nested")
	expectError(t, failure(db.Exec("SELECT ?", make(chan int))), winsql.KindType, "argument 1")
	expectError(t, failure(db.Exec("SELECT ?, ?", 1)), winsql.KindQuery, "expected 2 arguments")
	expectError(t, failure(db.Exec("SELECT 1", 1)), winsql.KindQuery, "expected 0 arguments")
	expectError(t, failure(db.Exec("SELECT :a", sql.Named("b", 1))), winsql.KindQuery, `"a"`)
	expectError(t, failure(db.Exec("CREATE VIEW p AS SELECT ?", 1)), winsql.KindQuery, "parameters")
}

func TestScripts(t *testing.T) {
	db := open(t, "")
	n, err := execute(t, db, `CREATE TABLE t (a INT); INSERT INTO t VALUES (?), (?); UPDATE t SET a = a + ? WHERE a = 1`, 1, 2, 10).RowsAffected()
	if n != 3 || err != nil {
		t.Errorf("affected %d, %v", n, err)
	}
	expect(t, db, "11; 2; 5; 5", "INSERT INTO t VALUES ($1); INSERT INTO t VALUES ($1); SELECT * FROM t", 5)

	_, err = db.Exec("DELETE FROM t;\nSELECT 1,\n  b FROM t; DROP TABLE t")
	if e, _ := errors.AsType[*winsql.Error](err); e == nil || e.Kind != winsql.KindName || e.Line != 3 || e.Column != 3 {
		t.Errorf("got %#v", err)
	}
	expect(t, db, "0", "SELECT count(*) FROM t")
	expectError(t, failure(db.Exec("SELECT 1 / id FROM range(3)")), winsql.KindData, "line 1, column 10")
}

func TestPreparedStatementFollowsChanges(t *testing.T) {
	db := open(t, "", numbers)
	stmt, err := db.Prepare("SELECT *, lag(id) OVER (ORDER BY id) FROM t WHERE id <= ? ORDER BY id")
	must(t, err)
	for _, step := range []struct{ change, want string }{
		{"SELECT 1", "1 10 <nil>; 2 20 1"},
		{"INSERT INTO t VALUES (0, 5)", "0 5 <nil>; 1 10 0; 2 20 1"},
		{"ALTER TABLE t DROP COLUMN v", "0 <nil>; 1 0; 2 1"},
		{"DROP TABLE t; CREATE VIEW t AS SELECT 'x' AS s, 1.5 AS id", "x 1.5 <nil>"},
	} {
		execute(t, db, step.change)
		for _, arg := range []any{2, 2.0} {
			rows, err := stmt.Query(arg)
			if got, err := dump(rows, err); got != step.want || err != nil {
				t.Errorf("after %s: got %q, %v", step.change, got, err)
			}
		}
	}
}

func TestCachedPlansDoNotFreezeTime(t *testing.T) {
	db := open(t, "")
	var first, second time.Time
	must(t, db.QueryRow("SELECT now()").Scan(&first))
	time.Sleep(2 * time.Millisecond)
	must(t, db.QueryRow("SELECT now()").Scan(&second))
	if !second.After(first) {
		t.Errorf("now() went from %v to %v", first, second)
	}
}

// INSERT ... VALUES has a short path, which must agree with INSERT ... SELECT on values and on failures.
func TestRowInsertAgreesWithTheExecutor(t *testing.T) {
	const columns = "(i TINYINT NOT NULL, d DECIMAL(4,1), s STRING DEFAULT 'none', day DATE, f DOUBLE DEFAULT -1)"
	db := open(t, "", "CREATE TABLE a "+columns, "CREATE TABLE b "+columns)
	tx := begin(t, db, nil)
	values := [][]any{{1, 2, 3, 300, nil, "7", 2.9}, {nil, 1.25, 12, "3.14", 1e9}, {nil, "2024-05-06", time.Unix(1e9, 0), true}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var args []any
		for _, choices := range values {
			args = append(args, choices[random.IntN(len(choices))])
		}
		_, short := tx.Exec("INSERT INTO a (i, d, day) VALUES (?, ?, ?)", args...)
		_, long := tx.Exec("INSERT INTO b (i, d, day) SELECT ?, ?, ?", args...)
		if (short == nil) != (long == nil) {
			t.Fatalf("%v: %v against %v", args, short, long)
		}
	}
	must(t, tx.Commit())
	want, err := dump(db.Query("SELECT * FROM b"))
	if err != nil || want == "" {
		t.Fatal(want, err)
	}
	expect(t, db, want, "SELECT * FROM a")
}

func TestScanning(t *testing.T) {
	db := open(t, "")
	type point struct {
		X    float64
		Tags []string
		When *time.Time
	}
	var (
		f         float64
		s         string
		spring    decimal.Decimal
		cockroach apd.Decimal
		day, at   time.Time
		loose     map[string]any
		list      []any
		typed     point
		ints      []*int
	)
	must(t, db.QueryRow(`SELECT d, d, d, d, DATE '1969-12-31', TIMESTAMP '2024-01-01' + INTERVAL 1 HOUR, p, a, p, a FROM (SELECT
		12.50 AS d, named_struct('x', 1.5, 'tags', array('a'), 'when', NULL) AS p, array(1, NULL) AS a)`).
		Scan(&f, &s, &spring, &cockroach, &day, &at, &loose, &list, winsql.Into(&typed), winsql.Into(&ints)))
	got := []any{f, s, spring.String(), cockroach.String(), day, at, loose, list, typed, ints}
	want := []any{
		12.5, "12.50", "12.5", "12.50", time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), time.Date(2024, 1, 1, 1, 0, 0, 0, time.UTC),
		map[string]any{"x": "1.5", "tags": []any{"a"}, "when": nil}, []any{int64(1), nil}, point{1.5, []string{"a"}, nil}, []*int{new(1), nil},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestIntoDuration(t *testing.T) {
	db := open(t, "")
	for text, want := range map[string]time.Duration{
		"INTERVAL 90 MINUTE": 90 * time.Minute, "-INTERVAL 2 DAY": -48 * time.Hour,
		"TIMESTAMP '2024-01-02 00:00:01.5' - TIMESTAMP '2024-01-01'": 24*time.Hour + 1500*time.Millisecond,
	} {
		var got time.Duration
		if err := db.QueryRow("SELECT " + text).Scan(winsql.Into(&got)); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestScannedValuesOutliveTheirRows(t *testing.T) {
	rows, err := open(t, "?batch_size=300").Query("SELECT id * 1000, CAST(id AS STRING) FROM range(5000)")
	must(t, err)
	var kept [][2]any
	for rows.Next() {
		var row [2]any
		must(t, rows.Scan(&row[0], &row[1]))
		kept = append(kept, row)
	}
	runtime.GC()
	for i, row := range kept {
		if row[0] != int64(i*1000) || row[1] != strconv.Itoa(i) {
			t.Fatalf("row %d is %v", i, row)
		}
	}
	if len(kept) != 5000 {
		t.Errorf("got %d rows, %v", len(kept), rows.Err())
	}
}

func TestColumnTypes(t *testing.T) {
	rows, err := open(t, "").Query("SELECT 1 AS i, 1.50 AS d, DATE '2024-01-01' AS day, array(named_struct('a b', 1.5)) AS list")
	must(t, err)
	defer rows.Close()
	types, err := rows.ColumnTypes()
	must(t, err)
	var got []string
	for _, c := range types {
		precision, scale, _ := c.DecimalSize()
		got = append(got, fmt.Sprint(c.Name(), " ", c.DatabaseTypeName(), " ", c.ScanType(), precision, scale))
	}
	want := []string{"i INT int64 0 0", "d DECIMAL string 3 2", "day DATE time.Time 0 0", "list ARRAY<STRUCT<`a b`: DECIMAL(2,1)>> []interface {} 0 0"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFileAccess(t *testing.T) {
	inside, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret.csv")
	must(t, os.WriteFile(outside, []byte("a\n1\n"), 0o600))
	closed, confined := open(t, ""), open(t, filepath.Join(inside, "db")+"?files="+inside)
	for _, db := range []*sql.DB{closed, confined} {
		expectError(t, failure(db.Exec("SELECT * FROM read_csv(?)", outside)), winsql.KindFile, "files=")
		expectError(t, failure(db.Exec("COPY (SELECT 1) TO r'"+outside+"'")), winsql.KindFile, "files=")
		expectError(t, failure(db.Exec("SET files = '/'")), winsql.KindName, "cannot set")
	}
	expectError(t, failure(confined.Exec("COPY (SELECT 1) TO 'db' (format csv)")), winsql.KindFile, "own file")
	if n, _ := execute(t, confined, "COPY (SELECT * FROM range(?)) TO 'out.csv'", 3).RowsAffected(); n != 3 {
		t.Errorf("copied %d rows", n)
	}
	expect(t, confined, "3", "CREATE TABLE loaded (n INT); COPY loaded FROM 'out.csv'; SELECT sum(n) FROM loaded")

	must(t, winsql.RegisterFile(t.Context(), closed, "chosen", outside))
	expect(t, closed, "1", "SELECT a FROM chosen")
	must(t, os.WriteFile(outside, []byte("a\nnew\n"), 0o600))
	expect(t, closed, "new", "SELECT a FROM chosen")
	expectError(t, winsql.RegisterFile(t.Context(), closed, "absent", outside+"x"), winsql.KindFile, "secret.csvx")
}

func TestDatabaseFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.winsql")
	db := open(t, path, numbers, "CREATE VIEW kept AS SELECT sum(v) FROM t", "CREATE TEMPORARY VIEW gone AS SELECT 1")
	expectError(t, failure(db.Exec("CREATE VIEW broken AS SELECT * FROM gone")), winsql.KindQuery, "temporary")
	execute(t, begin(t, db, nil), "DELETE FROM t")
	must(t, db.Close())

	db = open(t, path+"?mode=ro")
	expect(t, db, "kept view; t table", "SHOW TABLES")
	expect(t, db, "100", "SELECT * FROM kept")
	expectError(t, failure(db.Exec("INSERT INTO t VALUES (?, 1)", 1)), winsql.KindTransaction, "read-only")
}

func TestSqlx(t *testing.T) {
	type price struct {
		Ticker string
		Close  float64
		Prev   *float64 `db:"prev_close"`
	}
	db := sqlx.MustConnect("winsql", "")
	defer db.Close()
	db.MustExec("CREATE TABLE prices (ticker STRING, close DECIMAL(6,2))")
	must(t, failure(db.NamedExec("INSERT INTO prices (ticker, close) VALUES (:ticker, :close)", []price{{"A", 1.5, nil}, {"A", 2, nil}})))
	must(t, winsql.Append(t.Context(), db, "prices", []struct{ Ticker string }{{"B"}}))
	query, args, err := sqlx.In("SELECT *, lag(close) OVER (ORDER BY close) AS prev_close FROM prices WHERE ticker IN (?)", []string{"A", "C"})
	must(t, err)
	var got []price
	must(t, db.Select(&got, db.Rebind(query), args...))
	if want := []price{{"A", 1.5, nil}, {"A", 2, new(1.5)}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestLargeJoinOnDistantKeys(t *testing.T) {
	expect(t, open(t, "?threads=3"), "1100000 0", `SELECT count(*), sum(abs(a.id - b.id)) FROM range(1200000) a
		JOIN (SELECT id, id * 1000003 AS k FROM range(100000, 1200000)) b ON a.id * 1000003 = b.k`)
}
