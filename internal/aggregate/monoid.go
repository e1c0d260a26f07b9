package aggregate

import (
	"slices"

	"github.com/winsql/winsql/internal/hugepage"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Monoid is an aggregate whose state S can stand for any rows. The zero S stands for none.
type Monoid[S any] struct {
	// Lift sets states[i] to the state of row lo+i alone. It need not mind rows that are left out.
	Lift  func(rows Rows, lo int, states []S)
	Merge Merger[S]
	// Total, which may be nil, is a quicker way to the state of rows none of which is left out.
	Total func(rows Rows) S
	// Finish sets out, which has been Reset to their number, from states.
	Finish func(states []S, out *vector.Vector) error

	SeesNulls  bool // rows with a null argument are not left out
	Ordered    bool // Merge is not commutative
	Idempotent bool // DISTINCT changes nothing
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

type monoidGroups[S any] struct {
	*Monoid[S]
	result         vector.Type
	totals, states []S
}

func (g *monoidGroups[S]) Resize(groups int) {
	known := min(groups, len(g.totals))
	g.totals = hugepage.Grow(g.totals, groups-len(g.totals))[:groups]
	clear(g.totals[known:])
}

func (g *monoidGroups[S]) Add(rows Rows, groups []int32) {
	if groups == nil && g.Total != nil && rows.Filter == nil && !slices.ContainsFunc(rows.Args, (*vector.Vector).HasNulls) {
		g.totals[0] = g.Merge.merge(g.totals[0], g.Total(rows))
		return
	}
	for lo := 0; lo < rows.Len; lo += blockRows {
		g.states = memory.Sized(g.states, min(blockRows, rows.Len-lo))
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
