package vector

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/winsql/winsql/internal/hugepage"
)

// Wide is the unscaled value of a decimal of more than 18 digits.
type Wide = decimal128.Num

// Scalar is the set of Go types that hold values which are not nested.
type Scalar interface {
	int64 | float64 | Wide | string
}

// Vector is a column of values of one type. Type.Layout says which fields hold them.
//
// The value under a null is arbitrary: never use it as an index or raise an error for it. Strings
// and the elements of arrays are immutable, so they may be kept after the vector is reused.
type Vector struct {
	Type     Type
	Nulls    []bool // nil when no row is null
	Words    []int64
	Wides    []Wide
	Texts    []string
	Dict     *Dictionary // when set, text is held in Words as codes
	Children []*Vector

	// Stable promises that the storage is never overwritten, so a consumer may keep a Slice of it
	// instead of a Clone.
	Stable bool

	borrowed       bool // the storage is another vector's
	sharedElements bool // Children[0] of an array is another vector's
	length         int
	spareNulls     []bool
}

// New returns a vector of n values that are zero and not null.
func New(t Type, n int) *Vector {
	v := new(Vector)
	v.Reset(t, n)
	return v
}

// FromSlice returns a vector that borrows values, whose Go type must be the layout of t.
func FromSlice[T Scalar](t Type, values []T) *Vector {
	v := &Vector{Type: t, length: len(values), borrowed: true}
	*storage[T](v) = slices.Clip(values)
	return v
}

// FromCodes returns a vector of text that borrows codes into dict.
func FromCodes(t Type, dict *Dictionary, codes []int64) *Vector {
	return &Vector{Type: t, Words: slices.Clip(codes), Dict: dict, length: len(codes), borrowed: true}
}

// Len returns the number of rows.
func (v *Vector) Len() int { return v.length }

// Reset makes v hold n rows of type t that are not null and have arbitrary values. It reuses the
// storage that v owns. An array gets a new, empty vector of elements.
func (v *Vector) Reset(t Type, n int) { v.ResetCoded(t, nil, n) }

// ResetCoded is Reset for text coded against dict. With a nil dict it is Reset.
func (v *Vector) ResetCoded(t Type, dict *Dictionary, n int) {
	if v.borrowed || v.Stable || v.Type.Kind == Array {
		*v = Vector{}
	}
	v.Type, v.Dict, v.length, v.Nulls = t, dict, n, nil
	switch v.layout() {
	case WideLayout:
		v.Wides = resized(v.Wides, n)
	case TextLayout:
		v.Texts = resized(v.Texts, n)
	case StructLayout:
		v.Children = resized(v.Children, len(t.Fields()))
		for i, field := range t.Fields() {
			if v.Children[i] == nil {
				v.Children[i] = new(Vector)
			}
			v.Children[i].Reset(field.Type, n)
		}
	case ArrayLayout:
		v.Words, v.Children = make([]int64, n), []*Vector{New(t.Element(), 0)}
	default:
		v.Words = resized(v.Words, n)
	}
}

// Empty is ResetCoded to no rows, with room for some.
func (v *Vector) Empty(t Type, dict *Dictionary, room int) {
	if t.Kind != Array {
		v.ResetCoded(t, dict, room)
	}
	v.ResetCoded(t, dict, 0)
}

// layout is Type.Layout, except that everything that moves as plain words is WordLayout.
func (v *Vector) layout() Layout {
	if layout := v.Type.Layout(); layout != FloatLayout && v.Dict == nil {
		return layout
	}
	return WordLayout
}

// InWords reports whether Words alone holds the values, so that they move as plain integers.
func (v *Vector) InWords() bool { return v.layout() == WordLayout }

func resized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	if cap(s) == 0 {
		return hugepage.Make[T](n)
	}
	return make([]T, n, n+n/4) // it is being reused, and may be again
}

// Floats returns the values of a DOUBLE vector.
func (v *Vector) Floats() []float64 { return Values[float64](v) }

// Values returns the values of a vector whose layout is T. Text must not be coded; see Flat.
func Values[T Scalar](v *Vector) []T { return *storage[T](v) }

func storage[T Scalar](v *Vector) *[]T {
	var zero T
	field := unsafe.Pointer(&v.Words)
	switch any(zero).(type) {
	case string:
		field = unsafe.Pointer(&v.Texts)
	case Wide:
		field = unsafe.Pointer(&v.Wides)
	}
	return (*[]T)(field)
}

// IsNull reports whether row i is null.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// HasNulls reports whether any row is null.
func (v *Vector) HasNulls() bool { return anyTrue(v.Nulls) }

func anyTrue(flags []bool) bool { return bytes.IndexByte(asBytes(flags), 1) >= 0 }

func asBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}

// NullRows yields the null rows from lo to hi of a vector whose Nulls is not nil. It reads 64 rows at
// a time, so it is quick whether nulls are rare or scattered.
func (v *Vector) NullRows(lo, hi int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := lo; at < hi; at += 64 {
			for mask := bitMask(asBytes(v.Nulls)[at:min(hi, at+64)]); mask != 0; mask &= mask - 1 {
				if !yield(at + bits.TrailingZeros64(mask)) {
					return
				}
			}
		}
	}
}

// bitMask packs up to 64 bytes that are 0 or 1 into bits.
func bitMask(flags []byte) (mask uint64) {
	at := 0
	for ; at+8 <= len(flags); at += 8 {
		mask |= binary.LittleEndian.Uint64(flags[at:]) * 0x0102040810204080 >> 56 << (at & 63)
	}
	for ; at < len(flags); at++ {
		mask |= uint64(flags[at]) << (at & 63)
	}
	return mask
}

// SetNull makes row i null.
func (v *Vector) SetNull(i int) { v.MakeNulls()[i] = true }

// MakeNulls returns Nulls for writing, creating it with no row null if it is nil.
func (v *Vector) MakeNulls() []bool {
	if v.Nulls == nil {
		v.spareNulls = resized(v.spareNulls, v.length)
		clear(v.spareNulls)
		v.Nulls = v.spareNulls
	}
	return v.Nulls
}

// AddNulls makes null every row that is null in other, which has the same length.
func (v *Vector) AddNulls(other *Vector) {
	switch {
	case other.Nulls == nil:
	case v.Nulls == nil:
		v.spareNulls = append(v.spareNulls[:0], other.Nulls...)
		v.Nulls = v.spareNulls
	default:
		nulls := v.Nulls[:len(other.Nulls)]
		for i, null := range other.Nulls {
			nulls[i] = Bit(nulls[i])|Bit(null) != 0
		}
	}
}

// Text returns row i of a vector of text, coded or not. The row must not be null.
func (v *Vector) Text(i int) string {
	if v.Dict != nil {
		return v.Dict.Values()[v.Words[i]]
	}
	return v.Texts[i]
}

// Elements returns the vector that holds the elements of all the arrays of v.
func (v *Vector) Elements() *Vector { return v.Children[0] }

// ShareElements makes the spans of v refer to elements, which nobody may change afterwards.
func (v *Vector) ShareElements(elements *Vector) {
	v.Children, v.sharedElements = []*Vector{elements}, true
}

// Span returns the rows of Elements that make up the array in row i.
func (v *Vector) Span(i int) (lo, hi int) {
	return int(v.Words[i] >> 32), int(uint32(v.Words[i]))
}

// SetSpan makes row i the array of rows lo to hi of Elements.
func (v *Vector) SetSpan(i, lo, hi int) { v.Words[i] = int64(lo)<<32 | int64(hi) }

// Slice returns rows lo to hi without copying them.
func (v *Vector) Slice(lo, hi int) *Vector {
	view := new(Vector)
	view.View(v, lo, hi)
	return view
}

// View makes v borrow rows lo to hi of src, for reading or for writing in place.
func (v *Vector) View(src *Vector, lo, hi int) {
	view := Vector{Type: src.Type, Dict: src.Dict, Stable: src.Stable, borrowed: true, length: hi - lo}
	if src.Nulls != nil {
		view.Nulls = src.Nulls[lo:hi:hi]
	}
	switch src.layout() {
	case WideLayout:
		view.Wides = src.Wides[lo:hi:hi]
	case TextLayout:
		view.Texts = src.Texts[lo:hi:hi]
	case StructLayout:
		view.Children = make([]*Vector, len(src.Children))
		for i, child := range src.Children {
			view.Children[i] = child.Slice(lo, hi)
		}
	case ArrayLayout:
		view.Words, view.Children, view.sharedElements = src.Words[lo:hi:hi], src.Children, true
	default:
		view.Words = src.Words[lo:hi:hi]
	}
	*v = view
}

// Flat returns v, or, if v is coded text, its decoding into scratch.
func (v *Vector) Flat(scratch *Vector) *Vector {
	if v.Dict == nil {
		return v
	}
	scratch.Reset(v.Type, v.length)
	scratch.AddNulls(v)
	v.decode(scratch.Texts)
	return scratch
}

// FetchText brings plain text that lies scattered in memory into the cache. Here the misses overlap,
// where work on one value after another would wait for each. The result only keeps the reads alive.
//
//go:noinline
func (v *Vector) FetchText() (sum byte) {
	if v.layout() == TextLayout {
		for _, text := range v.Texts {
			if text != "" {
				sum += text[0] + text[len(text)/2] + text[len(text)-1]
			}
		}
	}
	return sum
}

func (v *Vector) decode(texts []string) {
	values := v.Dict.Values()
	for i, code := range v.Words {
		if uint64(code) < uint64(len(values)) {
			texts[i] = values[code]
		}
	}
}

// Bytes estimates the memory that the rows of v hold on to.
func (v *Vector) Bytes() int64 {
	size := int64(len(v.Nulls))
	switch v.layout() {
	case WideLayout:
		size += 16 * int64(v.length)
	case TextLayout:
		for _, text := range v.Texts {
			size += 16 + int64(len(text))
		}
	case StructLayout:
		for _, child := range v.Children {
			size += child.Bytes()
		}
	case ArrayLayout:
		for i := range v.length {
			size += 8
			if !v.IsNull(i) {
				var elements Vector
				lo, hi := v.Span(i)
				elements.View(v.Elements(), lo, hi)
				size += elements.Bytes()
			}
		}
	default:
		size += 8 * int64(v.length)
	}
	return size
}
