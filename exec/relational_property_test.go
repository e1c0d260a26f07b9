package exec_test

// Random joins and subqueries, each built together with a closure that answers it by nested loops.

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	_ "github.com/winsql/winsql"
)

// cell is an integer, or a truth value as 0 or 1.
type cell = sql.Null[int64]

func known(n int64) cell { return cell{V: n, Valid: true} }

func truth(b bool) cell {
	if b {
		return known(1)
	}
	return known(0)
}

func not(c cell) cell { return cell{V: 1 - c.V, Valid: c.Valid} }

func or(a, b cell) cell {
	switch {
	case a == truth(true) || b == truth(true):
		return truth(true)
	case a.Valid && b.Valid:
		return truth(false)
	}
	return cell{}
}

var comparisons = []string{"=", "=", "=", "<>", "<", ">="}

func compareCells(op string, a, b cell) cell {
	if op == "<=>" {
		return truth(a.Valid == b.Valid && (!a.Valid || a.V == b.V))
	}
	if !a.Valid || !b.Valid {
		return cell{}
	}
	return truth(map[string]bool{"=": a.V == b.V, "<>": a.V != b.V, "<": a.V < b.V, ">=": a.V >= b.V}[op])
}

const maxAliases = 24

// binding is the current row of each alias. Rows have the columns c0 and c1.
type binding [maxAliases][2]cell

type term struct {
	sql  string
	eval func(binding) cell
}

type source struct {
	sql     string
	aliases []int // those that it gives
	rows    func(binding) []binding
}

type relationalGenerator struct {
	*rand.Rand
	tables  [][][2]cell
	aliases int
}

func (g *relationalGenerator) column(aliases []int) term {
	alias, c := aliases[g.IntN(len(aliases))], g.IntN(2)
	return term{fmt.Sprintf("a%d.c%d", alias, c), func(b binding) cell { return b[alias][c] }}
}

func (g *relationalGenerator) table() source {
	alias, t := g.aliases, g.IntN(len(g.tables))
	g.aliases++
	return source{fmt.Sprintf("t%d a%d", t, alias), []int{alias}, func(b binding) (rows []binding) {
		for _, b[alias] = range g.tables[t] {
			rows = append(rows, b)
		}
		return rows
	}}
}

func (g *relationalGenerator) from(tables, depth int) source {
	if tables == 1 {
		return g.table()
	}
	n := 1 + g.IntN(tables-1)
	left, right := g.from(n, depth), g.from(tables-n, depth)
	kind := []string{"INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"}[g.IntN(7)]
	on, aliases := g.link(left.aliases, right.aliases, depth), slices.Concat(left.aliases, right.aliases)
	if len(right.aliases) > 1 || strings.Contains(right.sql, "JOIN") {
		right.sql = "(" + right.sql + ")"
	}
	if kind == "SEMI" || kind == "ANTI" {
		aliases = left.aliases
	}
	return source{fmt.Sprintf("%s %s JOIN %s ON %s", left.sql, kind, right.sql, on.sql), aliases, func(b binding) (rows []binding) {
		rights := right.rows(b)
		used := make([]bool, len(rights))
		for _, l := range left.rows(b) {
			var matches []binding
			for i, r := range rights {
				pair := l
				for _, alias := range right.aliases {
					pair[alias] = r[alias]
				}
				if on.eval(pair) == truth(true) {
					matches, used[i] = append(matches, pair), true
				}
			}
			switch {
			case matches == nil && (kind == "LEFT" || kind == "FULL" || kind == "ANTI"), matches != nil && kind == "SEMI":
				rows = append(rows, l)
			case kind != "ANTI":
				rows = append(rows, matches...)
			}
		}
		for i, r := range rights {
			if !used[i] && (kind == "RIGHT" || kind == "FULL") {
				rows = append(rows, r)
			}
		}
		return rows
	}}
}

func comparing(op string, a, b term) term {
	return term{fmt.Sprintf("(%s %s %s)", a.sql, op, b.sql), func(r binding) cell { return compareCells(op, a.eval(r), b.eval(r)) }}
}

func both(a, b term) term {
	return term{fmt.Sprintf("(%s AND %s)", a.sql, b.sql), func(r binding) cell { return not(or(not(a.eval(r)), not(b.eval(r)))) }}
}

// link returns a condition that mostly ties two sides together.
func (g *relationalGenerator) link(left, right []int, depth int) term {
	key := comparing([]string{"=", "=", "=", "<=>", "<"}[g.IntN(5)], g.column(left), g.column(right))
	switch g.IntN(5) {
	case 0:
		return g.condition(slices.Concat(left, right), depth)
	case 1, 2:
		return both(key, g.condition(slices.Concat(left, right), depth))
	}
	return key
}

func (s source) where(condition term) source {
	return source{s.sql + " WHERE " + condition.sql, s.aliases, func(b binding) []binding {
		return slices.DeleteFunc(s.rows(b), func(row binding) bool { return condition.eval(row) != truth(true) })
	}}
}

// subquery returns the text after SELECT, and the values of its one column.
func (g *relationalGenerator) subquery(outer []int, depth int) (value term, from string, values func(binding) []cell) {
	s := g.from(1+g.IntN(5)/4, 0)
	if g.IntN(4) == 0 {
		s = s.where(g.condition(s.aliases, depth-1))
	} else {
		s = s.where(g.link(outer, s.aliases, depth-1))
	}
	value = g.column(s.aliases)
	return value, s.sql, func(b binding) (cells []cell) {
		for _, row := range s.rows(b) {
			cells = append(cells, value.eval(row))
		}
		return cells
	}
}

func (g *relationalGenerator) canNest(depth int) bool { return depth > 0 && g.aliases < maxAliases-12 }

func (g *relationalGenerator) value(aliases []int, depth int) term {
	choice := g.IntN(8)
	if choice == 0 {
		n := g.Int64N(4)
		return term{fmt.Sprint(n), func(binding) cell { return known(n) }}
	}
	if choice > 3 || !g.canNest(depth) {
		return g.column(aliases)
	}
	value, from, values := g.subquery(aliases, depth)
	present := func(b binding) []cell { return slices.DeleteFunc(values(b), func(c cell) bool { return !c.Valid }) }
	if choice == 1 {
		return term{fmt.Sprintf("(SELECT count(%s) FROM %s)", value.sql, from), func(b binding) cell { return known(int64(len(present(b)))) }}
	}
	text := fmt.Sprintf("(SELECT max(%s) FROM %s)", value.sql, from)
	if choice == 2 {
		text = fmt.Sprintf("(SELECT %s FROM %s ORDER BY 1 DESC LIMIT 1)", value.sql, from)
	}
	return term{text, func(b binding) cell {
		return slices.MaxFunc(append(present(b), cell{V: -1}), func(a, b cell) int { return cmp.Compare(a.V, b.V) })
	}}
}

func (g *relationalGenerator) condition(aliases []int, depth int) term {
	choice := g.IntN(12)
	if choice < 6 && g.canNest(depth) {
		return g.quantified(aliases, depth)
	}
	switch choice {
	case 6:
		return both(g.condition(aliases, depth), g.condition(aliases, depth))
	case 7:
		a, b := g.condition(aliases, depth), g.condition(aliases, depth)
		return term{fmt.Sprintf("(%s OR %s)", a.sql, b.sql), func(r binding) cell { return or(a.eval(r), b.eval(r)) }}
	case 8:
		a := g.value(aliases, depth)
		return term{fmt.Sprintf("(%s IS NULL)", a.sql), func(r binding) cell { return truth(!a.eval(r).Valid) }}
	}
	return comparing(comparisons[g.IntN(len(comparisons))], g.column(aliases), g.value(aliases, depth))
}

func (g *relationalGenerator) quantified(aliases []int, depth int) term {
	x, op := g.column(aliases), comparisons[g.IntN(len(comparisons))]
	value, from, values := g.subquery(aliases, depth)
	query := fmt.Sprintf("(SELECT %s%s FROM %s)", []string{"", "", "DISTINCT "}[g.IntN(3)], value.sql, from)
	fold := func(op string, each func(cell) cell) func(binding) cell {
		return func(b binding) cell {
			result := truth(false)
			for _, v := range values(b) {
				result = or(result, each(compareCells(op, x.eval(b), v)))
			}
			return result
		}
	}
	same := func(c cell) cell { return c }
	t := []term{
		{"(EXISTS " + query + ")", func(b binding) cell { return truth(len(values(b)) > 0) }},
		{fmt.Sprintf("(%s IN %s)", x.sql, query), fold("=", same)},
		{fmt.Sprintf("(%s %s ANY %s)", x.sql, op, query), fold(op, same)},
		{fmt.Sprintf("(NOT (%s %s ALL %s))", x.sql, op, query), fold(op, not)},
	}[g.IntN(4)]
	if g.IntN(2) == 0 {
		return term{"(NOT " + t.sql + ")", func(b binding) cell { return not(t.eval(b)) }}
	}
	return t
}

func spell(c cell) string {
	if c.Valid {
		return fmt.Sprint(c.V)
	}
	return "NULL"
}

func (g *relationalGenerator) createTables() (script string) {
	for t, size := range []int{0, 3, 5, 8, 8} {
		script += fmt.Sprintf("CREATE TABLE t%d (c0 BIGINT, c1 BIGINT);", t)
		rows := make([][2]cell, size)
		for i := range rows {
			for c := range rows[i] {
				if g.IntN(6) > 0 {
					rows[i][c] = known(g.Int64N(4))
				}
			}
			if t == 2 {
				rows[i][0] = known(int64(i)) // a unique key
			}
			script += fmt.Sprintf("INSERT INTO t%d VALUES (%s, %s);", t, spell(rows[i][0]), spell(rows[i][1]))
		}
		g.tables = append(g.tables, rows)
	}
	return script
}

func (g *relationalGenerator) query() (text string, want []string) {
	g.aliases = 0
	s := g.from(1+g.IntN(4), g.IntN(4)/3)
	if g.IntN(3) > 0 {
		s = s.where(g.condition(s.aliases, 2))
	}
	a, b, c := g.column(s.aliases), g.value(s.aliases, 2), g.condition(s.aliases, g.IntN(2))
	for _, row := range s.rows(binding{}) {
		want = append(want, fmt.Sprintln(spell(a.eval(row)), spell(b.eval(row)), spell(c.eval(row))))
	}
	slices.Sort(want)
	return fmt.Sprintf("SELECT %s, %s, CAST(%s AS INT) FROM %s", a.sql, b.sql, c.sql, s.sql), want
}

func openWith(t *testing.T, options, script string) *sql.DB {
	t.Helper()
	db, err := sql.Open("winsql", "?"+options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	return db
}

// threeCells runs a query of three integer columns.
func threeCells(t *testing.T, db *sql.DB, query string) (lines []string) {
	t.Helper()
	rows, err := db.Query(query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		var a, b, c cell
		if err := rows.Scan(&a, &b, &c); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintln(spell(a), spell(b), spell(c)))
	}
	if err := rows.Err(); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return lines
}

// sameOrder lists the settings that must not change even the order of the rows.
var sameOrder = []string{"threads=1", "batch_size=1", "batch_size=3&threads=3", "memory_limit=1KB&batch_size=3"}

func TestJoinsAndSubqueriesAgreeWithBruteForce(t *testing.T) {
	for seed := range uint64(4) {
		g := &relationalGenerator{Rand: rand.New(rand.NewPCG(seed, 0))}
		script := g.createTables()
		var dbs []*sql.DB
		for _, options := range sameOrder {
			dbs = append(dbs, openWith(t, options, script))
		}
		unoptimised := openWith(t, "disable_rules=all", script)
		for range 60 {
			query, want := g.query()
			first := threeCells(t, dbs[0], query)
			for _, got := range [][]string{first, threeCells(t, unoptimised, query)} {
				if got = slices.Sorted(slices.Values(got)); !slices.Equal(got, want) {
					t.Fatalf("seed %d: %s\n%s\ngot  %q\nwant %q\nwith rules %q", seed, script, query, got, want, first)
				}
			}
			for i, db := range dbs[1:] {
				if got := threeCells(t, db, query); !slices.Equal(got, first) {
					t.Fatalf("seed %d, %s: %s\n%s\ngot  %q\nwant %q", seed, sameOrder[i+1], script, query, got, first)
				}
			}
		}
	}
}

func TestLargeJoinsKeepTheirOrderWhenTheySpill(t *testing.T) {
	const script = `CREATE TABLE l AS SELECT id, nullif(id * 7919 % 9001, 5) AS k, 'k' || (id * 7919 % 9001) AS s FROM range(70000);
		CREATE TABLE r AS SELECT id, id * 31 % 4001 * 3 AS k, 'k' || (id * 31 % 4001 * 3) AS s FROM range(6000)`
	roomy, tight := openWith(t, "threads=1", script), openWith(t, "threads=3&memory_limit=64KB", script)
	for _, query := range []string{
		"SELECT l.id, r.id, r.k FROM l JOIN r ON l.s = r.s",
		"SELECT l.id, r.id, r.k FROM r FULL JOIN l ON l.k = r.k AND l.id % 3 = r.id % 3 AND l.id > r.id",
		"SELECT id, k, 0 FROM l WHERE k NOT IN (SELECT k FROM r)",
		"SELECT id, k, (SELECT count(*) FROM r WHERE r.k = l.k) FROM l",
	} {
		want := threeCells(t, roomy, query)
		if got := threeCells(t, tight, query); len(want) < 20000 || !slices.Equal(got, want) {
			t.Errorf("%s: %d rows with little memory differ from the %d with plenty", query, len(got), len(want))
		}
	}
}
