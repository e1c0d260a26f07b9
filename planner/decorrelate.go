package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// decorrelation turns the subqueries of filters and projections into joins, where unnest can:
//
//	WHERE EXISTS, WHERE IN     a semi join; with NOT, an anti join
//	EXISTS and IN elsewhere    a mark join
//	a value                    a single join
//
// A subquery that is not correlated runs once as it is, except that WHERE IN gains from a join,
// which can spill.
type decorrelation struct {
	uses map[*plan.Subplan]int // a plan that two expressions share cannot move into a join
}

func (o *optimizer) decorrelate(root plan.Node) plan.Node {
	var d decorrelation
	if d.count(root); d.uses == nil {
		return root
	}
	return d.visit(root)
}

func (d *decorrelation) count(node plan.Node) {
	eachSubquery(node, func(sub *plan.Subquery) {
		if d.uses == nil {
			d.uses = map[*plan.Subplan]int{}
		}
		if d.uses[sub.Subplan]++; d.uses[sub.Subplan] == 1 {
			d.count(sub.Plan)
		}
	})
}

// eachSubquery calls visit for the subqueries of a plan, but not for those inside them.
func eachSubquery(node plan.Node, visit func(*plan.Subquery)) {
	eachExpr(node, func(e plan.Expr) {
		plan.Walk(e, func(part plan.Expr) bool {
			if sub, ok := part.(*plan.Subquery); ok {
				visit(sub)
			}
			return true
		})
	})
}

func (d *decorrelation) visit(node plan.Node) plan.Node {
	for _, input := range node.Inputs() {
		*input = d.visit(*input)
	}
	switch node := node.(type) {
	case *plan.Project:
		for i, e := range node.Exprs {
			node.Exprs[i] = d.replace(&node.Input, e, false)
		}
	case *plan.Filter:
		if containsA[*plan.Subquery](node.Condition) {
			return d.filter(node)
		}
	}
	return node
}

func (d *decorrelation) filter(filter *plan.Filter) plan.Node {
	result, node := passThrough(filter), filter.Input
	for _, condition := range plan.Conjuncts(filter.Condition) {
		if join := d.existenceJoin(node, condition); join != nil {
			node = join
		} else {
			condition = d.replace(&node, condition, false)
			node = filtered(node, []plan.Expr{condition})
		}
	}
	result.Input = node
	return result
}

// existenceJoin returns a semi or anti join that keeps the rows of left that meet a condition, or nil.
func (d *decorrelation) existenceJoin(left plan.Node, condition plan.Expr) plan.Node {
	kind := plan.SemiJoin
	if not, ok := condition.(*plan.Call); ok && not.Function.Name == "not" {
		kind, condition = plan.AntiJoin, not.Args[0]
	}
	sub, ok := condition.(*plan.Subquery)
	if !ok || !d.isMovable(sub) || sub.Kind == plan.ScalarSubquery || sub.Kind == plan.AnySubquery && kind == plan.AntiJoin {
		return nil
	}
	if sub.Kind == plan.InSubquery {
		join := newJoin(kind, left, d.visit(sub.Plan), nil)
		join.Keys, join.NullAware = []plan.JoinKey{{Left: sub.Args[0], Right: sub.Value}}, kind == plan.AntiJoin
		return join
	}
	u := d.unnest(sub)
	if u == nil || u.total != nil {
		return nil
	}
	for _, test := range u.values {
		u.on = append(u.on, plan.Conjuncts(test)...)
	}
	return d.joined(newJoin(kind, left, u.rows, plan.And(u.on...)))
}

func (d *decorrelation) isMovable(sub *plan.Subquery) bool {
	return d.uses[sub.Subplan] == 1 && !plan.IsFixed(sub) && !plan.IsVolatile(sub) && sub.Kind != plan.ArraySubquery
}

// unnest returns the parts of a correlated subquery over its arguments, or nil.
func (d *decorrelation) unnest(sub *plan.Subquery) *unnested {
	node := sub.Plan
	if limit, ok := node.(*plan.Limit); ok && sub.Kind == plan.ExistsSubquery && limit.Offset == nil && numberOr(limit.Count, 0) > 0 {
		node = limit.Input
	}
	u, ok := unnest(node, plan.Exprs(sub.Source().Reads), plan.SetOf(sub.Params))
	if !ok || slices.ContainsFunc(sub.Args, containsA[*plan.Subquery]) {
		return nil
	}
	// Peeling may have copied the subqueries inside it.
	copies := map[*plan.Subplan]int{}
	for _, e := range slices.Concat(u.on, u.having, u.values) {
		plan.Walk(e, func(part plan.Expr) bool {
			if inner, ok := part.(*plan.Subquery); ok {
				copies[inner.Subplan]++
				d.uses[inner.Subplan] = max(d.uses[inner.Subplan], copies[inner.Subplan])
			}
			return true
		})
	}
	u.substitute(replacements(sub.Params, sub.Args))
	return u
}

// joined finishes a join to an unnested subquery: the conditions on its rows alone go back to them,
// so that the subqueries among those become joins in turn.
func (d *decorrelation) joined(join *plan.Join) *plan.Join {
	own := plan.SetOf(join.Right.Columns())
	var inner, rest []plan.Expr
	for _, condition := range conjunctsOf(join.Condition) {
		if own.Covers(condition) {
			inner = append(inner, condition)
		} else {
			rest = append(rest, condition)
		}
	}
	join.Right, join.Condition = d.visit(filtered(join.Right, inner)), plan.And(rest...)
	return join
}

// replace returns e without the subqueries that it could join to the node at input. A join runs for
// all rows, so where only some rows reach a subquery, it is joined only if that cannot fail.
func (d *decorrelation) replace(input *plan.Node, e plan.Expr, guarded bool) plan.Expr {
	switch e := e.(type) {
	case *plan.Subquery:
		if joined := d.valueJoin(input, e, guarded); joined != nil {
			return joined
		}
	case *plan.Let:
		if containsA[*plan.Subquery](e.Body) {
			return &plan.Let{Value: d.replace(input, e.Value, guarded), Body: d.replace(input, e.Body, true)}
		}
	}
	_, strict := e.(*plan.Call)
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr {
		operand, guarded = d.replace(input, operand, guarded), guarded || !strict
		return operand
	})
}

func (d *decorrelation) valueJoin(input *plan.Node, sub *plan.Subquery, guarded bool) plan.Expr {
	if !d.isMovable(sub) || sub.Kind == plan.InSubquery {
		return nil
	}
	u := d.unnest(sub)
	if u == nil {
		return nil
	}
	scalar := sub.Kind == plan.ScalarSubquery
	if guarded && (slices.ContainsFunc(u.on, plan.MayFail) || !scalar && slices.ContainsFunc(u.values, plan.MayFail) || scalar && u.total == nil && !isOneRow(u.rows)) {
		return nil
	}
	if !scalar && u.total == nil {
		join := newJoin(plan.MarkJoin, *input, u.rows, plan.And(u.on...))
		join.Mark, join.Test = &plan.Column{Name: "exists", Type: sub.ResultType()}, plan.And(u.values...)
		join.Output = append(join.Output, join.Mark)
		*input = d.joined(join)
		return join.Mark
	}
	if !scalar {
		// The one row exists if having is true.
		u.values = append(u.values, boolean(true))[:1]
		if having := plan.And(u.having...); having != nil {
			u.values[0], u.having = &plan.Case{Branches: []plan.Branch{{When: having, Then: u.values[0]}}, Else: boolean(false)}, nil
		}
	}
	node, values := u.pair(plan.SingleJoin, *input, sub.Pos)
	*input = d.joined(node.(*plan.Join))
	return values[0]
}

func isOneRow(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Aggregate:
		return len(node.Keys) == 0
	case *plan.Project:
		return isOneRow(node.Input)
	}
	return false
}
