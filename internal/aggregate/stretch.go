package aggregate

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// stretchEvaluator runs a holistic aggregate. Ranking all the rows of a large partition at once would
// scatter its work over memory. So where short frames slide along one, each cursor ranks only a stretch
// of rows around its frames, a few times as long as they are, and the next when it has left that.
type stretchEvaluator struct {
	whole holisticEvaluator
	job   Job
	local bool
}

// stretchBatches is how many batches of frames a stretch serves at least.
const stretchBatches = 16

func (e *stretchEvaluator) Load(job Job) error {
	const framesInJob = 8 // fewer are not worth ranking rows twice
	if e.job, e.local = job, job.Sliding && job.Width > 0 && job.Width <= job.Len/framesInJob; e.local {
		return nil
	}
	return e.whole.Load(job)
}

func (e *stretchEvaluator) NewCursor() Cursor {
	return &stretchCursor{stretchEvaluator: e, all: e.whole.NewCursor()}
}

type stretchCursor struct {
	*stretchEvaluator
	all, some Cursor
	stretch   holisticEvaluator
	lo, hi    int32
	shifted   Frames
}

func (c *stretchCursor) Rewind() {
	if c.lo, c.hi = 0, 0; !c.local {
		c.all.Rewind()
	}
}

func (c *stretchCursor) Evaluate(frames Frames, out *vector.Vector) error {
	if !c.local {
		return c.all.Evaluate(frames, out)
	}
	if lo, hi := frames.Start[0], frames.End[len(frames.End)-1]; hi > c.hi || c.hi == 0 {
		ahead := max(3*(int(hi-lo)-len(frames.End)), (stretchBatches-1)*len(frames.End))
		if err := c.load(int(lo), min(c.job.Len, int(hi)+ahead)); err != nil {
			return err
		}
	}
	s := &c.shifted
	s.Start, s.End = c.shift(s.Start, frames.Start), c.shift(s.End, frames.End)
	s.HoleStart, s.HoleEnd, s.Keep = c.shift(s.HoleStart, frames.HoleStart), c.shift(s.HoleEnd, frames.HoleEnd), c.shift(s.Keep, frames.Keep)
	return c.some.Evaluate(*s, out)
}

func (c *stretchCursor) load(lo, hi int) error {
	if c.some == nil {
		c.stretch.holistic, c.stretch.result = c.whole.holistic, c.whole.result
		c.some = c.stretch.NewCursor()
	}
	job := c.job
	const sortedAlone = 1 << 19 // more rows would keep a cancel waiting
	if job.Rows = job.Slice(lo, hi); hi-lo <= sortedAlone {
		job.Sort = nil
	}
	job.Memory.Release(int64(c.hi-c.lo) * holisticRowBytes)
	c.lo, c.hi = 0, 0
	if err := c.stretch.Load(job); err != nil {
		return err
	}
	c.lo, c.hi = int32(lo), int32(hi)
	c.some.Rewind()
	return nil
}

// shift counts rows from the start of the stretch. A negative row stays negative.
func (c *stretchCursor) shift(into, rows []int32) []int32 {
	if rows == nil {
		return nil
	}
	into = memory.Sized(into, len(rows))
	for i, row := range rows {
		into[i] = row - c.lo
	}
	return into
}
