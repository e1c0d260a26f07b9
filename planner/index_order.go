package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/planner/plan"
)

// orderByIndex lets an index do the work of a Sort, where equalities pick few rows of a table. The
// index breaks ties in row order, as the Sort would, so nothing above can tell.
func (o *optimizer) orderByIndex(root plan.Node) plan.Node {
	return rewriteUp(root, func(node plan.Node) plan.Node {
		if sort, ok := node.(*plan.Sort); ok && sort.Presorted < len(sort.Keys) {
			if table := scanBelow(sort.Input); table != nil && useIndexOrder(table, sort.Keys) {
				sort.Presorted = len(sort.Keys)
			}
		}
		return node
	})
}

// scanBelow returns the Scan whose rows node passes on in the same order, or nil.
func scanBelow(node plan.Node) *plan.Scan {
	switch node := node.(type) {
	case *plan.Scan:
		return node
	case *plan.Filter, *plan.Project, *plan.TopN:
		return scanBelow(*node.Inputs()[0])
	}
	return nil
}

// useIndexOrder makes a Scan give its rows in the order of keys, and reports whether it could.
func useIndexOrder(node *plan.Scan, keys []plan.SortKey) bool {
	source, ok := node.Source.(scan.Orderer)
	if !ok || len(node.Bounds) == 0 {
		return false
	}
	var fixed []int
	for _, bound := range node.Bounds {
		if bound.Low != nil && bound.High != nil && plan.Equal(bound.Low, bound.High) {
			fixed = append(fixed, bound.Field)
		}
	}
	wanted := make([]scan.SortKey, len(keys))
	for k, key := range keys {
		i := slices.Index(node.Output, key.Column)
		if i < 0 {
			return false
		}
		wanted[k] = scan.SortKey{Column: node.Fields[i], Descending: key.Descending, NullsLast: key.NullsLast}
	}
	order, ok := source.OrderBy(fixed, wanted)
	if ok {
		node.Order = &order
	}
	return ok
}
