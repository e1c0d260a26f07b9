package frame_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/winsql/winsql/frame"
)

func TestTransformations(t *testing.T) {
	db := open(t)
	left := FromRows(db, []string{"id", "x"}, []Value{1, "a"}, []Value{2, "b"}, []Value{3, "b"})
	right := FromRows(db, []string{"id", "y"}, []Value{2, 0.5}, []Value{4, nil})
	ids, id := Range(db, 0, 4), Col("id")
	day := Call("timestamp_seconds", id.Mul(86400))
	for want, df := range map[string]DataFrame{
		"[10 a][20 b]":            left.WithColumn("ID", id.Mul(10)).Limit(2),
		"[b]":                     left.WithColumnRenamed("x", "z").Drop("id", "absent").Filter(Col("z").Ne("a")).Distinct(),
		"[2]":                     ids.OrderBy(id.Desc()).Limit(2).Filter(id.Lt(3)),
		"[1]":                     ids.Filter(id.Eq(0).Or(id.Eq(1))).Filter(id.Gt(0)),
		"[a 1][b 2]":              left.GroupBy("x").Count().OrderBy("x"),
		"[7 4]":                   ids.GroupBy(Lit(7)).Count(),
		"[2 2]":                   left.Agg(Count("x").Distinct(), Count("*").Filter(id.Between(2, 3))),
		"[2 b 0.5]":               left.JoinUsing(right, []string{"id"}, Inner),
		"[a <nil>][b 2][b <nil>]": left.Alias("l").Join(right.Alias("r"), Col("l.id").Eq(Col("r.id")), Left).Select("x", "r.id").OrderBy("l.id"),
		"[0][3]":                  ids.JoinUsing(left.Limit(2), []string{"id"}, LeftAnti).OrderBy("id"),
		"[12]":                    ids.CrossJoin(left).Agg(Count("*")),
		"[0][0][1]":               ids.Limit(1).Union(ids.Limit(2)),
		"[0]":                     ids.Except(left.Select("id")).Intersect(ids),
		"[6]":                     ids.Repartition(8, "id").Agg(Sum("id")),
		"[3][5][3][<nil>]":        ids.Select(Sum("id").Over(OrderBy("id").RowsBetween(1, 2))).OrderBy("id"),
		"[<nil>][0][1][3]":        ids.Select(Sum("id").Over(OrderBy(day).RangeBetween(-48*time.Hour, -time.Second))).OrderBy("id"),
		"[6][6][5][3]":            ids.Select(Sum("id").Over(OrderBy("id").RangeBetween(CurrentRow, UnboundedFollowing))).OrderBy("id"),
		"[<nil>][one]":            ids.Limit(2).Select(When(id.IsIn(1, 9), "one").When(id.IsNull(), "none")),
		"[-Inf NaN 1e-300 -9223372036854775808 2 3]": ids.Limit(1).Select(Lit(math.Inf(-1)), Lit(math.NaN()), Lit(1e-300), Lit(int64(math.MinInt64)),
			Lit([]int{1, 2}).Item(1), Struct(Lit(3).As("a.b")).Field("a.b")),
	} {
		if got := values(t, df); got != want {
			text, _ := df.SQL(t.Context())
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestNoNameOrValueIsReadAsSQL(t *testing.T) {
	db := open(t)
	pieces := rapid.SampledFrom([]string{"'", "`", `"`, `\`, "--", "/*", "*/", ";", "?", ":a", "$1", ".", " ", "\n", "\x00", "select", "null", "é", "1", `\u0041`, "%"})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(r *rapid.T) {
		name, value := text.Draw(r, "name"), text.Draw(r, "value")
		quoted := "`" + strings.ReplaceAll(name, "`", "``") + "`"
		df := Range(db, 0, 1).WithColumn(name, value).Alias(name).Select(quoted + "." + quoted)
		if err := df.CreateOrReplaceTempView(t.Context(), name); err != nil {
			r.Fatal(err)
		}
		rows, err := Table(db, quoted).Filter(Col(quoted).Eq(value)).Collect(t.Context())
		if err != nil || len(rows) != 1 || rows[0].Get(name) != value {
			r.Fatalf("got %q, %v", rows, err)
		}
		if _, err := df.Select(Call(name, 1)).Collect(t.Context()); err == nil && name != "%" {
			r.Fatalf("%q was taken for a function", name)
		}
	})
}

func TestMistakesSurfaceAtTheAction(t *testing.T) {
	ids := Range(open(t), 0, 1)
	for part, df := range map[string]DataFrame{
		"chan int":       ids.WithColumn("a", Col("id").Add(make(chan int))).Limit(1),
		"needs a call":   ids.Select(Col("id").Over(Window{})),
		"nonesuch":       ids.Select(Sum("id").Over(PartitionBy(Col("id").Cast("nonesuch")))),
		"zero Column":    ids.Join(ids, Column{}, Inner),
		"zero DataFrame": ids.Union(DataFrame{}),
		"one query":      SQL(nil, "DROP TABLE t"),
	} {
		if _, err := df.Collect(t.Context()); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestCache(t *testing.T) {
	db, ctx := open(t), t.Context()
	must(t, Range(db, 0, 3).SaveAsTable(ctx, "t"))
	cached, err := Table(db, "t").Cache(ctx)
	must(t, err)
	_, err = db.Exec("DELETE FROM t")
	must(t, err)
	if n, err := cached.Count(ctx); n != 3 || err != nil {
		t.Errorf("got %d rows, %v", n, err)
	}
	if names, err := cached.Columns(ctx); !slices.Equal(names, []string{"id"}) {
		t.Errorf("got %q, %v", names, err)
	}
	must(t, cached.Unpersist(ctx))
	if _, err := cached.Count(ctx); err == nil {
		t.Error("the rows outlived Unpersist")
	}
}
