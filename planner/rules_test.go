package planner_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/winsql/winsql"
	"github.com/winsql/winsql/planner"
)

// generator writes random window queries over t(id, a, b, c, x, y), whose keys tie often.
//
// Text in braces spells out what the order of ties is defined to be. A query must give the same rows
// with that text and without it.
type generator struct {
	*rand.Rand
	ties  string // the keys of the logical order of the rows so far
	specs [][2]string
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) some(most int, choices ...string) []string {
	g.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:g.IntN(most+1)]
}

func (g *generator) keys(choices ...string) string {
	keys := g.some(2, choices...)
	for i := range keys {
		keys[i] += g.pick("", "", "", " DESC", " NULLS LAST")
	}
	return strings.Join(keys, ", ")
}

// spec returns a partition and an order, which are often those of an earlier window.
func (g *generator) spec() (partition, order string) {
	if len(g.specs) == 0 || g.IntN(3) == 0 {
		g.specs = append(g.specs, [2]string{strings.Join(g.some(2, "a", "b", "c % 2"), ", "), g.keys("a", "b", "c", "id", "c % 2")})
	}
	spec := g.specs[g.IntN(len(g.specs))]
	if g.IntN(4) == 0 {
		spec[1], _, _ = strings.Cut(spec[1], ",")
	}
	return spec[0], spec[1]
}

func clause(keyword, text string) string {
	if text == "" {
		return ""
	}
	return " " + keyword + " " + text
}

func (g *generator) orderWithTies(order string) string {
	if order == "" {
		return "{ ORDER BY " + g.ties + "}"
	}
	return " ORDER BY " + order + "{, " + g.ties + "}"
}

func (g *generator) window() string {
	partition, order := g.spec()
	partition, value := clause("PARTITION BY", partition), g.pick("id", "c", "x", "y", "id + c")
	var call, frame string
	switch g.IntN(6) {
	case 0:
		return g.pick("rank()", "dense_rank()", "sum("+value+")", "count(*)") + " OVER (" + partition + clause("ORDER BY", order) + ")"
	case 1:
		return g.pick("max", "sum", "count") + "(" + value + ") OVER (" + partition + ")"
	case 2:
		call = "row_number()"
	case 3:
		call = g.pick("sum", "first", "last") + "(" + value + ")"
		frame = g.pick(" ROWS 1 PRECEDING", " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
	default:
		call = g.pick("lag", "lead") + "(" + value + ")"
	}
	return call + " OVER (" + partition + g.orderWithTies(order) + frame + ")"
}

func (g *generator) condition() string {
	return strings.Join(g.some(2, "a = 1", "b <> 0", "c IN (1, 2, 5)", "id > 5", "x <= 2", "y < 4", "x = 1", "a IS NOT NULL", "(b <> 0 AND 6 / b > 2)"), " AND ")
}

// ordering returns an ORDER BY, which is often that of a window, and a LIMIT.
func (g *generator) ordering() string {
	order := g.keys("a", "b", "c")
	if g.IntN(2) == 0 {
		partition, keys := g.spec()
		order = strings.Trim(partition+", "+keys, ", ")
	}
	if order == "" {
		order = "c"
	}
	text := g.orderWithTies(order)
	g.ties = order + ", " + g.ties
	return text + g.pick("", "", " LIMIT 7", " LIMIT 20 OFFSET 2")
}

func (g *generator) relation(depth int) string {
	if depth == 0 {
		return "t"
	}
	from := g.relation(depth - 1)
	query := fmt.Sprintf("SELECT id, a, b, c, %s AS x, %s AS y FROM %s%s", g.window(), g.window(), from, clause("WHERE", g.condition()))
	switch g.IntN(8) {
	case 0:
		query += " QUALIFY " + g.window() + " <= 2"
	case 1, 2:
		query += g.ordering()
	case 3:
		query += g.orderWithTies("") + " LIMIT 25"
	}
	return "(" + query + ")"
}

func (g *generator) query() string {
	from := g.relation(1+g.IntN(3)) + clause("WHERE", g.condition())
	if g.IntN(4) == 0 {
		aggregates := g.pick("count(DISTINCT x), sum(DISTINCT x)", "sum(y)", "first(x{ ORDER BY "+g.ties+"})")
		return "SELECT a, " + aggregates + " FROM " + from + " GROUP BY a ORDER BY a"
	}
	return "SELECT id, " + g.pick("x", "y", "x, y", "x + y + 1, (x + y) * 2") + " FROM " + from + g.ordering()
}

func open(t *testing.T, options string) *sql.DB {
	t.Helper()
	db, err := sql.Open("winsql", "?"+options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(`CREATE TABLE t AS SELECT id, nullif(id * 7 % 11 % 4, 3) AS a, id * id % 7 % 3 AS b,
		nullif(id * 5 % 13 % 6, 4) AS c, id % 5 AS x, id % 3 AS y FROM range(40)`); err != nil {
		t.Fatal(err)
	}
	return db
}

func rowsOf(t *testing.T, db *sql.DB, query string) (values []sql.NullInt64) {
	t.Helper()
	rows, err := db.Query(query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		row, into := make([]sql.NullInt64, len(names)), make([]any, len(names))
		for i := range row {
			into[i] = &row[i]
		}
		err = rows.Scan(into...)
		values = append(values, row...)
	}
	if err != nil || rows.Err() != nil {
		t.Fatalf("%s: %v %v", query, err, rows.Err())
	}
	return values
}

func TestRulesNeverChangeRows(t *testing.T) {
	naive := open(t, "disable_rules=all")
	databases := map[string]*sql.DB{}
	configurations := []string{"threads=1", "threads=3&batch_size=3", "disable_rules=all"}
	for _, rule := range planner.RuleNames() {
		configurations = append(configurations, "disable_rules="+rule)
	}
	for _, options := range configurations {
		databases[options] = open(t, options)
	}
	braces := regexp.MustCompile(`\{.*?\}`)
	for seed := range 300 {
		text := (&generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), ties: "id"}).query()
		want := rowsOf(t, naive, strings.NewReplacer("{", "", "}", "").Replace(text))
		query := braces.ReplaceAllString(text, "")
		for _, options := range []string{configurations[0], configurations[1+seed%(len(configurations)-1)]} {
			if got := rowsOf(t, databases[options], query); !slices.Equal(got, want) {
				t.Fatalf("seed %d with %s: %s\ngot  %v\nwant %v", seed, options, text, got, want)
			}
		}
	}
}
