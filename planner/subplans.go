package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// optimizeAll runs the rules on a statement's plan, and then on each plan that it refers to: those
// of its subqueries, if it may have any, and the shared ones. Readers come first, so that a shared
// plan gives only what is read.
func (o *optimizer) optimizeAll(root plan.Node, shared []*plan.SharedPlan, subqueries bool) plan.Node {
	root = o.optimize(root)
	if len(shared) == 0 && !subqueries {
		return root
	}
	done, read := map[*plan.Subplan]bool{}, plan.ColumnSet{}
	var follow func(plan.Node)
	follow = func(node plan.Node) {
		plan.WalkNodes(node, func(node plan.Node) {
			if scan, ok := node.(*plan.SharedScan); ok {
				for _, column := range scan.Reads {
					read[column] = true
				}
			}
		})
		eachSubquery(node, func(sub *plan.Subquery) {
			if !done[sub.Subplan] {
				done[sub.Subplan] = true
				inner := optimizer{disabled: o.disabled, params: sub.Params}
				sub.Plan = inner.optimize(selecting(sub.Plan, sub.Source().Reads))
				follow(sub.Plan)
			}
		})
	}
	follow(root)
	for _, source := range slices.Backward(shared) {
		inner := optimizer{disabled: o.disabled, observed: source.Ordered}
		source.Plan = inner.optimize(selecting(source.Plan, read.Keep(source.Plan.Columns())))
		follow(source.Plan)
	}
	return root
}
