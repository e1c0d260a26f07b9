package vector

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
)

// FloatKey maps the bits of a DOUBLE to an integer in SQL's order: both zeros are equal, and so are
// all NaNs, which come last.
func FloatKey(word int64) int64 {
	const infinity = 0x7FF << 52
	magnitude := word & math.MaxInt64
	if magnitude > infinity {
		return infinity + 1
	}
	sign := word >> 63
	return magnitude ^ sign - sign
}

// Compare orders a[i] and b[j], which have the same type. Null is equal to null and below all else.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return int(Bit(bNull) - Bit(aNull))
	}
	switch a.Type.Layout() {
	case FloatLayout:
		return cmp.Compare(FloatKey(a.Words[i]), FloatKey(b.Words[j]))
	case WideLayout:
		return a.Wides[i].Cmp(b.Wides[j])
	case TextLayout:
		return strings.Compare(a.Text(i), b.Text(j))
	case StructLayout:
		for f, child := range a.Children {
			if order := Compare(child, i, b.Children[f], j); order != 0 {
				return order
			}
		}
		return 0
	case ArrayLayout:
		aLo, aHi := a.Span(i)
		bLo, bHi := b.Span(j)
		for e := range min(aHi-aLo, bHi-bLo) {
			if order := Compare(a.Elements(), aLo+e, b.Elements(), bLo+e); order != 0 {
				return order
			}
		}
		return cmp.Compare(aHi-aLo, bHi-bLo)
	}
	return cmp.Compare(a.Words[i], b.Words[j])
}

// AppendKey appends bytes for row i that order as Compare does. No key is a prefix of another, so
// the keys of several columns can be joined.
func (v *Vector) AppendKey(key []byte, i int) []byte {
	if v.IsNull(i) {
		return append(key, 1)
	}
	key = append(key, 2)
	switch v.Type.Layout() {
	case FloatLayout:
		return appendWordKey(key, FloatKey(v.Words[i]))
	case WideLayout:
		return binary.BigEndian.AppendUint64(appendWordKey(key, v.Wides[i].HighBits()), v.Wides[i].LowBits())
	case TextLayout:
		return append(append(key, strings.ReplaceAll(v.Text(i), "\x00", "\x00\xff")...), 0, 0)
	case StructLayout:
		for _, child := range v.Children {
			key = child.AppendKey(key, i)
		}
		return key
	case ArrayLayout:
		for lo, hi := v.Span(i); lo < hi; lo++ {
			key = v.Elements().AppendKey(key, lo)
		}
		return append(key, 0)
	}
	return appendWordKey(key, v.Words[i])
}

// SortableText returns plain text that has the nulls of v and orders as v does: v itself if it can,
// or else scratch.
func (v *Vector) SortableText(scratch *Vector) *Vector {
	if v.Type.Layout() == TextLayout {
		return v.Flat(scratch)
	}
	scratch.Reset(Binary.Type(), v.length)
	scratch.AddNulls(v)
	var arena Arena
	var key []byte
	for i := range scratch.Texts {
		key = v.AppendKey(key[:0], i)
		scratch.Texts[i] = arena.String(key)
	}
	return scratch
}

func appendWordKey(key []byte, word int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(word)^1<<63)
}

// MixHash folds a word into a hash. All bits of the result are usable.
func MixHash(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(hash^word^0xA0761D6478BD642F, 0x9E3779B97F4A7C15)
	return (hi ^ lo) * 0xE7037ED1A0B428DB
}

// Hash folds each row into hashes, so that rows which Compare equal fold alike however they are
// coded. Hashes differ from one process to the next.
func (v *Vector) Hash(hashes []uint64) {
	hashes = hashes[:v.length]
	layout := v.Type.Layout()
	if layout == WordLayout && v.Nulls == nil {
		for i, word := range v.Words {
			hashes[i] = MixHash(hashes[i], uint64(word))
		}
		return
	}
	var key []byte
	for i := range hashes {
		var word uint64
		switch {
		case v.IsNull(i):
			word = 0x5851F42D4C957F2D
		case layout == WordLayout:
			word = uint64(v.Words[i])
		case layout == FloatLayout:
			word = uint64(FloatKey(v.Words[i]))
		case layout == TextLayout:
			word = HashText(v.Text(i))
		default:
			key = v.AppendKey(key[:0], i)
			word = HashText(string(key))
		}
		hashes[i] = MixHash(hashes[i], word)
	}
}

// WordRange returns the least and the greatest of the words that are not null. If there are none,
// least is above most.
func WordRange(words []int64, nulls []bool) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	if nulls == nil {
		// Two chains of comparisons run side by side.
		otherLeast, otherMost := least, most
		for ; len(words) >= 2; words = words[2:] {
			least, most = min(least, words[0]), max(most, words[0])
			otherLeast, otherMost = min(otherLeast, words[1]), max(otherMost, words[1])
		}
		for _, word := range words {
			least, most = min(least, word), max(most, word)
		}
		return min(least, otherLeast), max(most, otherMost)
	}
	for i, word := range words[:len(nulls)] {
		null := -Bit(nulls[i])
		least, most = min(least, word&^null|math.MaxInt64&null), max(most, word&^null|math.MinInt64&null)
	}
	return least, most
}
