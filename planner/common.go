package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// shareExpressions computes once, in a Project below, what a Project would compute several times.
// Only parts that every row meets are counted, so that nothing moves out of the CASE that guards it.
func (o *optimizer) shareExpressions(root plan.Node) plan.Node {
	plan.WalkNodes(root, func(node plan.Node) {
		if project, ok := node.(*plan.Project); ok && slices.ContainsFunc(project.Exprs, isNested) {
			hoistRepeats(project)
		}
	})
	return root
}

func isCompound(e plan.Expr) bool { return len(plan.Operands(e)) > 0 }

func isNested(e plan.Expr) bool { return slices.ContainsFunc(plan.Operands(e), isCompound) }

// repeat is a part of the expressions of a Project.
type repeat struct {
	count  int
	column *plan.Column
}

func hoistRepeats(project *plan.Project) {
	var parts plan.ExprMap[*repeat]
	found := false
	var count func(plan.Expr)
	count = func(e plan.Expr) {
		operands := plan.Operands(e)
		if len(operands) == 0 {
			return
		}
		if part := parts.Get(e); part != nil {
			part.count++
			found = true
			return
		}
		parts.Add(e, &repeat{count: 1})
		if _, strict := e.(*plan.Call); !strict {
			operands = operands[:1]
		}
		for _, operand := range operands {
			count(operand)
		}
	}
	for _, e := range project.Exprs {
		count(e)
	}
	if !found {
		return
	}
	below := passThrough(project.Input)
	var replace func(plan.Expr) plan.Expr
	replace = func(e plan.Expr) plan.Expr {
		part := parts.Get(e)
		if part == nil || part.count == 1 {
			return plan.MapOperands(e, replace)
		}
		if part.column == nil {
			part.column = &plan.Column{Type: e.ResultType()}
			below.Output, below.Exprs = append(below.Output, part.column), append(below.Exprs, e)
		}
		return part.column
	}
	project.MapExprs(replace)
	project.Input = below
}
