package window

import (
	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// framer computes the frames of a block's rows.
type framer struct {
	plan.Frame
	partitions, peers order.Runs
	start, end        analytic.Argument // the offsets, where there are any
	sliding           bool

	key        *vector.Vector
	descending bool
	axis       order.Axis
}

// frameBuffers holds frames for one goroutine.
type frameBuffers struct {
	aggregate.Frames
	targets []int64
}

func (f *framer) load(frame plan.Frame, descending bool) error {
	f.Frame, f.descending, f.sliding = frame, descending, true
	for _, offset := range []analytic.Argument{f.start, f.end} {
		if offset.Vector == nil {
			continue
		}
		if err := checkOffsets(offset.Vector); err != nil {
			return err
		}
		// The 30th at noon is before the 31st at dawn, but a month later it may be after it.
		f.sliding = f.sliding && offset.Constant && (!offset.Type.CountsMonths() || f.key.Type.Kind != vector.Timestamp)
	}
	if frame.Unit == plan.RangeUnit && (f.start.Vector != nil || f.end.Vector != nil) {
		f.axis.Load(f.key, descending)
	}
	return nil
}

func checkOffsets(offsets *vector.Vector) error {
	if offsets.HasNulls() {
		return sqlerr.New(sqlerr.Data, "the offset of a frame must not be NULL")
	}
	for i := range offsets.Len() {
		var valid bool
		switch offsets.Type.Layout() {
		case vector.FloatLayout:
			valid = offsets.Floats()[i] >= 0
		case vector.WideLayout:
			valid = offsets.Wides[i].Sign() >= 0
		default:
			valid = offsets.Words[i] >= 0
		}
		if !valid {
			return sqlerr.New(sqlerr.Data, "the offset of a frame must not be negative, but is %s", offsets.Value(i))
		}
	}
	return nil
}

// width returns the size of a typical frame: that of the row in the middle, unless it is unbounded.
func (f *framer) width(rows int) int {
	if f.Start.Kind == plan.UnboundedPreceding || f.End.Kind == plan.UnboundedFollowing {
		return rows
	}
	middle := f.compute(rows/2, rows/2+1, new(frameBuffers))
	return max(1, int(middle.End[0]-middle.Start[0]))
}

// compute returns the frames of rows lo to hi.
func (f *framer) compute(lo, hi int, b *frameBuffers) aggregate.Frames {
	b.Start, b.End = memory.Sized(b.Start, hi-lo), memory.Sized(b.End, hi-lo)
	f.edges(f.Start.Kind, f.start, false, lo, b.Start, b)
	f.edges(f.End.Kind, f.end, true, lo, b.End, b)
	if f.Start.Kind == plan.Following || f.End.Kind == plan.Preceding {
		for i, start := range b.Start {
			b.End[i] = max(b.End[i], start)
		}
	}
	if f.Exclude != plan.ExcludeNoOthers {
		f.cutHoles(lo, b)
	}
	return b.Frames
}

// edges sets out to the start, or else the end, of the frame of each row from lo on.
func (f *framer) edges(kind plan.EdgeKind, offset analytic.Argument, isEnd bool, lo int, out []int32, b *frameBuffers) {
	sign := 1
	if kind == plan.Preceding {
		sign = -1
	}
	past := int(vector.Bit(isEnd))
	if kind == plan.CurrentRow && f.Unit == plan.RowsUnit {
		count(out, lo+past)
		return
	}
	if kind == plan.CurrentRow {
		f.peerEdges(past, lo, out)
		return
	}
	f.partitions.Each(lo, lo+len(out), func(start, end, from, to int) {
		out := out[from-lo : to-lo]
		switch {
		case kind == plan.UnboundedPreceding:
			repeat(out, start)
		case kind == plan.UnboundedFollowing:
			repeat(out, end)
		case f.Unit == plan.RowsUnit && offset.Constant:
			first := from + past + sign*steps(offset, 0)
			for i := range out {
				out[i] = int32(max(start, min(first+i, end)))
			}
		case f.Unit == plan.RowsUnit:
			for i := range out {
				out[i] = int32(max(start, min(from+i+past+sign*steps(offset, from+i), end)))
			}
		case f.Unit == plan.GroupsUnit:
			group := f.peers.Find(from)
			for i := range out {
				group += int(vector.Bit(from+i == int(f.peers[group+1])))
				edge := f.peers[max(0, min(group+past+sign*steps(offset, from+i), f.peers.Count()))]
				out[i] = max(int32(start), min(edge, int32(end)))
			}
		default:
			f.rangeEdges(rangeEdge{offset, sign < 0 != f.descending, isEnd}, start, end, from, out, b)
		}
	})
}

// steps returns an offset in rows or groups, held to what cannot overflow.
func steps(offset analytic.Argument, row int) int {
	return int(min(offset.Words[offset.Row(row)], 1<<32))
}

func repeat(out []int32, value int) {
	for i := range out {
		out[i] = int32(value)
	}
}

func count(out []int32, first int) {
	for i := range out {
		out[i] = int32(first + i)
	}
}

// peerEdges sets out to the first peer of each row from lo on or, if past is 1, to after the last.
func (f *framer) peerEdges(past, lo int, out []int32) {
	peers := f.peers
	if rows := int(peers[peers.Count()]); peers.Count() == rows {
		count(out, lo+past)
		return
	}
	// Marking where groups start, and then counting the marks, needs no branch.
	clear(out)
	group := peers.Find(lo)
	for _, start := range peers[group+1:] {
		if int(start) >= lo+len(out) {
			break
		}
		out[int(start)-lo] = 1
	}
	for i, starts := range out {
		group += int(starts)
		out[i] = peers[group+past]
	}
}

func (f *framer) cutHoles(lo int, b *frameBuffers) {
	n := len(b.Start)
	b.HoleStart, b.HoleEnd = memory.Sized(b.HoleStart, n), memory.Sized(b.HoleEnd, n)
	if f.Exclude == plan.ExcludeCurrentRow {
		count(b.HoleStart, lo)
		count(b.HoleEnd, lo+1)
	} else {
		f.peerEdges(0, lo, b.HoleStart)
		f.peerEdges(1, lo, b.HoleEnd)
	}
	for i, start := range b.Start {
		b.HoleStart[i], b.HoleEnd[i] = max(start, min(b.HoleStart[i], b.End[i])), max(start, min(b.HoleEnd[i], b.End[i]))
	}
	if f.Exclude == plan.ExcludeTies {
		b.Keep = memory.Sized(b.Keep, n)
		for i := range b.Keep {
			if b.Keep[i] = int32(lo + i); b.Keep[i] < b.Start[i] || b.Keep[i] >= b.End[i] {
				b.Keep[i] = -1
			}
		}
	}
}
