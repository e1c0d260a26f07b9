package exec

import (
	"math"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startLimit(node *plan.Limit) (stage, error) {
	count, err := q.rowCount(node.Count, math.MaxInt64, "LIMIT", node.Pos)
	if err != nil || count == 0 {
		return stage{}, err
	}
	offset, err := q.rowCount(node.Offset, 0, "OFFSET", node.Pos)
	if err != nil {
		return stage{}, err
	}
	input, err := q.start(node.Input)
	return stage{1, func() operator {
		return &limitOperator{input: input.inOrder(q), skip: offset, left: count}
	}, input.release}, err
}

func (q *query) rowCount(expr plan.Expr, absent int64, clause string, pos sqlerr.Pos) (int64, error) {
	if expr == nil {
		return absent, nil
	}
	value, err := q.constant(expr)
	if err == nil && (value.Null || value.Word < 0) {
		err = sqlerr.At(pos, sqlerr.Data, "%s must not be negative or NULL", clause)
	}
	return value.Word, err
}

type limitOperator struct {
	input      *inOrder
	skip, left int64
	view       vector.Batch
}

func (op *limitOperator) Open(int) error { return nil }

func (op *limitOperator) Next() (*vector.Batch, error) {
	for op.left > 0 {
		batch, err := op.input.next()
		if batch == nil || err != nil {
			return nil, err
		}
		skipped := min(op.skip, int64(batch.Len))
		taken := min(op.left, int64(batch.Len)-skipped)
		op.skip, op.left = op.skip-skipped, op.left-taken
		if taken > 0 {
			op.view.View(batch, int(skipped), int(skipped+taken))
			return &op.view, nil
		}
	}
	return nil, nil
}

func (op *limitOperator) Close() { op.input.close() }
