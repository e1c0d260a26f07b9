package exec

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// letEvaluator gives its body the value as one more column, the last, which is where It looks.
type letEvaluator struct {
	value, body evaluator
	extended    vector.Batch
}

func (c *compiler) compileLet(expr *plan.Let) evaluator {
	inner := compiler{query: c.query, columns: append(slices.Clip(c.columns), nil)}
	e := &letEvaluator{value: c.compile(expr.Value), body: inner.compile(expr.Body)}
	c.reads = append(c.reads, slices.DeleteFunc(inner.reads, func(position int) bool { return position == len(c.columns) })...)
	c.mayFail = c.mayFail || inner.mayFail
	return e
}

func (e *letEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	value, err := e.value.evaluate(batch)
	if err != nil {
		return nil, err
	}
	return e.body.evaluate(extend(&e.extended, batch, value))
}
