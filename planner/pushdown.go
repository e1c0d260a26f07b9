package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// pushFilters moves each condition as far down as gives the same rows.
//
// Conditions travel as a list, in the order in which they would have run. One that can fail never
// overtakes an earlier one, which may be what keeps it from failing.
func (o *optimizer) pushFilters(root plan.Node) plan.Node { return o.push(root, nil) }

// maxPushed bounds the conditions that pass a node, or a long chain of CTEs would take quadratic time.
const maxPushed = 100

// push returns the rows of node that meet all conditions.
func (o *optimizer) push(node plan.Node, conditions []plan.Expr) plan.Node {
	switch node := node.(type) {
	case *plan.Filter:
		return o.push(node.Input, append(plan.Conjuncts(node.Condition), conditions...))
	case *plan.Join:
		left, right, above := routeAtJoin(node, conditions)
		node.Left, node.Right = o.push(node.Left, left), o.push(node.Right, right)
		return filtered(node, above)
	case *plan.Union:
		below, above := splitConditions(conditions, func(plan.Expr) bool { return true })
		for i, branch := range node.Branches {
			own, with := make([]plan.Expr, len(below)), replacements(node.Output, plan.Exprs(branch.Reads))
			for c, condition := range below {
				own[c] = plan.Substitute(condition, with)
			}
			node.Branches[i].Node = o.push(branch.Node, own)
		}
		return filtered(node, above)
	}
	var below []plan.Expr
	if len(conditions) > 0 {
		if passes := passage(node); passes != nil {
			n := min(len(conditions), maxPushed)
			rest := conditions[n:]
			below, conditions = splitConditions(conditions[:n], passes)
			conditions = append(conditions, rest...)
		}
	}
	for _, input := range node.Inputs() {
		*input = o.push(*input, below)
	}
	return filtered(node, conditions)
}

// splitConditions parts the conditions that can go below a node from those that must stay above it.
func splitConditions(conditions []plan.Expr, passes func(plan.Expr) bool) (below, above []plan.Expr) {
	for _, condition := range conditions {
		if passes(condition) && !plan.IsVolatile(condition) && (above == nil || !plan.MayFail(condition)) {
			below = append(below, condition)
		} else {
			above = append(above, condition)
		}
	}
	return below, above
}

// passage returns a test of whether a condition can go below a node with one input, or nil if none can.
func passage(node plan.Node) func(plan.Expr) bool {
	switch node := node.(type) {
	case *plan.Sort:
		return func(plan.Expr) bool { return true }
	case *plan.Project:
		computed := plan.ColumnSet{}
		for i, e := range node.Exprs {
			if e == node.Output[i] {
				continue
			}
			if plan.IsVolatile(e) {
				return nil
			}
			computed[node.Output[i]] = true
		}
		return func(condition plan.Expr) bool { return !computed.Meets(condition) }
	case *plan.Explode:
		if !plan.IsVolatile(node.Array) {
			made := plan.ColumnSet{node.Position: true, node.Element: true}
			return func(condition plan.Expr) bool { return !made.Meets(condition) && !plan.MayFail(condition) }
		}
	case *plan.Aggregate:
		if len(node.Keys) > 0 {
			return onlyKeys(node, node.Keys)
		}
	case *windows:
		keys := node.calls[0].partition
		for _, call := range node.calls[1:] {
			keys = plan.SetOf(call.partition).Keep(keys)
		}
		return onlyKeys(node, keys)
	}
	return nil
}

// onlyKeys returns a test of whether a condition keeps or drops whole groups of rows with equal keys.
func onlyKeys(node plan.Node, keys []*plan.Column) func(plan.Expr) bool {
	others := plan.SetOf(node.Columns())
	for _, key := range keys {
		delete(others, key)
	}
	return func(condition plan.Expr) bool { return !others.Meets(condition) && !tellsZerosApart(condition) }
}

// tellsZerosApart reports whether a condition might differ for 0.0 and -0.0, which are one key.
func tellsZerosApart(condition plan.Expr) bool {
	if call, ok := condition.(*plan.Call); ok && slices.Contains([]string{"=", "<>", "<", "<=", ">", ">=", "<=>", "in", "isnull", "isnotnull"}, call.Function.Name) {
		return slices.ContainsFunc(call.Args, func(arg plan.Expr) bool {
			_, bare := arg.(*plan.Column)
			return !bare && tellsZerosApart(arg)
		})
	}
	return plan.Reads(condition, func(column *plan.Column) bool { return holdsDouble(column.Type) })
}

func holdsDouble(t vector.Type) bool {
	return t.Kind == vector.Double || slices.ContainsFunc(t.Fields(), func(f vector.Field) bool { return holdsDouble(f.Type) })
}
