package catalog

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

// entry is a row in an index. Its key is bytes that order as the index does. The first 18, padded
// with zeros, are held in words. That is two numeric columns, so most comparisons follow no pointer,
// and two entries fit in the registers of a call.
type entry struct {
	first, second uint64
	third         uint64  // two bytes of the key, and then the number of the row plus one
	rest          *string // nil if there is no more
}

const (
	headBytes = 18
	rowBits   = 48
	rowMask   = 1<<rowBits - 1
	// beforeRows is the row of an entry that marks the place just before those with its key.
	beforeRows = -1
)

// entryMaker makes entries with few allocations. Its zero value is ready.
type entryMaker struct {
	arena vector.Arena
	rests []string
}

func (m *entryMaker) entry(key []byte, row int64) entry {
	var head [24]byte
	copy(head[:headBytes], key)
	word := binary.BigEndian.Uint64
	e := entry{first: word(head[:]), second: word(head[8:]), third: word(head[16:]) | uint64(row+1)}
	if len(key) > headBytes {
		if len(m.rests) == cap(m.rests) {
			m.rests = make([]string, 0, min(2*cap(m.rests)+2, 1024))
		}
		m.rests = append(m.rests, m.arena.String(key[headBytes:]))
		e.rest = &m.rests[len(m.rests)-1]
	}
	return e
}

func (e entry) row() int64 { return int64(e.third&rowMask) - 1 }

// startOfKey returns the place just before all entries with the key of e.
func (e entry) startOfKey() entry {
	e.third &^= rowMask
	return e
}

func (e entry) restOfKey() string {
	if e.rest == nil {
		return ""
	}
	return *e.rest
}

func (e entry) sameKey(other entry) bool {
	return e.first == other.first && e.second == other.second && e.third>>rowBits == other.third>>rowBits &&
		e.restOfKey() == other.restOfKey()
}

func entryLess(a, b entry) bool {
	switch {
	case a.first != b.first:
		return a.first < b.first
	case a.second != b.second:
		return a.second < b.second
	case a.rest == b.rest || a.third>>rowBits != b.third>>rowBits:
		return a.third < b.third
	}
	return cmp.Or(strings.Compare(a.restOfKey(), b.restOfKey()), cmp.Compare(a.third, b.third)) < 0
}

// compareEntries orders the entries of different rows, which are never equal.
func compareEntries(a, b entry) int { return 1 - 2*int(vector.Bit(entryLess(a, b))) }
