package exec

import (
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startScan(node *plan.Scan) (_ stage, err error) {
	source := node.Source
	if node.Table != "" && q.Table != nil {
		if source, err = q.Table(node.Table); err != nil {
			return stage{}, err
		}
	}
	var rows scan.Scan
	request := scan.Request{Columns: node.Fields, Bounds: q.bounds(node.Bounds)}
	if node.Order != nil {
		rows, err = source.(scan.Indexed).ScanInOrder(q.Resources, request, *node.Order)
	} else {
		rows, err = source.Scan(q.Resources, request)
	}
	if err != nil {
		return stage{}, err
	}
	return stage{rows.Pieces(), func() operator { return q.sliced(rows.NewReader()) }, rows.Close}, nil
}

// bounds evaluates the bounds of a scan. An end that fails is left open: the filter above raises
// the error if a row meets it.
func (q *query) bounds(planned []plan.Bound) []scan.Bound {
	end := func(expr plan.Expr) vector.Value {
		if expr != nil {
			if value, err := q.constant(expr); err == nil {
				return value
			}
		}
		return vector.Value{Null: true}
	}
	bounds := make([]scan.Bound, len(planned))
	for i, bound := range planned {
		bounds[i] = scan.Bound{Column: bound.Field, Low: end(bound.Low), High: end(bound.High)}
	}
	return bounds
}

// sliced returns an operator that cuts the batches of input, which may be empty or large, to size.
func (q *query) sliced(input operator) operator { return &sliceOperator{operator: input, query: q} }

type sliceOperator struct {
	operator
	query *query
	whole *vector.Batch
	at    int
	view  vector.Batch
}

func (op *sliceOperator) Open(piece int) error {
	op.whole = nil
	return op.operator.Open(piece)
}

func (op *sliceOperator) Next() (_ *vector.Batch, err error) {
	for op.whole == nil || op.at == op.whole.Len {
		if err := op.query.Err(); err != nil {
			return nil, err
		}
		if op.whole, err = op.operator.Next(); op.whole == nil || err != nil {
			return nil, err
		}
		op.at = 0
	}
	lo := op.at
	op.at = min(op.whole.Len, lo+op.query.BatchSize)
	if lo == 0 && op.at == op.whole.Len {
		return op.whole, nil
	}
	op.view.View(op.whole, lo, op.at)
	return &op.view, nil
}

// batchStage returns a stage of one piece that gives the rows of batch.
func (q *query) batchStage(batch *vector.Batch) stage {
	return stage{pieces: 1, operator: func() operator { return q.sliced(&batchOperator{batch: batch}) }}
}

type batchOperator struct{ batch, unread *vector.Batch }

func (op *batchOperator) Open(int) error {
	op.unread = op.batch
	return nil
}

func (op *batchOperator) Next() (batch *vector.Batch, _ error) {
	batch, op.unread = op.unread, nil
	return batch, nil
}

func (op *batchOperator) Close() {}

func (q *query) startValues(node *plan.Values) (stage, error) {
	batch := vector.NewBatch(plan.Types(node.Output)...)
	for _, row := range node.Rows {
		for i, expr := range row {
			value, err := q.constant(expr)
			if err != nil {
				return stage{}, err
			}
			batch.Columns[i].AppendValue(value)
		}
	}
	batch.Len = len(node.Rows)
	for _, column := range batch.Columns {
		column.Stable = true
	}
	return q.batchStage(batch), nil
}
