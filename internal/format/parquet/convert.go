package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/vector"
)

// physical is the values of a page as Parquet stores them, without nulls. It borrows its bytes.
type physical struct {
	words []int64  // BOOLEAN, INT32 and INT64, and the bits of FLOAT and DOUBLE as a DOUBLE
	bytes []string // INT96 and byte arrays
}

// conversion turns physical values into those of a column, in place, and returns them as a vector
// of type t that borrows them.
type conversion func(values *physical, t vector.Type) (*vector.Vector, error)

// unreadable is a value that is valid Parquet, but has no equal in winsql.
type unreadable string

func (u unreadable) Error() string { return string(u) }

// logicalTypeOf returns the annotation of a leaf, also if it is in the older form.
func logicalTypeOf(e *format.SchemaElement) format.LogicalTypeValue {
	converted, ok := e.ConvertedType.Get()
	if e.LogicalType.Value != nil || !ok {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

func conversionOf(e *format.SchemaElement) (vector.Type, conversion) {
	stored, logical := e.Type.V, logicalTypeOf(e)
	if _, null := logical.(*format.NullType); null {
		return vector.Null.Type(), asWords
	}
	if decimal, ok := logical.(*format.DecimalType); ok {
		if decimal.Precision > vector.MaxPrecision || decimal.Scale < 0 || decimal.Scale > decimal.Precision {
			return vector.String.Type(), refuse(fmt.Sprintf("is DECIMAL(%d,%d), and the most digits are 38", decimal.Precision, decimal.Scale))
		}
		return vector.DecimalOf(int(decimal.Precision), int(decimal.Scale)), asDecimals
	}
	switch stored {
	case format.Boolean:
		return vector.Boolean.Type(), asWords
	case format.Float, format.Double:
		return vector.Double.Type(), asWords
	case format.Int32, format.Int64:
		return integerConversion(stored, logical)
	case format.Int96:
		return vector.Timestamp.Type(), fromBytes(julianTimestamp)
	}
	switch logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return vector.String.Type(), asTexts
	case *format.UUIDType:
		return vector.String.Type(), asUUIDs
	case *format.Float16Type:
		return vector.Double.Type(), fromBytes(func(b []byte) (int64, error) {
			return int64(math.Float64bits(float64(float16.FromLEBytes(b).Float32()))), nil
		})
	}
	if converted, ok := e.ConvertedType.Get(); ok && converted == deprecated.Interval {
		return vector.IntervalOf(vector.Day, vector.Second), fromBytes(dayTimeInterval)
	}
	return vector.Binary.Type(), asTexts
}

func integerConversion(stored format.Type, logical format.LogicalTypeValue) (vector.Type, conversion) {
	switch logical := logical.(type) {
	case *format.DateType:
		return vector.Date.Type(), asWords
	case *format.TimestampType:
		return vector.Timestamp.Type(), inMicros(logical.Unit, asWords)
	case *format.TimeType:
		return vector.String.Type(), inMicros(logical.Unit, asClockTexts)
	case *format.IntType:
		switch bits := int(logical.BitWidth); {
		case bits == 8 && logical.IsSigned:
			return vector.TinyInt.Type(), asWords
		case bits == 8 || bits == 16 && logical.IsSigned:
			return vector.SmallInt.Type(), asWords
		case bits == 32 && !logical.IsSigned:
			return vector.BigInt.Type(), asUnsigned
		case bits == 64 && !logical.IsSigned:
			return vector.DecimalOf(20, 0), asUnsigned
		}
	}
	if stored == format.Int32 {
		return vector.Int.Type(), asWords
	}
	return vector.BigInt.Type(), asWords
}

func refuse(why string) conversion {
	return func(*physical, vector.Type) (*vector.Vector, error) { return nil, unreadable(why) }
}

func asWords(values *physical, t vector.Type) (*vector.Vector, error) {
	return vector.FromSlice(t, values.words), nil
}

func asTexts(values *physical, t vector.Type) (*vector.Vector, error) {
	return vector.FromSlice(t, values.bytes), nil
}

func asUnsigned(values *physical, t vector.Type) (*vector.Vector, error) {
	out := vector.New(t, len(values.words))
	for i, word := range values.words {
		if t.Kind == vector.Decimal {
			out.Wides[i] = decimal128.FromU64(uint64(word))
		} else {
			out.Words[i] = int64(uint32(word))
		}
	}
	return out, nil
}

func inMicros(unit format.TimeUnit, then conversion) conversion {
	return func(values *physical, t vector.Type) (*vector.Vector, error) {
		switch unit.Value.Duration() {
		case time.Millisecond:
			for i, millis := range values.words {
				if values.words[i] = millis * 1000; values.words[i]/1000 != millis {
					return nil, unreadable("has a timestamp that is out of range")
				}
			}
		case time.Nanosecond:
			for i, nanos := range values.words {
				values.words[i] = vector.FloorDiv(nanos, 1000)
			}
		}
		return then(values, t)
	}
}

func asClockTexts(values *physical, t vector.Type) (*vector.Vector, error) {
	out := vector.New(t, len(values.words))
	for i, micros := range values.words {
		out.Texts[i] = string(vector.AppendTimestamp(nil, micros)[len("1970-01-01 "):])
	}
	return out, nil
}

func asUUIDs(values *physical, t vector.Type) (*vector.Vector, error) {
	for i, b := range values.bytes {
		values.bytes[i] = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	return asTexts(values, t)
}

func fromBytes(word func([]byte) (int64, error)) conversion {
	return func(values *physical, t vector.Type) (_ *vector.Vector, err error) {
		values.words = resize(values.words, len(values.bytes))
		for i, b := range values.bytes {
			if values.words[i], err = word(text.Bytes(b)); err != nil {
				return nil, err
			}
		}
		return asWords(values, t)
	}
}

// julianTimestamp reads an INT96: nanoseconds of the day, and a Julian day.
func julianTimestamp(b []byte) (int64, error) {
	const julianEpoch = 2440588
	nanos, day := int64(binary.LittleEndian.Uint64(b)), int32(binary.LittleEndian.Uint32(b[8:]))
	return (int64(day)-julianEpoch)*vector.MicrosPerDay + vector.FloorDiv(nanos, 1000), nil
}

// dayTimeInterval reads months, days and milliseconds.
func dayTimeInterval(b []byte) (int64, error) {
	if binary.LittleEndian.Uint32(b) != 0 {
		return 0, unreadable("has an interval that mixes months with days, which no interval type holds")
	}
	return int64(int32(binary.LittleEndian.Uint32(b[4:])))*vector.MicrosPerDay + int64(binary.LittleEndian.Uint32(b[8:]))*1000, nil
}

func asDecimals(values *physical, t vector.Type) (*vector.Vector, error) {
	if len(values.bytes) == 0 && t.Layout() == vector.WordLayout {
		return asWords(values, t)
	}
	out := vector.New(t, len(values.words)+len(values.bytes))
	for i, word := range values.words {
		out.SetUnscaled(i, vector.WideOf(word))
	}
	for i, b := range values.bytes {
		// Big-endian two's complement. Bytes before the last 16 only repeat the sign.
		wide := [2]uint64{}
		if b != "" && b[0] >= 0x80 {
			wide = [2]uint64{math.MaxUint64, math.MaxUint64}
		}
		b = b[max(0, len(b)-16):]
		buffer := unsafecast.Slice[byte](wide[:])
		copy(buffer[16-len(b):], b)
		unscaled := decimal128.New(int64(binary.BigEndian.Uint64(buffer)), binary.BigEndian.Uint64(buffer[8:]))
		if !vector.FitsPrecision(unscaled, int(t.Precision)) {
			return nil, errors.New("a decimal has more digits than its type")
		}
		out.SetUnscaled(i, unscaled)
	}
	return out, nil
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
