package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// relation is a bound query or item of FROM: a node, and the names of its columns. Several fields
// may share a column, and the node may have columns that no field names.
type relation struct {
	node   plan.Node
	fields []field
	byName map[string][]int // built by the first lookup in a wide relation
}

// field is a name for a column.
type field struct {
	table, name string
	column      *plan.Column
	// hidden leaves the field out of * and makes it need its table's name, as USING does.
	hidden bool
}

// relationOf names the columns of a node after themselves.
func relationOf(node plan.Node) *relation {
	columns := node.Columns()
	r := &relation{node: node, fields: make([]field, len(columns))}
	for i, column := range columns {
		r.fields[i] = field{name: column.Name, column: column}
	}
	return r
}

// oneRow returns what a SELECT without FROM reads.
func oneRow() *relation { return &relation{node: &plan.Values{Rows: [][]plan.Expr{nil}}} }

func (r *relation) names() []string {
	names := make([]string, len(r.fields))
	for i, f := range r.fields {
		names[i] = f.name
	}
	return names
}

func (r *relation) columns() []*plan.Column {
	columns := make([]*plan.Column, len(r.fields))
	for i, f := range r.fields {
		columns[i] = f.column
	}
	return columns
}

// exact returns a node that has a column of its own for each field, in order, and no others.
func (r *relation) exact() plan.Node {
	columns := r.columns()
	project := &plan.Project{Input: r.node, Output: columns, Exprs: plan.Exprs(columns)}
	seen := make(plan.ColumnSet, len(columns))
	for i, column := range columns {
		if seen[column] {
			columns[i] = &plan.Column{Name: r.fields[i].name, Type: column.Type}
		}
		seen[column] = true
	}
	if len(seen) == len(columns) && slices.Equal(columns, r.node.Columns()) {
		return r.node
	}
	return project
}

// renamed returns r under an alias, or under the name fallback if the alias has none.
func (r *relation) renamed(alias ast.Alias, fallback string) (*relation, error) {
	table := alias.Name
	if table == "" {
		table = fallback
	}
	fields := make([]field, 0, len(r.fields))
	for _, f := range r.fields {
		if !f.hidden {
			fields = append(fields, field{table: table, name: f.name, column: f.column})
		}
	}
	if len(alias.Columns) > 0 && len(alias.Columns) != len(fields) {
		return nil, errorAt(alias.Columns[0], sqlerr.Query, "%s has %d columns, but %d names are given", ast.QuoteName(table), len(fields), len(alias.Columns))
	}
	for i, name := range alias.Columns {
		fields[i].name = name.Name
	}
	return &relation{node: r.node, fields: fields}, nil
}

// wideRelation is the number of fields from which a lookup is worth an index.
const wideRelation = 24

// lookup returns the field of a name, or nil. An empty table stands for any.
func (r *relation) lookup(table, name string) (found *field, ambiguous bool) {
	try := func(i int) {
		f := &r.fields[i]
		if strings.EqualFold(f.name, name) && (table == "" && !f.hidden || table != "" && strings.EqualFold(f.table, table)) {
			ambiguous = ambiguous || found != nil && found.column != f.column
			found = f
		}
	}
	if len(r.fields) < wideRelation {
		for i := range r.fields {
			try(i)
		}
		return found, ambiguous
	}
	if r.byName == nil {
		r.byName = make(map[string][]int, len(r.fields))
		for i, f := range r.fields {
			key := strings.ToLower(f.name)
			r.byName[key] = append(r.byName[key], i)
		}
	}
	for _, i := range r.byName[strings.ToLower(name)] {
		try(i)
	}
	return found, ambiguous
}
