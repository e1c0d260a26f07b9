package exec

import (
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startExplode(node *plan.Explode) (stage, error) {
	input, err := q.start(node.Input)
	columns := node.Input.Columns()
	return input.wrap(func(input operator) operator {
		return q.sliced(&explodeOperator{
			operator: input, node: node, size: q.BatchSize,
			array: q.compile(node.Array, columns), kept: positions(node.Kept, columns),
		})
	}), err
}

// explodeOperator may give empty batches.
type explodeOperator struct {
	operator
	node  *plan.Explode
	size  int
	array evaluator
	kept  []int

	batch      *vector.Batch // being exploded, or nil
	arrays     *vector.Vector
	row, taken int // the first row that has elements to come, and how many have come

	rows, elements        []int32
	places                []int64
	picked, repeated, out vector.Batch
	position, element     vector.Vector
}

func (op *explodeOperator) Open(piece int) error {
	op.batch = nil
	return op.operator.Open(piece)
}

func (op *explodeOperator) Next() (_ *vector.Batch, err error) {
	if op.batch == nil || op.row == op.batch.Len {
		if op.batch, err = op.operator.Next(); op.batch == nil || err != nil {
			return nil, err
		}
		if op.arrays, err = op.array.evaluate(op.batch); err != nil {
			return nil, err
		}
		op.row, op.taken = 0, 0
	}
	op.advance()
	op.repeated.Gather(pick(&op.picked, op.batch, op.kept), op.rows)
	op.element.Gather(op.arrays.Elements(), op.elements)
	op.position.Reset(op.node.Position.Type, len(op.rows))
	for i, place := range op.places {
		if op.position.Words[i] = place; place < 0 {
			op.position.SetNull(i)
		}
	}
	return extend(&op.out, &op.repeated, &op.position, &op.element), nil
}

// advance lists the next elements, with their rows and their places in their arrays.
func (op *explodeOperator) advance() {
	op.rows, op.elements, op.places = op.rows[:0], op.elements[:0], op.places[:0]
	add := func(element, place int) {
		op.rows, op.elements, op.places = append(op.rows, int32(op.row)), append(op.elements, int32(element)), append(op.places, int64(place))
	}
	for ; op.row < op.batch.Len && len(op.rows) < op.size; op.row, op.taken = op.row+1, 0 {
		var lo, hi int
		if !op.arrays.IsNull(op.row) {
			lo, hi = op.arrays.Span(op.row)
		}
		if lo == hi && op.node.Outer {
			add(-1, -1)
		}
		for ; lo+op.taken < hi; op.taken++ {
			if len(op.rows) == op.size {
				return
			}
			add(lo+op.taken, op.taken)
		}
	}
}
