package catalog

import (
	"bytes"
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// keyRange is the keys of an index from one on and below another.
type keyRange struct {
	from, below []byte
	fixed       int  // how many leading columns have one value
	ranged      bool // whether the column after them is bounded too
}

// What vector.AppendKey starts a value with, and a byte above the start of any column's key.
const (
	notNullMark = 2
	aboveAll    = 0xFF
)

// keyRange returns the part of the index that holds the rows within bounds.
func (index Index) keyRange(bounds []scan.Bound) (r keyRange) {
	var prefix []byte
	for _, key := range index.Keys {
		low, high := columnKeys(bounds, key.Column)
		if low == nil && high == nil {
			break
		}
		mark := byte(notNullMark)
		if key.Descending {
			invert(low)
			invert(high)
			low, high, mark = high, low, ^mark
		}
		if bytes.Equal(low, high) {
			prefix = append(prefix, low...)
			r.fixed++
			continue
		}
		if low == nil {
			low = []byte{mark}
		}
		if high == nil {
			high = []byte{mark + 1}
		} else {
			high = append(high, aboveAll)
		}
		return keyRange{slices.Concat(prefix, low), slices.Concat(prefix, high), r.fixed, true}
	}
	return prefixRange(prefix, r.fixed)
}

// prefixRange returns the keys that start with the keys of so many columns.
func prefixRange(prefix []byte, columns int) keyRange {
	return keyRange{from: prefix, below: append(slices.Clip(prefix), aboveAll), fixed: columns}
}

// columnKeys returns the keys of the tightest ends that bounds give a column, or nil where open.
func columnKeys(bounds []scan.Bound, column int) (low, high []byte) {
	var one vector.Vector
	tighten := func(key []byte, end vector.Value, tighter int) []byte {
		if end.Null {
			return key
		}
		one.Fill(end, 1)
		if other := one.AppendKey(make([]byte, 0, headBytes), 0); key == nil || bytes.Compare(other, key) == tighter {
			return other
		}
		return key
	}
	for _, bound := range bounds {
		if bound.Column == column {
			low, high = tighten(low, bound.Low, 1), tighten(high, bound.High, -1)
		}
	}
	return low, high
}

// walk visits the entries of the range in order, until visit returns false.
func (r keyRange) walk(built *entries, visit func(entry) bool) {
	var maker entryMaker
	built.AscendRange(maker.entry(r.from, beforeRows), maker.entry(r.below, beforeRows), visit)
}

// selective returns the most rows that are worth fetching one by one, out of those of a scan.
func selective(scanned int64) int { return int(scanned / 64) }

// seek returns, in table order, the rows within bounds by the first index that finds no more than
// limit, trying those that fix the most columns first. It reports whether any did.
func (t *table) seek(res scan.Resources, bounds []scan.Bound, limit int) (rows []int64, ok bool, err error) {
	type candidate struct {
		keyRange
		index int
	}
	var candidates []candidate
	for i, index := range t.def.Indexes {
		if r := index.keyRange(bounds); r.fixed > 0 || r.ranged {
			candidates = append(candidates, candidate{r, i})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return 2*(b.fixed-a.fixed) + int(vector.Bit(b.ranged)-vector.Bit(a.ranged))
	})
	for _, c := range candidates {
		built, err := t.entries(res, c.index)
		if pastLimit(err) {
			continue
		} else if err != nil {
			return nil, false, err
		}
		rows = slices.Grow(rows[:0], 128)
		c.walk(built, func(e entry) bool {
			rows = append(rows, e.row())
			return len(rows) <= limit
		})
		if len(rows) <= limit {
			slices.Sort(rows)
			return rows, true, nil
		}
	}
	return nil, false, nil
}
