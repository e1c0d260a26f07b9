package exec

import (
	"math"
	"slices"

	"github.com/winsql/winsql/exec/sort"
	"github.com/winsql/winsql/exec/window"
	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// groupOperator aggregates sections: each is a bucket of whole groups, or one large group.
type groupOperator struct {
	batchOperator
	*grouping
	account *memory.Account
	reader  *sort.Reader
	states  *states
	// For each call that needs the rows themselves.
	evaluators []aggregate.Evaluator
	cursors    []aggregate.Cursor

	block           window.Block
	keyList         []order.Key
	ids, into, from []int32
	keys, out       vector.Batch
	results         []*vector.Vector
}

func (g *grouping) newOperator() operator {
	op := &groupOperator{
		grouping: g, account: g.query.Memory.Open(), reader: g.NewReader(), states: g.newStates(0), results: g.newResults(),
		evaluators: make([]aggregate.Evaluator, len(g.calls)), cursors: make([]aggregate.Cursor, len(g.calls)),
	}
	op.keys = *vector.NewBatch(plan.Types(g.columns[:len(g.Keys)])...)
	for c, call := range g.calls {
		if call.Function.NewGroups == nil {
			op.evaluators[c] = call.Function.NewEvaluator()
			op.cursors[c] = op.evaluators[c].NewCursor()
		}
	}
	return op
}

func (op *groupOperator) Open(piece int) error {
	op.account.Close()
	op.states.resize(0)
	section := op.sections[piece]
	keeping := len(section.Parts) != 1 && slices.ContainsFunc(op.cursors, func(c aggregate.Cursor) bool { return c != nil })
	job := aggregate.Job{Sliding: true, Team: op.query.Alone(), Memory: op.account}
	column, runs := op.reader.Column, order.Runs{0, int32(section.Rows)}
	var kept *vector.Batch
	if keeping {
		if err := op.account.Reserve(int64(section.Rows)*int64(op.RowBytes()), "an aggregate that keeps all values of a group"); err != nil {
			return err
		}
		if section.Rows > math.MaxInt32 {
			return sqlerr.New(sqlerr.Limit, "a group has more than %d rows, too many to keep all its values", math.MaxInt32)
		}
		kept = vector.NewBatch(plan.Types(op.columns)...)
		for i, c := range kept.Columns {
			c.Empty(c.Type, nil, section.Rows*int(vector.Bit(i >= len(op.Keys) && c.InWords())))
		}
		column, job.Team, job.Sort = func(position int) *vector.Vector { return kept.Columns[position] }, op.query.Team, op.query.sortShared
	}
	op.states.resize(1)
	for _, part := range section.Parts {
		sorted, err := op.reader.Read(part)
		if err != nil {
			return err
		}
		if found := op.addPart(sorted); len(section.Parts) == 1 {
			runs = found
		}
		if keeping {
			kept.Append(&sorted.Batch, 0, part.Rows)
		}
		if err := op.query.Err(); err != nil {
			return err
		}
	}
	op.keys.Len = runs.Count()
	op.unread = extend(&op.out, &op.keys, op.results...)
	if err := op.states.results(runs.Count(), op.results); err != nil {
		return err
	}
	for c, evaluator := range op.evaluators {
		if evaluator == nil {
			continue
		}
		job.Whole = runs.Count() == 1
		op.inputs[c].rows(&job.Rows, section.Rows, column)
		err := evaluator.Load(job)
		if err == nil {
			op.cursors[c].Rewind()
			err = op.cursors[c].Evaluate(aggregate.Frames{Start: runs[:runs.Count()], End: runs[1:]}, op.results[c])
		}
		if err != nil {
			return sqlerr.Place(err, op.calls[c].Pos)
		}
	}
	return nil
}

// addPart sets the keys of a part's groups, adds its rows to their states, and returns where each starts.
func (op *groupOperator) addPart(sorted *sort.Sorted) order.Runs {
	batch := &sorted.Batch
	op.keyList = keysOf(op.keyList[:0], op.Keys, batch)
	op.block.Len = batch.Len
	op.block.SetKeys(op.keyList, len(op.Keys), sorted.Sorted)
	runs := op.block.Partitions()
	groups := runs.Count()

	// The rows stay where they are; each learns its group, by counting the starts before it.
	op.from, op.ids = memory.Sized(op.from, batch.Len), memory.Sized(op.ids, batch.Len)
	clear(op.from)
	op.into = op.into[:0]
	for _, start := range runs[:groups] {
		op.from[start], op.into = 1, append(op.into, sorted.Rows[start])
	}
	for k, key := range op.keys.Columns {
		key.Gather(batch.Columns[k], op.into)
	}
	group := int32(-1)
	for position, row := range sorted.Rows {
		group += op.from[position]
		op.ids[row] = group
	}
	op.states.resize(groups + 1)
	if op.hashed != nil {
		op.into, op.from = op.into[:0], op.from[:0]
		for row, reference := range batch.Columns[len(batch.Columns)-1].Words {
			if reference >= 0 {
				// The row has no values of its own, so it goes to a group that is never read.
				op.into, op.from, op.ids[row] = append(op.into, op.ids[row]), append(op.from, int32(reference)), int32(groups)
			}
		}
		op.states.absorb(op.into, op.hashed, op.from)
	}
	if op.hasRows {
		op.states.add(batch, op.ids)
	}
	return runs
}

func (op *groupOperator) Close() {
	op.reader.Close()
	op.account.Close()
}
