// Package vector holds the SQL types and the typed columns that every stage passes around.
package vector

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a SQL type without its parameters.
type Kind uint8

// The kinds of type. The integer kinds stand in order of width.
const (
	Null Kind = iota // the type of a bare NULL
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Decimal
	Double
	String
	Binary
	Date      // days since 1970-01-01
	Timestamp // microseconds since 1970-01-01 UTC
	Interval  // months if its units are years or months, else microseconds
	Struct
	Array
)

var kindNames = [...]string{
	"void", "boolean", "tinyint", "smallint", "int", "bigint", "decimal", "double",
	"string", "binary", "date", "timestamp", "interval", "struct", "array",
}

func (k Kind) String() string { return kindNames[k] }

// Type returns the type of a kind that has no parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// Unit is a field of an interval type.
type Unit uint8

// The units of intervals, largest first.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

func (u Unit) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[u]
}

// Lengths of time, in the unit of timestamps.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
)

// Limits of decimals.
const (
	MaxPrecision     = 38
	MaxWordPrecision = 18 // the most digits held in an int64
)

// Type is a SQL type. Compare types with Equal.
type Type struct {
	_                [0]func()
	Kind             Kind
	Precision, Scale uint8 // of a decimal
	From, To         Unit  // of an interval
	fields           *[]Field
}

// Field is a named column of a table or a struct.
type Field struct {
	Name string
	Type Type
}

// DecimalOf returns DECIMAL(precision, scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// IntervalOf returns INTERVAL from TO to.
func IntervalOf(from, to Unit) Type { return Type{Kind: Interval, From: from, To: to} }

// StructOf returns a struct type.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, fields: &fields} }

// ArrayOf returns an array type.
func ArrayOf(element Type) Type { return Type{Kind: Array, fields: &[]Field{{Type: element}}} }

// Fields returns the fields of a struct, or the one unnamed element field of an array.
func (t Type) Fields() []Field {
	if t.fields == nil {
		return nil
	}
	return *t.fields
}

// Element returns the element type of an array.
func (t Type) Element() Type { return t.Fields()[0].Type }

// IsInteger reports whether t is TINYINT, SMALLINT, INT or BIGINT.
func (t Type) IsInteger() bool { return t.Kind >= TinyInt && t.Kind <= BigInt }

// IsNumeric reports whether t is an integer, a decimal or DOUBLE.
func (t Type) IsNumeric() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsTemporal reports whether t is DATE or TIMESTAMP.
func (t Type) IsTemporal() bool { return t.Kind == Date || t.Kind == Timestamp }

// CountsMonths reports whether t is an interval of years or months.
func (t Type) CountsMonths() bool { return t.Kind == Interval && t.To <= Month }

// Equal reports whether two types are the same, field names included.
func (t Type) Equal(other Type) bool {
	return t.Kind == other.Kind && t.Precision == other.Precision && t.Scale == other.Scale &&
		t.From == other.From && t.To == other.To &&
		(t.fields == other.fields || slices.EqualFunc(t.Fields(), other.Fields(), func(a, b Field) bool {
			return a.Name == b.Name && a.Type.Equal(b.Type)
		}))
}

// String spells the type as Spark's typeof does.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case Interval:
		if t.From == t.To {
			return "interval " + t.From.String()
		}
		return "interval " + t.From.String() + " to " + t.To.String()
	case Array:
		return "array<" + t.Element().String() + ">"
	case Struct:
		parts := make([]string, len(t.Fields()))
		for i, f := range t.Fields() {
			parts[i] = f.Name + ":" + f.Type.String()
		}
		return "struct<" + strings.Join(parts, ",") + ">"
	}
	return t.Kind.String()
}

// Layout is how the values of a type are stored.
type Layout uint8

// The physical layouts.
const (
	WordLayout   Layout = iota // Words: booleans (0 or 1), integers, short decimals, times
	FloatLayout                // Words, read through Floats
	WideLayout                 // Wides: decimals of more than 18 digits
	TextLayout                 // Texts, or Words as codes into Dict
	StructLayout               // Children, one per field
	ArrayLayout                // Words as spans into Children[0]
)

// Layout returns how values of t are stored.
func (t Type) Layout() Layout {
	switch t.Kind {
	case Double:
		return FloatLayout
	case String, Binary:
		return TextLayout
	case Struct:
		return StructLayout
	case Array:
		return ArrayLayout
	case Decimal:
		if t.Precision > MaxWordPrecision {
			return WideLayout
		}
	}
	return WordLayout
}
