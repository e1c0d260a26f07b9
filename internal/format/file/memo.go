package file

import "github.com/winsql/winsql/internal/vector"

// memo remembers the codes of short texts for one goroutine. Such a text fits in a word, so finding
// it takes one multiplication and one comparison, where the dictionary hashes and compares bytes.
type memo struct {
	keys  [memoSlots]uint64 // 0 in an empty slot
	codes [memoSlots]int32
	used  int

	missed []string
	rows   []int
	found  []int64
}

const (
	memoBits  = 13
	memoSlots = 1 << memoBits
	memoFrom  = 1024 // how many texts at once make a memo worth its size
)

// shortKey returns a word that only text has, or 0 if it is longer than seven bytes.
func shortKey(text string) uint64 {
	n := uint(len(text))
	switch {
	case n > 7:
		return 0
	case n >= 4:
		return uint64(n+1)<<56 | firstFour(text) | firstFour(text[n-4:])<<(8*(n-4)&63)
	case n > 0:
		return uint64(n+1)<<56 | uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	return 1 << 56
}

func firstFour(text string) uint64 {
	return uint64(text[3])<<24 | uint64(text[2])<<16 | uint64(text[1])<<8 | uint64(text[0])
}

// slot returns the slot that has a key, or else the empty one where it belongs.
func (m *memo) slot(key uint64) uint64 {
	slot := key * 0x9E3779B97F4A7C15 >> (64 - memoBits)
	for m.keys[slot] != key && m.keys[slot] != 0 {
		slot = (slot + 1) % memoSlots
	}
	return slot
}

// intern is dict.Intern. A memo serves one dictionary.
func (m *memo) intern(dict *vector.Dictionary, texts []string, codes []int64) {
	m.missed, m.rows = m.missed[:0], m.rows[:0]
	for row, text := range texts {
		if slot := m.slot(shortKey(text)); m.keys[slot] != 0 {
			codes[row] = int64(m.codes[slot])
		} else {
			m.missed, m.rows = append(m.missed, text), append(m.rows, row)
		}
	}
	m.found = append(m.found[:0], codes[:len(m.rows)]...)
	dict.Intern(m.missed, m.found)
	for i, row := range m.rows {
		codes[row] = m.found[i]
		if key := shortKey(m.missed[i]); key != 0 && m.used < memoSlots/2 {
			if slot := m.slot(key); m.keys[slot] == 0 {
				m.keys[slot], m.codes[slot] = key, int32(m.found[i])
				m.used++
			}
		}
	}
}
