package exec

import (
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startExpand(node *plan.Expand) (stage, error) {
	input, err := q.start(node.Input)
	columns := node.Input.Columns()
	return input.wrap(func(input operator) operator {
		op := &expandOperator{operator: input, sets: make([]projection, len(node.Sets))}
		for i, set := range node.Sets {
			op.sets[i] = q.projection(set, columns)
		}
		return op
	}), err
}

type expandOperator struct {
	operator
	sets  []projection
	rest  []projection // those that batch has yet to go through
	batch *vector.Batch
}

func (op *expandOperator) Open(piece int) error {
	op.rest = nil
	return op.operator.Open(piece)
}

func (op *expandOperator) Next() (_ *vector.Batch, err error) {
	if len(op.rest) == 0 {
		if op.batch, err = op.operator.Next(); op.batch == nil || err != nil {
			return nil, err
		}
		op.rest = op.sets
	}
	set := &op.rest[0]
	op.rest = op.rest[1:]
	return set.project(op.batch)
}
