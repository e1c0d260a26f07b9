package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// pruneColumns drops the columns that nothing reads, and the nodes that then have no work.
//
// One set serves the whole plan: a column is defined once, and a node is visited after all of the
// nodes that can read its columns.
func (o *optimizer) pruneColumns(root plan.Node) plan.Node {
	return prune(root, plan.SetOf(root.Columns()))
}

func prune(node plan.Node, needed plan.ColumnSet) plan.Node {
	if narrower, ok := node.(plan.Narrower); ok {
		narrower.Narrow(needed)
	}
	if node, ok := node.(*windows); ok && len(node.calls) == 0 {
		return prune(node.input, needed)
	}
	node.MapExprs(needed.Add)
	for _, input := range slices.Backward(node.Inputs()) {
		*input = prune(*input, needed)
	}
	switch node := node.(type) {
	case *plan.Sort:
		node.Input = unselected(node.Input)
	case *plan.Aggregate:
		node.Input = unselected(node.Input)
	case *plan.Project:
		node.Input = unselected(node.Input)
		return mergeProject(node)
	}
	return node
}

// onlySelects reports whether a Project computes nothing.
func onlySelects(node *plan.Project) bool {
	return slices.EqualFunc(node.Output, node.Exprs, func(column *plan.Column, e plan.Expr) bool { return e == column })
}

// unselected returns node without a Project that only selects, for a parent that selects anyway.
func unselected(node plan.Node) plan.Node {
	if project, ok := node.(*plan.Project); ok && onlySelects(project) {
		return project.Input
	}
	return node
}

// mergeProject leaves it to the input to select columns, if it can.
func mergeProject(node *plan.Project) plan.Node {
	if !onlySelects(node) {
		return node
	}
	if slices.Equal(node.Output, node.Input.Columns()) {
		return node.Input
	}
	below, ok := node.Input.(*plan.Project)
	if !ok {
		return node
	}
	exprs := make(map[*plan.Column]plan.Expr, len(below.Output))
	for i, column := range below.Output {
		exprs[column] = below.Exprs[i]
	}
	for i, column := range node.Output {
		if e := exprs[column]; e != nil {
			node.Exprs[i] = e
		}
	}
	node.Input = below.Input
	return node
}
