package aggregate

import (
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// maxSelected is the most fractions for which selecting each beats sorting once.
const maxSelected = 8

// selectingEvaluator finds the quantiles of one large group without sorting it, and passes on other jobs.
type selectingEvaluator struct {
	Evaluator
	quantile *quantile
	holistic holistic
	selected *quantileTally // nil if the job was passed on
}

func (e *selectingEvaluator) Load(job Job) error {
	if e.selected = nil; !job.Whole || job.Sort == nil || job.Filter != nil || job.Len == 0 {
		return e.Evaluator.Load(job)
	}
	found := &holisticEvaluator{holistic: e.holistic, job: job}
	values := found.arguments()[0]
	size := int32(job.Len)
	for _, null := range values.Nulls {
		size -= int32(vector.Bit(null))
	}
	if !values.InWords() || values.Dict != nil || size == 0 {
		return e.Evaluator.Load(job)
	}
	e.selected = &quantileTally{quantile: e.quantile, evaluator: found, empty: []bool{false}}
	for _, fraction := range e.quantile.fractions {
		places, lower := e.quantile.places(fraction, size), int32(len(found.rows))
		for k := places.lower; k <= places.upper; k++ {
			ascending := k
			if len(e.holistic.order) > 0 && e.holistic.order[0].Descending {
				ascending = size - 1 - k
			}
			row, err := order.Select(values, int(ascending), job.Team.Err)
			if err != nil {
				return err
			}
			found.rows = append(found.rows, row)
		}
		e.selected.found = append(e.selected.found, between{lower, int32(len(found.rows)) - 1, places.weight})
	}
	return nil
}

func (e *selectingEvaluator) NewCursor() Cursor { return selectingCursor{e.Evaluator.NewCursor(), e} }

type selectingCursor struct {
	Cursor
	evaluator *selectingEvaluator
}

func (c selectingCursor) Evaluate(frames Frames, out *vector.Vector) error {
	tally := c.evaluator.selected
	if tally == nil {
		return c.Cursor.Evaluate(frames, out)
	}
	result := tally.element
	if tally.many {
		result = vector.ArrayOf(result)
	}
	return tally.flush(result, out)
}
