// Package gotype moves values between Go's types and SQL's, a batch at a time.
//
// There are two ways. Where the Go type is not known until a value arrives, as in database/sql,
// ValueOf takes a value in and Box hands values out. Where it is known, as for the fields of a
// registered struct, a Mapping reads and writes the program's memory directly.
package gotype

import (
	"database/sql/driver"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/winsql/winsql/internal/vector"
)

// ScanType returns the Go type of the values that Box gives for t.
func ScanType(t vector.Type) reflect.Type {
	switch t.Kind {
	case vector.Null:
		return reflect.TypeFor[any]()
	case vector.Boolean:
		return reflect.TypeFor[bool]()
	case vector.TinyInt, vector.SmallInt, vector.Int, vector.BigInt:
		return reflect.TypeFor[int64]()
	case vector.Double:
		return reflect.TypeFor[float64]()
	case vector.Binary:
		return reflect.TypeFor[[]byte]()
	case vector.Date, vector.Timestamp:
		return reflect.TypeFor[time.Time]()
	case vector.Struct:
		return reflect.TypeFor[map[string]any]()
	case vector.Array:
		return reflect.TypeFor[[]any]()
	}
	return reflect.TypeFor[string]()
}

// Box sets out[0], out[stride], ... to rows lo to hi of v. The values do not refer to v's storage.
func Box(v *vector.Vector, lo, hi int, out []driver.Value, stride int) {
	if lo == hi {
		return
	}
	switch v.Type.Kind {
	case vector.Null:
		boxEach(v, lo, hi, out, stride, func(int) driver.Value { return nil })
	case vector.Boolean:
		boxEach(v, lo, hi, out, stride, func(row int) driver.Value { return v.Words[row] != 0 })
	case vector.TinyInt, vector.SmallInt, vector.Int, vector.BigInt:
		boxInPlace(slices.Clone(v.Words[lo:hi]), out, stride)
	case vector.Double:
		boxInPlace(slices.Clone(v.Floats()[lo:hi]), out, stride)
	case vector.String:
		boxInPlace(convert(v, lo, hi, v.Text), out, stride)
	case vector.Binary:
		boxInPlace(convert(v, lo, hi, func(row int) []byte { return []byte(v.Text(row)) }), out, stride)
	case vector.Date:
		boxInPlace(convert(v, lo, hi, func(row int) time.Time { return dateTime(v.Words[row]) }), out, stride)
	case vector.Timestamp:
		boxInPlace(convert(v, lo, hi, func(row int) time.Time { return time.UnixMicro(v.Words[row]).UTC() }), out, stride)
	case vector.Struct:
		boxEach(v, lo, hi, out, stride, func(row int) driver.Value { return boxStruct(v, row) })
	case vector.Array:
		boxEach(v, lo, hi, out, stride, func(row int) driver.Value { return boxArray(v, row) })
	default:
		var arena vector.Arena
		var text []byte
		boxInPlace(convert(v, lo, hi, func(row int) string {
			text = v.AppendText(text[:0], row)
			return arena.String(text)
		}), out, stride)
	}
	if v.Nulls != nil {
		for i, null := range v.Nulls[lo:hi] {
			if null {
				out[i*stride] = nil
			}
		}
	}
}

func dateTime(days int64) time.Time { return time.Unix(days*24*60*60, 0).UTC() }

func convert[T any](v *vector.Vector, lo, hi int, value func(row int) T) []T {
	values := make([]T, hi-lo)
	for i := range values {
		if !v.IsNull(lo + i) {
			values[i] = value(lo + i)
		}
	}
	return values
}

func boxEach(v *vector.Vector, lo, hi int, out []driver.Value, stride int, value func(row int) driver.Value) {
	for row := lo; row < hi; row++ {
		if !v.IsNull(row) {
			out[(row-lo)*stride] = value(row)
		}
	}
}

// boxInPlace makes interface values that point into values, which must never change afterwards.
// Converting each value would allocate a copy of it, and that would take most of the time that
// database/sql spends on a row. It relies on an interface being a type and a pointer to the value.
func boxInPlace[T int64 | float64 | string | []byte | time.Time](values []T, out []driver.Value, stride int) {
	type emptyInterface struct{ typ, data unsafe.Pointer }
	var zero T
	var sample any = zero
	typ := (*emptyInterface)(unsafe.Pointer(&sample)).typ
	for i := range values {
		*(*emptyInterface)(unsafe.Pointer(&out[i*stride])) = emptyInterface{typ, unsafe.Pointer(&values[i])}
	}
}

func boxRow(v *vector.Vector, row int) any {
	var value [1]driver.Value
	Box(v, row, row+1, value[:], 1)
	return value[0]
}

func boxStruct(v *vector.Vector, row int) map[string]any {
	fields := make(map[string]any, len(v.Children))
	for i, field := range v.Type.Fields() {
		key := field.Name
		for _, taken := fields[key]; taken; _, taken = fields[key] {
			key += repeatedName
		}
		fields[key] = boxRow(v.Children[i], row)
	}
	return fields
}

// repeatedName is added to the key of a struct's field while an earlier field has that key.
const repeatedName = "_"

func boxArray(v *vector.Vector, row int) []any {
	lo, hi := v.Span(row)
	values := make([]driver.Value, hi-lo)
	Box(v.Elements(), lo, hi, values, 1)
	elements := make([]any, len(values))
	for i, value := range values {
		elements[i] = value
	}
	return elements
}
