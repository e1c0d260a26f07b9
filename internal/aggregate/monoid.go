package aggregate

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

// Monoid is an aggregate whose state S can stand for any rows. The zero S stands for none.
type Monoid[S any] struct {
	// Lift sets states[i] to the state of row lo+i alone. It need not mind rows that are left out.
	Lift  func(rows Rows, lo int, states []S)
	Merge Merger[S]
	// Finish sets out, which has been Reset to their number, from states.
	Finish func(states []S, out *vector.Vector) error

	SeesNulls  bool // rows with a null argument are not left out
	Ordered    bool // Merge is not commutative
	Idempotent bool // DISTINCT changes nothing
}

// Merger is an associative way to merge states, and the loops that do most of the merging.
type Merger[S any] struct {
	merge   func(earlier, later S) S
	fold    func(total S, states []S) S
	scatter func(totals []S, groups []int32, states []S)
	slide   func(w *slider[S], starts, ends []int32, out []S)
}

// Merging returns the Merger of a function that leaves its operands unchanged.
//
// Merging is small enough to be inlined, and then a named merge is inlined into the loops below. So
// every aggregate gets loops of its own without a call per row, though they are written once.
func Merging[S any](merge func(earlier, later S) S) Merger[S] {
	return Merger[S]{
		merge,
		func(total S, states []S) S {
			// Two chains of merges run side by side.
			var later S
			half := len(states) / 2
			second := states[len(states)-half:]
			for i, state := range states[:len(second)] {
				total, later = merge(total, state), merge(later, second[i])
			}
			if len(states) > 2*half {
				total = merge(total, states[half])
			}
			return merge(total, later)
		},
		func(totals []S, groups []int32, states []S) {
			for i, group := range groups[:len(states)] {
				totals[group] = merge(totals[group], states[i])
			}
		},
		// See slider for the method.
		func(w *slider[S], starts, ends []int32, out []S) {
			var none S
			mid, end, back := w.mid, w.end, w.back
			for i, start := range starts[:len(out)] {
				if start >= end {
					mid, end, back = start, start, none
				}
				for stop := ends[i]; end < stop; {
					if at := int(end - w.cacheStart); uint(at) < uint(len(w.cache)) {
						back, end = merge(back, w.cache[at]), end+1
					} else {
						back, end = w.catchUp(back, end, stop)
					}
				}
				if start == mid {
					out[i] = back
					continue
				}
				if start > mid {
					mid, back = end, none
					w.front, w.tails = w.front[:0], w.tails[:0]
				}
				if uint(start-w.frontStart) >= uint(len(w.front)) {
					total := w.loadFront(start, mid)
					for at, front := len(w.front)-1, w.front; at >= 0; at-- {
						total = merge(front[at], total)
						front[at] = total
					}
				}
				out[i] = merge(w.front[start-w.frontStart], back)
			}
			w.mid, w.end, w.back = mid, end, back
		},
	}
}

// Bind returns the aggregate for a call.
func (m Monoid[S]) Bind(call Call, params []vector.Type, result vector.Type) *Bound {
	bound := &Bound{Params: params, Result: result, Ordered: m.Ordered && len(call.Order) == 0}
	if distinct := call.Distinct && !m.Idempotent; distinct || m.Ordered && len(call.Order) > 0 {
		bound.Ordered = m.Ordered
		return holistic{
			order: call.Order, byValue: distinct, distinct: distinct, seesNulls: m.SeesNulls,
			newTally: func(e *holisticEvaluator) tally { return &treeTally[S]{monoid: &m, evaluator: e} },
		}.bind(bound)
	}
	bound.NewGroups = func() Groups { return &monoidGroups[S]{Monoid: &m, result: result} }
	bound.NewEvaluator = func() Evaluator { return &monoidEvaluator[S]{Monoid: &m, result: result} }
	return bound
}

// lift is Lift with the zero state for the rows that are left out.
func (m *Monoid[S]) lift(rows Rows, lo int, states []S) {
	m.Lift(rows, lo, states)
	if !m.SeesNulls {
		for _, arg := range rows.Args {
			clearNulls(states, arg, lo)
		}
	}
	if rows.Filter != nil {
		clearNulls(states, rows.Filter, lo)
		var none S
		for i, word := range rows.Filter.Words[lo : lo+len(states)] {
			if word == 0 {
				states[i] = none
			}
		}
	}
}

// clearNulls clears the states of the rows from lo at which values is null.
func clearNulls[S any](states []S, values *vector.Vector, lo int) {
	if values.Nulls == nil {
		return
	}
	var none S
	for row := range values.NullRows(lo, lo+len(states)) {
		states[row-lo] = none
	}
}

func (m *Monoid[S]) finish(states []S, result vector.Type, out *vector.Vector) error {
	out.Reset(result, len(states))
	return m.Finish(states, out)
}

// blockRows is how many rows are lifted at a time, which keeps their states in the first cache.
const blockRows = 512

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

type monoidGroups[S any] struct {
	*Monoid[S]
	result         vector.Type
	totals, states []S
}

func (g *monoidGroups[S]) Resize(groups int) {
	if added := groups - len(g.totals); added > 0 {
		g.totals = append(g.totals, make([]S, added)...)
	}
	g.totals = g.totals[:groups]
}

func (g *monoidGroups[S]) Add(rows Rows, groups []int32) {
	for lo := 0; lo < rows.Len; lo += blockRows {
		g.states = sized(g.states, min(blockRows, rows.Len-lo))
		g.lift(rows, lo, g.states)
		if groups == nil {
			g.totals[0] = g.Merge.fold(g.totals[0], g.states)
		} else {
			g.Merge.scatter(g.totals, groups[lo:], g.states)
		}
	}
}

func (g *monoidGroups[S]) Absorb(into []int32, other Groups, from []int32) {
	totals := other.(*monoidGroups[S]).totals
	for i, group := range into {
		g.totals[group] = g.Merge.merge(g.totals[group], totals[from[i]])
	}
}

func (g *monoidGroups[S]) Results(lo, hi int, out *vector.Vector) error {
	return g.finish(g.totals[lo:hi], g.result, out)
}
