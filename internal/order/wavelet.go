package order

import "math/bits"

// Span is the positions from Lo up to Hi.
type Span struct{ Lo, Hi int32 }

// Wavelet answers order statistics over any spans of a sequence, in O(log n) each. It is a wavelet
// matrix: one bit vector for each bit of the values, which are stably partitioned by each in turn.
type Wavelet struct{ levels []bitLevel }

type bitLevel struct {
	words []uint64
	ones  []int32 // before each word
	zeros int32
}

// NewWavelet indexes values, which are from 0 up to their number. It reorders them.
func NewWavelet(values []int32) *Wavelet {
	w := &Wavelet{levels: make([]bitLevel, bits.Len(uint(len(values))))}
	set := make([]int32, len(values))
	for l := range w.levels {
		level := bitLevel{words: make([]uint64, len(values)/64+1), ones: make([]int32, len(values)/64+2)}
		shift, ones := len(w.levels)-1-l, int32(0)
		for i, value := range values {
			bit := value >> shift & 1
			level.words[i>>6] |= uint64(bit) << (i & 63)
			values[level.zeros], set[ones] = value, value
			level.zeros, ones = level.zeros+1-bit, ones+bit
		}
		copy(values[level.zeros:], set[:ones])
		for i, word := range level.words {
			level.ones[i+1] = level.ones[i] + int32(bits.OnesCount64(word))
		}
		w.levels[l] = level
	}
	return w
}

func (l *bitLevel) onesBefore(i int32) int32 {
	return l.ones[i>>6] + int32(bits.OnesCount64(l.words[i>>6]&(1<<(i&63)-1)))
}

// descend moves spans to the next level, to their values with a zero if choose returns false, and
// otherwise to those with a one. choose learns how many have a zero.
func (l *bitLevel) descend(spans *[3]Span, choose func(zeros int32) bool) {
	var ones [3]Span
	var zeros int32
	for i, span := range spans {
		if span.Lo < span.Hi {
			ones[i] = Span{l.zeros + l.onesBefore(span.Lo), l.zeros + l.onesBefore(span.Hi)}
			spans[i] = Span{span.Lo - ones[i].Lo + l.zeros, span.Hi - ones[i].Hi + l.zeros}
			zeros += spans[i].Hi - spans[i].Lo
		}
	}
	if choose(zeros) {
		*spans = ones
	}
}

// Select returns the value with k smaller ones in the spans, which hold more than k values.
func (w *Wavelet) Select(spans [3]Span, k int32) (value int32) {
	for l := range w.levels {
		value <<= 1
		w.levels[l].descend(&spans, func(zeros int32) bool {
			if k < zeros {
				return false
			}
			k, value = k-zeros, value|1
			return true
		})
	}
	return value
}

// CountBelow returns how many values in the spans are less than limit.
func (w *Wavelet) CountBelow(spans [3]Span, limit int32) (count int32) {
	for l := range w.levels {
		w.levels[l].descend(&spans, func(zeros int32) bool {
			bit := limit >> (len(w.levels) - 1 - l) & 1
			count += zeros * bit
			return bit == 1
		})
	}
	return count
}
