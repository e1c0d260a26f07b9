package connect

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/winsql/winsql/internal/vector"
)

// fromArrow copies an array into a vector of type t. It panics if the two do not fit.
func fromArrow(values arrow.Array, t vector.Type) *vector.Vector {
	v := vector.New(t, values.Len())
	switch a := values.(type) {
	case *array.Null:
		return vector.Constant(vector.NullValue(t), a.Len())
	case *array.Boolean:
		for i := range a.Len() {
			v.Words[i] = vector.Bit(a.Value(i))
		}
	case *array.Int8:
		widen(v.Words, a.Values())
	case *array.Int16:
		widen(v.Words, a.Values())
	case *array.Int32:
		widen(v.Words, a.Values())
	case *array.Int64:
		widen(v.Words, a.Values())
	case *array.Date32:
		widen(v.Words, a.Values())
	case *array.Timestamp:
		widen(v.Words, a.Values())
	case *array.Duration:
		widen(v.Words, a.Values())
	case *array.MonthInterval:
		widen(v.Words, a.MonthIntervalValues())
	case *array.Float32:
		widen(v.Floats(), a.Values())
	case *array.Float64:
		widen(v.Floats(), a.Values())
	case *array.Decimal128:
		for i, unscaled := range a.Values() {
			v.SetUnscaled(i, unscaled)
		}
	case array.StringLike:
		copyTexts(v.Texts, a.Value)
	case interface{ ValueString(int) string }:
		copyTexts(v.Texts, a.ValueString)
	case *array.Struct:
		for i, field := range t.Fields() {
			v.Children[i] = fromArrow(a.Field(i), field.Type)
		}
	case array.ListLike:
		v.ShareElements(fromArrow(a.ListValues(), t.Element()))
		for i := range a.Len() {
			lo, hi := a.ValueOffsets(i)
			v.SetSpan(i, int(lo), int(hi))
		}
	default:
		panic(fmt.Sprintf("a column of %s came as Arrow's %s", t, values.DataType()))
	}
	if values.NullN() > 0 {
		for i, nulls := 0, v.MakeNulls(); i < len(nulls); i++ {
			nulls[i] = values.IsNull(i)
		}
	}
	return v
}

func widen[To int64 | float64, From ~int8 | ~int16 | ~int32 | ~int64 | ~float32 | ~float64](to []To, from []From) {
	for i, value := range from {
		to[i] = To(value)
	}
}

// copyTexts shares Arrow's bytes. Its default allocator leaves them to the garbage collector.
func copyTexts(to []string, value func(int) string) {
	for i := range to {
		to[i] = value(i)
	}
}

// appendArrow adds a row of v to a builder of its type.
func appendArrow(builder array.Builder, v *vector.Vector, row int) {
	if v.IsNull(row) {
		builder.AppendNull()
		return
	}
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		b.Append(v.Words[row] != 0)
	case *array.Int8Builder:
		b.Append(int8(v.Words[row]))
	case *array.Int16Builder:
		b.Append(int16(v.Words[row]))
	case *array.Int32Builder:
		b.Append(int32(v.Words[row]))
	case *array.Int64Builder:
		b.Append(v.Words[row])
	case *array.Date32Builder:
		b.Append(arrow.Date32(v.Words[row]))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v.Words[row]))
	case *array.DurationBuilder:
		b.Append(arrow.Duration(v.Words[row]))
	case *array.MonthIntervalBuilder:
		b.Append(arrow.MonthInterval(v.Words[row]))
	case *array.Float64Builder:
		b.Append(v.Floats()[row])
	case *array.Decimal128Builder:
		b.Append(v.Unscaled(row))
	case *array.StringBuilder:
		b.Append(v.Text(row))
	case *array.BinaryBuilder:
		b.AppendString(v.Text(row))
	case *array.StructBuilder:
		b.Append(true)
		for i, child := range v.Children {
			appendArrow(b.FieldBuilder(i), child, row)
		}
	case *array.ListBuilder:
		b.Append(true)
		for element, end := v.Span(row); element < end; element++ {
			appendArrow(b.ValueBuilder(), v.Elements(), element)
		}
	default:
		builder.AppendNull()
	}
}
