package aggregate

import (
	"math/bits"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// slotSet is a set of slots that finds a neighbour in a few steps. Each bit of a level says whether
// a word of the level below has any bit set.
type slotSet struct {
	levels [][]uint64
	words  []uint64
	size   int32
}

func (s *slotSet) reset(slots int) {
	s.words, s.levels, s.size = memory.Sized(s.words, slots/63+8), s.levels[:0], 0
	clear(s.words)
	for count, rest := slots/64+1, s.words; ; count = count/64 + 1 {
		s.levels, rest = append(s.levels, rest[:count]), rest[count:]
		if count == 1 && len(s.levels) > 1 {
			return
		}
	}
}

// The lowest two levels change too often for a branch to pay; the others seldom do.

func (s *slotSet) add(slots []int32) {
	s.size += int32(len(slots))
	lowest, second := s.levels[0], s.levels[1]
	for _, at := range slots {
		lowest[at>>6] |= 1 << (at & 63)
		was := second[at>>12]
		if second[at>>12] = was | 1<<(at>>6&63); was == 0 {
			s.flipAbove(at >> 12)
		}
	}
}

func (s *slotSet) remove(slots []int32) {
	s.size -= int32(len(slots))
	lowest, second := s.levels[0], s.levels[1]
	for _, at := range slots {
		lowest[at>>6] &^= 1 << (at & 63)
		if second[at>>12] &^= uint64(vector.Bit(lowest[at>>6] == 0)) << (at >> 6 & 63); second[at>>12] == 0 {
			s.flipAbove(at >> 12)
		}
	}
}

// flipAbove notes that a word of the second level has become empty, or has ceased to be.
func (s *slotSet) flipAbove(at int32) {
	for _, level := range s.levels[2:] {
		was := level[at>>6]
		if level[at>>6] ^= 1 << (at & 63); was != 0 && level[at>>6] != 0 {
			return
		}
		at >>= 6
	}
}

// next returns the least member that is not below at, which is at most the number of slots. There
// must be one.
func (s *slotSet) next(at int32) int32 {
	level := 0
	word := s.levels[0][at>>6] >> (at & 63)
	for ; word == 0; word = s.levels[level][at>>6] >> (at & 63) {
		level, at = level+1, at>>6+1
	}
	for at += int32(bits.TrailingZeros64(word)); level > 0; level-- {
		at = at<<6 + int32(bits.TrailingZeros64(s.levels[level-1][at]))
	}
	return at
}

// previous returns the greatest member below at. There must be one.
func (s *slotSet) previous(at int32) int32 {
	at--
	level := 0
	word := s.levels[0][at>>6] << (^at & 63)
	for ; word == 0; word = s.levels[level][at>>6] << (^at & 63) {
		level, at = level+1, at>>6-1
	}
	for at -= int32(bits.LeadingZeros64(word)); level > 0; level-- {
		at = at<<6 + 63 - int32(bits.LeadingZeros64(s.levels[level-1][at]))
	}
	return at
}
