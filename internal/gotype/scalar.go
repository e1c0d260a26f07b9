package gotype

import (
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// scalar is how a Go type that has no parts is held in a vector.
type scalar struct {
	sqlType vector.Type
	load    func(from Cells, out *vector.Vector) error // out has been Reset
	store   func(from *vector.Vector, to Cells) error  // it skips nulls
}

// scalarOf returns the scalar for t, if t is one.
func scalarOf(t reflect.Type) (scalar, bool) {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return words(vector.Timestamp.Type(), timestampOf, func(micros int64) (time.Time, bool) {
			return time.UnixMicro(micros).UTC(), true
		}), true
	case t == reflect.TypeFor[time.Duration]():
		return words(durationType, func(d time.Duration) (int64, error) { return d.Microseconds(), nil },
			func(micros int64) (time.Duration, bool) {
				d := time.Duration(micros) * time.Microsecond
				return d, d.Microseconds() == micros
			}), true
	case isBytes(t):
		return binary, true
	}
	s, ok := scalars[t.Kind()]
	return s, ok
}

var scalars = map[reflect.Kind]scalar{
	reflect.Bool: words(vector.Boolean.Type(), func(b bool) (int64, error) { return vector.Bit(b), nil },
		func(word int64) (bool, bool) { return word != 0, true }),
	reflect.Int8:    integer[int8](vector.TinyInt),
	reflect.Int16:   integer[int16](vector.SmallInt),
	reflect.Int32:   integer[int32](vector.Int),
	reflect.Int64:   integer[int64](vector.BigInt),
	reflect.Int:     integer[int](vector.BigInt),
	reflect.Uint8:   integer[uint8](vector.SmallInt),
	reflect.Uint16:  integer[uint16](vector.Int),
	reflect.Uint32:  integer[uint32](vector.BigInt),
	reflect.Uint64:  unsigned[uint64](),
	reflect.Uint:    unsigned[uint](),
	reflect.Float32: float[float32](),
	reflect.Float64: float[float64](),
	reflect.String: {
		vector.String.Type(),
		func(from Cells, out *vector.Vector) error {
			for i := range out.Texts {
				out.Texts[i] = *cell[string](from, i)
			}
			return nil
		},
		func(from *vector.Vector, to Cells) error {
			for i := range to.Len {
				if !from.IsNull(i) {
					*cell[string](to, i) = from.Text(i)
				}
			}
			return nil
		},
	},
}

var binary = scalar{
	vector.Binary.Type(),
	func(from Cells, out *vector.Vector) error {
		for i := range out.Texts {
			data := *cell[[]byte](from, i)
			if out.Texts[i] = string(data); data == nil {
				out.SetNull(i)
			}
		}
		return nil
	},
	func(from *vector.Vector, to Cells) error {
		for i := range to.Len {
			if !from.IsNull(i) {
				*cell[[]byte](to, i) = []byte(from.Text(i))
			}
		}
		return nil
	},
}

func errRange[T any](v *vector.Vector, row int) error {
	return sqlerr.New(sqlerr.Data, "%s does not fit in a Go %s", v.Value(row), reflect.TypeFor[T]())
}

func words[T any](t vector.Type, encode func(T) (int64, error), decode func(int64) (T, bool)) scalar {
	return scalar{
		t,
		func(from Cells, out *vector.Vector) (err error) {
			for i := 0; i < from.Len && err == nil; i++ {
				out.Words[i], err = encode(*cell[T](from, i))
			}
			return err
		},
		func(from *vector.Vector, to Cells) error {
			for i, word := range from.Words {
				value, fits := decode(word)
				if from.IsNull(i) {
					continue
				}
				if *cell[T](to, i) = value; !fits {
					return errRange[T](from, i)
				}
			}
			return nil
		},
	}
}

func integer[T int | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](kind vector.Kind) scalar {
	s := words(kind.Type(), nil, func(word int64) (T, bool) { return T(word), int64(T(word)) == word })
	s.load = func(from Cells, out *vector.Vector) error {
		for i := range out.Words {
			out.Words[i] = int64(*cell[T](from, i))
		}
		return nil
	}
	return s
}

// unsigned is held as a decimal, since BIGINT lacks half of its values.
func unsigned[T uint | uint64]() scalar {
	return scalar{
		vector.DecimalOf(20, 0),
		func(from Cells, out *vector.Vector) error {
			for i := range out.Wides {
				out.Wides[i] = decimal128.FromU64(uint64(*cell[T](from, i)))
			}
			return nil
		},
		func(from *vector.Vector, to Cells) error {
			for i, wide := range from.Wides {
				if from.IsNull(i) {
					continue
				}
				value := T(wide.LowBits())
				if *cell[T](to, i) = value; decimal128.FromU64(uint64(value)) != wide {
					return errRange[T](from, i)
				}
			}
			return nil
		},
	}
}

func float[T float32 | float64]() scalar {
	return scalar{
		vector.Double.Type(),
		func(from Cells, out *vector.Vector) error {
			floats := out.Floats()
			for i := range floats {
				floats[i] = float64(*cell[T](from, i))
			}
			return nil
		},
		func(from *vector.Vector, to Cells) error {
			for i, f := range from.Floats() {
				if !from.IsNull(i) {
					*cell[T](to, i) = T(f)
				}
			}
			return nil
		},
	}
}
