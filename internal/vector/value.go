package vector

import (
	"math"
	"slices"
)

// Value is one value, for constants and parameters. Inner loops use vectors instead.
type Value struct {
	Type  Type
	Null  bool
	Word  int64 // for DOUBLE, its bits
	Wide  Wide
	Text  string
	Items []Value // the fields of a struct or the elements of an array
}

// NullValue returns a null of type t.
func NullValue(t Type) Value { return Value{Type: t, Null: true} }

// WordValue returns a value of a type with WordLayout.
func WordValue(t Type, word int64) Value { return Value{Type: t, Word: word} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value { return WordValue(Boolean.Type(), Bit(b)) }

// FloatValue returns a DOUBLE.
func FloatValue(f float64) Value { return WordValue(Double.Type(), int64(math.Float64bits(f))) }

// StringValue returns a STRING.
func StringValue(s string) Value { return Value{Type: String.Type(), Text: s} }

// Float returns the value of a DOUBLE.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Word)) }

// Identical reports whether two values have the same type and the same bits.
func (v Value) Identical(other Value) bool {
	return v.Type.Equal(other.Type) && v.Null == other.Null && (v.Null ||
		v.Word == other.Word && v.Wide == other.Wide && v.Text == other.Text &&
			slices.EqualFunc(v.Items, other.Items, Value.Identical))
}

// Bit returns the word that stands for a BOOLEAN. It compiles without a branch.
func Bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Value returns row i.
func (v *Vector) Value(i int) Value {
	value := Value{Type: v.Type, Null: v.IsNull(i)}
	if value.Null {
		return value
	}
	switch v.Type.Layout() {
	case WideLayout:
		value.Wide = v.Wides[i]
	case TextLayout:
		value.Text = v.Text(i)
	case StructLayout:
		value.Items = make([]Value, len(v.Children))
		for f, child := range v.Children {
			value.Items[f] = child.Value(i)
		}
	case ArrayLayout:
		lo, hi := v.Span(i)
		value.Items = make([]Value, hi-lo)
		for e := range value.Items {
			value.Items[e] = v.Elements().Value(lo + e)
		}
	default:
		value.Word = v.Words[i]
	}
	return value
}

// AppendValue adds a value, which is null or of v's type, to a vector that owns its storage.
func (v *Vector) AppendValue(value Value) {
	v.Decode()
	switch v.layout() {
	case WideLayout:
		v.Wides = append(v.Wides, value.Wide)
	case TextLayout:
		v.Texts = append(v.Texts, value.Text)
	case StructLayout:
		for f, child := range v.Children {
			if value.Null {
				child.AppendNull()
			} else {
				child.AppendValue(value.Items[f])
			}
		}
	case ArrayLayout:
		v.ownElements()
		start := v.Elements().length
		for _, item := range value.Items {
			v.Elements().AppendValue(item)
		}
		v.Words = append(v.Words, 0)
		v.SetSpan(v.length, start, v.Elements().length)
	default:
		v.Words = append(v.Words, value.Word)
	}
	if value.Null || v.Nulls != nil {
		v.Nulls = append(v.MakeNulls(), value.Null)
		v.spareNulls = v.Nulls
	}
	v.length++
}

// AppendNull adds a null to a vector that owns its storage.
func (v *Vector) AppendNull() { v.AppendValue(Value{Null: true}) }

// Fill makes v hold value n times.
func (v *Vector) Fill(value Value, n int) {
	v.Reset(value.Type, n)
	switch v.layout() {
	case WideLayout:
		fill(v.Wides, value.Wide)
	case TextLayout:
		fill(v.Texts, value.Text)
	case StructLayout, ArrayLayout:
		one := New(value.Type, 0)
		one.AppendValue(value)
		v.Gather(one, make([]int32, n))
	default:
		fill(v.Words, value.Word)
	}
	if value.Null {
		fill(v.MakeNulls(), true)
	}
}

// Constant returns a vector that holds value n times.
func Constant(value Value, n int) *Vector {
	v := new(Vector)
	v.Fill(value, n)
	return v
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}
