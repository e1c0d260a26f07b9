package exec

import (
	"maps"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// Limits of one recursive query, which stop one that would never end.
const (
	maxRecursionLevels = 1_000_000
	maxRecursionRows   = 100_000_000
)

func (q *query) startRecursive(node *plan.Recursive) (stage, error) {
	return stage{pieces: 1, operator: func() operator {
		step := *q
		step.Progress = nil
		step.work = map[*plan.WorkTable]*vector.Batch{}
		maps.Copy(step.work, q.work)
		return q.sliced(&recursiveOperator{query: &step, node: node, account: q.Memory.Open()})
	}}, nil
}

// recursiveOperator gives one level as each batch, and computes none before it is asked, so that a
// LIMIT can end the recursion.
type recursiveOperator struct {
	query        *query
	node         *plan.Recursive
	account      *memory.Account
	last         *vector.Batch
	lastBytes    int64
	levels, rows int

	seen       *hashtable.Table // under UNION without ALL
	ids, fresh []int32
	unseen     vector.Batch
}

func (op *recursiveOperator) Open(int) error {
	if op.node.Distinct {
		op.seen = hashtable.New(plan.Types(op.node.Output), 0)
	}
	return nil
}

func (op *recursiveOperator) Next() (*vector.Batch, error) {
	source := op.node.Anchor
	if op.last != nil {
		if op.last.Len == 0 {
			return nil, nil
		}
		source, op.query.work[op.node.Table] = op.node.Step, op.last
	}
	level, bytes := vector.NewBatch(plan.Types(op.node.Output)...), int64(0)
	err := op.query.read(source, func(batch *vector.Batch) (bool, error) {
		batch = op.dropSeen(batch)
		level.Append(batch, 0, batch.Len)
		size := batch.Bytes()
		if op.seen == nil {
			bytes += size
		} else {
			size += size + int64(batch.Len)*indexBytesPerRow
		}
		if op.rows += batch.Len; op.rows > maxRecursionRows {
			return false, op.endless(maxRecursionRows, "rows")
		}
		return true, op.account.Reserve(size, "a recursive query")
	})
	if err != nil {
		return nil, err
	}
	if op.levels++; op.levels > maxRecursionLevels && level.Len > 0 {
		return nil, op.endless(maxRecursionLevels, "levels")
	}
	op.account.Release(op.lastBytes)
	op.last, op.lastBytes = level, bytes
	return level, nil
}

func (op *recursiveOperator) endless(limit int, unit string) error {
	return sqlerr.At(op.node.Pos, sqlerr.Limit, "the recursion of %s passed the limit of %d %s", op.node.Table.Name, limit, unit).
		WithHint("add a WHERE that ends it, or use UNION instead of UNION ALL if the data has cycles")
}

func (op *recursiveOperator) dropSeen(batch *vector.Batch) *vector.Batch {
	if op.seen == nil {
		return batch
	}
	next := int32(op.seen.Len())
	op.ids, op.fresh = memory.Sized(op.ids, batch.Len), op.fresh[:0]
	op.seen.Insert(batch.Columns, op.ids)
	for row, id := range op.ids {
		if id == next {
			op.fresh, next = append(op.fresh, int32(row)), next+1
		}
	}
	op.unseen.Gather(batch, op.fresh)
	return &op.unseen
}

func (op *recursiveOperator) Close() { op.account.Close() }

const workPieceRows = 1 << 15

func (q *query) startWorkScan(node *plan.WorkScan) (stage, error) {
	rows := q.work[node.Table]
	if rows.Len <= workPieceRows {
		return q.batchStage(rows), nil
	}
	var pieces []stage
	for lo := 0; lo < rows.Len; lo += workPieceRows {
		piece := new(vector.Batch)
		piece.View(rows, lo, min(rows.Len, lo+workPieceRows))
		pieces = append(pieces, q.batchStage(piece))
	}
	return concat(pieces...), nil
}
