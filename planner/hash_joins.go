package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

func isEquality(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && (call.Function.Name == "=" || call.Function.Name == "<=>")
}

// across returns the operands of a comparison of one side with the other, that of the left first.
func across(call *plan.Call, left, right plan.ColumnSet) (l, r plan.Expr, ok bool) {
	if len(call.Args) != 2 || plan.IsVolatile(call) {
		return nil, nil, false
	}
	if l, r = call.Args[0], call.Args[1]; right.Meets(l) {
		l, r = r, l
	}
	return l, r, left.Meets(l) && right.Meets(r) && !right.Meets(l) && !left.Meets(r)
}

// joinKey returns a condition as a key, if it is an equality between the two sides.
func joinKey(condition plan.Expr, left, right plan.ColumnSet) (plan.JoinKey, bool) {
	if isEquality(condition) {
		call := condition.(*plan.Call)
		if l, r, ok := across(call, left, right); ok {
			return plan.JoinKey{Left: l, Right: r, NullsEqual: call.Function.Name == "<=>"}, true
		}
	}
	return plan.JoinKey{}, false
}

// takeKeys splits conditions into the keys of a join between two sides and the rest.
func takeKeys(conditions []plan.Expr, left, right plan.ColumnSet) (keys []plan.JoinKey, rest []plan.Expr) {
	for _, condition := range conditions {
		if key, ok := joinKey(condition, left, right); ok {
			keys = append(keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	return keys, rest
}

// smallBuildRows is a size of hash table that is not worth changing the order of rows to avoid.
const smallBuildRows = 1000

// hashing gives each join its keys and its build side.
//
// A correlated subquery or the step of a recursion runs many times. There a join builds on the side
// that is the same each time, and keeps that table. A filter that compares such rows with a parameter
// becomes a join too, so that each run looks its rows up instead of scanning for them.
type hashing struct {
	params   plan.ColumnSet
	repeated bool
}

// hashed is what hashing knows of a node that it has done.
type hashed struct {
	size   estimate
	varies bool // from one run to the next
}

func (o *optimizer) hashJoins(root plan.Node) plan.Node {
	hashing{plan.SetOf(o.params), len(o.params) > 0}.visit(&root)
	return root
}

func (h hashing) visit(at *plan.Node) hashed {
	node := *at
	if filter, ok := node.(*plan.Filter); ok && len(h.params) > 0 {
		return h.filters(at, filter)
	}
	var sizes []estimate
	var inputs []hashed
	for i, input := range node.Inputs() {
		_, recursive := node.(*plan.Recursive)
		done := hashing{h.params, h.repeated || recursive && i == 1}.visit(input)
		sizes, inputs = append(sizes, done.size), append(inputs, done)
	}
	result := hashed{size: estimateFrom(node, sizes)}
	if h.repeated {
		_, result.varies = node.(*plan.WorkScan)
		result.varies = result.varies || slices.ContainsFunc(inputs, func(input hashed) bool { return input.varies })
		node.MapExprs(func(e plan.Expr) plan.Expr {
			result.varies = result.varies || h.varies(e)
			return e
		})
	}
	if join, ok := node.(*plan.Join); ok {
		h.join(join, inputs[0], inputs[1])
	}
	return result
}

func (h hashing) varies(e plan.Expr) bool { return h.params.Meets(e) || plan.IsVolatile(e) }

func (h hashing) join(join *plan.Join, left, right hashed) {
	if join.Condition != nil && !join.NullAware {
		keys, rest := takeKeys(plan.Conjuncts(join.Condition), plan.SetOf(join.Left.Columns()), plan.SetOf(join.Right.Columns()))
		join.Keys, join.Condition = append(join.Keys, keys...), plan.And(rest...)
	}
	swap := right.size.rows > max(left.size.rows, smallBuildRows)
	if left.varies != right.varies && len(join.Keys) > 0 {
		swap = right.varies
	}
	if swap && join.Kind <= plan.FullJoin {
		swapSides(join)
		right = left
	}
	join.Retain = h.repeated && !right.varies && !slices.ContainsFunc(join.Keys, func(key plan.JoinKey) bool { return h.varies(key.Right) })
	// These joins cannot swap, but a right side that is much the larger is likely to repeat its keys.
	if swap && join.IgnoresRepeats() && len(join.Keys) > 0 && right.size.rows > 4*left.size.rows {
		keepDistinctKeys(join)
	}
}

// keepDistinctKeys reduces the right side of a join to its keys, once each.
func keepDistinctKeys(join *plan.Join) {
	keys := &plan.Project{Input: join.Right}
	for i, key := range join.Keys {
		join.Keys[i].Right = define(keys, "key", key.Right)
	}
	join.Right = &plan.Aggregate{Input: keys, Keys: slices.Clone(keys.Output)}
}

func swapSides(join *plan.Join) {
	join.Left, join.Right = join.Right, join.Left
	for i, key := range join.Keys {
		join.Keys[i].Left, join.Keys[i].Right = key.Right, key.Left
	}
	switch join.Kind {
	case plan.LeftJoin:
		join.Kind = plan.RightJoin
	case plan.RightJoin:
		join.Kind = plan.LeftJoin
	}
}

// filters visits a chain of filters, and makes it a lookup if it can: a join of one row, for which
// the parameters stand, with the chain's input.
func (h hashing) filters(at *plan.Node, lowest *plan.Filter) hashed {
	conditions := plan.Conjuncts(lowest.Condition)
	for below, ok := lowest.Input.(*plan.Filter); ok; below, ok = lowest.Input.(*plan.Filter) {
		lowest, conditions = below, append(plan.Conjuncts(below.Condition), conditions...)
	}
	input := h.visit(&lowest.Input)
	if keys, rest := takeKeys(conditions, h.params, plan.SetOf(lowest.Input.Columns())); len(keys) > 0 && !input.varies {
		fixed, varying := splitConditions(rest, func(e plan.Expr) bool { return !h.varies(e) && !plan.MayFail(e) })
		join := newJoin(plan.InnerJoin, oneRow().node, filtered(lowest.Input, fixed), nil)
		join.Keys, join.Retain = keys, true
		*at = filtered(join, varying)
	}
	return hashed{input.size.scaled(selectivity(plan.And(conditions...))), input.varies || slices.ContainsFunc(conditions, h.varies)}
}
