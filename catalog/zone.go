package catalog

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// zone is what is known of a run of values, deleted ones included.
type zone struct {
	least, most int64 // bounds on the rank of those that are not null
	ascending   bool  // none is null or below the one before
}

var (
	emptyZone   = zone{least: math.MaxInt64, most: math.MinInt64, ascending: true}
	unknownZone = zone{least: math.MinInt64, most: math.MaxInt64}
)

// rank maps a value that is not nested to an integer that never falls as the value rises.
func rank(t vector.Type, word int64, wide vector.Wide, text string) int64 {
	switch t.Layout() {
	case vector.FloatLayout:
		return vector.FloatKey(word)
	case vector.WideLayout:
		if low := int64(wide.LowBits()); wide.HighBits() == low>>63 {
			return low
		}
		return math.MaxInt64 ^ wide.HighBits()>>63
	case vector.TextLayout:
		var prefix [8]byte
		copy(prefix[:], text)
		return int64(binary.BigEndian.Uint64(prefix[:]) ^ 1<<63)
	}
	return word
}

func rankOf(v vector.Value) int64 { return rank(v.Type, v.Word, v.Wide, v.Text) }

// extend returns the zone of v, given that z is the zone of the rows before from.
func (z zone) extend(v *vector.Vector, from int) zone {
	layout, n := v.Type.Layout(), v.Len()
	var nulls []bool
	if v.Nulls != nil {
		nulls = v.Nulls[from:]
		z.ascending = z.ascending && !slices.Contains(nulls, true)
	}
	switch layout {
	case vector.StructLayout, vector.ArrayLayout:
		return unknownZone
	case vector.WordLayout:
		least, most := vector.WordRange(v.Words[from:], nulls)
		return zone{min(z.least, least), max(z.most, most), z.ascending && slices.IsSorted(v.Words[max(from-1, 0):])}
	}
	for i := max(from, 1); i < n && z.ascending; i++ {
		z.ascending = vector.Compare(v, i-1, v, i) <= 0
	}
	if !z.ascending && v.Dict != nil && len(v.Dict.Values()) > segmentRows/4 {
		return unknownZone // a cache miss for each row, to find bounds that would rule out nothing
	}
	for i := from; i < n; i++ {
		if v.IsNull(i) {
			continue
		}
		var r int64
		switch layout {
		case vector.FloatLayout:
			r = vector.FloatKey(v.Words[i])
		case vector.WideLayout:
			r = rank(v.Type, 0, v.Wides[i], "")
		default:
			r = rank(v.Type, 0, vector.Wide{}, v.Text(i))
		}
		z.least, z.most = min(z.least, r), max(z.most, r)
	}
	return z
}

// then returns the zone of the values of z followed by those of next.
func (z zone) then(next zone, t vector.Type) zone {
	exact := t.Layout() == vector.WordLayout || t.Layout() == vector.FloatLayout
	inOrder := z.most < next.least || exact && z.most == next.least
	return zone{min(z.least, next.least), max(z.most, next.most), z.ascending && next.ascending && inOrder}
}

// mayHold reports whether any row of s can be within the bounds.
func (s *segment) mayHold(bounds []scan.Bound) bool {
	for _, bound := range bounds {
		z := s.chunks[bound.Column].zone
		if z.least > z.most || !bound.Low.Null && z.most < rankOf(bound.Low) ||
			!bound.High.Null && z.least > rankOf(bound.High) {
			return false
		}
	}
	return s.rows > s.dead
}

// minNarrowed is the size below which filtering a segment is cheaper than searching it.
const minNarrowed = 256

// narrow returns the rows of s outside which none is within the bounds, by binary search in the
// columns that ascend.
func (t *table) narrow(s *segment, bounds []scan.Bound) (lo, hi int, err error) {
	hi = s.rows
	for _, bound := range bounds {
		if s.rows < minNarrowed || !s.chunks[bound.Column].ascending {
			continue
		}
		v, err := t.values(s, bound.Column, nil)
		if err != nil {
			return 0, 0, err
		}
		firstAbove := func(end vector.Value, order int) int {
			one := vector.Constant(end, 1)
			return sort.Search(s.rows, func(row int) bool { return vector.Compare(v, row, one, 0) > order })
		}
		if !bound.Low.Null {
			lo = max(lo, firstAbove(bound.Low, -1))
		}
		if !bound.High.Null {
			hi = min(hi, firstAbove(bound.High, 0))
		}
	}
	return lo, max(lo, hi), nil
}
