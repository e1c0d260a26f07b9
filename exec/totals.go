package exec

import (
	"errors"
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

var errTooManyGroups = errors.New("there are too many groups to hash")

// totalsPiece is the group of each row of a piece, as numbered by the worker that read it.
type totalsPiece struct {
	worker int
	ids    []int32
}

// startTotals reads the rows twice: to aggregate each partition, and to give each row its results.
func (q *query) startTotals(node *plan.Totals) (stage, error) {
	rows, err := q.spool(node.Input)
	if err != nil {
		return stage{}, err
	}
	account := q.Memory.Open()
	s, err := q.hashTotals(node, rows, account)
	if errors.Is(err, errTooManyGroups) {
		account.Close()
		s, err = q.start(sortedTotals(node, &replayNode{node.Input, rows}))
	}
	if s = s.releasing(rows.close).releasing(account.Close); err != nil {
		s.close()
	}
	return s, err
}

func (q *query) hashTotals(node *plan.Totals, rows *spooled, account *memory.Account) (stage, error) {
	columns, replay := node.Input.Columns(), rows.replay()
	calls, workers := newAggregation(node.Calls, columns), make([]*hashGroups, q.Threads)
	pieces, release := make([]totalsPiece, replay.pieces), func() {}
	if len(node.Keys) > 0 {
		if !account.TryReserve(4 * int64(rows.rows)) {
			return stage{}, errTooManyGroups
		}
		words := memory.Words((rows.rows + 1) / 2)
		release = func() { memory.Recycle(words) }
		ids := memory.Halves(words)
		for b, batch := range rows.batches {
			if b%batchesPerPiece == 0 {
				pieces[b/batchesPerPiece].ids = ids[:0]
			}
			ids = ids[batch.Len:]
		}
	}
	// The other way sorts twice, so hashing pays until the workers hold a group for every four rows.
	most := max(maxHashedGroups, rows.rows/(4*q.Threads))
	err := replay.drain(q, func(worker, piece int, batch *vector.Batch) error {
		if workers[worker] == nil {
			workers[worker] = calls.newHashGroups(node.Keys, columns, min(rows.rows, most))
		}
		w := workers[worker]
		if w.addBatch(batch); rows.rows > maxHashedGroups && !w.pays(most) || !account.TryReserve(2*w.grown()) {
			return errTooManyGroups
		}
		pieces[piece] = totalsPiece{worker, append(pieces[piece].ids, w.ids...)}
		return nil
	})
	var totals []vector.Batch
	if err == nil {
		totals, err = q.mergeTotals(workers)
	}
	for _, w := range workers {
		w.close()
	}
	if err != nil {
		release()
		return stage{}, err
	}
	return replay.releasing(release).wrap(func(input operator) operator {
		return &totalsOperator{operator: input, pieces: pieces, totals: totals}
	}), nil
}

// mergeTotals returns, for each worker, the results of whole partitions by its own numbers for them.
func (q *query) mergeTotals(workers []*hashGroups) ([]vector.Batch, error) {
	first := slices.IndexFunc(workers, func(h *hashGroups) bool { return h != nil })
	if first < 0 {
		return nil, nil
	}
	merged, numbers := workers[first], make([][]int32, len(workers))
	for w, h := range workers {
		if h == nil || h == merged {
			continue
		}
		var keys vector.Batch
		from := allRows(nil, h.size())
		err := q.Alone().Ranges(h.size(), DefaultBatchSize, func(_, lo, hi int) error {
			into := from
			if h.table != nil {
				keys.View(h.table.Keys(), lo, hi)
				into = merged.number(&keys)
			}
			merged.absorb(into, h.states, from[lo:hi])
			numbers[w] = append(numbers[w], into...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	totals := make([]vector.Batch, len(workers))
	totals[first] = vector.Batch{Columns: merged.newResults(), Len: merged.size()}
	if err := merged.results(merged.size(), totals[first].Columns); err != nil {
		return nil, err
	}
	return totals, q.For(len(workers), func(_, w int) error {
		if numbers[w] != nil {
			totals[w].Gather(&totals[first], numbers[w])
		}
		return nil
	})
}

type totalsOperator struct {
	operator
	pieces        []totalsPiece
	totals        []vector.Batch
	rest          totalsPiece
	zeros         []int32 // the ids when there are no keys
	gathered, out vector.Batch
}

func (op *totalsOperator) Open(piece int) error {
	op.rest = op.pieces[piece]
	return op.operator.Open(piece)
}

func (op *totalsOperator) Next() (*vector.Batch, error) {
	batch, err := op.operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	if len(op.rest.ids) == 0 {
		op.zeros = memory.Sized(op.zeros, batch.Len)
		op.rest.ids = op.zeros
	}
	op.gathered.Gather(&op.totals[op.rest.worker], op.rest.ids[:batch.Len])
	op.rest.ids = op.rest.ids[batch.Len:]
	return extend(&op.out, batch, op.gathered.Columns...), nil
}

// sortedTotals returns a plan that can spill and gives what node does: it sorts by partition, and back.
func sortedTotals(node *plan.Totals, input plan.Node) plan.Node {
	numbered := &plan.Number{Input: input, Output: &plan.Column{Type: vector.BigInt.Type()}}
	byPartition := &plan.Sort{Input: numbered, Partition: len(node.Keys), Output: numbered.Columns()}
	for _, key := range node.Keys {
		byPartition.Keys = append(byPartition.Keys, plan.SortKey{Column: key})
	}
	windows := &plan.Window{Input: byPartition}
	whole := plan.Frame{Unit: plan.RowsUnit, Start: plan.Edge{Kind: plan.UnboundedPreceding}, End: plan.Edge{Kind: plan.UnboundedFollowing}}
	for _, call := range node.Calls {
		windowed := plan.WindowCall{
			Output: call.Output, Aggregate: call.Function, Args: asExprs(call.Args), Order: asExprs(call.Order), Frame: whole, Pos: call.Pos,
		}
		if call.Filter != nil {
			windowed.Filter = call.Filter
		}
		windows.Calls = append(windows.Calls, windowed)
	}
	return &plan.Sort{Input: windows, Keys: []plan.SortKey{{Column: numbered.Output}}, Output: node.Columns()}
}

func asExprs(columns []*plan.Column) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}

// replayNode stands in a plan for a node whose rows have been spooled.
type replayNode struct {
	plan.Node
	rows *spooled
}
