package connect

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/spark/internal/wire"
)

// typeOf reads a type of Spark's. Arrow's schema would not do, as it lacks the units of intervals.
// A MAP becomes an array of key-value structs, as in a file.
func typeOf(t *wire.DataType) (vector.Type, error) {
	var kind vector.Kind
	switch t := t.GetKind().(type) {
	case *wire.DataType_Null:
		kind = vector.Null
	case *wire.DataType_Boolean:
		kind = vector.Boolean
	case *wire.DataType_Byte:
		kind = vector.TinyInt
	case *wire.DataType_Short:
		kind = vector.SmallInt
	case *wire.DataType_Integer:
		kind = vector.Int
	case *wire.DataType_Long:
		kind = vector.BigInt
	case *wire.DataType_Float, *wire.DataType_Double:
		kind = vector.Double
	case *wire.DataType_Text, *wire.DataType_Char, *wire.DataType_Varchar:
		kind = vector.String
	case *wire.DataType_Binary:
		kind = vector.Binary
	case *wire.DataType_Date:
		kind = vector.Date
	case *wire.DataType_Timestamp, *wire.DataType_TimestampNtz:
		kind = vector.Timestamp
	case *wire.DataType_Decimal_:
		return vector.DecimalOf(int(t.Decimal.Precision), int(t.Decimal.Scale)), nil
	case *wire.DataType_YearMonth:
		return intervalOf(t.YearMonth, vector.Year, vector.Month), nil
	case *wire.DataType_DayTime:
		return intervalOf(t.DayTime, vector.Day, vector.Second), nil
	case *wire.DataType_Array_:
		element, err := typeOf(t.Array.Element)
		return vector.ArrayOf(element), err
	case *wire.DataType_Struct_:
		return structOf(t.Struct.Fields...)
	case *wire.DataType_Map_:
		entry, err := structOf(&wire.DataType_Field{Name: "key", Type: t.Map.Key}, &wire.DataType_Field{Name: "value", Type: t.Map.Value})
		return vector.ArrayOf(entry), err
	default:
		return vector.Type{}, sqlerr.New(sqlerr.Unsupported, "a column has a type that winsql lacks, such as VARIANT or TIME").
			WithHint("cast it to STRING")
	}
	return kind.Type(), nil
}

func intervalOf(t *wire.DataType_Interval, first, last vector.Unit) vector.Type {
	unit := func(field int32) vector.Unit { return first + min(vector.Unit(field), last-first) }
	return vector.IntervalOf(unit(t.StartField), unit(t.EndField))
}

func structOf(declared ...*wire.DataType_Field) (_ vector.Type, err error) {
	fields := make([]vector.Field, len(declared))
	for i, field := range declared {
		fields[i].Name = field.Name
		if fields[i].Type, err = typeOf(field.Type); err != nil {
			return vector.Type{}, err
		}
	}
	return vector.StructOf(fields...), nil
}

var arrowTypes = map[vector.Kind]arrow.DataType{
	vector.Null: arrow.Null, vector.Boolean: arrow.FixedWidthTypes.Boolean,
	vector.TinyInt: arrow.PrimitiveTypes.Int8, vector.SmallInt: arrow.PrimitiveTypes.Int16,
	vector.Int: arrow.PrimitiveTypes.Int32, vector.BigInt: arrow.PrimitiveTypes.Int64,
	vector.Double: arrow.PrimitiveTypes.Float64, vector.String: arrow.BinaryTypes.String,
	vector.Binary: arrow.BinaryTypes.Binary, vector.Date: arrow.FixedWidthTypes.Date32,
	vector.Timestamp: arrow.FixedWidthTypes.Timestamp_us, vector.Interval: arrow.FixedWidthTypes.Duration_us,
}

func arrowType(t vector.Type) arrow.DataType {
	switch {
	case t.Kind == vector.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case t.CountsMonths():
		return arrow.FixedWidthTypes.MonthInterval
	case t.Kind == vector.Array:
		return arrow.ListOf(arrowType(t.Element()))
	case t.Kind == vector.Struct:
		return arrow.StructOf(arrowFields(t.Fields())...)
	}
	return arrowTypes[t.Kind]
}

func arrowFields(fields []vector.Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: arrowType(field.Type), Nullable: true}
	}
	return converted
}
