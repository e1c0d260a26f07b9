package window

import (
	"math"
	"sort"

	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// rangeEdge is an end of a RANGE frame that has an offset.
type rangeEdge struct {
	offset   analytic.Argument
	subtract bool // the edge lies at a lower key
	isEnd    bool
}

// rangeEdges sets out for the rows from first on, in the partition from start to end. Rows with a
// null key are within any offset of each other, and of no other row.
func (f *framer) rangeEdges(edge rangeEdge, start, end, first int, out []int32, b *frameBuffers) {
	lo, hi := f.axis.NonNull(start, end)
	leading, trailing := start, hi
	if edge.isEnd {
		leading, trailing = lo, end
	}
	from, to := max(first, min(lo, first+len(out))), max(first, min(hi, first+len(out)))
	repeat(out[:from-first], leading)
	repeat(out[to-first:], trailing)
	out = out[from-first : to-first]
	if f.key.Type.Layout() == vector.WideLayout {
		f.wideEdges(edge, lo, hi, from, out)
		return
	}
	b.targets = memory.Sized(b.targets, len(out))
	overflowed := f.targets(edge, from, b.targets)
	f.axis.SeekAll(lo, hi, b.targets, out)
	for i := 0; overflowed && i < len(out); i++ {
		if f.targets(edge, from+i, b.targets[:1]) && b.targets[0] == math.MaxInt64 {
			out[i] = int32(hi)
		}
	}
}

// targets sets, for each row from first on, the least point of the axis that lies after the edge.
// It reports whether any lay beyond the axis, and so was held to its end.
func (f *framer) targets(edge rangeEdge, first int, targets []int64) (overflowed bool) {
	past, offsets := vector.Bit(edge.isEnd), edge.offset
	forward := edge.subtract == f.descending
	switch {
	case f.key.Type.Kind == vector.Double:
		for i, key := range f.key.Floats()[first:][:len(targets)] {
			offset := offsets.Floats()[offsets.Row(first+i)]
			if edge.subtract {
				offset = -offset
			}
			target := key + offset
			if math.IsInf(key, 0) && math.IsInf(offset, 0) {
				target = offset
			}
			targets[i] = f.axis.Point(int64(math.Float64bits(target))) + past
		}
	case offsets.Type.CountsMonths() && f.key.Type.IsTemporal():
		for i, key := range f.key.Words[first:][:len(targets)] {
			months := offsets.Words[offsets.Row(first+i)]
			if edge.subtract {
				months = -months
			}
			target, ok := analytic.AddMonths(key, f.key.Type.Kind == vector.Date, months)
			if targets[i] = f.axis.Point(target) + past; !ok {
				targets[i], overflowed = beyond(forward), true
			}
		}
	default:
		var step int64
		for i, point := range f.axis.Points[first:][:len(targets)] {
			if i == 0 || !offsets.Constant {
				step = f.step(offsets, first+i, forward, edge.isEnd)
			}
			target := point + step
			if targets[i] = target + past; (target^point)&(target^step) < 0 {
				targets[i], overflowed = beyond(forward), true
			} else if targets[i] < target {
				targets[i], overflowed = math.MaxInt64, true
			}
		}
	}
	return overflowed
}

func beyond(forward bool) int64 {
	if forward {
		return math.MaxInt64
	}
	return math.MinInt64
}

// step returns how far along the axis an edge lies from its row.
func (f *framer) step(offsets analytic.Argument, row int, forward, isEnd bool) int64 {
	step := offsets.Words[offsets.Row(row)]
	if !forward {
		step = -step
	}
	switch {
	case f.key.Type.Kind != vector.Date || offsets.Type.Kind != vector.Interval:
		return step
	case isEnd:
		return vector.FloorDiv(step, vector.MicrosPerDay)
	}
	return -vector.FloorDiv(-step, vector.MicrosPerDay)
}

// wideEdges is rangeEdges for decimals that do not fit a word. It compares distances between keys,
// since a key plus an offset could overflow.
func (f *framer) wideEdges(edge rangeEdge, lo, hi, first int, out []int32) {
	keys := f.key.Wides
	for i := range out {
		key, offset := keys[first+i], edge.offset.Unscaled(edge.offset.Row(first+i))
		if edge.subtract {
			offset = offset.Negate()
		}
		out[i] = int32(lo + sort.Search(hi-lo, func(at int) bool {
			other := keys[lo+at]
			distance := other.Sub(key)
			order := distance.Cmp(offset)
			if distance.Sign() != other.Cmp(key) {
				order = other.Cmp(key) // further than any offset
			}
			if f.descending {
				order = -order
			}
			return order > 0 || order == 0 && !edge.isEnd
		}))
	}
}
