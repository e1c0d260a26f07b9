package planner

// This file chooses the sorts.
//
// Until now every node has kept its rows in their logical order: that of the table, of the file or
// of the last ORDER BY. The order of ties in a window is defined by it. A Sort for a window moves
// the rows, so a later Sort would break its ties by the earlier one's keys, and adding a column to
// a query would change another. Where that can happen, the rows are numbered below the first Sort,
// and the later one takes the number as its last key:
//
//	Window lag(x)
//	  Sort order by b, row
//	    Window lag(x)
//	      Sort order by a
//	        Number row
//
// One pass does it all. Requests go down, so that a Sort can suit the one above it; what is known of
// the order of rows comes up.

import (
	"slices"

	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// request is what the nodes above would like of a node's rows.
type request struct {
	order      []plan.SortKey // the keys of the next Sort
	count      plan.Expr      // if not nil, only so many rows are read
	conditions []plan.Expr    // rows that fail any of them are dropped
	final      bool           // the rows go to the caller with no more than a Project or a Filter
	// observed says that the logical order of the rows can change a value above.
	observed bool
}

// stream is a finished node, with what is known of the order of its rows.
type stream struct {
	node   plan.Node
	sorted []plan.SortKey // the rows are in order of these
	source *plan.Scan     // if not nil, the rows are in the order of this scan
	open   *plan.Sort     // if not nil, a Window over node would get its order from this Sort
	// moved is the lowest Sort that took the rows out of their logical order, or nil.
	moved *plan.Sort
	// settled says that rows which tie on sorted are in logical order, though they were moved.
	settled bool
}

type arranger struct {
	*optimizer
	definitions map[*plan.Column]plan.Expr // of the computed columns met so far
	numbers     []*plan.Column             // the outputs of the Numbers added so far
}

func (o *optimizer) arrange(root plan.Node) plan.Node {
	return (&arranger{optimizer: o}).visit(root, request{final: !o.observed, observed: o.observed}).node
}

func (a *arranger) visit(node plan.Node, r request) (s stream) {
	switch node := node.(type) {
	case *plan.Scan:
		return stream{node: node, source: node}
	case *plan.Range:
		if step, ok := node.Step.(*plan.Constant); ok {
			s.sorted = []plan.SortKey{{Column: node.Output, Descending: step.Value.Word < 0, NullsLast: step.Value.Word < 0}}
		}
	case *plan.Project:
		a.define(node)
		s = a.visit(node.Input, r)
		node.Input = s.node
	case *plan.Filter:
		r.count, r.conditions = nil, append(r.conditions, plan.Conjuncts(node.Condition)...)
		s = a.visit(node.Input, r)
		node.Input, s.open = s.node, nil
	case *plan.Limit:
		s = a.visit(node.Input, request{count: rowsRead(node), observed: !r.final})
		if !r.final {
			s = a.restore(s, nil)
		}
		node.Input = s.node
		s.node, s.open = sinkLimit(node), nil
		return s
	case *plan.Aggregate:
		return a.aggregate(node)
	case *plan.Sort:
		return a.orderBy(node, r)
	case *windows:
		return a.windows(node, r)
	default:
		// After a join the order of ties is unspecified. Its padding also makes equal definitions differ.
		// Only the join that stands for a subquery keeps the order of its left.
		join, isJoin := node.(*plan.Join)
		if scan, ok := node.(*plan.SharedScan); ok && r.observed {
			scan.Source.Ordered = true
		}
		for i, input := range node.Inputs() {
			observed := r.observed && (!isJoin || i == 0 && join.Kind >= plan.SingleJoin)
			below := &arranger{optimizer: a.optimizer}
			rows := below.visit(*input, request{observed: observed})
			if observed {
				rows = below.restore(rows, nil)
			}
			*input = rows.node
		}
	}
	s.node = node
	return s
}

// sinkLimit moves a Limit below the Projects that it reads, so that a row it drops is not computed
// and cannot fail the query just because it shares a batch with one that is kept.
func sinkLimit(limit *plan.Limit) plan.Node {
	project, ok := limit.Input.(*plan.Project)
	if !ok {
		return limit
	}
	limit.Input = project.Input
	project.Input = sinkLimit(limit)
	return project
}

// maxTopN is the number of rows above which a heap no longer beats the sort.
const maxTopN = 100_000

// rowsRead returns how many rows a Limit reads, or nil if that is not known.
func rowsRead(node *plan.Limit) plan.Expr {
	if node.Offset == nil {
		return node.Count
	}
	count, counted := node.Count.(*plan.Constant)
	offset, skipped := node.Offset.(*plan.Constant)
	if !counted || !skipped || count.Value.Word > maxTopN || offset.Value.Word > maxTopN {
		return nil
	}
	return bigint(count.Value.Word + offset.Value.Word)
}

func (a *arranger) define(node *plan.Project) {
	for i, e := range node.Exprs {
		if e != node.Output[i] {
			if a.definitions == nil {
				a.definitions = map[*plan.Column]plan.Expr{}
			}
			a.definitions[node.Output[i]] = e
		}
	}
}

// same reports whether two columns hold the same values, as when a query and its subquery each
// compute a key.
func (a *arranger) same(x, y *plan.Column) bool {
	if x == y {
		return true
	}
	definition := a.definitions[x]
	return definition != nil && plan.Equal(definition, a.definitions[y])
}

// startsWith reports whether prefix is the first of keys.
func (a *arranger) startsWith(keys, prefix []plan.SortKey) bool {
	return len(prefix) <= len(keys) && slices.EqualFunc(keys[:len(prefix)], prefix, func(x, y plan.SortKey) bool {
		return x.Descending == y.Descending && x.NullsLast == y.NullsLast && a.same(x.Column, y.Column)
	})
}

func (a *arranger) hasKey(keys []plan.SortKey, column *plan.Column) bool {
	return slices.ContainsFunc(keys, func(key plan.SortKey) bool { return a.same(key.Column, column) })
}

// tiesInOrder reports whether the rows of s that tie on keys are in logical order.
func (a *arranger) tiesInOrder(s stream, keys []plan.SortKey) bool {
	return s.moved == nil || s.settled && !slices.ContainsFunc(s.sorted, func(key plan.SortKey) bool { return !a.hasKey(keys, key.Column) })
}

// presorted returns how many of keys, from the last, the rows of s are in order of.
func (a *arranger) presorted(s stream, keys []plan.SortKey) (count int) {
	if !a.enabled(skipSorted) {
		return 0
	}
	if s.source != nil {
		// Columns that each never decrease are in order in any combination.
		for _, key := range slices.Backward(keys) {
			i := slices.Index(s.source.Output, key.Column)
			if key.Descending || i < 0 || s.source.Fields[i] < 0 || !s.source.Source.Ascending(s.source.Fields[i]) {
				break
			}
			count++
		}
		return count
	}
	for count = len(keys); !a.startsWith(s.sorted, keys[len(keys)-count:]); {
		count--
	}
	return count
}

// number returns the column that tells the logical order of rows that were moved, and has it carried
// up to node.
func (a *arranger) number(moved *plan.Sort, node plan.Node) plan.SortKey {
	numbered, ok := moved.Input.(*plan.Number)
	if !ok {
		numbered = &plan.Number{Input: moved.Input, Output: &plan.Column{Name: "row", Type: vector.BigInt.Type()}}
		moved.Input, a.numbers = numbered, append(a.numbers, numbered.Output)
	}
	column := numbered.Output
	for ; node != numbered; node = *node.Inputs()[0] {
		switch node := node.(type) {
		case *plan.Project:
			if slices.Contains(node.Output, column) {
				return plan.SortKey{Column: column}
			}
			node.Output, node.Exprs = append(slices.Clip(node.Output), column), append(slices.Clip(node.Exprs), column)
		case *plan.Sort:
			if slices.Contains(node.Output, column) {
				return plan.SortKey{Column: column}
			}
			node.Output = append(slices.Clip(node.Output), column)
		}
	}
	return plan.SortKey{Column: column}
}

// sort sorts the rows of s by keys, and then in logical order if ties matter.
func (a *arranger) sort(s stream, keys []plan.SortKey, partition int, tiesMatter bool) stream {
	node := &plan.Sort{Input: s.node, Keys: slices.Clone(keys), Partition: partition}
	settled := a.tiesInOrder(s, keys)
	if tiesMatter && !settled {
		node.Keys, settled = append(node.Keys, a.number(s.moved, s.node)), true
	}
	node.Output, node.Presorted = slices.Clone(s.node.Columns()), a.presorted(s, node.Keys)
	s.node, s.open = node, node
	if node.Presorted < len(node.Keys) {
		if s.sorted, s.settled, s.source = keys, settled, nil; s.moved == nil {
			s.moved = node
		}
	}
	return s
}

// restore puts the rows of s that tie on keys back in logical order.
func (a *arranger) restore(s stream, keys []plan.SortKey) stream {
	if a.tiesInOrder(s, keys) {
		return s
	}
	return stream{node: a.sort(s, nil, 0, true).node}
}

// keepFirst puts a TopN below a Sort of which only the first rows of each partition are needed.
// The TopN takes the first keys of the Sort.
func (a *arranger) keepFirst(node *plan.Sort, keys int, ranking analytic.Ranking, count plan.Expr) {
	if constant, ok := count.(*plan.Constant); ok && constant.Value.Word > maxTopN {
		return
	}
	if count != nil && a.enabled(topN) && node.Presorted < len(node.Keys) {
		node.Input = &plan.TopN{Input: node.Input, Keys: slices.Clone(node.Keys[:keys]), Partition: node.Partition, Ranking: ranking, Count: count}
	}
}

func (a *arranger) orderBy(node *plan.Sort, r request) stream {
	s := a.visit(node.Input, request{order: node.Keys, observed: r.observed})
	if a.presorted(s, node.Keys) == len(node.Keys) && a.tiesInOrder(s, node.Keys) {
		s.node = selecting(s.node, node.Output)
	} else {
		s = a.sort(s, node.Keys, 0, true)
		s.open.Output = node.Output
		a.keepFirst(s.open, len(s.open.Keys), analytic.RowNumber, r.count)
		s.open = nil
	}
	s.moved = nil // this order is now the logical one
	return s
}

func (a *arranger) aggregate(node *plan.Aggregate) stream {
	ordered := slices.ContainsFunc(node.Calls, func(call plan.AggregateCall) bool { return call.Function.Ordered })
	keys := ascending(node.Keys)
	s := a.visit(node.Input, request{observed: ordered})
	if ordered {
		s = a.restore(s, keys)
	}
	node.Input = s.node
	return stream{node: node, sorted: keys}
}

func ascending(columns []*plan.Column) []plan.SortKey {
	keys := make([]plan.SortKey, len(columns))
	for i, column := range columns {
		keys[i].Column = column
	}
	return keys
}
