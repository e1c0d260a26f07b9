package engine

// INSERT ... VALUES (?, ?) is what programs run most often, and starting the executor would cost
// more than the insert. So a statement whose values are all parameters or literals copies them into
// a batch that it keeps, and appends that. This path reports no errors: whatever goes wrong changes
// nothing, and the statement then runs the general way, which finds the fault and its place.

import (
	"context"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
)

type rowInserter struct {
	version uint64 // of the catalog
	table   string
	columns []insertColumn // nil if the statement does not qualify
	batch   vector.Batch
}

type insertColumn struct {
	cells []insertCell // one for each row
	// The cast that was needed last, with its operand and result.
	cast            *function.Bound
	args            [1]*vector.Vector
	operand, result vector.Vector
}

type insertCell struct {
	param    int // from 1, or 0 for the constant
	constant vector.Value
}

// appendAtOnce inserts rows without making a run, if the session is already the writer.
func (s *Session) appendAtOnce(ctx context.Context, statement *Statement, params []vector.Value) (rows int64, ok bool) {
	if !s.writing() || ctx.Err() != nil || len(params) != len(statement.Params) {
		return 0, false
	}
	return statement.insertRows(scan.Resources{Team: parallel.Team{Context: ctx, Threads: 1}, Memory: s.db.memory}, s.tx.writer, params)
}

func (s *Statement) insertRows(resources scan.Resources, writer *catalog.Tx, params []vector.Value) (rows int64, ok bool) {
	insert, ok := s.command.(*ast.Insert)
	if !ok || len(params) == 0 {
		return 0, false
	}
	if s.rows == nil || s.rows.version != writer.Version() {
		s.rows = newRowInserter(insert, writer.Snapshot())
	}
	in := s.rows
	if in.columns == nil {
		return 0, false
	}
	for i := range in.columns {
		if !in.columns[i].fill(in.batch.Columns[i], params) {
			return 0, false
		}
	}
	return int64(in.batch.Len), writer.Append(resources, in.table, &in.batch) == nil
}

func (c *insertColumn) fill(out *vector.Vector, params []vector.Value) bool {
	out.Reset(out.Type, 0)
	for i := range c.cells {
		value := &c.cells[i].constant
		if n := c.cells[i].param; n > 0 {
			value = &params[n-1]
		}
		switch {
		case value.Type.Kind == vector.Null, value.Type.Equal(out.Type):
			out.AppendValue(*value)
		case value.Null || !c.convert(value, out.Type):
			return false
		default:
			out.Append(&c.result, 0, 1)
		}
	}
	return true
}

func (c *insertColumn) convert(value *vector.Value, to vector.Type) bool {
	if c.cast == nil || !c.operand.Type.Equal(value.Type) {
		cast, err := function.Assign(value.Type, to)
		if err != nil {
			return false
		}
		c.cast, c.args[0] = cast, &c.operand
	}
	c.operand.Fill(*value, 1)
	return c.cast.Apply(c.args[:], 1, &c.result) == nil
}

func newRowInserter(insert *ast.Insert, snapshot *catalog.Snapshot) *rowInserter {
	unfit := &rowInserter{version: snapshot.Version()}
	query, def := insert.Query, snapshot.Lookup(insert.Table.Last())
	if insert.Overwrite || len(insert.Table.Parts) > 1 || def == nil || def.Kind != catalog.Table ||
		query == nil || query.With != nil || query.OrderBy != nil || query.Limit != nil || query.Offset != nil {
		return unfit
	}
	values, ok := query.Body.(*ast.Values)
	if !ok {
		return unfit
	}
	places, width, ok := valuePlaces(insert.Columns, def)
	if !ok {
		return unfit
	}
	in := &rowInserter{version: unfit.version, table: def.Name, columns: make([]insertColumn, len(def.Columns))}
	in.batch.Len = len(values.Rows)
	for i, column := range def.Columns {
		in.batch.Columns = append(in.batch.Columns, vector.New(column.Type, 0))
		for _, row := range values.Rows {
			if len(row) != width {
				return unfit
			}
			var written ast.Expr = &ast.Default{}
			if places[i] >= 0 {
				written = row[places[i]]
			}
			cell, ok := newInsertCell(written, column)
			if !ok {
				return unfit
			}
			in.columns[i].cells = append(in.columns[i].cells, cell)
		}
	}
	return in
}

// valuePlaces returns where each column's value stands in a row of VALUES, or -1, and the length of a row.
func valuePlaces(named []ast.Ident, def *catalog.Definition) (places []int, width int, ok bool) {
	places = make([]int, len(def.Columns))
	for i := range places {
		if places[i] = i; len(named) > 0 {
			places[i] = -1
		}
	}
	if len(named) == 0 {
		return places, len(places), true
	}
	for place, name := range named {
		column, err := def.Column(name.Name)
		if err != nil || places[column] >= 0 {
			return nil, 0, false
		}
		places[column] = place
	}
	return places, len(named), true
}

func newInsertCell(written ast.Expr, column catalog.Column) (insertCell, bool) {
	switch written := written.(type) {
	case *ast.Param:
		return insertCell{param: written.Index}, true
	case *ast.Literal:
		value, err := planner.Default(written, column.Type, planner.Options{})
		return insertCell{constant: value}, err == nil
	case *ast.Default:
		if column.Default == "" {
			return insertCell{constant: vector.NullValue(column.Type)}, true
		}
		if parsed, err := parser.ParseExpr(column.Default); err == nil {
			return newInsertCell(parsed, catalog.Column{Type: column.Type})
		}
	}
	return insertCell{}, false
}
