package hashtable

import (
	"math/bits"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Several keys are packed into one word for as long as their ranges allow, as the digits of a number.
// They then hash and compare as a single key does, or even index an array.

// digit is the place of a key in a packed word: 0 for null, or else word - zero, which is below radix.
type digit struct {
	zero  int64
	radix uint64
}

const (
	maxPacked = 1 << 62
	unpacked  = -1 // stands for a row that has a key out of range
)

// keyWords is a key as words.
type keyWords struct {
	words []int64
	nulls []bool
}

// pack sets one word for each row, and reports whether all keys were in range.
func pack(digits []digit, keys []keyWords, packed []int64) (fit bool) {
	clear(packed)
	fit = true
	for k, d := range digits {
		fit = d.append(keys[k], packed) && fit
	}
	for k := 0; !fit && k < len(keys); k++ {
		for i, word := range keys[k].words[:len(packed)] {
			if uint64(word-digits[k].zero-1) >= digits[k].radix-1 && (keys[k].nulls == nil || !keys[k].nulls[i]) {
				packed[i] = unpacked
			}
		}
	}
	return fit
}

func (d digit) append(key keyWords, packed []int64) (fit bool) {
	var most uint64
	if key.nulls == nil {
		for i, word := range key.words[:len(packed)] {
			packed[i], most = packed[i]*int64(d.radix)+word-d.zero, max(most, uint64(word-d.zero-1))
		}
		return most < d.radix-1
	}
	nulls := key.nulls[:len(packed)]
	for i, word := range key.words[:len(packed)] {
		present := vector.Bit(nulls[i]) - 1
		packed[i], most = packed[i]*int64(d.radix)+(word-d.zero)&present, max(most, uint64((word-d.zero-1)&present))
	}
	return most < d.radix-1
}

func unpack(digits []digit, packed []int64) []keyWords {
	keys := make([]keyWords, len(digits))
	for k := range keys {
		keys[k] = keyWords{make([]int64, len(packed)), make([]bool, len(packed))}
	}
	for i, word := range packed {
		rest := uint64(word)
		for k := len(digits) - 1; k >= 0; k-- {
			value := rest % digits[k].radix
			keys[k].words[i], keys[k].nulls[i], rest = digits[k].zero+int64(value), value == 0, rest/digits[k].radix
		}
	}
	return keys
}

// digitsFor returns digits that hold two sets of rows with room to spare, or nil if a word is too small.
func digitsFor(known, added []keyWords) []digit {
	const cheapToRepack = 4096
	digits, product := make([]digit, len(known)), uint64(1)
	for k := range digits {
		least, most := vector.WordRange(known[k].words, known[k].nulls)
		addedLeast, addedMost := vector.WordRange(added[k].words, added[k].nulls)
		if least, most = min(least, addedLeast), max(most, addedMost); least > most {
			least, most = 0, 0
		}
		span := uint64(most - least)
		room := span / 8
		if len(known[k].words) > cheapToRepack {
			room = span/2 + 1
		}
		digits[k] = digit{least - int64(room) - 1, span + 2*room + 2}
		over, low := bits.Mul64(product, digits[k].radix)
		if product = low; span > maxPacked || over != 0 || product > maxPacked {
			return nil
		}
	}
	return digits
}

// repack encodes the table's tuples anew, so that rows with the given keys can join them.
func (t *Table) repack(added []keyWords) {
	known := unpack(t.digits, t.tuples)
	t.digits = digitsFor(known, added)
	t.tuples, _ = t.combine(memory.Sized(t.tuples, t.Len()*t.width()), known)
	t.dense, t.direct = t.digits != nil, nil
	if t.dense {
		t.cover(vector.WordRange(t.tuples, nil))
	}
	t.freeSlots()
	for id := 0; t.dense && id < t.Len(); id++ {
		t.direct[t.tuples[id]-t.base] = int32(id + 1)
	}
}
