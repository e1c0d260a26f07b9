package planner

// Inner joins are ordered greedily: of all pairs of inputs that a condition ties together, join the
// pair with the smallest estimated result, and repeat. That takes O(inputs * conditions). Inputs that
// nothing ties together are crossed last, in the order written.

import (
	"math"
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// joinGraph is a tree of inner joins taken apart.
type joinGraph struct {
	parts      []joinPart // a part that was joined into an earlier one has no node
	conditions []joinCondition
}

type joinPart struct {
	node plan.Node
	size estimate
}

type joinCondition struct {
	expr        plan.Expr
	parts       []int // those that it reads, rising
	selectivity float64
}

// orderJoins reorders each tree of inner joins under node.
func (o *optimizer) orderJoins(node plan.Node) plan.Node {
	join, ok := node.(*plan.Join)
	if !ok || !isReorderable(join) {
		for _, input := range node.Inputs() {
			*input = o.orderJoins(*input)
		}
		return node
	}
	var g joinGraph
	g.add(o, join)
	if len(g.parts) == 2 {
		join.Left, join.Right = g.parts[0].node, g.parts[1].node
		return join
	}
	g.locateConditions()
	for range len(g.parts) - 1 {
		g.join(g.bestPair())
	}
	ordered := g.parts[0].node.(*plan.Join)
	ordered.Output = join.Output
	return ordered
}

func isReorderable(join *plan.Join) bool {
	return join.Kind == plan.InnerJoin && len(join.Keys) == 0 && (join.Condition == nil || !plan.IsVolatile(join.Condition))
}

func (g *joinGraph) add(o *optimizer, node plan.Node) {
	join, ok := node.(*plan.Join)
	if !ok || !isReorderable(join) {
		node = o.orderJoins(node)
		g.parts = append(g.parts, joinPart{node, estimateRows(node)})
		return
	}
	g.add(o, join.Left)
	g.add(o, join.Right)
	if join.Condition != nil {
		for _, condition := range plan.Conjuncts(join.Condition) {
			g.conditions = append(g.conditions, joinCondition{expr: condition})
		}
	}
}

func (g *joinGraph) locateConditions() {
	owner := map[*plan.Column]int{}
	for i, part := range g.parts {
		for _, column := range part.node.Columns() {
			owner[column] = i
		}
	}
	for i := range g.conditions {
		c := &g.conditions[i]
		read := plan.ColumnSet{}
		read.Add(c.expr)
		for column := range read {
			if part, ok := owner[column]; ok {
				c.parts = append(c.parts, part)
			}
		}
		slices.Sort(c.parts)
		c.parts, c.selectivity = slices.Compact(c.parts), selectivity(c.expr)
		if len(c.parts) == 2 && isEquality(c.expr) {
			c.selectivity = keySelectivity(g.parts[c.parts[0]].size, g.parts[c.parts[1]].size)
		}
	}
}

// bestPair returns the two parts to join next, the earlier first.
func (g *joinGraph) bestPair() (a, b int) {
	least := math.Inf(1)
	for _, c := range g.conditions {
		if len(c.parts) != 2 {
			continue
		}
		if rows := g.parts[c.parts[0]].size.rows * g.parts[c.parts[1]].size.rows * c.selectivity; rows < least {
			a, b, least = c.parts[0], c.parts[1], rows
		}
	}
	if a != b {
		return a, b
	}
	for _, c := range g.conditions {
		if len(c.parts) > 2 {
			return c.parts[0], c.parts[1]
		}
	}
	return 0, 1 + slices.IndexFunc(g.parts[1:], func(part joinPart) bool { return part.node != nil })
}

// join puts the join of two parts, with all the conditions that it can check, in place of the first.
func (g *joinGraph) join(a, b int) {
	var met []plan.Expr
	fraction, waiting := 1.0, g.conditions[:0]
	for _, c := range g.conditions {
		if i := slices.Index(c.parts, b); i >= 0 {
			c.parts[i] = a
			slices.Sort(c.parts)
			c.parts = slices.Compact(c.parts)
		}
		if len(c.parts) == 0 || len(c.parts) == 1 && c.parts[0] == a {
			met, fraction = append(met, c.expr), min(fraction, c.selectivity)
		} else {
			waiting = append(waiting, c)
		}
	}
	left, right := g.parts[a], g.parts[b]
	g.parts[a] = joinPart{newJoin(plan.InnerJoin, left.node, right.node, plan.And(met...)), left.size.joined(right.size, fraction)}
	g.parts[b], g.conditions = joinPart{}, waiting
}
