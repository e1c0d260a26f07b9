package exec

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

const (
	rangePieceRows = 1 << 16
	maxRangePieces = 1 << 16
)

func (q *query) startRange(node *plan.Range) (stage, error) {
	var args [3]int64
	for i, expr := range []plan.Expr{node.Start, node.End, node.Step} {
		value, err := q.constant(expr)
		if err != nil {
			return stage{}, err
		}
		if value.Null {
			return stage{}, sqlerr.At(node.Pos, sqlerr.Data, "an argument of range is NULL")
		}
		args[i] = value.Word
	}
	start, end, step := args[0], args[1], args[2]
	var rows uint64
	switch {
	case step == 0:
		return stage{}, sqlerr.At(node.Pos, sqlerr.Data, "the step of range is zero")
	case step > 0 && start < end:
		rows = uint64(end-start-1)/uint64(step) + 1
	case step < 0 && start > end:
		rows = uint64(start-end-1)/uint64(-step) + 1
	}
	pieceRows := max(rangePieceRows, rows/maxRangePieces+1)
	return stage{
		pieces: int(rows/pieceRows + min(1, rows%pieceRows)),
		operator: func() operator {
			return &rangeOperator{query: q, start: start, step: step, rows: rows, pieceRows: pieceRows, out: vector.NewBatch(node.Output.Type)}
		},
	}, nil
}

type rangeOperator struct {
	query                 *query
	start, step, next     int64
	rows, pieceRows, left uint64
	out                   *vector.Batch
}

func (op *rangeOperator) Open(piece int) error {
	first := uint64(piece) * op.pieceRows
	op.next, op.left = op.start+int64(first)*op.step, min(op.pieceRows, op.rows-first)
	return nil
}

func (op *rangeOperator) Next() (*vector.Batch, error) {
	if op.left == 0 {
		return nil, nil
	}
	op.out.Len = int(min(op.left, uint64(op.query.BatchSize)))
	op.left -= uint64(op.out.Len)
	column := op.out.Columns[0]
	column.Reset(column.Type, op.out.Len)
	next, step := op.next, op.step
	for i := range column.Words {
		column.Words[i] = next
		next += step
	}
	op.next = next
	return op.out, op.query.Err()
}

func (op *rangeOperator) Close() {}
