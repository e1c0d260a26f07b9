package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// bindPivot groups by the columns that the PIVOT does not name. Each of its values filters a copy
// of each aggregate, which is NULL in a group where no row has the value.
func (b *binder) bindPivot(pivot *ast.Pivot, e env) (*relation, error) {
	from, err := b.bindFrom(pivot.Input, e)
	if err != nil {
		return nil, err
	}
	k := newBlock()
	k.group(from)
	rows := &scope{env: e, from: from, clause: "PIVOT", block: k}
	groups := rows.in("PIVOT")
	groups.aggregates = true
	keys, err := b.bindExprs(rows, pivot.Columns)
	if err != nil {
		return nil, err
	}
	result := &relation{fields: from.without(pivotColumns(pivot, from))}
	for _, f := range result.fields {
		k.addKey(f.column)
	}
	for _, value := range pivot.Values {
		name, err := b.matchPivotValue(rows, keys, value)
		if err != nil {
			return nil, err
		}
		at := ast.At(value.Expr.Pos())
		found := &ast.Binary{At: at, Op: ast.Gt, Left: &ast.Call{At: at, Name: "count", Args: []ast.Expr{&ast.Star{At: at}}}, Right: &ast.Literal{At: at, Kind: ast.IntegerLit, Text: "0"}}
		for _, item := range pivot.Aggregates {
			if !b.hasAggregate(item.Expr) {
				return nil, errorAt(item.Expr, sqlerr.Query, "PIVOT needs an aggregate here, such as sum(%s)", ast.Label(item.Expr))
			}
			cell, err := b.bindValue(groups, &ast.Case{At: at, Whens: []ast.When{{Cond: found, Then: item.Expr}}})
			if err != nil {
				return nil, err
			}
			if cell.ResultType().Kind == vector.Array {
				// As in Spark, a list of no rows stays empty.
				if cell, err = b.bindValue(groups, item.Expr); err != nil {
					return nil, err
				}
			}
			f := field{name: name, column: k.after.column(cell)}
			if len(pivot.Aggregates) > 1 {
				f.name += "_" + itemName(item)
			}
			f.column.Name, result.fields = f.name, append(result.fields, f)
		}
	}
	result.node = k.after.supply(k.grouping.build(k.before, from.node), result.columns()...)
	return result, nil
}

// pivotColumns returns the columns of from that a PIVOT names.
func pivotColumns(pivot *ast.Pivot, from *relation) plan.ColumnSet {
	rest := *pivot
	rest.Input = nil
	named := plan.ColumnSet{}
	hasPart(&rest, func(node ast.Node) bool {
		if name, ok := node.(*ast.Name); ok {
			if found, _, _ := from.resolve(name); found != nil {
				named[found.column] = true
			}
		}
		return false
	})
	return named
}

// without returns the fields that * stands for, except those of some columns.
func (r *relation) without(columns plan.ColumnSet) []field {
	return slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return f.hidden || columns[f.column] })
}

// tuple returns the parts of e, which must be a list in brackets unless width is 1.
func tuple(e ast.Expr, width int, clause string) ([]ast.Expr, error) {
	if width == 1 {
		return []ast.Expr{e}, nil
	}
	list, ok := e.(*ast.Struct)
	if !ok || len(list.Fields) != width {
		return nil, errorAt(e, sqlerr.Query, "%s needs a list of %d here", clause, width)
	}
	parts := make([]ast.Expr, width)
	for i, item := range list.Fields {
		parts[i] = item.Expr
	}
	return parts, nil
}

// matchPivotValue limits the next aggregates to the rows whose keys have a value, and names it.
func (b *binder) matchPivotValue(s *scope, keys []plan.Expr, value ast.Item) (name string, err error) {
	parts, err := tuple(value.Expr, len(keys), "PIVOT")
	if err != nil {
		return "", err
	}
	tests, names := make([]plan.Expr, len(keys)), make([]string, len(keys))
	for i, part := range parts {
		constant, err := b.constant(part, s.env, "the values of PIVOT")
		if err != nil {
			return "", err
		}
		if names[i] = "null"; !constant.Null {
			names[i] = constant.String()
		}
		if tests[i], err = b.call(part, "<=>", keys[i], &plan.Constant{Value: constant}); err != nil {
			return "", err
		}
	}
	s.block.grouping.only = plan.And(tests...)
	switch {
	case value.Alias.Name != "":
		return value.Alias.Name, nil
	case len(names) > 1:
		return "{" + strings.Join(names, ", ") + "}", nil
	}
	return names[0], nil
}

// bindUnpivot explodes an array that holds, for each group of columns, a struct of its label and
// its values.
func (b *binder) bindUnpivot(unpivot *ast.Unpivot, e env) (*relation, error) {
	from, err := b.bindFrom(unpivot.Input, e)
	if err != nil {
		return nil, err
	}
	s, used := scopeOver(from, e, "UNPIVOT"), plan.ColumnSet{}
	entries := make([]plan.Expr, len(unpivot.Columns))
	for i, item := range unpivot.Columns {
		if entries[i], err = b.bindUnpivotEntry(s, item, len(unpivot.Values)); err != nil {
			return nil, err
		}
		used.Add(entries[i])
	}
	array, err := b.call(unpivot, "array", entries...)
	if err != nil {
		return nil, err
	}
	exploded := explodeAll(from.node, array, "entry")
	project := passThrough(exploded)
	result, present := &relation{node: project, fields: from.without(used)}, &plan.Logical{Or: true}
	for i, name := range slices.Concat([]ast.Ident{unpivot.Label}, unpivot.Values) {
		part := b.fieldAt(unpivot, exploded.Element, i)
		column := &plan.Column{Name: name.Name, Type: part.ResultType()}
		project.Output, project.Exprs = append(project.Output, column), append(project.Exprs, part)
		result.fields = append(result.fields, field{name: name.Name, column: column})
		test, err := b.call(unpivot, "isnotnull", column)
		if err != nil {
			return nil, err
		}
		present.Args = append(present.Args, test)
	}
	if present.Args = present.Args[1:]; !unpivot.IncludeNulls {
		result.node = &plan.Filter{Input: project, Condition: present}
	}
	return result, nil
}

func (b *binder) bindUnpivotEntry(s *scope, item ast.Item, width int) (plan.Expr, error) {
	parts, err := tuple(item.Expr, width, "UNPIVOT")
	if err != nil {
		return nil, err
	}
	values, err := b.bindExprs(s, parts)
	if err != nil {
		return nil, err
	}
	label := item.Alias.Name
	if label == "" {
		names := make([]string, len(parts))
		for i, part := range parts {
			names[i] = ast.Label(part)
		}
		label = strings.Join(names, "_")
	}
	return b.call(item.Expr, "struct", slices.Insert(values, 0, plan.Expr(&plan.Constant{Value: vector.StringValue(label)}))...)
}
