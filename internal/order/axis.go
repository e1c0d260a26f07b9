package order

import (
	"sort"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Axis is the order key of sorted partitions as integers that rise within each, to search along.
type Axis struct {
	Points []int64
	key    *vector.Vector
	flip   int64
	buffer []int64
}

// Load sets the axis from a key that is held in words.
func (a *Axis) Load(key *vector.Vector, descending bool) {
	a.key, a.flip, a.Points = key, -vector.Bit(descending), key.Words
	if !key.InWords() || !descending && key.Type.Kind != vector.Double {
		return
	}
	a.buffer = memory.Sized(a.buffer, key.Len())
	for i, word := range key.Words {
		a.buffer[i] = a.Point(word)
	}
	a.Points = a.buffer
}

// Point returns where a value of the key's type, as a word, stands on the axis.
func (a *Axis) Point(word int64) int64 {
	if a.key.Type.Kind == vector.Double {
		word = vector.FloatKey(word)
	}
	return word ^ a.flip
}

// NonNull narrows a partition to its rows whose key is not null.
func (a *Axis) NonNull(start, end int) (lo, hi int) {
	nulls := a.key.Nulls
	switch {
	case nulls == nil:
	case nulls[start]:
		start += sort.Search(end-start, func(i int) bool { return !nulls[start+i] })
	case nulls[end-1]:
		end = start + sort.Search(end-start, func(i int) bool { return nulls[start+i] })
	}
	return start, end
}

// Seek returns the first row from lo to hi whose point is not below target, or hi. It costs the
// logarithm of how far that is from near.
func (a *Axis) Seek(lo, hi, near int, target int64) int {
	points := a.Points[:hi]
	if near > lo && points[near-1] >= target {
		hi = near - 1
		for step := 1; hi-step >= lo; step *= 2 {
			if points[hi-step] < target {
				lo = hi - step + 1
				break
			}
			hi -= step
		}
	} else {
		lo = near
		for step := 1; lo+step <= hi; step *= 2 {
			if points[lo+step-1] >= target {
				hi = lo + step - 1
				break
			}
			lo += step
		}
	}
	for lo < hi {
		if middle := int(uint(lo+hi) / 2); points[middle] < target {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

// SeekAll is Seek for each of targets, which is quickest when they rise slowly.
func (a *Axis) SeekAll(lo, hi int, targets []int64, found []int32) {
	points, at := a.Points[:hi], lo
	previous := int64(-1 << 63)
	for i, target := range targets[:len(found)] {
		// Counting a few rows ahead has no branch to mispredict.
		const ahead = 6
		passed := ahead
		if target >= previous && at+ahead <= len(points) {
			next := (*[ahead]int64)(points[at:])
			passed = int(vector.Bit(next[0] < target) + vector.Bit(next[1] < target) + vector.Bit(next[2] < target) +
				vector.Bit(next[3] < target) + vector.Bit(next[4] < target) + vector.Bit(next[5] < target))
		}
		if passed < ahead {
			at += passed
		} else {
			at = a.Seek(lo, hi, at, target)
		}
		found[i], previous = int32(at), target
	}
}
