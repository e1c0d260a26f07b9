package exec

import (
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startFilter(node *plan.Filter) (stage, error) {
	input, err := q.start(node.Input)
	columns := node.Input.Columns()
	return input.wrap(func(input operator) operator {
		return &filterOperator{operator: input, condition: q.compile(node.Condition, columns)}
	}), err
}

type filterOperator struct {
	operator
	condition evaluator
	rows      []int32
	out       vector.Batch
}

func (op *filterOperator) Next() (*vector.Batch, error) {
	for {
		batch, err := op.operator.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		condition, err := op.condition.evaluate(batch)
		if err != nil {
			return nil, err
		}
		op.rows = trueRows(op.rows, condition)
		if kept := selectRows(&op.out, batch, op.rows); kept != nil {
			return kept, nil
		}
	}
}

// selectRows returns the given rows of batch, which rise, or nil if there are none.
func selectRows(scratch, batch *vector.Batch, rows []int32) *vector.Batch {
	switch len(rows) {
	case 0:
		return nil
	case batch.Len:
		return batch
	}
	scratch.Gather(batch, rows)
	return scratch
}
