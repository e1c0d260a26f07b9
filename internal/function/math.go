package function

import (
	"math"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Numbers",
		define("sqrt(x)", "The square root.", real1(math.Sqrt)),
		define("cbrt(x)", "The cube root.", real1(math.Cbrt)),
		define("exp(x)", "e to the power x.", real1(math.Exp)),
		define("expm1(x)", "exp(x) - 1, accurate near zero.", real1(math.Expm1)),
		define("pow(x, y)", "x to the power y.", real2(power)).alias("power"),
		define("ln(x)", "The natural logarithm; NULL unless x is positive.", logarithm(0, math.Log)),
		define("log(a [, b])", "The natural logarithm of a, or the logarithm of b to base a.", byCount(1, logarithm(0, math.Log),
			takes(doubleType).gives(doubleType, perRow(func(r row) (float64, error) {
				return orFail(math.Log(r.float(1))/math.Log(r.float(0)), !(r.float(0) <= 0 || r.float(1) <= 0), errNull)
			}).total()))),
		define("log2(x)", "The logarithm to base 2.", logarithm(0, math.Log2)),
		define("log10(x)", "The logarithm to base 10.", logarithm(0, log10)),
		define("log1p(x)", "ln(1 + x), accurate near zero.", logarithm(-1, math.Log1p)),
		define("sin(x)", "The sine of an angle in radians.", real1(math.Sin)),
		define("cos(x)", "The cosine.", real1(math.Cos)),
		define("tan(x)", "The tangent.", real1(math.Tan)),
		define("cot(x)", "The cotangent.", real1(func(x float64) float64 { return 1 / math.Tan(x) })),
		define("sec(x)", "The secant.", real1(func(x float64) float64 { return 1 / math.Cos(x) })),
		define("csc(x)", "The cosecant.", real1(func(x float64) float64 { return 1 / math.Sin(x) })),
		define("asin(x)", "The inverse sine.", real1(math.Asin)),
		define("acos(x)", "The inverse cosine.", real1(math.Acos)),
		define("atan(x)", "The inverse tangent.", real1(math.Atan)),
		define("atan2(y, x)", "The angle of the point (x, y).", real2(func(y, x float64) float64 { return math.Atan2(y+0, x+0) })),
		define("sinh(x)", "The hyperbolic sine.", real1(math.Sinh)),
		define("cosh(x)", "The hyperbolic cosine.", real1(math.Cosh)),
		define("tanh(x)", "The hyperbolic tangent.", real1(math.Tanh)),
		define("asinh(x)", "The inverse hyperbolic sine.", real1(math.Asinh)),
		define("acosh(x)", "The inverse hyperbolic cosine.", real1(math.Acosh)),
		define("atanh(x)", "The inverse hyperbolic tangent.", real1(math.Atanh)),
		define("hypot(x, y)", "The distance of the point (x, y) from the origin.", real2(math.Hypot)),
		define("degrees(x)", "Converts radians to degrees.", real1(func(x float64) float64 { return x * (180 / math.Pi) })),
		define("radians(x)", "Converts degrees to radians.", real1(func(x float64) float64 { return x * (math.Pi / 180) })),
		define("pi()", "The number pi.", takes().gives(doubleType, constantCode(vector.FloatValue(math.Pi)))),
		define("e()", "Euler's number.", takes().gives(doubleType, constantCode(vector.FloatValue(math.E)))),
		define("sign(x)", "-1.0, 0.0 or 1.0, by the sign of a number or an interval.", byKind(0, vector.Interval,
			takes(anyType).gives(doubleType, each1(func(n int64) float64 { return sign(float64(n)) })), real1(sign))).alias("signum"),
		define("rint(x)", "The nearest whole DOUBLE; a tie goes to the even one.", real1(math.RoundToEven)),
		define("factorial(n)", "n!, or NULL unless n is from 0 to 20.", takes(intType).gives(longType, perRow(factorial).total())),
		define("gcd(a, b)", "The greatest common divisor.", takes(longType).gives(longType, perRow(func(r row) (int64, error) {
			divisor := gcd(r.word(0), r.word(1))
			return orFail(divisor, divisor >= 0, errLongOverflow)
		}))),
		define("lcm(a, b)", "The least common multiple.", takes(longType).gives(longType, perRow(lcm))),
		define("isnan(x)", "Whether x is NaN; false for NULL.", takes(doubleType).gives(boolType, perRow(func(r row) (int64, error) {
			return vector.Bit(!r.null(0) && math.IsNaN(r.float(0))), nil
		}).total().withNulls())),
		define("isinf(x)", "Whether x is infinite.",
			takes(doubleType).gives(boolType, each1(func(x float64) int64 { return vector.Bit(math.IsInf(x, 0)) }))),
		define("isfinite(x)", "Whether x is neither infinite nor NaN.",
			takes(doubleType).gives(boolType, each1(func(x float64) int64 { return vector.Bit(isFinite(x)) }))),
		define("nanvl(x, fallback)", "x, or fallback if x is NaN.", takes(doubleType).gives(doubleType, perRow(func(r row) (float64, error) {
			chosen := int(vector.Bit(!r.null(0) && math.IsNaN(r.float(0))))
			return orFail(r.float(chosen), !r.null(chosen), errNull)
		}).total().withNulls())),
		define("width_bucket(x, low, high, count)", "Which of count equal buckets holds x, from 1; 0 and count + 1 are outside.", bindWidthBucket),
	)
}

var errLongOverflow = overflow(longType)

//go:noinline
func real1(f func(float64) float64) binder { return takes(doubleType).gives(doubleType, each1(f)) }

//go:noinline
func real2(f func(x, y float64) float64) binder { return takes(doubleType).gives(doubleType, each2(f)) }

//go:noinline
func logarithm(asymptote float64, f func(float64) float64) binder {
	return takes(doubleType).gives(doubleType, perRow(func(r row) (float64, error) {
		return orFail(f(r.float(0)), !(r.float(0) <= asymptote), errNull)
	}).total())
}

// log10 is exact for powers of ten, which math.Log10 is not, so that floor(log10(x)) counts digits.
func log10(x float64) float64 {
	result := math.Log10(x)
	if nearest := math.Round(result); math.Abs(result-nearest) < 1e-13 && math.Pow10(int(nearest)) == x {
		return nearest
	}
	return result
}

// power differs from math.Pow where Java does, and in its accuracy for whole exponents: math.Pow
// squares repeatedly, which loses digits of a compound interest.
func power(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case math.Abs(x) == 1 && !isFinite(y):
		return math.NaN()
	}
	rough := math.Pow(x, y)
	if y != math.Trunc(y) || math.Abs(y) > 1<<30 || !(math.Abs(rough) > 1e-290 && math.Abs(rough) < 1e290) {
		return rough
	}
	result, square := doubleDouble{high: 1}, doubleDouble{high: x}
	for n := int(math.Abs(y)); n > 0; n, square = n>>1, square.times(square) {
		if n&1 == 1 {
			result = result.times(square)
		}
	}
	if y > 0 {
		return result.high
	}
	inverse := 1 / result.high
	return inverse + inverse*(math.FMA(-inverse, result.high, 1)-inverse*result.low)
}

// doubleDouble is a number with twice the digits of a DOUBLE, as the sum of two.
type doubleDouble struct{ high, low float64 }

func (a doubleDouble) times(b doubleDouble) doubleDouble {
	product := float64(a.high * b.high) // the conversion keeps the compiler from fusing it
	rest := math.FMA(a.high, b.high, -product) + a.high*b.low + a.low*b.high
	high := product + rest
	return doubleDouble{high, rest - (high - product)}
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func factorial(r row) (int64, error) {
	product := int64(1)
	for factor := range min(r.word(0), 20) {
		product *= factor + 1
	}
	return orFail(product, r.word(0) >= 0 && r.word(0) <= 20, errNull)
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func lcm(r row) (int64, error) {
	if r.word(0) == 0 {
		return 0, nil
	}
	product, excess := multiplyWord(r.word(0)/gcd(r.word(0), r.word(1)), r.word(1))
	return orFail(max(product, -product), excess == 0 && product != math.MinInt64, errLongOverflow)
}

func bindWidthBucket(call Call) (*Bound, error) {
	t, read := doubleType, row.float
	if first := call.Args[0].Type; first.Kind == vector.Interval {
		t, read = durationType, func(r row, arg int) float64 { return float64(r.word(arg)) }
		if first.CountsMonths() {
			t = monthsType
		}
	}
	return takes(t, t, t, longType).bind(call, longType, perRow(func(r row) (int64, error) {
		x, low, high, count := read(r, 0), read(r, 1), read(r, 2), r.word(3)
		if high < low {
			x, low, high = -x, -low, -high
		}
		switch {
		case count <= 0 || count == math.MaxInt64 || math.IsNaN(x) || low == high || !isFinite(low) || !isFinite(high):
			return 0, errNull
		case x < low:
			return 0, nil
		case x >= high:
			return count + 1, nil
		}
		return int64(float64(count)*(x-low)/(high-low)) + 1, nil
	}).total())
}
