package planner

import (
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// joinLateral gives result its node, where right reads columns of left. That is a plain join if the
// correlation can be lifted out of right. Otherwise right becomes a subquery that gives its rows as
// an array, and the array is exploded.
func (b *binder) joinLateral(join *ast.Join, result *relation, left plan.Node, right *relation, condition plan.Expr) error {
	columns := distinctColumns(right.columns())
	values := map[*plan.Column]plan.Expr{}
	if !b.Disabled[decorrelate] {
		if u, ok := unnest(filtered(right.node, conjunctsOf(condition)), plan.Exprs(columns), plan.SetOf(left.Columns())); ok {
			node, exprs := u.pair(joinKinds[join.Kind], left, b.pos(join))
			for i, column := range columns {
				if exprs[i] != column {
					values[column] = exprs[i]
				}
			}
			result.redefine(node, values)
			return nil
		}
	}
	parts := make([]named, len(columns))
	for i, column := range columns {
		parts[i] = named{ordinalName(i), column}
	}
	row, err := b.callNamed(join, "struct", parts)
	if err != nil {
		return err
	}
	rows, err := b.subquery(join.Right, plan.ArraySubquery, filtered(right.node, conjunctsOf(condition)), row)
	if err != nil {
		return err
	}
	explode := explodeAll(left, rows, "row")
	explode.Outer = join.Kind == ast.LeftJoin
	for i, column := range columns {
		values[column] = b.fieldAt(join, explode.Element, i)
	}
	result.redefine(explode, values)
	return nil
}

// conjunctsOf is plan.Conjuncts for a condition that may be nil.
func conjunctsOf(condition plan.Expr) []plan.Expr {
	if condition == nil {
		return nil
	}
	return plan.Conjuncts(condition)
}
