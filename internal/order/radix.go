package order

import (
	"math/bits"

	"github.com/winsql/winsql/internal/memory"
)

const (
	maxDigitBits = 11
	maxDigits    = 1 << maxDigitBits
	// insertionLimit is the most integers that are sorted by insertion.
	insertionLimit = 32
)

// radixSort sorts distinct integers that agree on the bits from high up, and that are already in
// order wherever they also agree on the bits from low to high. Two counting passes on the top bits
// leave few ties, which are then sorted run by run.
func (s *Sorter) radixSort(a, spare []uint64, low, high uint) {
	if len(a) <= insertionLimit {
		insertionSort(a)
		return
	}
	sizeBits := uint(bits.Len(uint(len(a))))
	top := min(high-low, sizeBits+5, 2*maxDigitBits)
	shift := high - top
	if top <= min(sizeBits, maxDigitBits) {
		s.onePass(a, spare, shift, top)
	} else {
		s.twoPasses(a, spare, shift, top/2, top-top/2)
	}
	if shift == low {
		return
	}
	for i := 1; i < len(a); i++ {
		if a[i] > a[i-1] {
			continue
		}
		start, end, varying := i, i+1, uint64(0)
		for ; start > 0 && (a[start-1]^a[i])>>shift == 0; start-- {
			varying |= a[start-1] ^ a[i]
		}
		for ; end < len(a) && (a[end]^a[i])>>shift == 0; end++ {
			varying |= a[end] ^ a[i]
		}
		s.radixSort(a[start:end], spare[start:end], low, uint(bits.Len64(varying)))
		i = end
	}
}

func insertionSort(a []uint64) {
	for i := 1; i < len(a); i++ {
		value, j := a[i], i
		for ; j > 0 && a[j-1] > value; j-- {
			a[j] = a[j-1]
		}
		a[j] = value
	}
}

func (s *Sorter) onePass(a, spare []uint64, shift, width uint) {
	s.counts = memory.Sized(s.counts, 1<<width)
	counts, mask := s.counts, uint64(1)<<width-1
	clear(counts)
	for _, value := range a {
		counts[value>>(shift&63)&mask]++
	}
	distribute(spare, a, counts, shift)
	copy(a, spare)
}

func (s *Sorter) twoPasses(a, spare []uint64, shift, lowWidth, highWidth uint) {
	s.counts = memory.Sized(s.counts, 1<<lowWidth+1<<highWidth)
	clear(s.counts)
	lows, highs := s.counts[:1<<lowWidth], s.counts[1<<lowWidth:]
	countDigits(a, lows, highs, shift, shift+lowWidth)
	distribute(spare, a, lows, shift)
	distribute(a, spare, highs, shift+lowWidth)
}

// The hottest loops are kept out of their callers, where they would run out of registers.
//
//go:noinline
func countDigits(a []uint64, lows, highs []uint32, lowShift, highShift uint) {
	if len(lows) == 0 || len(highs) == 0 {
		return
	}
	lowMask, highMask := uint64(len(lows)-1), uint64(len(highs)-1)
	for _, value := range a {
		lows[value>>(lowShift&63)&lowMask]++
		highs[value>>(highShift&63)&highMask]++
	}
}

// distribute moves src to dst in order of the digit at shift, of which counts has the histogram.
//
//go:noinline
func distribute(dst, src []uint64, counts []uint32, shift uint) {
	if len(counts) == 0 {
		return
	}
	var at uint32
	for digit, count := range counts {
		counts[digit] = at
		at += count
	}
	mask := uint64(len(counts) - 1)
	for _, value := range src {
		next := &counts[value>>(shift&63)&mask]
		at := *next
		*next, dst[at] = at+1, value
	}
}
