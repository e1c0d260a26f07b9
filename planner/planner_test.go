package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func TestErrorsPointAtTheirCause(t *testing.T) {
	// The error must point just after the ^, which is not part of the query.
	for _, test := range []struct{ sql, want string }{
		{"SELECT ^prise FROM ticks", `unknown column "prise"; did you mean "price"?`},
		{"SELECT ^t.prise FROM ticks t", `did you mean "t.price"?`},
		{`SELECT * FROM ticks WHERE symbol = ^"ACME"`, "single quotes: 'ACME'"},
		{"SELECT * FROM ^tick", `did you mean "ticks"?`},
		{"SELECT qty + 1 AS n FROM ticks WHERE ^n > 1", "WHERE cannot use an alias"},
		{"SELECT ^laag(price) OVER () FROM ticks", `did you mean "lag"?`},
		{"SELECT ^lag(price) FROM ticks", "needs OVER"},
		{"SELECT ^abs(price) OVER () FROM ticks", "does not take OVER"},
		{"SELECT ^abs(DISTINCT price) FROM ticks", "does not take DISTINCT"},
		{"SELECT ^rank() IGNORE NULLS OVER (ORDER BY id) FROM ticks", "does not take IGNORE NULLS"},
		{"SELECT symbol, 1 + ^qty FROM ticks GROUP BY symbol", "neither in GROUP BY"},
		{"SELECT lag(^qty) OVER () FROM ticks GROUP BY symbol", "neither in GROUP BY"},
		{"SELECT sum(^max(qty)) FROM ticks", "cannot stand in the arguments of an aggregate"},
		{"SELECT id FROM ticks WHERE ^sum(qty) > 1", "HAVING"},
		{"SELECT rank() OVER (ORDER BY symbol) AS r FROM ticks GROUP BY symbol HAVING ^r = 1", "QUALIFY"},
		{"SELECT id FROM ticks WHERE ^qty", "boolean condition"},
		{"SELECT id FROM ticks ORDER BY ^2", "not in the select list"},
		{"SELECT DISTINCT symbol FROM ticks ORDER BY ^qty", "only what is selected"},
		{"SELECT id AS a, qty AS a FROM ticks ORDER BY ^a", "ambiguous"},
		{"SELECT * EXCEPT (^vnue) FROM ticks", `did you mean "venue"?`},
		{"SELECT id FROM ticks LIMIT ^-1", "negative"},
		{"SELECT * FROM ticks t(^a, b)", "6 columns, but 2 names"},
		{"VALUES (1, 2), (^3)", "row 2"},
		{"SELECT lag(id) OVER a FROM ticks WINDOW a AS (b), b AS (^a)", "in terms of itself"},
		{"SELECT lag(id) OVER a FROM ticks WINDOW a AS (ORDER BY lag(id) OVER ^a)", "in terms of itself"},
		{"SELECT sum(id) OVER a FROM ticks WINDOW a AS (ROWS count(*) OVER ^a PRECEDING)", "in terms of itself"},
		{"SELECT id FROM ticks WINDOW unused AS (ORDER BY ^nope)", "unknown column"},
		{"SELECT sum(id) OVER (ORDER BY id ROWS ^1.5 PRECEDING) FROM ticks", "must be an integer"},
		{"SELECT sum(id) OVER (ORDER BY id RANGE ^INTERVAL 1 DAY PRECEDING) FROM ticks", "must be a number"},
		{"SELECT sum(id) OVER (^GROUPS 1 PRECEDING) FROM ticks", "needs an ORDER BY"},
		{"SELECT sum(id) OVER (^ROWS 1 FOLLOWING) FROM ticks", "ends before it starts"},
		{"SELECT string_agg(DISTINCT symbol ORDER BY ^id) FROM ticks", "only by its arguments"},
		{"SELECT 1 FROM ^broken", `in view broken: unknown column "gone"`},
		{"SELECT 1 FROM ^loop", "reads itself"},
		{"INSERT INTO ticks (id, ^ID) VALUES (1, 2)", "given twice"},
		{"UPDATE ticks SET day = ^1", `column "day"`},
		{"DELETE FROM ^priced", "cannot be changed"},
	} {
		_, err := newCatalog().build(t, strings.Replace(test.sql, "^", "", 1), nil)
		var got *sqlerr.Error
		if !errors.As(err, &got) || !strings.Contains(got.Error(), test.want) || got.Column != strings.Index(test.sql, "^")+1 {
			t.Errorf("%s: got %v, want %s", test.sql, err, test.want)
		}
	}
}

func TestNames(t *testing.T) {
	p := newCatalog().mustBuild(t, "SELECT ID, t.price, qty + 1, qty AS Amount, qty, * EXCEPT (id, symbol, venue, price, qty) FROM ticks t", nil)
	if want := []string{"ID", "price", "qty + 1", "Amount", "qty", "day"}; !slices.Equal(p.Names, want) || len(p.Root.Columns()) != len(want) {
		t.Errorf("got %q over %d columns, want %q", p.Names, len(p.Root.Columns()), want)
	}
}

func TestCacheable(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT lag(price, ?) OVER (ORDER BY id ROWS ? PRECEDING) FROM ticks WHERE id > ? LIMIT ?": true,
		"SELECT round(1.2345, ?)": false,
		"SELECT current_date":     false,
		"SELECT id FROM 'f.csv'":  false,
		"SELECT id FROM priced":   false,
	} {
		if got := newCatalog().mustBuild(t, sql, nil).Cacheable; got != want {
			t.Errorf("%s: Cacheable is %v", sql, got)
		}
	}
}

func TestFilesAreAskedOnlyForNamedColumns(t *testing.T) {
	const all = "id symbol venue day price qty"
	for sql, want := range map[string]string{
		"SELECT count(*) FILTER (WHERE Qty > 1) FROM 'f.csv' f GROUP BY f.day": "day qty",
		"SELECT id FROM priced":                     "id price",
		"SELECT * FROM read_csv('f.csv')":           all,
		"SELECT a FROM 'f.csv' f(a, b, c, d, e, g)": all,
	} {
		catalog := newCatalog()
		if catalog.mustBuild(t, sql, nil); strings.Join(catalog.wanted, " ") != want {
			t.Errorf("%s wants %v, not %s", sql, catalog.wanted, want)
		}
	}
}

func TestNotices(t *testing.T) {
	for call, want := range map[string]string{
		"last_value(price) OVER (ORDER BY day)":                          "frame",
		"last_value(price IGNORE NULLS) OVER (ORDER BY day)":             "",
		"last_value(price) OVER (ORDER BY day ROWS UNBOUNDED PRECEDING)": "",
		"lag(price) OVER (PARTITION BY symbol ORDER BY day, qty)":        "ties of lag on 3 keys: day, qty",
		"row_number() OVER (PARTITION BY symbol)":                        "",
		"rank() OVER (PARTITION BY symbol ORDER BY venue)":               "text key 1: venue",
	} {
		p := newCatalog().mustBuild(t, "SELECT "+call+" FROM ticks", nil)
		got := strings.Repeat("frame", len(p.Notices))
		plan.WalkNodes(p.Root, func(node plan.Node) {
			if sort, ok := node.(*plan.Sort); ok {
				if ties := sort.Ties; ties != nil {
					got += fmt.Sprintf("ties of %s on %d keys: %s", ties.Function, ties.Keys, ties.Order)
				}
				for _, check := range sort.TextKeys {
					got += fmt.Sprintf("text key %d: %s", check.Key, check.Name)
				}
			}
		})
		if got != want {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
}

// series joins format for each i from 1 to n. The format sees i and i-1.
func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("{i}", fmt.Sprint(i+1), "{i-1}", fmt.Sprint(i)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func TestPlanningGrowsWithTheText(t *testing.T) {
	catalog := newCatalog()
	var wide schema
	for i := range 5001 {
		wide = append(wide, vector.Field{Name: fmt.Sprint("c", i), Type: vector.Int.Type()})
	}
	catalog.tables["wide"] = &Table{Name: "wide", Source: wide}
	for name, query := range map[string]func(n int) string{
		"values": func(n int) string { return "VALUES " + series(50*n, "({i}, 1.5, 'a')", ", ") },
		"columns": func(n int) string {
			return "SELECT " + series(20*n, "lag(c{i} + 1) OVER (ORDER BY c0)", ", ") + " FROM wide"
		},
		"groups": func(n int) string {
			return "SELECT " + series(20*n, "c{i} + 1, sum(c{i})", ", ") + " FROM wide GROUP BY ALL"
		},
		"in": func(n int) string { return "SELECT id FROM ticks WHERE qty IN (" + series(50*n, "{i}", ", ") + ")" },
		"aliases": func(n int) string {
			return "SELECT id AS a0, " + series(n, "a{i-1} + a{i-1} AS a{i}", ", ") + " FROM ticks"
		},
		"between": func(n int) string {
			return "SELECT " + strings.Repeat("(", n/2) + "id > 1" + strings.Repeat(" BETWEEN false AND true)", n/2) + " AS a FROM ticks"
		},
		"ctes": func(n int) string {
			step := "c{i} AS (SELECT id, lag(qty) OVER (ORDER BY id % {i}) AS qty FROM c{i-1} WHERE id > {i})"
			return "WITH c0 AS (SELECT * FROM ticks), " + series(4*n, step, ", ") + fmt.Sprint(" SELECT * FROM c", 4*n)
		},
	} {
		allocations := func(n int) float64 {
			command := parse(t, query(n))
			return testing.AllocsPerRun(1, func() {
				if _, err := Build(command, catalog, Options{}); err != nil {
					t.Fatalf("%s: %v", name, err)
				}
			})
		}
		if small, large := allocations(20), allocations(80); large > 6*small {
			t.Errorf("%s: four times the text takes %.0f allocations, up from %.0f", name, large, small)
		}
	}
}

func TestPlanSizeIsLimited(t *testing.T) {
	catalog := newCatalog()
	catalog.tables["v0"] = catalog.tables["ticks"]
	for i := 1; i <= 40; i++ {
		name := fmt.Sprint("v", i)
		catalog.tables[name] = &Table{Name: name, View: fmt.Sprintf("SELECT id FROM v%d UNION ALL SELECT id FROM v%[1]d", i-1)}
	}
	for _, sql := range []string{"SELECT * FROM v40", "SELECT 1 AS a0, " + series(40, "(a{i-1}, a{i-1}) AS a{i}", ", ")} {
		_, err := catalog.build(t, sql, nil)
		if got := (*sqlerr.Error)(nil); !errors.As(err, &got) || got.Kind != sqlerr.Limit {
			t.Errorf("%.30s: got %v, want a limit", sql, err)
		}
	}
}

func BenchmarkSmallWindowQuery(b *testing.B) {
	catalog := newCatalog()
	command := parse(b, "SELECT symbol, day, price - lag(price) OVER (PARTITION BY symbol ORDER BY day) AS change FROM ticks WHERE qty > 5")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Build(command, catalog, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
