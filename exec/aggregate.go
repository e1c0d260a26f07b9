package exec

import (
	"slices"

	"github.com/winsql/winsql/exec/sort"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// GROUP BY hashes while the groups are few, and sorts otherwise. Each worker aggregates into a table
// of its own until that outgrows the cache or the memory limit, and from then on hands its rows to a
// sorter. At the end, each hashed group joins them as one row that refers to its states. The sorter
// brings the rows of each group together, in key order, and spills them if it must.
//
// Calls that depend on the order of rows, or that need the rows themselves, skip the hashing.

// grouping is an Aggregate whose input has been scattered. The sorter's columns are the keys, then
// the other columns that calls read, and then, if any groups were hashed, the references.
type grouping struct {
	*sort.Sorter
	*aggregation
	query    *query
	columns  []*plan.Column
	sections []sort.Section
	hashed   *states
	hasRows  bool // the sorter has rows of the input, and so the columns that calls read
}

func (q *query) startAggregate(node *plan.Aggregate) (stage, error) {
	fixed, ordered := true, false
	for _, call := range node.Calls {
		fixed, ordered = fixed && call.Function.NewGroups != nil, ordered || call.Function.Ordered
	}
	if len(node.Keys) == 0 && fixed {
		return q.startTotal(node)
	}
	g := &grouping{query: q, columns: slices.Clip(node.Keys)}
	spec := sort.Spec{Partition: len(node.Keys), BatchSize: q.BatchSize}
	for k := range node.Keys {
		spec.Keys = append(spec.Keys, sort.Key{Column: k})
	}
	for _, call := range node.Calls {
		for _, column := range slices.Concat(call.Args, call.Order, []*plan.Column{call.Filter}) {
			if column != nil && !slices.Contains(g.columns, column) {
				g.columns = append(g.columns, column)
			}
		}
	}
	g.Sorter, g.aggregation = sort.New(q.Resources, spec), newAggregation(node.Calls, g.columns)
	err := g.collect(node, fixed && !ordered)
	if err == nil {
		g.sections, err = g.Finish()
	}
	if err != nil {
		g.Close()
		return stage{}, err
	}
	if len(node.Keys) == 0 && len(g.sections) == 0 {
		g.sections = []sort.Section{{}}
	}
	return stage{len(g.sections), func() operator { return q.sliced(g.newOperator()) }, g.Close}, nil
}

// startTotal aggregates without keys, into a state of fixed size.
func (q *query) startTotal(node *plan.Aggregate) (stage, error) {
	input, err := q.start(node.Input)
	if err != nil {
		return stage{}, err
	}
	defer input.close()
	calls := newAggregation(node.Calls, node.Input.Columns())
	// Merging pieces in turn keeps the order of rows, and makes sums the same on any number of threads.
	partials, workers := calls.newStates(input.pieces), make([]*states, q.Threads)
	current, only := make([]int32, q.Threads), []int32{0}
	hand := func(worker int) {
		if w := workers[worker]; w != nil {
			partials.absorb(current[worker:worker+1], w, only)
			w.resize(0)
			w.resize(1)
		}
	}
	err = input.drain(q, func(worker, piece int, batch *vector.Batch) error {
		if workers[worker] == nil {
			workers[worker] = calls.newStates(1)
		} else if int(current[worker]) != piece {
			hand(worker)
		}
		current[worker] = int32(piece)
		workers[worker].add(batch, nil)
		return nil
	})
	for worker := range workers {
		hand(worker)
	}
	total, results := calls.newStates(1), calls.newResults()
	total.absorb(make([]int32, input.pieces), partials, allRows(nil, input.pieces))
	if err == nil {
		err = total.results(1, results)
	}
	return q.batchStage(&vector.Batch{Columns: results, Len: 1}), err
}

// groupCollector is one worker's state while the input runs.
type groupCollector struct {
	groups      *hashGroups
	full        bool
	picked, row vector.Batch
	noReference constantEvaluator
	example     vector.Batch // no rows, but the dictionaries of those that went to the sorter
}

func (g *grouping) collect(node *plan.Aggregate, hashing bool) error {
	q := g.query
	account := q.Memory.Open()
	defer account.Close()
	wanted, workers := positions(g.columns, node.Input.Columns()), make([]groupCollector, q.Threads)
	input, err := q.start(node.Input)
	if err != nil {
		return err
	}
	// A worker's groups are sorted in the end, so they must be far fewer than its rows.
	most := min(maxHashedGroups, q.BatchSize*max(16, 2*input.pieces/q.Threads))
	err = input.drain(q, func(worker, piece int, batch *vector.Batch) error {
		w := &workers[worker]
		batch = pick(&w.picked, batch, wanted)
		if !hashing {
			return g.Add(worker, piece, batch)
		}
		if w.full {
			if w.example.Columns == nil {
				w.example.Gather(batch, nil)
			}
			none, _ := w.noReference.evaluate(batch)
			return g.Add(worker, piece, extend(&w.row, batch, none))
		}
		if w.groups == nil {
			w.groups, w.noReference.value = g.newHashGroups(node.Keys, g.columns, min(32*batch.Len*input.pieces, most)), vector.WordValue(vector.BigInt.Type(), -1)
		}
		w.groups.addBatch(batch)
		w.full = !w.groups.pays(most) || !account.TryReserve(w.groups.grown())
		return nil
	})
	input.close()
	for w := range workers {
		workers[w].groups.close()
	}
	if g.hasRows = !hashing; err != nil || !hashing {
		return err
	}
	return g.addReferences(workers)
}

// addReferences gives the sorter a row for each hashed group.
func (g *grouping) addReferences(workers []groupCollector) error {
	var example *vector.Batch
	for w := range workers {
		if workers[w].example.Columns != nil {
			example, g.hasRows = &workers[w].example, true
		}
	}
	g.hashed = g.newStates(0)
	total := 0
	for w := range workers {
		groups := workers[w].groups
		if groups == nil {
			continue
		}
		size := groups.size()
		from, into, references := allRows(nil, size), make([]int32, size), vector.New(vector.BigInt.Type(), size)
		for i := range into {
			into[i], references.Words[i] = int32(total+i), int64(total+i)
		}
		total += size
		g.hashed.resize(total)
		g.hashed.absorb(into, groups.states, from)
		rows := *groups.table.Keys()
		if example != nil {
			var nulls vector.Batch
			nulls.Gather(example, slices.Repeat([]int32{-1}, size))
			rows.Columns = append(slices.Clip(rows.Columns), nulls.Columns[len(rows.Columns):]...)
		}
		rows.Columns = append(slices.Clip(rows.Columns), references)
		var view vector.Batch
		for lo := 0; lo < size; lo += g.query.BatchSize {
			view.View(&rows, lo, min(size, lo+g.query.BatchSize))
			if err := g.Add(w, -1, &view); err != nil {
				return err
			}
		}
	}
	return nil
}
