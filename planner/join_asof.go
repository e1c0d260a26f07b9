package planner

// An ASOF join is a window. The rows of both sides go into one union, partitioned by the equalities
// and ordered by the inequality, and each row of the left reads the last row of the right before it:
//
//	time  left  value  isNull     lag(value), lag(isNull), both IGNORE NULLS
//	1           9.5    false
//	3     x                       9.5, false
//	5           NULL   true
//	9     y                       9.5, true: so NULL
//
// Rows that tie keep the order of the union, so its first branch settles whether equal times match.

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// joinAsOf gives result its node.
func (b *binder) joinAsOf(join *ast.Join, result *relation, left, right plan.Node, condition plan.Expr) error {
	keys, operator, err := asOfKeys(join, condition, plan.SetOf(left.Columns()), plan.SetOf(right.Columns()))
	if err != nil {
		return err
	}
	lefts, rights := &plan.Project{Input: left}, &plan.Project{}
	var present []plan.Expr
	add := func(name string, l, r plan.Expr) int {
		if l == nil {
			l = null(r.ResultType())
		} else if r == nil {
			r = null(l.ResultType())
		}
		define(lefts, name, l)
		define(rights, name, r)
		return len(lefts.Output) - 1
	}
	window := &ast.Window{At: join.At}
	for i, key := range keys {
		name := ordinalRef(join, add("key", key.Left, key.Right))
		if i < len(keys)-1 {
			window.PartitionBy = append(window.PartitionBy, name)
		} else {
			window.OrderBy = []ast.OrderItem{{Expr: name, Desc: operator[0] == '<', Nulls: ast.NullsFirst}}
		}
		if !key.NullsEqual {
			notNull, err := b.call(join, "isnotnull", key.Right)
			if err != nil {
				return err
			}
			present = append(present, notNull)
		}
	}
	rights.Input = filtered(right, present)
	yes := boolean(true)
	var items []ast.Expr
	previous := func(name string, e plan.Expr) {
		items = append(items, &ast.Call{At: join.At, Name: "lag", Args: []ast.Expr{ordinalRef(join, add(name, nil, e))}, Nulls: ast.IgnoreNulls, Over: window})
	}
	items = append(items, ordinalRef(join, add("is_left", yes, nil)))
	previous("is_right", yes)
	for _, column := range left.Columns() {
		items = append(items, ordinalRef(join, add(column.Name, column, nil)))
	}
	for _, column := range right.Columns() {
		isNull, err := b.call(join, "isnull", column)
		if err != nil {
			return err
		}
		previous(column.Name, column)
		previous("is_null", isNull)
	}
	branches := []plan.Source{{Node: lefts, Reads: slices.Clone(lefts.Output)}, {Node: rights, Reads: slices.Clone(rights.Output)}}
	if strings.HasSuffix(operator, "=") {
		slices.Reverse(branches)
	}
	windowed, err := b.selectByOrdinal(join, relationOf(newUnion(branches)), items)
	if err != nil {
		return err
	}

	columns, values := windowed.columns(), map[*plan.Column]plan.Expr{}
	keep := []plan.Expr{columns[0]}
	if join.Kind != ast.LeftJoin {
		keep = append(keep, columns[1])
	}
	for i, column := range left.Columns() {
		values[column] = columns[2+i]
	}
	columns = columns[2+len(left.Columns()):]
	for i, column := range right.Columns() {
		values[column] = nullWhen(columns[2*i+1], columns[2*i])
	}
	result.redefine(filtered(windowed.node, keep), values)
	return nil
}

// asOfKeys returns the equalities and then the inequality, whose operator has the left side first.
func asOfKeys(join *ast.Join, condition plan.Expr, left, right plan.ColumnSet) ([]plan.JoinKey, string, error) {
	keys, rest := takeKeys(conjunctsOf(condition), left, right)
	if len(rest) == 1 {
		if call, ok := rest[0].(*plan.Call); ok && slices.Contains([]string{"<", "<=", ">", ">="}, call.Function.Name) {
			operator := call.Function.Name
			if l, r, ok := across(call, left, right); ok {
				if l != call.Args[0] {
					operator = mirrored[operator]
				}
				return append(keys, plan.JoinKey{Left: l, Right: r}), operator, nil
			}
		}
	}
	return nil, "", errorAt(join, sqlerr.Query, "ASOF JOIN needs exactly one inequality between its two sides, and otherwise only equalities").
		WithHint("write, for example, ON a.symbol = b.symbol AND a.ts >= b.ts")
}
