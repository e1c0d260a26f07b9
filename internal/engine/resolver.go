package engine

import (
	"strings"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
)

// resolver finds tables and opens files for the planner.
type resolver struct {
	run     *run
	names   []string // of each table or view found, once for each mention
	sources []*plannedSource
	extra   scan.Source // the rows that Append inserts, which stand in for appendedRows
}

// plannedSource is a table as the planner saw it. A cached plan lets go of the rows, which would
// otherwise outlive DELETE and DROP; each run finds the current rows by name.
type plannedSource struct {
	scan.Source
	fields []vector.Field
	rows   int64
}

func (s *plannedSource) Fields() []vector.Field { return s.fields }
func (s *plannedSource) Rows() int64            { return s.rows }

func (s *plannedSource) OrderBy(fixed []int, keys []scan.SortKey) (scan.IndexOrder, bool) {
	if indexed, ok := s.Source.(scan.Indexed); ok {
		return indexed.OrderBy(fixed, keys)
	}
	return scan.IndexOrder{}, false
}

func (c *resolver) detach() {
	for _, source := range c.sources {
		source.Source = nil
	}
}

// objectName returns the name of a table or a view. There is one schema, which Spark calls default.
func objectName(name *ast.Name) (string, error) {
	if len(name.Parts) == 1 || len(name.Parts) == 2 && strings.EqualFold(name.Parts[0], "default") {
		return name.Last(), nil
	}
	return "", sqlerr.At(name.Pos(), sqlerr.Name, "unknown schema in %q", name.String()).WithHint("there is only one, so leave it out")
}

func (c *resolver) Table(name *ast.Name, wanted func(column string) bool) (*planner.Table, error) {
	if name == appendedRows {
		return &planner.Table{Name: name.Last(), Source: c.extra, File: true}, nil
	}
	// The planner has the better error for a dotted name, which may be a file without its quotes.
	plain, _ := objectName(name)
	def := c.run.snapshot.Lookup(plain)
	if def == nil {
		return nil, nil
	}
	c.names = append(c.names, def.Name)
	table := &planner.Table{Name: def.Name, View: def.Query}
	switch {
	case def.Kind == catalog.View:
		for _, column := range def.Columns {
			table.ViewColumns = append(table.ViewColumns, column.Name)
		}
		return table, nil
	case def.Path != "":
		source, err := c.open(c.run.db.hostFiles, def.Path, "", nil, wanted)
		table.Source, table.File = source, true
		return table, err
	}
	source, err := c.run.snapshot.Table(def.Name)
	if err != nil {
		return nil, err
	}
	planned := &plannedSource{source, source.Fields(), source.Rows()}
	table.Source, c.sources = planned, append(c.sources, planned)
	for _, column := range def.Columns {
		table.Defaults = append(table.Defaults, column.Default)
	}
	return table, nil
}

func (c *resolver) TableNames() (names []string) {
	for _, def := range c.run.snapshot.Definitions() {
		names = append(names, def.Name)
	}
	return names
}

func (*resolver) Readers() []string { return format.Functions() }

func (c *resolver) Open(reader, path string, options map[string]vector.Value, wanted func(column string) bool) (scan.Source, error) {
	name, _ := format.ForFunction(reader)
	return c.open(c.run.db.sqlFiles, path, name, options, wanted)
}

func (c *resolver) open(access *format.Access, path, name string, options format.Options, wanted func(string) bool) (scan.Source, error) {
	source, err := format.Open(c.run.Resources, access, path, name, options, wanted)
	if err != nil {
		return nil, err
	}
	c.run.files = append(c.run.files, source)
	return source, nil
}
