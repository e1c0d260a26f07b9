package window_test

import (
	"database/sql"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	_ "github.com/winsql/winsql"
)

var seeds = flag.Uint64("seeds", 8, "how many random tables to try")

// call is a window call, with @ for its OVER clause, and its definition.
type call struct {
	sql    string
	key    string // the order key, if not o
	framed bool
	want   func(view) float64
}

func overFrame(sql string, want func(xs []float64) float64) call {
	return call{sql: sql, framed: true, want: func(v view) float64 { return want(xs(v.frame())) }}
}

func overKnown(sql string, want func(xs []float64) float64) call {
	return overFrame(sql, func(values []float64) float64 { return want(known(values)) })
}

func digestOf(text string) string {
	return strings.ReplaceAll("coalesce(length($) + 1000 * instr($, '1 2') + 1000000 * instr($, '3'), 0)", "$", text)
}

func offsetCalls(r *rand.Rand) []call {
	k := pick(r, -30, -2, -1, 0, 1, 1, 2, 5, 30, 1<<40)
	at := float64(k)
	return []call{
		{sql: "lag(x) @", want: func(v view) float64 { return v.lag(1, false, null) }},
		{sql: fmt.Sprintf("lag(x, %d, -id) @", k), want: func(v view) float64 { return v.lag(at, false, -v.current().id) }},
		{sql: fmt.Sprintf("CAST(lead(s, %d, '-1') @ AS INT)", k), want: func(v view) float64 { return v.lag(-at, false, -1) }},
		{sql: fmt.Sprintf("(lag(named_struct('a', array(x)), %d) @).a[0]", k), want: func(v view) float64 { return v.lag(at, false, null) }},
		{sql: fmt.Sprintf("lag(x, %d, 0.5) IGNORE NULLS @", k), want: func(v view) float64 { return v.lag(at, true, 0.5) }},
		{sql: "lead(x, n - 2) @", want: func(v view) float64 { return v.lag(2-v.current().n, false, null) }},
		{sql: "lag(x, x - 3, -1 IGNORE NULLS) @", want: func(v view) float64 { return v.lag(v.current().x-3, true, -1) }},
		{sql: "lag(x, INTERVAL 20 DAYS, -1) @", key: "d", want: func(v view) float64 { return v.lagByTime(0, 0, 20) }},
		{sql: "lead(x, INTERVAL 1 MONTH, -1) @", key: "d", want: func(v view) float64 { return v.lagByTime(0, -1, 0) }},
		{sql: "lag(lead(x) @ + 1) @", want: func(v view) float64 { return nth([]float64{null}, v.at, v.current().x+1) }},
	}
}

func sequenceCalls(r *rand.Rand) []call {
	k := 1 + r.IntN(7)
	return []call{
		{sql: "row_number() @", want: func(v view) float64 { return float64(v.at + 1) }},
		{sql: "rank() @", want: func(v view) float64 { return v.groupsBefore(v.groups[v.at]) + 1 }},
		{sql: "dense_rank() @", want: func(v view) float64 { return float64(v.groups[v.at] + 1) }},
		{sql: "percent_rank() @", want: func(v view) float64 { return v.groupsBefore(v.groups[v.at]) / float64(max(1, len(v.rows)-1)) }},
		{sql: "cume_dist() @", want: func(v view) float64 { return v.groupsBefore(v.groups[v.at]+1) / float64(len(v.rows)) }},
		{sql: fmt.Sprintf("ntile(%d) @", k), want: func(v view) float64 { return v.tile(k) }},
		{sql: "ntile(n + 1) @", want: func(v view) float64 { return v.tile(int(v.current().n) + 1) }},
		{sql: "ema(x, 0.25) @", want: func(v view) float64 { return v.ema(0.25) }},
		{sql: "fill(x) @", want: view.fill},
		{sql: "fill(x) @", key: "d", want: view.fill},
		{sql: fmt.Sprintf("session_id(%d) @", k/2), want: func(v view) float64 { return v.session(float64(k / 2)) }},
		{sql: "session_id(0.15) @", key: "o * 0.1", want: func(v view) float64 { return v.session(1.5) }},
		{sql: "session_id(INTERVAL 20 DAYS) @", key: "d", want: func(v view) float64 { return v.session(2) }},
	}
}

func frameCalls(r *rand.Rand) []call {
	k := 1 + r.IntN(3)
	size := func(values []float64) float64 { return float64(len(values)) }
	first := func(values []float64) float64 { return nth(values, 0, null) }
	last := func(values []float64) float64 { return nth(values, len(values)-1, null) }
	framed := func(sql string, want func(view) float64) call { return call{sql: sql, framed: true, want: want} }
	return []call{
		overFrame("count(*) @", size),
		overKnown("count(s) @", size),
		overKnown("sum(x) @", sum),
		overKnown("sum(x * 1e0) @", sum),
		overKnown("avg(CAST(x AS DECIMAL(30, 10))) @", func(values []float64) float64 { return sum(values) / size(values) }),
		overKnown("min(x) @", func(values []float64) float64 { return first(distinct(values)) }),
		overKnown("CAST(max(s) @ AS INT)", func(values []float64) float64 { return last(distinct(values)) }),
		overKnown("var_pop(x) @", variance),
		overKnown("median(x) @", func(values []float64) float64 { return quantile(values, 0.5) }),
		overKnown("(percentile(DISTINCT x, array(0.9, 0.25)) @)[1]", func(values []float64) float64 { return quantile(distinct(values), 0.25) }),
		overKnown("mode(x) @", mode),
		overKnown("mad(x) @", medianDeviation),
		overKnown("mad(DISTINCT x * x) FILTER (WHERE x > 0) @", func(values []float64) float64 {
			var squares []float64
			for _, x := range distinct(values) {
				if x > 0 {
					squares = append(squares, x*x)
				}
			}
			return medianDeviation(squares)
		}),
		overKnown("entropy(s) @", entropy),
		overKnown("entropy(DISTINCT x) @", func(values []float64) float64 { return entropy(distinct(values)) }),
		overKnown("sem(x) @", func(values []float64) float64 { return math.Sqrt(variance(values) / size(values)) }),
		overKnown("kurtosis_pop(x) @", kurtosis),
		framed("weighted_avg(x, n) @", func(v view) float64 { return meanByN(v.frame()) }),
		overKnown("count(DISTINCT s) @", func(values []float64) float64 { return size(distinct(values)) }),
		overKnown("sum(DISTINCT x) @", func(values []float64) float64 { return sum(distinct(values)) }),
		overKnown(digestOf("string_agg(s, ' ') @"), digest),
		overKnown(digestOf("array_join(collect_set(s) @, ' ')"), func(values []float64) float64 { return digest(distinct(values)) }),
		overFrame("first_value(x) @", first),
		overKnown("last(x, true) @", last),
		overFrame(fmt.Sprintf("nth_value(x, %d) @", k), func(values []float64) float64 { return nth(values, k-1, null) }),
		overKnown(fmt.Sprintf("nth_value(x, %d) FROM LAST IGNORE NULLS @", k), func(values []float64) float64 { return nth(values, len(values)-k, null) }),
		framed("sum(x) FILTER (WHERE n > 1) @", func(v view) float64 { return sum(known(xs(where(v.frame(), func(r row) bool { return r.n > 1 })))) }),
		framed("min_by(x, n) @", func(v view) float64 { return last(xs(byN(v.frame()))) }),
		framed("arg_max(x, n) @", func(v view) float64 { return first(known(xs(byN(v.frame())))) }),
		framed("arg_max_null(x, n) @", func(v view) float64 { return first(xs(byN(v.frame()))) }),
		framed("first_value(x ORDER BY n DESC) @", func(v view) float64 { return first(xs(byN(v.frame()))) }),
		framed("nth_value(x, 2 ORDER BY n DESC) @", func(v view) float64 { return nth(xs(byN(v.frame())), 1, null) }),
		framed(digestOf("string_agg(s, ' ' ORDER BY n DESC) @"), func(v view) float64 { return digest(known(xs(byN(v.frame())))) }),
		framed("row_number(ORDER BY n DESC) @", func(v view) float64 { return float64(v.placeByN() + 1) }),
		framed("lag(x ORDER BY n DESC) @", func(v view) float64 { return nth(xs(byN(v.frame())), v.placeByN()-1, null) }),
		framed("rank(ORDER BY n DESC) @", func(v view) float64 {
			return float64(1 + len(where(v.frame(), func(r row) bool { return r.n > v.current().n })))
		}),
	}
}

func randomTable(r *rand.Rand) (table []row, insert string) {
	rows, keys, nulls := 1+r.IntN(pick(r, 20, 150, 150)), pick(r, 5, 60, 300), pick(r, 0, 0.1, 0.6)
	maybe := func(n int, nulls float64) float64 {
		if r.Float64() < nulls {
			return null
		}
		return float64(r.IntN(n))
	}
	for range rows {
		table = append(table, row{g: maybe(1+r.IntN(2)*r.IntN(6), 0.05), o: maybe(keys, nulls/4), x: maybe(10, nulls), n: maybe(6, 0)})
	}
	if r.IntN(3) == 0 {
		slices.SortStableFunc(table, func(a, b row) int { return ordering{}.compare(a.o, b.o) })
	}
	values := make([]string, rows)
	for i := range table {
		table[i].id = float64(i)
		values[i] = strings.ReplaceAll(fmt.Sprintf("(%d, %v, %v, %v, %v)", i, table[i].g, table[i].o, table[i].x, table[i].n), "NaN", "NULL")
	}
	return table, `CREATE TABLE raw (id INT, g INT, o INT, x INT, n INT); INSERT INTO raw VALUES ` + strings.Join(values, ", ") +
		`; CREATE TABLE t AS SELECT *, CAST(x AS STRING) AS s, DATE '2023-12-31' + 10 * o AS d FROM raw`
}

func TestWindowsAgreeWithTheirDefinitions(t *testing.T) {
	settings := []string{"", "threads=1&batch_size=3", "threads=4&batch_size=3", "threads=1&batch_size=1", "threads=4&batch_size=1", "batch_size=1&memory_limit=1KB"}
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		table, insert := randomTable(r)
		var databases []*sql.DB
		for _, setting := range settings {
			databases = append(databases, open(t, setting, insert))
		}
		for _, c := range slices.Concat(offsetCalls(r), sequenceCalls(r), frameCalls(r)) {
			w := randomWindow(r)
			if c.key == "" {
				c.key = pick(r, "o", "o", "o * 1e0", "CAST(o AS DECIMAL(25, 1))")
			}
			query := "SELECT id, CAST(" + strings.ReplaceAll(c.sql, "@", "OVER w") + " AS DOUBLE) FROM t WINDOW w AS (" + w.sql(c.key, c.framed) + ")"
			want := make([]float64, len(table))
			for _, v := range w.views(table) {
				want[int(v.current().id)] = c.want(v)
			}
			for i, db := range databases {
				if problem := compare(db, query, want); problem != "" {
					t.Errorf("seed %d, settings %q: %s\n%s", seed, settings[i], problem, query)
					break
				}
			}
		}
	}
}

// Frames and partitions of thousands of rows take paths that small tables never reach.
func TestLongFramesAgreeWithTheirDefinitions(t *testing.T) {
	const rows = 3000
	values := make([]float64, rows)
	for i := range values {
		values[i] = float64(i * 7919 % 1009)
	}
	for _, setting := range []string{"", "threads=4&batch_size=5"} {
		db := open(t, setting, fmt.Sprintf("CREATE TABLE t AS SELECT id, id * 7919 %% 1009 AS x FROM range(%d) ORDER BY x", rows))
		for _, frame := range [][2]int{{-700, 0}, {-1500, 600}, {-rows, -3}, {2, rows}, {0, 513}, {-9, 0}, {20, 90}} {
			for sql, define := range map[string]func([]float64) float64{
				"sum": sum, "last_value": func(xs []float64) float64 { return nth(xs, len(xs)-1, null) },
				"first_value": func(xs []float64) float64 { return nth(xs, 0, null) }, "median": median,
			} {
				want := make([]float64, rows)
				for i := range want {
					want[i] = define(values[min(rows, max(0, i+frame[0])):max(0, min(rows, i+frame[1]+1))])
				}
				edgeOf := func(offset int) string {
					e := edge{direction: float64(sign(offset > 0)), offset: math.Abs(float64(offset))}
					if e.offset == rows {
						e.offset = math.Inf(1)
					}
					return strings.Replace(e.sql(), "0 PRECEDING", map[bool]string{true: "CURRENT ROW", false: "0 PRECEDING"}[offset == 0], 1)
				}
				query := fmt.Sprintf("SELECT id, %s(x) OVER (ORDER BY id ROWS BETWEEN %s AND %s) FROM t", sql, edgeOf(frame[0]), edgeOf(frame[1]))
				if problem := compare(db, query, want); problem != "" {
					t.Errorf("settings %q: %s\n%s", setting, problem, query)
				}
			}
		}
	}
}

// median counts its way to the middle of integers below 1009, which is quicker than sorting them.
func median(values []float64) float64 {
	var counts [1009]int
	for _, value := range values {
		counts[int(value)]++
	}
	middle, seen := 0.0, 0
	for value, count := range counts {
		for _, k := range []int{(len(values) - 1) / 2, len(values) / 2} {
			if seen <= k && k < seen+count {
				middle += float64(value) / 2
			}
		}
		seen += count
	}
	return nth([]float64{null}, len(values), middle)
}

func open(t *testing.T, setting, script string) *sql.DB {
	t.Helper()
	db, err := sql.Open("winsql", "?"+setting)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	return db
}

// compare runs a query of ids and values, and describes the first that is not as wanted.
func compare(db *sql.DB, query string, want []float64) string {
	rows, err := db.Query(query)
	if err != nil {
		return err.Error()
	}
	defer rows.Close()
	count := 0
	for ; rows.Next(); count++ {
		var id int
		var got sql.NullFloat64
		if err := rows.Scan(&id, &got); err != nil {
			return err.Error()
		}
		if got.Valid == isNull(want[id]) || got.Valid && !(math.Abs(got.Float64-want[id]) < 1e-9) {
			return fmt.Sprintf("row %d is %v, want %v", id, got, want[id])
		}
	}
	if rows.Err() != nil || count != len(want) {
		return fmt.Sprintf("%d rows, want %d: %v", count, len(want), rows.Err())
	}
	return ""
}
