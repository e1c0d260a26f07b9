package planner

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// schema is a source that has columns but no rows to read. Its first column is ascending.
type schema []vector.Field

func (s schema) Fields() []vector.Field    { return s }
func (s schema) Rows() int64               { return 1000 }
func (s schema) Ascending(column int) bool { return column == 0 }

func (s schema) Scan(scan.Resources, scan.Request) (scan.Scan, error) {
	return nil, errors.New("a schema has no rows")
}

// indexed is a schema with an index on (symbol, day).
type indexed struct{ schema }

func (indexed) OrderBy(fixed []int, keys []scan.SortKey) (scan.IndexOrder, bool) {
	return scan.IndexOrder{Name: "by_day"}, slices.Equal(fixed, []int{1}) && keys[len(keys)-1].Column == 3
}

var ticks = schema{
	{Name: "id", Type: vector.BigInt.Type()},
	{Name: "symbol", Type: vector.String.Type()},
	{Name: "venue", Type: vector.String.Type()},
	{Name: "day", Type: vector.Date.Type()},
	{Name: "price", Type: vector.Double.Type()},
	{Name: "qty", Type: vector.Int.Type()},
}

// testCatalog has the table ticks, and every file has the same columns.
type testCatalog struct {
	tables map[string]*Table
	wanted []string // the columns wanted of the file opened last
}

func newCatalog() *testCatalog {
	return &testCatalog{tables: map[string]*Table{
		"ticks":   {Name: "ticks", Source: ticks},
		"history": {Name: "history", Source: indexed{ticks}},
		"priced":  {Name: "priced", View: "SELECT id, price FROM 'f.csv'"},
		"broken":  {Name: "broken", View: "SELECT id,\n  gone FROM ticks"},
		"loop":    {Name: "loop", View: "SELECT * FROM loop"},
	}}
}

func (c *testCatalog) Table(name *ast.Name, _ func(string) bool) (*Table, error) {
	return c.tables[strings.ToLower(name.String())], nil
}

func (c *testCatalog) TableNames() []string { return slices.Sorted(maps.Keys(c.tables)) }
func (c *testCatalog) Readers() []string    { return []string{"read_csv"} }

func (c *testCatalog) Open(_, _ string, _ map[string]vector.Value, wanted func(string) bool) (scan.Source, error) {
	c.wanted = nil
	for _, f := range ticks {
		if wanted(f.Name) {
			c.wanted = append(c.wanted, f.Name)
		}
	}
	return ticks, nil
}

func parse(t testing.TB, sql string) ast.Command {
	t.Helper()
	statements, err := parser.Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	return statements[0].Command
}

// build plans sql with every parameter 3.
func (c *testCatalog) build(t testing.TB, sql string, disabled RuleSet) (*Plan, error) {
	t.Helper()
	parameters := slices.Repeat([]vector.Value{vector.WordValue(vector.BigInt.Type(), 3)}, 4)
	p, err := Build(parse(t, sql), c, Options{Parameters: parameters, Disabled: disabled})
	return p, sqlerr.Locate(err, sql)
}

func (c *testCatalog) mustBuild(t testing.TB, sql string, disabled RuleSet) *Plan {
	t.Helper()
	p, err := c.build(t, sql, disabled)
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return p
}
