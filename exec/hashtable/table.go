// Package hashtable numbers the distinct values of key columns, a batch at a time.
//
// Every key becomes a tuple of words, so that text compares as an integer. A single key whose values
// lie close together indexes an array; all others go to an open-addressing table. Null is a value
// like any other: a caller for which it matches nothing sets those rows aside.
package hashtable

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

// Table gives each distinct key an id, from 0 in order of first appearance.
type Table struct {
	encoder
	guesser
	keys    *vector.Batch
	tuples  []int64 // the words of each id's key
	nullID  int32   // of a single key
	maxSpan uint64

	dense  bool
	base   int64
	direct []int32  // while dense: the id plus one of each word, from base
	slots  []uint64 // otherwise: the high half of the hash, then the id plus one

	fresh    []int32
	gathered vector.Vector
}

// New returns an empty table for one or more keys. The number of keys expected, which may be a
// rough guess, bounds the array that it may allocate.
func New(types []vector.Type, expected int) *Table {
	return &Table{
		encoder: encoder{codings: make([]coding, len(types))},
		keys:    vector.NewBatch(types...),
		nullID:  -1,
		maxSpan: uint64(min(4*expected+256, 1<<25)),
		dense:   len(types) == 1,
	}
}

// Len returns the number of distinct keys.
func (t *Table) Len() int { return t.keys.Len }

// Keys returns the key of each id. It is valid until the next Insert.
func (t *Table) Keys() *vector.Batch { return t.keys }

// Bytes estimates the memory that the table holds.
func (t *Table) Bytes() int64 {
	size := int64(16*cap(t.tuples) + 4*len(t.direct) + 8*len(t.slots))
	for _, c := range t.codings {
		if c.owned {
			size += 2 * c.dict.Bytes()
		}
	}
	return size
}

// Insert sets ids[i] to the id of row i of keys, adding the keys that are new.
func (t *Table) Insert(keys []*vector.Vector, ids []int32) {
	ids = ids[:keys[0].Len()]
	tuples, nulls := t.encode(keys, true)
	t.fresh = t.fresh[:0]
	if t.dense && !t.insertKnown(tuples, nulls, ids) {
		t.cover(vector.WordRange(tuples, nulls))
		if t.dense {
			t.insertDense(tuples, nulls, ids)
		}
	}
	if !t.dense {
		t.insertHashed(tuples, nulls, ids)
	}
	if len(t.fresh) > 0 {
		for k, column := range t.keys.Columns {
			t.gathered.Gather(keys[k], t.fresh)
			column.Append(&t.gathered, 0, len(t.fresh))
		}
		t.keys.Len += len(t.fresh)
	}
}

// insertKnown reports whether all words have ids already, as they soon do when there are few.
func (t *Table) insertKnown(words []int64, nulls []bool, ids []int32) bool {
	if nulls != nil {
		return false
	}
	direct, base := t.direct, t.base
	for i, word := range words[:len(ids)] {
		at := uint64(word - base)
		if at >= uint64(len(direct)) || direct[at] == 0 {
			return false
		}
		ids[i] = direct[at] - 1
	}
	return true
}

func (t *Table) add(row int, tuple []int64) int32 {
	t.fresh, t.tuples = append(t.fresh, int32(row)), append(t.tuples, tuple...)
	return int32(t.keys.Len + len(t.fresh) - 1)
}

func (t *Table) insertNull(row int) int32 {
	if t.nullID < 0 {
		t.nullID = t.add(row, []int64{0})
	}
	return t.nullID
}

func (t *Table) insertDense(words []int64, nulls []bool, ids []int32) {
	for i, word := range words {
		if nulls != nil && nulls[i] {
			ids[i] = t.insertNull(i)
			continue
		}
		entry := &t.direct[word-t.base]
		if *entry == 0 {
			*entry = t.add(i, words[i:i+1]) + 1
		}
		ids[i] = *entry - 1
	}
}

// cover widens the array to hold the words from least to most, or gives it up if that is too wide.
func (t *Table) cover(least, most int64) {
	end := t.base + int64(len(t.direct))
	if least > most || least >= t.base && most < end {
		return
	}
	if len(t.direct) > 0 {
		least, most = min(least, t.base), max(most, end-1)
	}
	span := uint64(most - least)
	const farFromOverflow = 1 << 62
	if span > max(t.maxSpan, 4*uint64(t.Len())) || least < -farFromOverflow || most > farFromOverflow {
		t.dense, t.direct = false, nil
		return
	}
	slack := int64(span / 4)
	grown := make([]int32, int64(span)+2*slack+1)
	if len(t.direct) > 0 {
		copy(grown[t.base-least+slack:], t.direct)
	}
	t.base, t.direct = least-slack, grown
}

func hashOf(tuple []int64) (hash uint64) {
	for _, word := range tuple {
		hash = vector.MixHash(hash, uint64(word))
	}
	return hash
}

// probe returns the id of a tuple, or -1 and the free slot where it belongs.
func (t *Table) probe(tuple []int64, hash uint64) (id int32, slot int) {
	mask := len(t.slots) - 1
	for slot = int(hash>>32) & mask; ; slot = (slot + 1) & mask {
		entry := t.slots[slot]
		id = int32(entry) - 1
		if entry == 0 || entry>>32 == hash>>32 && slices.Equal(t.tuples[int(id)*len(tuple):][:len(tuple)], tuple) {
			return id, slot
		}
	}
}

// unsure stands for the id of a tuple whose hash is that of another.
const unsure = -2

// guesser holds the buffers of guess.
type guesser struct {
	hashes  []uint32
	pending []int32
}

// guess sets each id to that of its tuple, to -1 or, rarely, to unsure. It tries the first slot of all
// tuples, then the second of those that need it, and so on. Its loops hardly branch, so their cache
// misses overlap.
func (g *guesser) guess(t *Table, tuples []int64, ids []int32) {
	width, slots, mask := t.width(), t.slots, uint32(len(t.slots)-1)
	g.hashes, g.pending = slices.Grow(g.hashes[:0], len(ids)), slices.Grow(g.pending[:0], len(ids))
	hashes, pending := g.hashes[:len(ids)], g.pending[:len(ids)]
	if width == 1 {
		for i, word := range tuples[:len(hashes)] {
			hashes[i], pending[i] = uint32(vector.MixHash(0, uint64(word))>>32), int32(i)
		}
	} else {
		for i := range hashes {
			hashes[i], pending[i] = uint32(hashOf(tuples[i*width:(i+1)*width])>>32), int32(i)
		}
	}
	for step := uint32(0); len(pending) > 0; step++ {
		for _, i := range pending {
			entry := slots[(hashes[i]+step)&mask]
			// Another's entry leaves unsure, and a free slot -1.
			other := -int32(vector.Bit(uint32(entry>>32) != hashes[i]) & vector.Bit(entry != 0))
			ids[i] = (int32(entry)-1)&^other | unsure&other
		}
		n := int64(0)
		for _, i := range pending {
			pending[n] = i
			n += vector.Bit(ids[i] == unsure)
		}
		pending = pending[:n]
	}
	if len(t.tuples) == 0 {
		return
	}
	if known := t.tuples; width == 1 {
		for i, word := range tuples[:len(ids)] {
			if id := ids[i]; id >= 0 && known[id] != word {
				ids[i] = unsure
			}
		}
		return
	}
	for i, id := range ids {
		var differs int64
		for w, word := range tuples[i*width : (i+1)*width] {
			differs |= word ^ t.tuples[int(max(id, 0))*width+w]
		}
		if vector.Bit(differs != 0)&vector.Bit(id >= 0) != 0 {
			ids[i] = unsure
		}
	}
}

func (t *Table) insertHashed(tuples []int64, nulls []bool, ids []int32) {
	if needed := 2 * (t.Len() + len(ids)); needed >= len(t.slots) {
		t.rehash(needed)
	}
	t.guess(t, tuples, ids)
	width := t.width()
	for i := range ids {
		if nulls != nil && nulls[i] {
			ids[i] = t.insertNull(i)
		} else if ids[i] < 0 {
			tuple := tuples[i*width : (i+1)*width]
			hash := hashOf(tuple)
			id, slot := t.probe(tuple, hash)
			if id < 0 {
				id = t.add(i, tuple)
				t.slots[slot] = hash>>32<<32 | uint64(id+1)
			}
			ids[i] = id
		}
	}
}

func (t *Table) rehash(needed int) {
	size := 8
	for size <= needed {
		size *= 2
	}
	t.slots = make([]uint64, size)
	width := t.width()
	for id := range t.Len() {
		if int32(id) != t.nullID {
			tuple := t.tuples[id*width : (id+1)*width]
			hash := hashOf(tuple)
			_, slot := t.probe(tuple, hash)
			t.slots[slot] = hash>>32<<32 | uint64(id+1)
		}
	}
}

// Finder looks keys up for one goroutine. Any number may work at once on a table that is complete.
type Finder struct {
	table *Table
	encoder
	guesser
}

// NewFinder returns a finder. There must be no Insert afterwards.
func (t *Table) NewFinder() *Finder {
	f := &Finder{table: t, encoder: encoder{codings: make([]coding, len(t.codings))}}
	for k, c := range t.codings {
		f.codings[k].dict = c.dict
	}
	return f
}

// Find sets ids[i] to the id of row i of keys, or to -1.
func (f *Finder) Find(keys []*vector.Vector, ids []int32) {
	t := f.table
	ids = ids[:keys[0].Len()]
	tuples, nulls := f.encode(keys, false)
	if t.dense || t.Len() == 0 {
		direct, base := t.direct, t.base
		for i, word := range tuples[:len(ids)] {
			id := int32(0)
			if at := uint64(word - base); at < uint64(len(direct)) {
				id = direct[at]
			}
			ids[i] = id - 1
		}
	} else {
		f.guess(t, tuples, ids)
		for i, width := 0, t.width(); i < len(ids); i++ {
			if ids[i] == unsure {
				tuple := tuples[i*width : (i+1)*width]
				ids[i], _ = t.probe(tuple, hashOf(tuple))
			}
		}
	}
	for i, null := range nulls {
		if null {
			ids[i] = t.nullID
		}
	}
}
