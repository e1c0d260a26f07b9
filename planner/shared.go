package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// largeCTE is the number of tables and queries from which a CTE is shared whatever it does. Without
// it, a chain of CTEs that each read the one before twice would double at every link.
const largeCTE = 16

// sharing is a CTE that runs once for all of its uses, unless it turns out to have only one.
type sharing struct {
	source *plan.SharedPlan
	bound  *relation
	uses   []*plan.Project // each over a SharedScan
}

// share makes a bound CTE of some size shared, if that is possible and either needed or a gain.
func (b *binder) share(c *cte, size int) {
	node, worthIt := c.unused.node, size >= largeCTE
	plan.WalkNodes(node, func(node plan.Node) {
		switch node.(type) {
		case *plan.Aggregate, *plan.Join, *plan.Sort, *plan.Recursive, *windows:
			worthIt = true
		}
	})
	if !worthIt && !isVolatilePlan(node) || len(freeColumns(node)) > 0 || readsWorkTable(node) != nil {
		return
	}
	s := &sharing{source: &plan.SharedPlan{Name: c.Name, Plan: node, Rows: estimateRows(node).rows}, bound: c.unused}
	b.shared = append(b.shared, s)
	c.unused, c.read = nil, s.use
}

func (s *sharing) use() *relation {
	reads := distinctColumns(s.bound.columns())
	scan := &plan.SharedScan{Source: s.source, Reads: reads, Output: slices.Clone(reads)}
	result := &relation{fields: slices.Clone(s.bound.fields)}
	// The first use has the columns of the source, so that the source can take its place.
	if len(s.uses) > 0 {
		scan.Output = copyColumns(reads)
		copies := replacements(reads, plan.Exprs(scan.Output))
		for i, f := range result.fields {
			result.fields[i].column = copies[f.column].(*plan.Column)
		}
	}
	s.uses = append(s.uses, passThrough(scan))
	result.node = s.uses[len(s.uses)-1]
	return result
}

// replacements maps each of columns to the expression beside it.
func replacements(columns []*plan.Column, exprs []plan.Expr) map[*plan.Column]plan.Expr {
	with := make(map[*plan.Column]plan.Expr, len(columns))
	for i, column := range columns {
		with[column] = exprs[i]
	}
	return with
}

// settleSharing writes out the CTEs that have one use, and returns the others, each before its readers.
func (b *binder) settleSharing() (shared []*plan.SharedPlan) {
	for _, s := range b.shared {
		// In a subquery or a recursion even one use can run many times.
		if len(s.uses) == 1 && (!b.repeats || !isVolatilePlan(s.source.Plan)) {
			s.uses[0].Input = s.source.Plan
		} else {
			shared = append(shared, s.source)
		}
	}
	return shared
}
