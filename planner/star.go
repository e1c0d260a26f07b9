package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// starColumn is one of the columns of a star. Its replacement is left to be bound where aggregates
// and windows are allowed.
type starColumn struct {
	named
	replacement ast.Expr // or nil
}

// expandStar returns the columns of a table, or the fields of a struct, that a star stands for.
func (b *binder) expandStar(s *scope, star *ast.Star) ([]starColumn, error) {
	covered, exprs, err := b.starFields(s, star)
	if err != nil {
		return nil, err
	}
	dropped := plan.ColumnSet{}
	for _, name := range star.Except {
		f, rest, err := covered.resolve(name)
		switch {
		case err != nil:
			return nil, err
		case f == nil:
			return nil, unknownColumn(scopeOver(covered, env{}, "EXCEPT"), name)
		case len(rest) == 0:
			dropped[f.column] = true
		default:
			if exprs[f.column], err = b.dropField(name, exprs[f.column], rest); err != nil {
				return nil, err
			}
		}
	}
	replaced, err := replacedColumns(star, covered, dropped)
	if err != nil {
		return nil, err
	}
	list := make([]starColumn, 0, len(covered.fields))
	for _, f := range covered.fields {
		if item, ok := replaced[f.column]; ok {
			list = append(list, starColumn{named{name: item.Alias.Name}, item.Expr})
		} else if !dropped[f.column] {
			list = append(list, starColumn{named: named{f.name, exprs[f.column]}})
		}
	}
	return list, b.grow(star, 0, len(list))
}

// replacedColumns finds the column of each item of REPLACE.
func replacedColumns(star *ast.Star, covered *relation, dropped plan.ColumnSet) (map[*plan.Column]ast.Item, error) {
	replaced := map[*plan.Column]ast.Item{}
	for _, item := range star.Replace {
		name := &ast.Name{At: item.Alias.At, Parts: []string{item.Alias.Name}}
		f, _, err := covered.resolve(name)
		switch {
		case err != nil:
			return nil, errorAt(name, sqlerr.Name, "column %q of REPLACE is ambiguous", name.String()).WithHint("write the table before the star, as in t.*")
		case f == nil:
			return nil, unknownColumn(scopeOver(covered, env{}, "REPLACE"), name)
		case dropped[f.column] || replaced[f.column].Expr != nil:
			return nil, errorAt(name, sqlerr.Name, "column %q is already left out or replaced", name.String())
		}
		replaced[f.column] = item
	}
	return replaced, nil
}

// starFields returns what a star covers, as a relation whose columns are only keys of exprs, one
// for each field.
func (b *binder) starFields(s *scope, star *ast.Star) (covered *relation, exprs map[*plan.Column]plan.Expr, err error) {
	covered, exprs = new(relation), map[*plan.Column]plan.Expr{}
	add := func(table, name string, e plan.Expr) {
		key := new(plan.Column)
		covered.fields, exprs[key] = append(covered.fields, field{table: table, name: name, column: key}), e
	}
	for _, f := range s.from.fields {
		if star.Qualifier == nil && !f.hidden || len(star.Qualifier) == 1 && strings.EqualFold(f.table, star.Qualifier[0]) {
			add(f.table, f.name, f.column)
		}
	}
	if len(covered.fields) > 0 {
		return covered, exprs, nil
	}
	if star.Qualifier == nil {
		return nil, nil, errorAt(star, sqlerr.Query, "* stands for no columns here").WithHint("add a FROM clause")
	}
	name := &ast.Name{At: star.At, Parts: star.Qualifier}
	if found, _, _ := s.from.resolve(name); found == nil && len(name.Parts) == 1 && s.outer == nil {
		var tables []string
		for _, f := range s.from.fields {
			tables = append(tables, f.table)
		}
		return nil, nil, errorAt(star, sqlerr.Name, "%q is not a table in FROM, nor a struct", name.String()).Suggest(name.String(), tables)
	}
	whole, err := b.bindName(s, name)
	if err != nil {
		return nil, nil, err
	}
	parts, err := b.structFields(name, whole)
	for _, part := range parts {
		add("", part.name, part.expr)
	}
	return covered, exprs, err
}

// structFields takes a struct apart.
func (b *binder) structFields(name *ast.Name, whole plan.Expr) ([]named, error) {
	t := whole.ResultType()
	if t.Kind != vector.Struct {
		return nil, errorAt(name, sqlerr.Type, "%q needs a struct, but the type is %s", name.String(), t)
	}
	parts := make([]named, len(t.Fields()))
	for i, f := range t.Fields() {
		parts[i] = named{f.Name, b.fieldAt(name, whole, i)}
	}
	return parts, nil
}

// dropField returns a struct without the field at the end of path.
func (b *binder) dropField(name *ast.Name, whole plan.Expr, path []string) (plan.Expr, error) {
	return b.let(whole, func(whole plan.Expr) (plan.Expr, error) {
		parts, err := b.structFields(name, whole)
		if err != nil {
			return nil, err
		}
		switch i := slices.IndexFunc(parts, func(part named) bool { return strings.EqualFold(part.name, path[0]) }); {
		case i < 0:
			return nil, errorAt(name, sqlerr.Name, "%s has no field %q", whole.ResultType(), path[0])
		case len(path) == 1:
			parts = slices.Delete(parts, i, i+1)
		default:
			if parts[i].expr, err = b.dropField(name, parts[i].expr, path[1:]); err != nil {
				return nil, err
			}
		}
		rebuilt, err := b.callNamed(name, "struct", parts)
		if err != nil {
			return nil, err
		}
		isNull, err := b.call(name, "isnull", whole)
		return nullWhen(isNull, rebuilt), err
	})
}
