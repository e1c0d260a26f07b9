package gotype

import (
	"database/sql/driver"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// maxDepth limits the nesting of a Go value or type, which may be cyclic.
const maxDepth = 64

var durationType = vector.IntervalOf(vector.Day, vector.Second)

// ValueOf converts a Go value, such as an argument of a query. Every integer that fits is a BIGINT.
func ValueOf(value any) (vector.Value, error) { return valueOf(value, 0) }

func valueOf(value any, depth int) (vector.Value, error) {
	switch value := value.(type) {
	case nil:
		return vector.Value{Null: true}, nil
	case int64:
		return vector.WordValue(vector.BigInt.Type(), value), nil
	case int:
		return vector.WordValue(vector.BigInt.Type(), int64(value)), nil
	case float64:
		return vector.FloatValue(value), nil
	case string:
		return vector.StringValue(value), nil
	case bool:
		return vector.BoolValue(value), nil
	case []byte:
		return vector.Value{Type: vector.Binary.Type(), Null: value == nil, Text: string(value)}, nil
	case time.Time:
		micros, err := timestampOf(value)
		return vector.WordValue(vector.Timestamp.Type(), micros), err
	case time.Duration:
		return vector.WordValue(durationType, value.Microseconds()), nil
	}
	if depth > maxDepth {
		return vector.Value{}, sqlerr.New(sqlerr.Limit, "a Go value is nested more than %d deep", maxDepth)
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return vector.Value{Null: true}, nil
	}
	return customValue(value, depth+1)
}

func timestampOf(t time.Time) (int64, error) {
	if seconds := t.Unix(); max(seconds, -seconds) >= math.MaxInt64/vector.MicrosPerSecond {
		return 0, sqlerr.New(sqlerr.Data, "the year %d is outside the range of TIMESTAMP", t.Year())
	}
	return t.UnixMicro(), nil
}

// decomposer is the interface that database/sql proposes for decimals, and apd implements.
type decomposer interface {
	Decompose(buf []byte) (form byte, negative bool, coefficient []byte, exponent int32)
}

// scaled is a decimal in the manner of shopspring/decimal.
type scaled interface {
	Coefficient() *big.Int
	Exponent() int32
}

// customValue converts a value that says what it stands for, or else goes by its kind.
func customValue(value any, depth int) (vector.Value, error) {
	switch value := value.(type) {
	case decomposer:
		form, negative, digits, exponent := value.Decompose(nil)
		if form != 0 {
			return vector.Value{}, sqlerr.New(sqlerr.Data, "a DECIMAL cannot be infinite or NaN")
		}
		coefficient := new(big.Int).SetBytes(digits)
		if negative {
			coefficient.Neg(coefficient)
		}
		return decimalOf(coefficient, int(exponent))
	case scaled:
		return decimalOf(value.Coefficient(), int(value.Exponent()))
	case *big.Int:
		return decimalOf(value, 0)
	case driver.Valuer:
		plain, err := value.Value()
		if err != nil {
			return vector.Value{}, sqlerr.New(sqlerr.Data, "the value of a %T: %w", value, err)
		}
		return valueOf(plain, depth)
	}
	return reflectedValue(reflect.ValueOf(value), depth)
}

func decimalOf(coefficient *big.Int, exponent int) (vector.Value, error) {
	scale := max(0, -exponent)
	precision := max(len(new(big.Int).Abs(coefficient).String())+max(0, exponent), scale)
	if precision <= vector.MaxPrecision {
		if unscaled, ok := vector.DivideBig(new(big.Int).Set(coefficient), max(0, exponent), big.NewInt(1)); ok {
			return vector.DecimalValue(vector.DecimalOf(precision, scale), unscaled), nil
		}
	}
	return vector.Value{}, sqlerr.New(sqlerr.Data, "a decimal has %d digits, and DECIMAL holds at most %d", precision, vector.MaxPrecision)
}

func reflectedValue(v reflect.Value, depth int) (vector.Value, error) {
	switch kind := v.Kind(); {
	case v.CanInt():
		return valueOf(v.Int(), depth)
	case v.CanUint() && v.Uint() > math.MaxInt64:
		return decimalOf(new(big.Int).SetUint64(v.Uint()), 0)
	case v.CanUint():
		return valueOf(int64(v.Uint()), depth)
	case v.CanFloat():
		return valueOf(v.Float(), depth)
	case kind == reflect.Bool:
		return valueOf(v.Bool(), depth)
	case kind == reflect.String:
		return valueOf(v.String(), depth)
	case kind == reflect.Pointer:
		return valueOf(v.Elem().Interface(), depth)
	case isBytes(v.Type()):
		return valueOf(v.Bytes(), depth)
	case kind == reflect.Slice:
		return arrayOf(v, depth)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return structOfMap(v, depth)
	case kind == reflect.Struct:
		return mappedValue(v)
	}
	return vector.Value{}, sqlerr.New(sqlerr.Type, "the Go type %s has no SQL type", v.Type())
}

func mappedValue(v reflect.Value) (vector.Value, error) {
	mapping, err := Map(v.Type())
	if err != nil {
		return vector.Value{}, err
	}
	held := reflect.New(v.Type())
	held.Elem().Set(v)
	var out vector.Vector
	if err := mapping.Load(Cells{base: held.UnsafePointer(), Len: 1}, &out); err != nil {
		return vector.Value{}, err
	}
	return out.Value(0), nil
}

func arrayOf(list reflect.Value, depth int) (_ vector.Value, err error) {
	if element := list.Type().Elem(); element.Kind() != reflect.Interface && (list.Len() == 0 || element.Kind() == reflect.Struct) {
		if value, err := mappedValue(list); err == nil {
			return value, nil
		}
	}
	items, element := make([]vector.Value, list.Len()), vector.Null.Type()
	for i := range items {
		if items[i], err = valueOf(list.Index(i).Interface(), depth); err != nil {
			return vector.Value{}, err
		}
		if !items[i].Type.Equal(element) {
			if element, err = function.CommonType(element, items[i].Type); err != nil {
				return vector.Value{}, err
			}
		}
	}
	for i := range items {
		if items[i], err = function.CastValue(items[i], element); err != nil {
			return vector.Value{}, err
		}
	}
	return vector.Value{Type: vector.ArrayOf(element), Null: list.IsNil(), Items: items}, nil
}

// structOfMap returns a struct with the keys of a map as its fields, in sorted order.
func structOfMap(m reflect.Value, depth int) (vector.Value, error) {
	entries := map[string]any{}
	for key, value := range m.Seq2() {
		entries[key.String()] = value.Interface()
	}
	var fields []vector.Field
	var items []vector.Value
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		item, err := valueOf(entries[name], depth)
		if err != nil {
			return vector.Value{}, err
		}
		fields, items = append(fields, vector.Field{Name: name, Type: item.Type}), append(items, item)
	}
	return vector.Value{Type: vector.StructOf(fields...), Null: m.IsNil(), Items: items}, nil
}
