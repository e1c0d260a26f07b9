package aggregate

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// endEvaluator gives first and last over frames by reading one row of each. It needs states only to
// continue from rows that are gone.
type endEvaluator struct {
	choice
	byStates Evaluator
	job      Job
	// nearest, unless all rows count, is for each row the nearest that does, itself included: onwards
	// for first, and backwards for last. It is out of range where there is none.
	nearest []int32
}

func (e *endEvaluator) Load(job Job) error {
	if e.job, e.nearest = job, e.nearest[:0]; job.Before != nil {
		return e.byStates.Load(job)
	}
	if job.Filter == nil && (!e.ignoreNulls || job.Args[0].Nulls == nil) {
		return nil
	}
	e.nearest = memory.Sized(e.nearest, job.Len)
	job.markCounted(e.nearest, job.Args[:vector.Bit(e.ignoreNulls)])
	row, step, found := int32(0), int32(1), int32(-1)
	if e.earlier {
		row, step, found = int32(job.Len-1), -1, int32(job.Len)
	}
	for nearest := e.nearest; uint(row) < uint(len(nearest)); row += step {
		found += (row - found) & -nearest[row]
		nearest[row] = found
	}
	return nil
}

// rowIn returns the chosen row among lo to hi, or -1.
func (e *endEvaluator) rowIn(lo, hi int32) int32 {
	row := hi - 1
	if e.earlier {
		row = lo
	}
	if uint(row) < uint(len(e.nearest)) {
		row = e.nearest[row]
	}
	return row | -int32(vector.Bit(uint32(row-lo) >= uint32(hi-lo)))
}

func (e *endEvaluator) NewCursor() Cursor {
	return &endCursor{endEvaluator: e, states: e.byStates.NewCursor()}
}

type endCursor struct {
	*endEvaluator
	states Cursor
	rows   []int32
}

func (c *endCursor) Rewind() {
	if c.job.Before != nil {
		c.states.Rewind()
	}
}

func (c *endCursor) Evaluate(frames Frames, out *vector.Vector) error {
	if c.job.Before != nil {
		return c.states.Evaluate(frames, out)
	}
	c.rows = memory.Sized(c.rows, len(frames.Start))
	for i, start := range frames.Start {
		c.rows[i] = c.rowIn(start, frames.End[i])
	}
	for i := range frames.HoleStart {
		c.rows[i] = -1
		for _, span := range frames.Spans(i) {
			if row := c.rowIn(span.Lo, span.Hi); row >= 0 && (c.rows[i] < 0 || !c.earlier) {
				c.rows[i] = row
			}
		}
	}
	out.Gather(c.job.Args[0], c.rows)
	return nil
}
