package vector

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// The byte form of a vector, for spill files and database files. The type and the number of rows
// are not in it. Numbers are little-endian.
//
//	nulls   0, or 1 and a bit per row
//	words   the least value (8 bytes), a width w of 0 to 8, and w bytes per row above the least
//	wides   the low halves and the high halves, as words
//	text    0, the lengths as words, and the bytes; or 1 and the codes as words
//	struct  each field
//	array   the lengths as words, and the elements, whose nulls always have their bits
//
// Those bits make the number of elements proportional to the bytes, so that a damaged length cannot
// ask for a huge allocation.

// ErrEncoding says that bytes are not the encoding of a vector.
var ErrEncoding = errors.New("the bytes are not a valid column")

// AppendEncoded appends the byte form of v. Text coded against dict stays coded; other text does not.
func (v *Vector) AppendEncoded(data []byte, dict *Dictionary) []byte {
	return v.appendValues(appendNulls(data, v, v.HasNulls()), dict)
}

func (v *Vector) appendValues(data []byte, dict *Dictionary) []byte {
	switch v.Type.Layout() {
	case WideLayout:
		data = appendMapped(data, v, func(i int) int64 { return int64(v.Wides[i].LowBits()) })
		return appendMapped(data, v, func(i int) int64 { return v.Wides[i].HighBits() })
	case TextLayout:
		if v.Dict != nil && v.Dict == dict {
			return appendWords(append(data, 1), v.Words, v.Nulls)
		}
		data = appendMapped(append(data, 0), v, func(i int) int64 { return int64(len(v.Text(i))) })
		for i := range v.length {
			if !v.IsNull(i) {
				data = append(data, v.Text(i)...)
			}
		}
		return data
	case StructLayout:
		for _, child := range v.Children {
			data = child.AppendEncoded(data, nil)
		}
		return data
	case ArrayLayout:
		data = appendMapped(data, v, func(i int) int64 { lo, hi := v.Span(i); return int64(hi - lo) })
		elements := v.Clone().Elements()
		return elements.appendValues(appendNulls(data, elements, true), nil)
	}
	return appendWords(data, v.Words, v.Nulls)
}

func appendNulls(data []byte, v *Vector, withBits bool) []byte {
	if !withBits {
		return append(data, 0)
	}
	data = append(data, 1)
	start := len(data)
	data = append(data, make([]byte, (v.length+7)/8)...)
	for i, null := range v.Nulls {
		data[start+i>>3] |= byte(Bit(null)) << (i & 7)
	}
	return data
}

// appendMapped appends word(i) for each row that is not null, and zero for the others.
func appendMapped(data []byte, v *Vector, word func(i int) int64) []byte {
	words := make([]int64, v.length)
	for i := range words {
		if !v.IsNull(i) {
			words[i] = word(i)
		}
	}
	return appendWords(data, words, nil)
}

func appendWords(data []byte, words []int64, nulls []bool) []byte {
	least, most := WordRange(words, nulls)
	if least > most {
		least, most = 0, 0
	}
	width := (bits.Len64(uint64(most-least)) + 7) / 8
	data = append(binary.LittleEndian.AppendUint64(data, uint64(least)), byte(width))
	at := len(data)
	data = append(data, make([]byte, width*len(words)+8)...)
	for i, word := range words {
		if nulls != nil && nulls[i] {
			word = least
		}
		binary.LittleEndian.PutUint64(data[at:], uint64(word-least))
		at += width
	}
	return data[:at]
}

// DecodeFrom makes v hold the n rows of type t at the start of data, and returns the rest of data.
// v keeps no reference to data.
func (v *Vector) DecodeFrom(data []byte, t Type, n int, dict *Dictionary) ([]byte, error) {
	d := decoder{data: data}
	d.vector(v, t, n, dict)
	if d.failed {
		return nil, ErrEncoding
	}
	return d.data, nil
}

type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) take(n int) []byte {
	if d.failed = d.failed || n < 0 || n > len(d.data); d.failed {
		return nil
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) flag() bool {
	flag := d.take(1)
	d.failed = d.failed || flag[0] > 1
	return !d.failed && flag[0] == 1
}

func (d *decoder) vector(v *Vector, t Type, n int, dict *Dictionary) {
	var nulls []byte
	if d.flag() {
		nulls = d.take((n + 7) / 8)
	}
	if t.Layout() != TextLayout || !d.flag() {
		dict = nil
	} else if dict == nil {
		d.failed = true
	}
	if d.failed {
		return
	}
	v.ResetCoded(t, dict, n)
	if slices.ContainsFunc(nulls, func(bits byte) bool { return bits != 0 }) {
		for i := range v.MakeNulls() {
			v.Nulls[i] = nulls[i>>3]>>(i&7)&1 != 0
		}
	}
	switch v.layout() {
	case WideLayout:
		low, high := d.words(make([]int64, n)), d.words(make([]int64, n))
		for i := range v.Wides {
			v.Wides[i] = decimal128.New(high[i], uint64(low[i]))
		}
	case TextLayout:
		d.texts(v)
	case StructLayout:
		for f, field := range t.Fields() {
			d.vector(v.Children[f], field.Type, n, nil)
		}
	case ArrayLayout:
		total := d.lengths(v.Words, min(8*len(d.data), math.MaxInt32))
		d.vector(v.Elements(), t.Element(), total, nil)
		at := 0
		for i, length := range v.Words {
			v.SetSpan(i, at, at+int(length))
			at += int(length)
		}
	default:
		d.words(v.Words)
		if dict != nil {
			least, most := WordRange(v.Words, v.Nulls)
			d.failed = d.failed || least < 0 || most >= int64(len(dict.Values()))
		}
	}
}

func (d *decoder) texts(v *Vector) {
	lengths := make([]int64, v.length)
	all := string(d.take(d.lengths(lengths, len(d.data))))
	if d.failed {
		return
	}
	for i, length := range lengths {
		v.Texts[i], all = all[:length], all[length:]
	}
}

// lengths reads words that must not be negative or sum to more than limit, and returns their sum.
func (d *decoder) lengths(lengths []int64, limit int) (total int) {
	for _, length := range d.words(lengths) {
		if length < 0 || length > int64(limit-total) {
			d.failed = true
			return 0
		}
		total += int(length)
	}
	return total
}

func (d *decoder) words(words []int64) []int64 {
	header := d.take(9)
	if d.failed = d.failed || header[8] > 8; d.failed {
		return words
	}
	least, width := int64(binary.LittleEndian.Uint64(header)), int(header[8])
	packed := d.take(width * len(words))
	if d.failed {
		return words
	}
	mask := uint64(1)<<(8*width) - 1
	for i := range words {
		if len(packed) < 8 {
			packed = append(packed[:len(packed):len(packed)], 0, 0, 0, 0, 0, 0, 0, 0)
		}
		words[i] = least + int64(binary.LittleEndian.Uint64(packed)&mask)
		packed = packed[width:]
	}
	return words
}
