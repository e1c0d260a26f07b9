package function

// Spark's ANSI rules for the conversions that a query need not spell out.

import (
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// CommonType returns the type at which values meet in CASE, UNION or a list. Of no types it is void.
func CommonType(types ...vector.Type) (vector.Type, error) {
	var common vector.Type
	for _, t := range types {
		wider, ok := widen(common, t)
		if !ok {
			return common, sqlerr.New(sqlerr.Type, "the types %s and %s have no common type", typeName(common), typeName(t)).
				WithHint("CAST one to the other")
		}
		common = wider
	}
	return common, nil
}

// ComparisonType returns the type at which two values are compared.
func ComparisonType(a, b vector.Type) (vector.Type, error) {
	if common, ok := widen(a, b); ok {
		return common, nil
	}
	err := sqlerr.New(sqlerr.Type, "cannot compare the types %s and %s", typeName(a), typeName(b))
	if a.Kind == vector.Interval && b.IsNumeric() || a.IsNumeric() && b.Kind == vector.Interval {
		return a, err.WithHint("write the number as an interval, such as INTERVAL 1 DAY, or count days with datediff")
	}
	return a, err.WithHint("CAST one to the other")
}

func widen(a, b vector.Type) (vector.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == vector.Null || a.Equal(b):
		return b, true
	case a.IsNumeric() && b.Kind == vector.Decimal:
		a = DecimalFor(a)
		whole := int(max(a.Precision-a.Scale, b.Precision-b.Scale))
		scale := min(int(max(a.Scale, b.Scale)), vector.MaxPrecision-whole)
		return vector.DecimalOf(whole+scale, scale), true
	case a.IsNumeric() && b.IsNumeric(), a.IsTemporal() && b.IsTemporal():
		return b, true
	case a.Kind == vector.String:
		return b, b.Kind <= vector.Timestamp
	case b.Kind == vector.String:
		return textMeets(a), true
	case a.Kind != b.Kind:
		return a, false
	case a.Kind == vector.Interval:
		return vector.IntervalOf(min(a.From, b.From), max(a.To, b.To)), a.CountsMonths() == b.CountsMonths()
	case a.Kind == vector.Array:
		element, ok := widen(a.Element(), b.Element())
		return vector.ArrayOf(element), ok
	}
	fields, ok := slices.Clone(a.Fields()), len(a.Fields()) == len(b.Fields())
	for i := 0; ok && i < len(fields); i++ {
		fields[i].Type, ok = widen(fields[i].Type, b.Fields()[i].Type)
	}
	return vector.StructOf(fields...), ok
}

// textMeets returns the type that text is read as beside a value of type t.
func textMeets(t vector.Type) vector.Type {
	switch {
	case t.IsInteger():
		return longType
	case t.IsNumeric():
		return doubleType
	}
	return t
}

// DecimalFor returns the decimal type that holds every value of an integer or decimal type.
func DecimalFor(t vector.Type) vector.Type {
	if !t.IsInteger() {
		return t
	}
	return vector.DecimalOf([...]int{3, 5, 10, 20}[t.Kind-vector.TinyInt], 0)
}

// decimalOperand is DecimalFor, except that an integer literal has only as many digits as it needs.
func decimalOperand(arg Arg) vector.Type {
	if arg.Literal == nil || arg.Literal.Null || !arg.Type.IsInteger() || arg.Type.Kind == vector.TinyInt {
		return DecimalFor(arg.Type)
	}
	digits := 1
	for rest := arg.Literal.Word / 10; rest != 0; rest /= 10 {
		digits++
	}
	return vector.DecimalOf(digits, 0)
}

// AdjustedDecimal returns DECIMAL(precision, scale). Past 38 digits it gives up digits of the
// fraction, but keeps six.
func AdjustedDecimal(precision, scale int) vector.Type {
	if precision <= vector.MaxPrecision {
		return vector.DecimalOf(precision, scale)
	}
	return vector.DecimalOf(vector.MaxPrecision, max(vector.MaxPrecision-(precision-scale), min(scale, 6)))
}

// Implicit reports whether a value converts without a CAST, as an argument or in an INSERT.
func Implicit(from, to vector.Type) bool {
	switch {
	case from.Kind == vector.Null:
		return true
	case from.Kind >= vector.Struct || to.Kind >= vector.Struct:
		return from.Kind == to.Kind && slices.EqualFunc(from.Fields(), to.Fields(), func(a, b vector.Field) bool {
			return Implicit(a.Type, b.Type)
		})
	case from.Kind == to.Kind:
		return from.CountsMonths() == to.CountsMonths()
	}
	return from.IsNumeric() && to.IsNumeric() || from.IsTemporal() && to.IsTemporal() ||
		from.Kind == vector.String && to.Kind != vector.Null || to.Kind == vector.String
}

// Assign returns the cast that stores a value in a column.
func Assign(from, to vector.Type) (*Bound, error) {
	if !Implicit(from, to) {
		return nil, sqlerr.New(sqlerr.Type, "cannot store a value of type %s in a column of type %s", typeName(from), typeName(to))
	}
	return Cast(from, to, false)
}
