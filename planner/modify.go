package planner

import (
	"errors"
	"slices"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// target is the table that a statement changes.
type target struct {
	*Table
	at     ast.Node
	fields []vector.Field
}

func (b *binder) bindTarget(name *ast.Name) (*target, error) {
	table, err := b.findTable(name, ast.Alias{}, env{})
	if err != nil {
		return nil, err
	}
	if table.Source == nil || table.File {
		return nil, errorAt(name, sqlerr.Query, "%q is a view or a file, so it cannot be changed", table.Name).
			WithHint("copy it with CREATE TABLE ... AS")
	}
	b.plan.Table = table.Name
	return &target{Table: table, at: name, fields: table.Source.Fields()}, nil
}

// places returns where each of names stands among the columns.
func (t *target) places(names []ast.Ident) ([]int, error) {
	node := newScan(t.Name, t.Source)
	table := relationOf(node)
	open := make(map[*plan.Column]int, len(node.Output))
	for i, column := range node.Output {
		open[column] = i
	}
	places := make([]int, len(names))
	for i, name := range names {
		found, _ := table.lookup("", name.Name)
		if found == nil {
			return nil, errorAt(name, sqlerr.Name, "table %q has no column %q", t.Name, name.Name).Suggest(name.Name, table.names())
		}
		place, ok := open[found.column]
		if !ok {
			return nil, errorAt(name, sqlerr.Name, "column %q is given twice", name.Name)
		}
		places[i] = place
		delete(open, found.column)
	}
	return places, nil
}

// assign converts e to be stored in a column.
func (b *binder) assign(at ast.Node, e plan.Expr, column vector.Field) (plan.Expr, error) {
	if e.ResultType().Equal(column.Type) {
		return e, nil
	}
	cast, err := function.Assign(e.ResultType(), column.Type)
	if cause := (*sqlerr.Error)(nil); errors.As(err, &cause) && column.Name != "" {
		return nil, errorAt(at, cause.Kind, "column %q: %s", column.Name, cause.Message)
	}
	if err != nil {
		return nil, sqlerr.Place(err, at.Pos())
	}
	return converted(e, cast, b.pos(at)), nil
}

func (b *binder) bindDefault(e ast.Expr, column vector.Field) (plan.Expr, error) {
	bound, err := b.bindExpr(scopeOver(nil, env{}, "DEFAULT"), e)
	if err != nil {
		return nil, err
	}
	return b.assign(e, bound, column)
}

// defaultOf returns the value that a column gets when none is given.
func (b *binder) defaultOf(t *target, place int) (bound plan.Expr, err error) {
	if place >= len(t.Defaults) || t.Defaults[place] == "" {
		return null(t.fields[place].Type), nil
	}
	err = b.borrow(t.at, func() error {
		e, err := parser.ParseExpr(t.Defaults[place])
		if err == nil {
			bound, err = b.bindDefault(e, t.fields[place])
		}
		return err
	})
	return bound, err
}

// bindStored binds a value for a column, which may be the word DEFAULT.
func (b *binder) bindStored(s *scope, e ast.Expr, t *target, place int) (plan.Expr, error) {
	if _, ok := e.(*ast.Default); ok {
		return b.defaultOf(t, place)
	}
	bound, err := b.bindExpr(s, e)
	if err != nil {
		return nil, err
	}
	return b.assign(e, bound, t.fields[place])
}

func (b *binder) bindInsert(insert *ast.Insert) (*relation, error) {
	t, err := b.bindTarget(insert.Table)
	if err != nil {
		return nil, err
	}
	whole := newScan(t.Name, t.Source)
	places := whole.Fields
	if len(insert.Columns) > 0 || insert.Query == nil {
		if places, err = t.places(insert.Columns); err != nil {
			return nil, err
		}
	}
	input, rows, err := b.bindInserted(insert.Query, t, places)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(places, whole.Fields) {
		if err := b.complete(t, places, rows); err != nil {
			return nil, err
		}
	}
	if input == nil {
		return relationOf(&plan.Values{Output: whole.Output, Rows: rows}), nil
	}
	return relationOf(&plan.Project{Input: input, Output: whole.Output, Exprs: rows[0]}), nil
}

// bindInserted returns values for the columns at places: rows of constants, or one row of
// expressions over input. The cells of VALUES are converted one by one, without a common type.
func (b *binder) bindInserted(q *ast.Query, t *target, places []int) (input plan.Node, rows [][]plan.Expr, err error) {
	if q == nil {
		return nil, [][]plan.Expr{nil}, nil
	}
	if values, ok := q.Body.(*ast.Values); ok && q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
		s := scopeOver(nil, env{}, "VALUES")
		rows, err = b.bindRows(values, len(places), func(cell ast.Expr, i int) (plan.Expr, error) { return b.bindStored(s, cell, t, places[i]) })
		return nil, rows, err
	}
	source, err := b.bindQuery(q, env{})
	if err != nil {
		return nil, nil, err
	}
	if len(source.fields) != len(places) {
		return nil, nil, errorAt(q, sqlerr.Query, "the query gives %d values for %d columns", len(source.fields), len(places))
	}
	row := make([]plan.Expr, len(places))
	for i, f := range source.fields {
		if row[i], err = b.assign(q, f.column, t.fields[places[i]]); err != nil {
			return nil, nil, err
		}
	}
	return source.node, [][]plan.Expr{row}, nil
}

// complete turns rows that have values for places into rows of the whole table.
func (b *binder) complete(t *target, places []int, rows [][]plan.Expr) (err error) {
	template := make([]plan.Expr, len(t.fields))
	for i, place := range places {
		template[place] = rows[0][i]
	}
	for place, given := range template {
		if given == nil {
			if template[place], err = b.defaultOf(t, place); err != nil {
				return err
			}
		}
	}
	if err := b.grow(t.at, 0, len(rows)*(len(template)-len(places))); err != nil {
		return err
	}
	for r, row := range rows {
		rows[r] = slices.Clone(template)
		for i, place := range places {
			rows[r][place] = row[i]
		}
	}
	return nil
}

// bindChanged returns the RowID of the rows that meet where, and a scope over those rows.
func (b *binder) bindChanged(from *ast.Table, where ast.Expr) (*target, *scope, *plan.Project, error) {
	t, err := b.bindTarget(from.Name)
	if err != nil {
		return nil, nil, nil, err
	}
	node := b.scanTable(t.Table)
	table, err := relationOf(node).renamed(from.Alias, from.Name.Last())
	if err != nil {
		return nil, nil, nil, err
	}
	id := &plan.Column{Name: "rowid", Type: vector.BigInt.Type()}
	node.Output, node.Fields = append(node.Output, id), append(node.Fields, scan.RowID)
	s := scopeOver(table, env{}, "WHERE")
	condition, err := b.bindCondition(s, where)
	if err != nil {
		return nil, nil, nil, err
	}
	return t, s, &plan.Project{Input: new(stage).filter(node, condition), Output: []*plan.Column{id}, Exprs: []plan.Expr{id}}, nil
}

func (b *binder) bindDelete(del *ast.Delete) (*relation, error) {
	_, _, rows, err := b.bindChanged(del.Table, del.Where)
	if err != nil {
		return nil, err
	}
	return relationOf(rows), nil
}

func (b *binder) bindUpdate(update *ast.Update) (*relation, error) {
	t, s, rows, err := b.bindChanged(update.Table, update.Where)
	if err != nil {
		return nil, err
	}
	names := make([]ast.Ident, len(update.Set))
	for i, set := range update.Set {
		names[i] = set.Column
	}
	if b.plan.Assigned, err = t.places(names); err != nil {
		return nil, err
	}
	for i, place := range b.plan.Assigned {
		value, err := b.bindStored(s.in("SET"), update.Set[i].Value, t, place)
		if err != nil {
			return nil, err
		}
		rows.Output = append(rows.Output, &plan.Column{Name: t.fields[place].Name, Type: t.fields[place].Type})
		rows.Exprs = append(rows.Exprs, value)
	}
	return relationOf(rows), nil
}
