// Package hashtable numbers the distinct values of key columns, a batch at a time.
//
// Every key becomes a tuple of words, so that text compares as an integer. A single word whose values
// lie close together indexes an array; all others go to an open-addressing table. Null is a value
// like any other: a caller for which it matches nothing sets those rows aside.
package hashtable

import (
	"slices"

	"github.com/winsql/winsql/internal/hugepage"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Table gives each distinct key an id, from 0 in order of first appearance.
type Table struct {
	encoder
	keys    *vector.Batch
	tuples  []int64 // the words of each id's key
	nullID  int32   // of a single key
	maxSpan uint64

	rows     int // inserted so far
	expected int // how many rows will be, if that is known

	dense  bool
	base   int64
	direct []int32 // while dense: the id plus one of each word, from base
	slots  []int64 // otherwise: the high half of the hash, then the id plus one

	fresh    []int32
	gathered vector.Vector
}

// New returns an empty table for one or more keys. The number of keys expected, which may be a
// rough guess, bounds the array that it may allocate.
func New(types []vector.Type, expected int) *Table {
	t := &Table{
		encoder: encoder{codings: make([]coding, len(types))},
		keys:    vector.NewBatch(types...),
		nullID:  -1,
		maxSpan: uint64(min(4*expected+256, 1<<25)),
		dense:   true,
	}
	if len(types) > 1 {
		t.digits = slices.Repeat([]digit{{radix: 1}}, len(types)) // nothing fits yet
	}
	return t
}

// Len returns the number of distinct keys.
func (t *Table) Len() int { return t.keys.Len }

// Repeats reports whether the rows so far have shown more than a few repeats of a key.
func (t *Table) Repeats() bool { return t.rows > t.Len()+t.Len()/16 }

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
	tuples, nulls, fit := t.encode(keys, true)
	if !fit {
		t.repack(t.encoder.keys)
		tuples, nulls, _ = t.encode(keys, true)
	}
	t.fresh, t.tuples = t.fresh[:0], hugepage.Grow(t.tuples, len(tuples))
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
			if column.InWords() {
				column.Words = hugepage.Grow(column.Words, len(t.fresh))
			}
			column.Append(&t.gathered, 0, len(t.fresh))
		}
		t.keys.Len += len(t.fresh)
	}
	t.rows += len(ids)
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
	grown := memory.Halves(memory.Words(int(span)/2 + int(slack) + 1))
	clear(grown)
	if len(t.direct) > 0 {
		copy(grown[t.base-least+slack:], t.direct)
	}
	t.base, t.direct = least-slack, grown
}

// Finder looks keys up for one goroutine. Any number may work at once on a table that is complete.
type Finder struct {
	table *Table
	encoder
}

// NewFinder returns a finder. There must be no Insert afterwards.
func (t *Table) NewFinder() *Finder {
	f := &Finder{table: t, encoder: encoder{codings: make([]coding, len(t.codings)), digits: t.digits}}
	for k, c := range t.codings {
		f.codings[k].dict = c.dict
	}
	return f
}

// Find sets ids[i] to the id of row i of keys, or to -1.
func (f *Finder) Find(keys []*vector.Vector, ids []int32) {
	t := f.table
	ids = ids[:keys[0].Len()]
	tuples, nulls, _ := f.encode(keys, false)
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
		t.fetch(tuples)
		t.findHashed(tuples, ids)
	}
	for i, null := range nulls {
		if null {
			ids[i] = t.nullID
		}
	}
}
