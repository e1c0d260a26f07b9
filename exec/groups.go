package exec

import (
	"slices"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// aggregation is aggregate calls over batches with known columns.
type aggregation struct {
	calls  []plan.AggregateCall
	inputs []callInputs
}

// callInputs is where the arguments, the order keys and the filter of a call stand in a batch.
type callInputs struct{ args, order, filter []int }

func newAggregation(calls []plan.AggregateCall, columns []*plan.Column) *aggregation {
	a := &aggregation{calls: calls, inputs: make([]callInputs, len(calls))}
	for c, call := range calls {
		a.inputs[c] = callInputs{args: positions(call.Args, columns), order: positions(call.Order, columns)}
		if call.Filter != nil {
			a.inputs[c].filter = []int{slices.Index(columns, call.Filter)}
		}
	}
	return a
}

// rows sets into to the input of a call, whose n rows column returns.
func (in callInputs) rows(into *aggregate.Rows, n int, column func(position int) *vector.Vector) aggregate.Rows {
	*into = aggregate.Rows{Len: n, Args: into.Args[:0], Order: into.Order[:0]}
	for _, position := range in.args {
		into.Args = append(into.Args, column(position))
	}
	for _, position := range in.order {
		into.Order = append(into.Order, column(position))
	}
	for _, position := range in.filter {
		into.Filter = column(position)
	}
	return *into
}

// states holds the groups of each call that has any.
type states struct {
	*aggregation
	groups  []aggregate.Groups
	scratch aggregate.Rows
}

func (a *aggregation) newStates(size int) *states {
	s := &states{aggregation: a, groups: make([]aggregate.Groups, len(a.calls))}
	for c, call := range a.calls {
		if call.Function.NewGroups != nil {
			s.groups[c] = call.Function.NewGroups()
		}
	}
	s.resize(size)
	return s
}

func (s *states) resize(size int) {
	for _, groups := range s.groups {
		if groups != nil {
			groups.Resize(size)
		}
	}
}

func (s *states) add(batch *vector.Batch, ids []int32) {
	column := func(position int) *vector.Vector { return batch.Columns[position] }
	for c, groups := range s.groups {
		if groups != nil {
			groups.Add(s.inputs[c].rows(&s.scratch, batch.Len, column), ids)
		}
	}
}

func (s *states) absorb(into []int32, other *states, from []int32) {
	for c, groups := range s.groups {
		groups.Absorb(into, other.groups[c], from)
	}
}

// results sets out[c] to the first size groups of each call that has any.
func (s *states) results(size int, out []*vector.Vector) error {
	for c, groups := range s.groups {
		if groups != nil {
			if err := groups.Results(0, size, out[c]); err != nil {
				return sqlerr.Place(err, s.calls[c].Pos)
			}
		}
	}
	return nil
}

func (a *aggregation) newResults() []*vector.Vector {
	results := make([]*vector.Vector, len(a.calls))
	for c := range results {
		results[c] = new(vector.Vector)
	}
	return results
}

// Hashing is quicker than sorting for few groups, and for some more if their keys repeat.
const cachedGroups, maxHashedGroups = 1 << 15, 1 << 18

// hashGroups aggregates one worker's rows by hashing their keys.
type hashGroups struct {
	*states
	table    *hashtable.Table // nil without keys
	keys     []int
	picked   vector.Batch
	ids      []int32
	reserved int64
}

func (a *aggregation) newHashGroups(keys, columns []*plan.Column, expected int) *hashGroups {
	if len(keys) == 0 {
		return &hashGroups{states: a.newStates(1)}
	}
	return &hashGroups{states: a.newStates(0), table: hashtable.New(plan.Types(keys), expected), keys: positions(keys, columns)}
}

func (h *hashGroups) size() int {
	if h.table == nil {
		return 1
	}
	return h.table.Len()
}

// pays reports whether hashing is still quicker than sorting, given the most groups for which it can be.
// Keys drawn at random from that many have begun to repeat by an eighth of them.
func (h *hashGroups) pays(most int) bool {
	return h.size() <= most && (h.size() <= max(cachedGroups, most/8) || h.table.Repeats())
}

func (h *hashGroups) close() {
	if h != nil && h.table != nil {
		h.table.Close()
	}
}

// number returns the group of each of the keys, adding those that are new.
func (h *hashGroups) number(keys *vector.Batch) []int32 {
	h.ids = memory.Sized(h.ids, keys.Len)
	h.table.Insert(keys.Columns, h.ids)
	h.resize(h.table.Len())
	return h.ids
}

func (h *hashGroups) addBatch(batch *vector.Batch) {
	if h.table == nil {
		h.add(batch, nil)
	} else {
		h.add(batch, h.number(pick(&h.picked, batch, h.keys)))
	}
}

// grown returns by how many bytes the groups have outgrown what was reported before.
func (h *hashGroups) grown() int64 {
	if h.table == nil {
		return 0
	}
	const stateBytes = 48
	more := max(0, h.table.Bytes()+int64(h.table.Len()*len(h.calls))*stateBytes-h.reserved)
	h.reserved += more
	return more
}
