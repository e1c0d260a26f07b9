package function

import (
	"math"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Numbers",
		define("round(x [, digits])", "Rounds to a constant number of digits after the point; a tie goes away from zero.", bindRound(halfUp)),
		define("bround(x [, digits])", "Rounds as round does, but a tie goes to the even digit.", bindRound(halfEven)).alias("round_even"),
		define("ceil(x [, digits])", "Rounds up, to a whole number or to a constant number of digits.", bindDirected(upward, math.Ceil)).alias("ceiling"),
		define("floor(x [, digits])", "Rounds down, to a whole number or to a constant number of digits.", bindDirected(downward, math.Floor)),
	)
}

// maxRoundingDigits is past the last digit of every DOUBLE.
const maxRoundingDigits = 400

// roundingOperands returns the type to round and, unless it is null, the number of digits.
func roundingOperands(call Call) (t vector.Type, digits int, null bool, err error) {
	if t = numberBeside(call.Args[0].Type, doubleType); !t.IsNumeric() {
		return t, 0, false, call.wrongArgument(0, "a number")
	}
	if len(call.Args) == 1 {
		return t, 0, false, nil
	}
	value, err := call.constant(1, intType)
	return t, int(min(max(value.Word, -maxRoundingDigits), maxRoundingDigits)), value.Null, err
}

//go:noinline
func bindRound(mode rounding) binder {
	return func(call Call) (*Bound, error) {
		t, digits, null, err := roundingOperands(call)
		switch {
		case err != nil:
			return nil, err
		case null:
			return takes(t, intType).bind(call, t, constantCode(vector.NullValue(t)))
		case t.Kind == vector.Double:
			return takes(t, intType).bind(call, t, each1(func(x float64) float64 { return roundFloat(x, digits, mode) }))
		case t.Kind == vector.Decimal:
			return bindDecimalRounding(call, t, digits, mode)
		case digits >= 0:
			return takes(t, intType).bind(call, t, identity)
		}
		return takes(t, intType).bind(call, t, perRow(func(r row) (int64, error) {
			rounded, _ := roundToDigits(r.unscaled(0), 0, digits, mode) // a word rounds to at most 20 digits
			if word, ok := vector.Narrow(rounded); ok && inRange(word, t) {
				return word, nil
			}
			return 0, overflow(t)
		}))
	}
}

func bindDirected(mode rounding, onFloat func(float64) float64) binder {
	toWhole := each1(func(x float64) int64 { // saturates, as Spark does
		if n, ok := floatWord(onFloat(x)); ok {
			return n
		}
		return vector.Bit(x > 0)*math.MaxInt64 + vector.Bit(x < 0)*math.MinInt64
	})
	return func(call Call) (*Bound, error) {
		t, digits, null, err := roundingOperands(call)
		switch {
		case err != nil:
			return nil, err
		case null:
			return nil, call.wrongArgument(1, "a constant integer")
		case len(call.Args) == 2 && t.Kind == vector.Double:
			return bindDecimalRounding(call, vector.DecimalOf(30, 15), digits, mode)
		case len(call.Args) == 2 || t.Kind == vector.Decimal && t.Scale > 0:
			return bindDecimalRounding(call, DecimalFor(t), digits, mode)
		case t.Kind == vector.Double:
			return toWhole.bound(longType, t), nil
		case t.IsInteger():
			return identity.bound(longType, t), nil
		}
		return identity.bound(t, t), nil
	}
}

func bindDecimalRounding(call Call, t vector.Type, digits int, mode rounding) (*Bound, error) {
	scale := min(max(digits, 0), int(t.Scale))
	precision := max(wholeDigits(t)+1+scale, 1-digits)
	body := perRowDecimal(func(r row) (vector.Wide, error) {
		rounded, ok := roundToDigits(r.unscaled(0), int(t.Scale), min(digits, scale), mode)
		return orFail(rounded, ok, errDecimalOverflow)
	})
	body.neverFails = precision <= vector.MaxPrecision
	return takes(t, intType).bind(call, vector.DecimalOf(min(precision, vector.MaxPrecision), scale), body)
}

// roundToDigits rounds a decimal to at most its scale. The result has scale digits, or 0 if that is negative.
func roundToDigits(w vector.Wide, scale, digits int, mode rounding) (vector.Wide, bool) {
	return vector.Rescale(roundDecimal(w, scale-digits, mode), min(digits, 0), 0)
}

// roundFloat rounds the digits that x prints as, so 2.675 becomes 2.68 although it is a little less.
func roundFloat(x float64, digits int, mode rounding) float64 {
	if !isFinite(x) {
		return x
	}
	if digits >= 0 && digits <= 22 && mode != towardZero {
		// Away from a tie, the error of one multiplication cannot change the rounding.
		factor := math.Pow10(digits)
		if nearest := math.RoundToEven(x * factor); math.Abs(nearest) < 1e12 && math.Abs(x*factor-nearest) < 0.499 {
			return nearest/factor + 0 // adding zero drops the sign of a zero
		}
	}
	mantissa, exponentText, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	exponent, _ := vector.ParseInt(exponentText)
	unscaled, _ := vector.ParseDecimal(mantissa, 18, 16)
	drop := 16 - int(exponent) - digits
	if drop <= 0 {
		return x + 0
	}
	rounded, _ := vector.ParseFloat(string(vector.AppendDecimal(nil, roundDecimal(unscaled, drop, mode), 0)) + "e" + strconv.Itoa(-digits))
	return rounded
}
