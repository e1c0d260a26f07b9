// Package order sorts rows that fit in a cache, and answers questions about their order.
//
// A row's keys are packed into one uint64, each narrowed to the range in use, above the row's number:
//
//	PARTITION BY symbol ORDER BY ts, 10,000 rows of 2 symbols    | symbol:1 | ts:44 | row:14 |
//
// Sorting those integers sorts the rows, stably. Where the keys do not fit, the last one is cut short,
// and each run of rows that then tie is packed and sorted again from that key on, in the narrower
// range of the run. Text takes part seven bytes at a time, after the prefix that the run shares. The
// cost is a few passes over the rows for each 50 bits needed to tell them apart.
package order

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Key is a column to sort by.
type Key struct {
	Values                *vector.Vector
	Descending, NullsLast bool
}

// Sorter sorts one set of rows after another, reusing its buffers. Its zero value is ready.
type Sorter struct {
	keys          []Key
	texts         []vector.Vector
	rows          []int32
	packed, spare []uint64
	words         []int64
	nulls         []bool
	counts        []uint32
	moved, tied   bool
	widths        []uint
}

// Sorted is an order of rows.
type Sorted struct {
	Rows  []int32 // the row at each position
	Moved bool    // not all rows are where they were
	Tied  bool    // some rows are equal on all keys
	Same  int     // how many keys, from the first, are known to have one value

	packed []uint64 // at each position, if the order comes from a Sorter
	widths []uint   // for each key that packed has in full, the top bits that end with it
}

// Sort orders n rows by keys. The result is valid until the next call.
func (s *Sorter) Sort(keys []Key, n int) Sorted {
	s.keys = append(s.keys[:0], keys...)
	for k, key := range keys {
		if key.Values.Dict != nil || !key.Values.InWords() {
			s.texts = memory.Sized(s.texts, len(keys))
			s.keys[k].Values = key.Values.SortableText(&s.texts[k])
		}
	}
	s.rows, s.packed, s.spare = memory.Sized(s.rows, n), memory.Sized(s.packed, n), memory.Sized(s.spare, n)
	s.moved, s.tied, s.widths = false, false, s.widths[:0]
	if n <= smallRun || len(keys) == 0 {
		for i := range s.rows {
			s.rows[i] = int32(i)
		}
		s.insertionSort(s.rows[:min(n, smallRun)], 0) // without keys, it only notes the tie
	} else {
		s.sortRun(0, n, 0, true)
	}
	same := 0
	for same < len(s.widths) && s.widths[same] == 0 {
		same++
	}
	return Sorted{s.rows, s.moved, s.tied, same, s.packed, s.widths}
}

// Shared sorts more rows than fit in a cache, on several threads, and can be canceled.
type Shared func(keys []Key, n int) (rows []int32, err error)

// Rows is Sort by shared, or by s itself if shared is nil.
func (s *Sorter) Rows(shared Shared, keys []Key, n int) ([]int32, error) {
	if shared != nil {
		return shared(keys, n)
	}
	return s.Sort(keys, n).Rows, nil
}

// smallRun is the most rows that are sorted by comparing their keys.
const smallRun = 8

// sortRun sorts positions lo to hi, which tie on the keys before first. With all set, they are all
// the rows, and s.rows does not hold them yet.
func (s *Sorter) sortRun(lo, hi, first int, all bool) {
	rows, packed := s.rows[lo:hi], s.packed[lo:hi]
	rowBits := uint(bits.Len(uint(len(s.rows) - 1)))
	subset := rows
	if all {
		subset = nil
	}
	used, next := s.pack(packed, subset, first, rowBits)
	if !slices.IsSorted(packed) {
		s.moved = true
		s.radixSort(packed, s.spare[lo:hi], 64-used, 64)
	}
	rowMask := uint64(1)<<rowBits - 1
	closest, previous := ^uint64(0), ^packed[0]
	for i, p := range packed[:len(rows)] {
		rows[i] = int32(p & rowMask)
		closest, previous = min(closest, p^previous), p
	}
	if closest > rowMask {
		return
	}
	if next == len(s.keys) {
		s.tied = true
		return
	}
	for start := 0; start < len(packed); {
		end := start + 1
		for end < len(packed) && packed[end]^packed[start] <= rowMask {
			end++
		}
		if end-start > smallRun {
			shared := packed[start]
			s.sortRun(lo+start, lo+end, next, false)
			for i := start; all && i < end; i++ {
				packed[i] = shared // Sorted.Runs reads it
			}
		} else if end-start > 1 {
			s.insertionSort(rows[start:end], next)
		}
		start = end
	}
}

// pack fills packed from its top bit with the keys from first on, for rows or, if that is nil, for
// all rows. It returns the bits used and the first key that is not there in full.
func (s *Sorter) pack(packed []uint64, rows []int32, first int, rowBits uint) (used uint, next int) {
	if rows == nil {
		for i := range packed {
			packed[i] = uint64(i)
		}
	}
	for i, row := range rows {
		packed[i] = uint64(row)
	}
	room := 64 - rowBits
	for next = first; next < len(s.keys) && used < room; next++ {
		key := s.keys[next]
		words, nulls, exact := s.load(key.Values, rows, len(packed))
		least, most := vector.WordRange(words, nulls)
		if least > most {
			least, most, nulls, exact = 0, 0, nil, true // all are null
		}
		if nulls != nil {
			used++
			for i, null := range nulls {
				packed[i] |= uint64(vector.Bit(null == key.NullsLast)) << (64 - used)
			}
		}
		width := uint(bits.Len64(uint64(most - least)))
		taken := min(width, room-used)
		if used += taken; taken > 0 {
			packWords(packed, words, nulls, least, most, key.Descending, width-taken, 64-used)
		}
		if taken < width || !exact {
			break
		}
		if rows == nil {
			s.widths = append(s.widths, used)
		}
	}
	return used, next
}

func packWords(packed []uint64, words []int64, nulls []bool, least, most int64, descending bool, drop, shift uint) {
	flip, base := int64(0), least
	if descending {
		flip, base = -1, ^most
	}
	// Multiplying spares a second variable shift, which needs the same register as the first.
	scale := uint64(1) << shift
	words = words[:len(packed)]
	if nulls == nil {
		for i, word := range words {
			packed[i] |= uint64(word^flip-base) >> (drop & 63) * scale
		}
		return
	}
	for i, word := range words {
		packed[i] |= uint64((word^flip-base)&(vector.Bit(nulls[i])-1)) >> (drop & 63) * scale
	}
}

// load returns a word for each row that orders as its value does, nulls if there are any, and
// whether equal words mean equal values.
func (s *Sorter) load(values *vector.Vector, rows []int32, n int) (words []int64, nulls []bool, exact bool) {
	if nulls = values.Nulls; nulls != nil && rows != nil {
		s.nulls = memory.Sized(s.nulls, n)
		for i, row := range rows {
			s.nulls[i] = nulls[row]
		}
		nulls = s.nulls
	}
	if !(&vector.Vector{Nulls: nulls}).HasNulls() {
		nulls = nil
	}
	layout := values.Type.Layout()
	if layout == vector.WordLayout && rows == nil {
		return values.Words, nulls, true
	}
	s.words = memory.Sized(s.words, n)
	if layout == vector.TextLayout {
		return s.words, nulls, loadTexts(s.words, values.Texts, rows, nulls)
	}
	if words = values.Words; rows != nil {
		for i, row := range rows {
			s.words[i] = words[row]
		}
		words = s.words
	}
	if layout == vector.FloatLayout {
		for i, word := range words {
			s.words[i] = vector.FloatKey(word)
		}
	}
	return s.words, nulls, true
}

func (s *Sorter) insertionSort(rows []int32, first int) {
	for i := 1; i < len(rows); i++ {
		for j := i; j > 0; j-- {
			order := s.compare(rows[j-1], rows[j], first)
			if order <= 0 {
				s.tied = s.tied || order == 0
				break
			}
			rows[j-1], rows[j], s.moved = rows[j], rows[j-1], true
		}
	}
}

func (s *Sorter) compare(a, b int32, first int) int {
	for _, key := range s.keys[first:] {
		values, reversed := key.Values, key.Descending
		var order int
		switch {
		case values.IsNull(int(a)) || values.IsNull(int(b)):
			order, reversed = int(vector.Bit(values.Nulls[b])-vector.Bit(values.Nulls[a])), key.NullsLast
		case values.Type.Kind == vector.Double:
			order = cmp.Compare(vector.FloatKey(values.Words[a]), vector.FloatKey(values.Words[b]))
		case values.Type.Layout() == vector.TextLayout:
			order = strings.Compare(values.Texts[a], values.Texts[b])
		default:
			order = cmp.Compare(values.Words[a], values.Words[b])
		}
		if order != 0 && reversed {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}
