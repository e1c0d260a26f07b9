package window

import (
	"slices"

	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/planner/plan"
)

// A partition too large for memory is evaluated in blocks that overlap. After each Load, Settled says
// which results later rows cannot change, and Needs which rows the others still depend upon. The
// rows before that are dropped; a running aggregate keeps their total. A call that depends upon all
// rows drops none, and so runs into the memory limit.

// Settled returns how many rows of the block have their final results. Those before done do.
func (c *Cursor) Settled(done int) int {
	call := c.call
	if !usesFrame(call.WindowCall) {
		if streamer, ok := call.analytic.(analytic.Streamer); ok {
			return max(done, streamer.Settled())
		}
		return done
	}
	if !call.frames.sliding || done == call.block.Len {
		return done
	}
	last := int32(call.block.Len)
	settled, _ := slices.BinarySearch(call.frames.compute(done, call.block.Len, &c.frames).End, last)
	return min(done+settled, call.block.Len-1)
}

// Needs returns the first row that the results from row on depend upon. That row is settled, or the
// first that is not.
func (c *Cursor) Needs(row int) int {
	call := c.call
	if !usesFrame(call.WindowCall) {
		if streamer, ok := call.analytic.(analytic.Streamer); ok {
			return streamer.Needs(row)
		}
		return 0
	}
	if !call.frames.sliding {
		return 0
	}
	frame := call.frames.compute(row, row+1, &c.frames)
	switch {
	case !call.carries():
		return min(row, int(frame.Start[0]))
	case frame.HoleStart != nil:
		return min(row, int(frame.HoleStart[0]))
	}
	return min(row, int(frame.End[0]))
}

func (c *Call) carries() bool {
	return c.Aggregate != nil && c.Aggregate.NewGroups != nil && c.Frame.Start.Kind == plan.UnboundedPreceding
}

// Drop says that the next block will start with this row of the current one.
func (c *Call) Drop(row int) {
	if streamer, ok := c.analytic.(analytic.Streamer); ok {
		streamer.Drop(row)
	}
	if c.carries() {
		if c.before == nil {
			c.before = c.Aggregate.NewGroups()
			c.before.Resize(1)
		}
		c.before.Add(c.rows.Slice(0, row), nil)
	}
}
