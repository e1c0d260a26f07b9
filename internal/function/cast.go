package function

import (
	"math"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Cast returns CAST, or with try TRY_CAST, from one type to another.
func Cast(from, to vector.Type, try bool) (*Bound, error) {
	body, ok := castCode(from, to, try)
	if !ok {
		err := sqlerr.New(sqlerr.Type, "cannot cast the type %s to %s", typeName(from), typeName(to))
		switch {
		case from.Kind == vector.Date && to.IsNumeric():
			err = err.WithHint("unix_date gives the days since 1970")
		case from.IsNumeric() && to.Kind == vector.Date:
			err = err.WithHint("date_from_unix_date reads days since 1970")
		}
		return nil, err
	}
	bound := body.bound(to, from)
	if bound.Name = "cast"; try {
		bound.Name, bound.Kernel, bound.NeverFails = "try_cast", ignoreFailures(bound.Kernel), true
	}
	return bound, nil
}

// CastValue casts one value.
func CastValue(value vector.Value, to vector.Type) (vector.Value, error) {
	switch {
	case value.Type.Equal(to):
		return value, nil
	case value.Type.IsInteger() && to.IsInteger() && value.Type.Kind < to.Kind:
		value.Type = to
		return value, nil
	}
	cast, err := Cast(value.Type, to, false)
	if err != nil {
		return value, err
	}
	return Evaluate(cast, value)
}

func castCode(from, to vector.Type, try bool) (body code, ok bool) {
	switch {
	case from.Kind == vector.Null:
		return constantCode(vector.NullValue(to)), true
	case from.Equal(to), from.Layout() == vector.TextLayout && to.Layout() == vector.TextLayout:
		return identity, true
	case to.Kind == vector.String:
		return castToText, true
	case from.Kind == vector.String:
		return castFromText(to)
	case from.Kind >= vector.Struct && from.Kind == to.Kind:
		return castNested(from, to, try)
	case from.Kind == vector.Boolean && to.IsNumeric():
		return castNumber(vector.TinyInt.Type(), to), true
	case from.IsNumeric() && to.Kind == vector.Boolean:
		return castToBoolean(from), true
	case from.IsNumeric() && to.IsNumeric():
		return castNumber(from, to), true
	}
	return castTime(from, to)
}

var castToText = perRowText(func(buf []byte, r row) ([]byte, error) { return r.args[0].AppendText(buf, r.i), nil })

// convert is the code for a cast that may fail. It builds an error only for the first such row.
//
//go:noinline
func convert(f func(in, out *vector.Vector, i int) (ok bool)) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) (err error) {
		for i := range out.Len() {
			if out.IsNull(i) || f(args[0], out, i) {
				continue
			}
			if out.SetNull(i); err == nil {
				err = castError(args[0].Value(i), out.Type)
			}
		}
		return err
	}}
}

func castError(value vector.Value, to vector.Type) error {
	const hint = "try_cast gives NULL instead"
	if value.Type.Kind == vector.String {
		if _, numeric := vector.ParseFloat(value.Text); !numeric || !to.IsNumeric() || to.IsInteger() && strings.ContainsAny(value.Text, ".eEnN") {
			return invalid("cannot cast %.80q to %s", value.Text, typeName(to)).WithHint(hint)
		}
	}
	return invalid("overflow in cast: %.80s is out of range for %s", value, typeName(to)).WithHint(hint)
}

// parsing is the code for a cast from text.
func parsing[T vector.Scalar](parse func(string) (T, bool)) code {
	return convert(func(in, out *vector.Vector, i int) (ok bool) {
		vector.Values[T](out)[i], ok = parse(in.Texts[i])
		return ok
	})
}

func castFromText(to vector.Type) (code, bool) {
	switch to.Kind {
	case vector.Boolean:
		return parsing(func(text string) (int64, bool) {
			value, ok := vector.ParseBool(text)
			return vector.Bit(value), ok
		}), true
	case vector.Double:
		return parsing(parseDouble), true
	case vector.Decimal:
		return convert(func(in, out *vector.Vector, i int) bool {
			unscaled, ok := vector.ParseDecimal(in.Texts[i], int(to.Precision), int(to.Scale))
			out.SetUnscaled(i, unscaled)
			return ok
		}), true
	case vector.Date:
		return parsing(vector.ParseDate), true
	case vector.Timestamp:
		return parsing(vector.ParseTimestamp), true
	case vector.Interval:
		return parsing(func(text string) (int64, bool) { return vector.ParseInterval(text, to) }), true
	}
	return parsing(func(text string) (int64, bool) {
		n, ok := vector.ParseInt(text)
		return n, ok && inRange(n, to)
	}), to.IsInteger()
}

// parseDouble also accepts Java's suffixes, as in 1.5d.
func parseDouble(text string) (float64, bool) {
	f, ok := vector.ParseFloat(text)
	if text = strings.TrimSpace(text); !ok && len(text) > 1 && strings.ContainsAny(text[len(text)-1:], "dDfF") && text[len(text)-2] <= '9' {
		return vector.ParseFloat(text[:len(text)-1])
	}
	return f, ok
}

// wordBits returns how many bits the values of a type with WordLayout may use.
func wordBits(t vector.Type) int {
	switch {
	case t.IsInteger():
		return 8 << (t.Kind - vector.TinyInt)
	case t.Kind == vector.Date || t.CountsMonths():
		return 32
	}
	return 64
}

func inRange(word int64, t vector.Type) bool { return word == wrap(word, t) }

// wrap keeps the low bits of a word that a type has room for.
func wrap(word int64, t vector.Type) int64 {
	spare := 64 - wordBits(t)
	return word << spare >> spare
}

func castToBoolean(from vector.Type) code {
	switch from.Layout() {
	case vector.FloatLayout:
		return each1(func(f float64) int64 { return vector.Bit(f != 0) })
	case vector.WideLayout:
		return each1(func(w vector.Wide) int64 { return vector.Bit(w != vector.Wide{}) })
	}
	return each1(func(n int64) int64 { return vector.Bit(n != 0) })
}

func castNumber(from, to vector.Type) code {
	switch {
	case from.Kind == vector.Double && to.Kind == vector.Decimal:
		return convert(func(in, out *vector.Vector, i int) bool {
			f := in.Floats()[i]
			unscaled, ok := vector.FloatDecimal(f, int(to.Precision), int(to.Scale))
			if out.SetUnscaled(i, unscaled); !isFinite(f) {
				out.SetNull(i)
			}
			return ok || !isFinite(f)
		})
	case from.Kind == vector.Double:
		return convert(func(in, out *vector.Vector, i int) (ok bool) {
			out.Words[i], ok = floatWord(in.Floats()[i])
			return ok && inRange(out.Words[i], to)
		})
	case to.Kind == vector.Double:
		return castToDouble(from)
	case to.Kind == vector.Decimal:
		return castToDecimal(DecimalFor(from), to)
	case from.Kind <= to.Kind:
		return identity
	case from.Layout() == vector.WordLayout:
		return convert(func(in, out *vector.Vector, i int) bool {
			if out.Words[i] = in.Words[i]; from.Scale > 0 {
				out.Words[i] /= vector.Pow10[from.Scale]
			}
			return inRange(out.Words[i], to)
		})
	}
	return convert(func(in, out *vector.Vector, i int) (ok bool) {
		out.Words[i], ok = vector.Narrow(roundDecimal(in.Unscaled(i), int(from.Scale), towardZero))
		return ok && inRange(out.Words[i], to)
	})
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// floatWord truncates a DOUBLE. As in Spark, 2^63 counts as the greatest BIGINT, which rounds to it.
func floatWord(f float64) (int64, bool) {
	if f == 1<<63 {
		return math.MaxInt64, true
	}
	return int64(f), math.Abs(f) <= 1<<63
}

//go:noinline
func castToDouble(from vector.Type) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		in, results := args[0], out.Floats()
		switch {
		case from.IsInteger():
			for i, word := range in.Words[:len(results)] {
				results[i] = float64(word)
			}
		case from.Precision <= 15: // both operands are exact
			divisor := float64(vector.Pow10[from.Scale])
			for i, word := range in.Words[:len(results)] {
				results[i] = float64(word) / divisor
			}
		default:
			for i := range results {
				if !out.IsNull(i) {
					results[i] = vector.DecimalFloat(in.Unscaled(i), int(from.Scale))
				}
			}
		}
	})
}

// castToDecimal reads its argument, a decimal or an integer, as having the digits of from.
func castToDecimal(from, to vector.Type) code {
	widens := to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	if widens && to.Layout() == vector.WordLayout {
		return whole(func(args []*vector.Vector, out *vector.Vector) {
			factor, results := vector.Pow10[to.Scale-from.Scale], out.Words
			for i, word := range args[0].Words[:len(results)] {
				results[i] = word * factor
			}
		})
	}
	body := convert(func(in, out *vector.Vector, i int) bool {
		unscaled, ok := vector.Rescale(in.Unscaled(i), int(from.Scale), int(to.Scale))
		out.SetUnscaled(i, unscaled)
		return widens || ok && vector.FitsPrecision(unscaled, int(to.Precision))
	})
	body.neverFails = widens
	return body
}

// castTime covers the casts to and from dates, timestamps and intervals. As a number, a timestamp
// counts seconds and an interval its last unit.
func castTime(from, to vector.Type) (code, bool) {
	exact := func(t vector.Type) bool { return t.IsInteger() || t.Kind == vector.Decimal }
	switch {
	case from.Kind == vector.Timestamp && to.Kind == vector.Date:
		return whole(func(args []*vector.Vector, out *vector.Vector) {
			for i, micros := range args[0].Words {
				out.Words[i] = dateOf(micros)
			}
		}), true
	case from.Kind == vector.Date && to.Kind == vector.Timestamp:
		return convert(func(in, out *vector.Vector, i int) (ok bool) {
			out.Words[i], ok = vector.MakeTimestamp(in.Words[i], 0)
			return ok
		}).orQuickly(func(args []*vector.Vector, out *vector.Vector) bool {
			var lost int64
			for i, days := range args[0].Words {
				micros, excess := multiplyWord(days, vector.MicrosPerDay)
				out.Words[i], lost = micros, lost|excess
			}
			return lost == 0
		}), true
	case from.Kind == vector.Interval && to.Kind == vector.Interval:
		return each1(func(amount int64) int64 { return amount - amount%granule(to) }), from.CountsMonths() == to.CountsMonths()
	case from.Kind == vector.Timestamp && to.Kind == vector.Double:
		return each1(secondsOf), true
	case from.Kind == vector.Double && to.Kind == vector.Timestamp:
		return convert(func(in, out *vector.Vector, i int) (ok bool) {
			out.Words[i], ok = floatWord(in.Floats()[i] * vector.MicrosPerSecond)
			return ok
		}), true
	case (from.Kind == vector.Timestamp || from.Kind == vector.Interval) && exact(to):
		return convert(func(in, out *vector.Vector, i int) bool { return countUnits(in.Words[i], from, out, i) }), true
	case exact(from) && (to.Kind == vector.Timestamp || to.Kind == vector.Interval):
		rounding := halfUp
		if to.Kind == vector.Timestamp {
			rounding = towardZero
		}
		return convert(func(in, out *vector.Vector, i int) bool {
			scaled, fits := vector.MultiplyWide(in.Unscaled(i), vector.WideOf(numericUnit(to)))
			amount, ok := vector.Narrow(roundDecimal(scaled, int(from.Scale), rounding))
			out.Words[i] = amount - amount%granule(to)
			return fits && ok && inRange(amount, to)
		}), true
	}
	return code{}, false
}

func dateOf(micros int64) int64      { return vector.FloorDiv(micros, vector.MicrosPerDay) }
func secondsOf(micros int64) float64 { return float64(micros) / vector.MicrosPerSecond }

// numericUnit returns the amount of a timestamp or an interval that is 1 as a number.
func numericUnit(t vector.Type) int64 {
	if t.Kind == vector.Timestamp {
		return vector.MicrosPerSecond
	}
	return t.To.Length()
}

// granule returns the amount of which every value of a timestamp or interval type is a multiple.
func granule(t vector.Type) int64 {
	if t.Kind == vector.Timestamp || t.To == vector.Second {
		return 1
	}
	return t.To.Length()
}

func countUnits(amount int64, from vector.Type, out *vector.Vector, i int) bool {
	switch {
	case out.Type.Kind == vector.Decimal:
		unscaled, ok := vector.DivideHalfUp(vector.WideOf(amount), int(out.Type.Scale), vector.WideOf(numericUnit(from)))
		out.SetUnscaled(i, unscaled)
		return ok && vector.FitsPrecision(unscaled, int(out.Type.Precision))
	case from.Kind == vector.Timestamp:
		out.Words[i] = vector.FloorDiv(amount, vector.MicrosPerSecond)
	default:
		out.Words[i] = amount / numericUnit(from)
	}
	return inRange(out.Words[i], out.Type)
}

// castNested casts each field of a struct, or the elements of an array.
func castNested(from, to vector.Type, try bool) (code, bool) {
	if len(from.Fields()) != len(to.Fields()) {
		return code{}, false
	}
	casts, neverFails := make([]*Bound, len(from.Fields())), true
	for f, field := range from.Fields() {
		var err error
		if casts[f], err = Cast(field.Type, to.Fields()[f].Type, try); err != nil {
			return code{}, false
		}
		neverFails = neverFails && casts[f].NeverFails
	}
	return code{neverFails: neverFails, kernel: func(args []*vector.Vector, out *vector.Vector) error {
		if to.Kind == vector.Array {
			arrays := args[0].Clone() // drops the elements that belong to no row, which must not fail
			elements, err := apply(casts[0], arrays.Elements().Len(), arrays.Elements())
			copy(out.Words, arrays.Words)
			out.ShareElements(elements)
			return err
		}
		for f, cast := range casts {
			field := vector.New(cast.Params[0], out.Len())
			readField(args[0], f, field)
			var err error
			if out.Children[f], err = apply(cast, out.Len(), field); err != nil {
				return err
			}
		}
		return nil
	}}, true
}

// castsTo is the binder of a function that is another spelling of a cast.
func castsTo(to vector.Type) binder {
	return func(call Call) (*Bound, error) { return Cast(call.Args[0].Type, to, false) }
}

func init() {
	register("Types",
		define("boolean(x)", "Casts x to BOOLEAN.", castsTo(boolType)),
		define("tinyint(x)", "Casts x to TINYINT.", castsTo(vector.TinyInt.Type())),
		define("smallint(x)", "Casts x to SMALLINT.", castsTo(vector.SmallInt.Type())),
		define("int(x)", "Casts x to INT.", castsTo(intType)),
		define("bigint(x)", "Casts x to BIGINT.", castsTo(longType)),
		define("decimal(x)", "Casts x to DECIMAL(10,0).", castsTo(vector.DecimalOf(10, 0))),
		define("double(x)", "Casts x to DOUBLE.", castsTo(doubleType)).alias("float"),
		define("string(x)", "Casts x to STRING.", castsTo(textType)),
		define("binary(x)", "Casts x to BINARY.", castsTo(binaryType)),
		define("date(x)", "Casts x to DATE.", castsTo(dateType)),
		define("timestamp(x)", "Casts x to TIMESTAMP.", castsTo(timestampType)),
		define("typeof(x)", "The name of the type of x.", func(call Call) (*Bound, error) {
			t := call.Args[0].Type
			return constantCode(vector.StringValue(t.String())).bound(textType, t), nil
		}),
	)
}
