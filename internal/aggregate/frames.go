package aggregate

import (
	"unsafe"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// monoidEvaluator evaluates a Monoid over frames: by a slider if they slide, else by a tree.
type monoidEvaluator[S any] struct {
	*Monoid[S]
	result vector.Type
	job    Job
	blocks []S // of a job that several threads share: the total of each whole block of rows
	tree   tree[S]
}

func (e *monoidEvaluator[S]) Load(job Job) error {
	e.job, e.blocks = job, e.blocks[:0]
	if !job.Sliding {
		var none S
		if err := job.Memory.Reserve(int64(job.Len)*int64(unsafe.Sizeof(none))*8/7, "a frame whose bounds differ by row"); err != nil {
			return err
		}
		e.lift(job.Rows, 0, e.tree.reset(job.Len))
		e.tree.build(e.Merge)
	} else if job.Team.Threads > 1 && job.Width > WideFrame {
		return e.summarise()
	}
	return nil
}

// summarise computes the totals of blocks, so that a cursor which starts far into a frame, or skips
// the rows of other threads, need not visit those rows.
func (e *monoidEvaluator[S]) summarise() error {
	blocks := make([]S, e.job.Len/blockRows)
	err := e.job.Team.Ranges(len(blocks), 64, func(_, lo, hi int) error {
		var none S
		states := make([]S, blockRows)
		for block := lo; block < hi; block++ {
			e.lift(e.job.Rows, block*blockRows, states)
			blocks[block] = e.Merge.fold(none, states)
		}
		return nil
	})
	e.blocks = blocks
	return err
}

func (e *monoidEvaluator[S]) NewCursor() Cursor { return &monoidCursor[S]{monoidEvaluator: e} }

type monoidCursor[S any] struct {
	*monoidEvaluator[S]
	left, right   slider[S]
	states, after []S
}

func (c *monoidCursor[S]) Rewind() {
	c.left.rewind(c.monoidEvaluator)
	c.right.rewind(c.monoidEvaluator)
}

func (c *monoidCursor[S]) Evaluate(frames Frames, out *vector.Vector) error {
	c.states = memory.Sized(c.states, len(frames.Start))
	switch {
	case !c.job.Sliding:
		for i := range c.states {
			var total S
			for _, span := range frames.Spans(i) {
				total = c.tree.fold(c.Merge, total, int(span.Lo), int(span.Hi))
			}
			if c.states[i] = total; i%blockRows == 0 && c.job.Team.Err() != nil {
				return c.job.Team.Err()
			}
		}
	case frames.HoleStart == nil:
		c.Merge.slide(&c.left, frames.Start, frames.End, c.states)
	default:
		c.slideAroundHoles(frames)
	}
	if c.job.Before != nil {
		before := c.job.Before.(*monoidGroups[S]).totals[0]
		for i, state := range c.states {
			c.states[i] = c.Merge.merge(before, state)
		}
	}
	return c.finish(c.states, c.result, out)
}

func (c *monoidCursor[S]) slideAroundHoles(frames Frames) {
	c.after = memory.Sized(c.after, len(c.states))
	c.Merge.slide(&c.left, frames.Start, frames.HoleStart, c.states)
	for i, row := range frames.Keep {
		if row >= 0 {
			c.lift(c.job.Rows, int(row), c.after[:1])
			c.states[i] = c.Merge.merge(c.states[i], c.after[0])
		}
	}
	c.Merge.slide(&c.right, frames.HoleEnd, frames.End, c.after)
	for i, state := range c.after {
		c.states[i] = c.Merge.merge(c.states[i], state)
	}
}
