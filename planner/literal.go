package planner

import (
	"math"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

func bigint(n int64) *plan.Constant {
	return &plan.Constant{Value: vector.WordValue(vector.BigInt.Type(), n)}
}

func null(t vector.Type) *plan.Constant { return &plan.Constant{Value: vector.NullValue(t)} }

func literalValue(e *ast.Literal) (vector.Value, error) {
	switch e.Kind {
	case ast.BoolLit:
		return vector.BoolValue(strings.EqualFold(e.Text, "true")), nil
	case ast.IntegerLit:
		n, err := strconv.ParseInt(e.Text, 10, 64)
		switch {
		case err != nil:
			return decimalLiteral(e)
		case n >= math.MinInt32 && n <= math.MaxInt32:
			return vector.WordValue(vector.Int.Type(), n), nil
		}
		return vector.WordValue(vector.BigInt.Type(), n), nil
	case ast.TinyIntLit:
		return integerLiteral(e, vector.TinyInt, 8)
	case ast.SmallIntLit:
		return integerLiteral(e, vector.SmallInt, 16)
	case ast.BigIntLit:
		return integerLiteral(e, vector.BigInt, 64)
	case ast.DecimalLit:
		return decimalLiteral(e)
	case ast.FloatLit, ast.DoubleLit:
		f, err := strconv.ParseFloat(e.Text, 64)
		return checked(e, vector.FloatValue(f), err == nil)
	case ast.StringLit:
		return vector.StringValue(e.Text), nil
	case ast.BinaryLit:
		return vector.Value{Type: vector.Binary.Type(), Text: e.Text}, nil
	case ast.DateLit:
		days, ok := vector.ParseDate(e.Text)
		return checked(e, vector.WordValue(vector.Date.Type(), days), ok)
	case ast.TimestampLit:
		micros, ok := vector.ParseTimestamp(e.Text)
		return checked(e, vector.WordValue(vector.Timestamp.Type(), micros), ok)
	}
	return vector.NullValue(vector.Null.Type()), nil
}

func checked(e *ast.Literal, value vector.Value, ok bool) (vector.Value, error) {
	switch {
	case ok:
		return value, nil
	case value.Type.IsNumeric():
		return value, errorAt(e, sqlerr.Data, "%s is out of the range of %s", e.Text, value.Type)
	}
	return value, errorAt(e, sqlerr.Data, "%s is not a valid %s", ast.QuoteString(e.Text), value.Type)
}

func integerLiteral(e *ast.Literal, kind vector.Kind, bits int) (vector.Value, error) {
	n, err := strconv.ParseInt(e.Text, 10, bits)
	return checked(e, vector.WordValue(kind.Type(), n), err == nil)
}

// decimalLiteral gives a number the precision and the scale that it is written with.
func decimalLiteral(e *ast.Literal) (vector.Value, error) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(strings.TrimLeft(e.Text, "+-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.ParseInt(exponent, 10, 16) // 0 if absent, and too large anyway if out of range
	scale := len(fraction) - int(shift)
	precision := max(len(strings.TrimLeft(whole+fraction, "0")), 1) - min(scale, 0)
	scale = max(scale, 0)
	if precision = max(precision, scale); precision > vector.MaxPrecision {
		return vector.Value{}, errorAt(e, sqlerr.Data, "%s needs a precision of more than %d digits", e.Text, vector.MaxPrecision).
			WithHint("add the suffix D to make it a DOUBLE")
	}
	unscaled, ok := vector.ParseDecimal(e.Text, precision, scale)
	return checked(e, vector.DecimalValue(vector.DecimalOf(precision, scale), unscaled), ok)
}

var simpleTypes = map[string]vector.Kind{
	"VOID": vector.Null, "BOOLEAN": vector.Boolean, "TINYINT": vector.TinyInt, "SMALLINT": vector.SmallInt,
	"INT": vector.Int, "BIGINT": vector.BigInt, "FLOAT": vector.Double, "DOUBLE": vector.Double,
	"STRING": vector.String, "BINARY": vector.Binary, "DATE": vector.Date, "TIMESTAMP": vector.Timestamp,
}

func parseType(text string) (vector.Type, error) {
	t, err := parser.ParseType(text)
	if err != nil {
		return vector.Type{}, err
	}
	return Type(t)
}

// Type returns the type that t names.
func Type(t *ast.Type) (vector.Type, error) {
	switch t.Name {
	case "DECIMAL":
		if t.Precision < 1 || t.Precision > vector.MaxPrecision || t.Scale < 0 || t.Scale > t.Precision {
			return vector.Type{}, errorAt(t, sqlerr.Type, "DECIMAL needs a precision from 1 to %d, and a scale from 0 to the precision", vector.MaxPrecision)
		}
		return vector.DecimalOf(t.Precision, t.Scale), nil
	case "INTERVAL":
		return vector.IntervalOf(vector.Unit(t.From), vector.Unit(t.To)), nil
	case "ARRAY":
		element, err := Type(t.Elem)
		return vector.ArrayOf(element), err
	case "STRUCT":
		fields := make([]vector.Field, len(t.Fields))
		for i, f := range t.Fields {
			fieldType, err := Type(f.Type)
			if err != nil {
				return vector.Type{}, err
			}
			fields[i] = vector.Field{Name: f.Name, Type: fieldType}
		}
		return vector.StructOf(fields...), nil
	}
	kind, ok := simpleTypes[t.Name]
	if !ok {
		return vector.Type{}, errorAt(t, sqlerr.Type, "unknown type %s", t.Name)
	}
	return kind.Type(), nil
}

func (b *binder) bindCast(s *scope, e *ast.Cast) (plan.Expr, error) {
	x, err := b.bindExpr(s, e.X)
	if err != nil {
		return nil, err
	}
	to, err := Type(e.Type)
	if err != nil {
		return nil, err
	}
	// A literal that is cast stops being a literal, which matters to the precision of decimals.
	if _, literal := x.(*plan.Constant); !literal && x.ResultType().Equal(to) {
		return x, nil
	}
	bound, err := function.Cast(x.ResultType(), to, e.Try)
	return &plan.Call{Function: bound, Args: []plan.Expr{x}, Pos: b.pos(e)}, sqlerr.Place(err, e.Pos())
}

// cast converts e to a type, unless it has it.
func (b *binder) cast(at ast.Node, e plan.Expr, to vector.Type) (plan.Expr, error) {
	cast, err := castTo(e, to, b.pos(at))
	return cast, sqlerr.Place(err, at.Pos())
}

func castTo(e plan.Expr, to vector.Type, pos sqlerr.Pos) (plan.Expr, error) {
	if e.ResultType().Equal(to) {
		return e, nil
	}
	bound, err := function.Cast(e.ResultType(), to, false)
	if err != nil {
		return nil, err
	}
	return converted(e, bound, pos), nil
}

// converted applies a cast. A constant is converted at once, unless that fails: the error is left
// for a row to meet.
func converted(e plan.Expr, cast *function.Bound, pos sqlerr.Pos) plan.Expr {
	if constant, ok := e.(*plan.Constant); ok {
		if constant.Value.Null {
			return null(cast.Result)
		}
		if from := constant.Value.Type; from.IsInteger() && cast.Result.IsInteger() && from.Kind <= cast.Result.Kind {
			return &plan.Constant{Value: vector.WordValue(cast.Result, constant.Value.Word)}
		}
		if value, err := function.Evaluate(cast, constant.Value); err == nil {
			return &plan.Constant{Value: value}
		}
	}
	return &plan.Call{Function: cast, Args: []plan.Expr{e}, Pos: pos}
}

// unify casts exprs, in place, to the type at which they meet.
func (b *binder) unify(at ast.Node, exprs []plan.Expr) (err error) {
	common := exprs[0].ResultType()
	for _, e := range exprs[1:] {
		if common, err = function.CommonType(common, e.ResultType()); err != nil {
			return sqlerr.Place(err, at.Pos())
		}
	}
	for i, e := range exprs {
		if exprs[i], err = b.cast(at, e, common); err != nil {
			return err
		}
	}
	return nil
}

func intervalValue(e *ast.Interval) vector.Value {
	return vector.WordValue(vector.IntervalOf(vector.Unit(e.From), vector.Unit(e.To)), e.Amount)
}
