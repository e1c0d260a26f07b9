package function

import (
	"math"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Operators",
		operator("+", 2, "a + b", "Adds numbers or intervals, an interval to a date or timestamp, or days to a date.", addition.bind).alias("add"),
		operator("-", 2, "a - b", "Subtracts as + adds. Two dates or timestamps give an interval.", subtraction.bind).alias("subtract"),
		operator("*", 2, "a * b", "Multiplies numbers, or an interval by a number.", multiplication.bind).alias("multiply"),
		operator("/", 2, "a / b", "Divides numbers, or an interval by a number. Integers give a DOUBLE.", division.bind),
		operator("%", 2, "a % b", "The remainder of a division, with the sign of a.", remainder.bind).alias("mod"),
		operator("div", 2, "a DIV b", "Divides numbers or intervals and drops the fraction, giving a BIGINT.", quotient.bind),
	)
	register("Numbers",
		define("negative(x)", "The same as -x.", signOperator(negateWords, func(f float64) float64 { return -f }, vector.Wide.Negate)),
		define("positive(x)", "A number or an interval as it is.", func(call Call) (*Bound, error) {
			t, err := signedOperand(call)
			return identity.bound(t, t), err
		}),
		define("abs(x)", "A number or an interval without its sign.", signOperator(absoluteWords, math.Abs, vector.Wide.Abs)),
		define("pmod(a, b)", "The remainder of a division, made positive by adding b.", modulus.bind),
		define("try_add(a, b)", "a + b, or NULL on overflow.", tolerant(addition.bind)),
		define("try_subtract(a, b)", "a - b, or NULL on overflow.", tolerant(subtraction.bind)),
		define("try_multiply(a, b)", "a * b, or NULL on overflow.", tolerant(multiplication.bind)),
		define("try_divide(a, b)", "a / b, or NULL if b is zero.", tolerant(division.bind)),
		define("try_mod(a, b)", "a % b, or NULL if b is zero.", tolerant(remainder.bind)),
	)
}

// arithmetic is a binary operator, with its code for each class of operand.
type arithmetic struct {
	integers    code // absent if integers are computed as DOUBLE
	divides     bool // so it can fail on integers of any width
	floats      code
	floatResult vector.Type
	decimals    func(a, b vector.Type) (result vector.Type, body code)
	times       func(a, b vector.Type) *Bound // nil if the types do not fit
}

var (
	addition = arithmetic{
		integers: checked(addWords, outOfRange), decimals: decimalSum(1), times: addTimes,
		floatResult: doubleType, floats: floatLoop(func(a, b, out []float64) {
			for i := range out {
				out[i] = a[i] + b[i]
			}
		}),
	}
	subtraction = arithmetic{
		integers: checked(subtractWords, outOfRange), decimals: decimalSum(-1), times: subtractTimes,
		floatResult: doubleType, floats: floatLoop(func(a, b, out []float64) {
			for i := range out {
				out[i] = a[i] - b[i]
			}
		}),
	}
	multiplication = arithmetic{
		integers: checked(multiplyWords, outOfRange), decimals: decimalProduct, times: multiplyInterval,
		floatResult: doubleType, floats: floatLoop(func(a, b, out []float64) {
			for i := range out {
				out[i] = a[i] * b[i]
			}
		}),
	}
	division = arithmetic{
		decimals: decimalRatio, times: divideInterval,
		floatResult: doubleType, floats: checked(divideFloats, badDivisor),
	}
	remainder = arithmetic{
		integers: checked(remainderWords, badDivisor), divides: true, decimals: decimalRemainder(false),
		floatResult: doubleType, floats: floatRemainder(false),
	}
	modulus = arithmetic{
		integers: checked(modulusWords, badDivisor), divides: true, decimals: decimalRemainder(true),
		floatResult: doubleType, floats: floatRemainder(true),
	}
	quotient = arithmetic{
		integers: checked(divideWords, badDivisor), divides: true, decimals: decimalQuotient, times: intervalQuotient,
		floatResult: longType, floats: perRow(func(r row) (int64, error) {
			if n, ok := floatWord(r.float(0) / r.float(1)); ok {
				return n, nil
			}
			return 0, badDivisor(r.float(1), longType)
		}),
	}
)

func (op *arithmetic) bind(call Call) (*Bound, error) {
	left, right := call.Args[0], call.Args[1]
	if left.Type.Kind > vector.String || right.Type.Kind > vector.String {
		if op.times != nil {
			if bound := op.times(left.Type, right.Type); bound != nil {
				return bound, nil
			}
		}
		return nil, call.wrongTypes()
	}
	left.Type, right.Type = numberBeside(left.Type, right.Type), numberBeside(right.Type, left.Type)
	a, b := left.Type, right.Type
	switch {
	case !a.IsNumeric() || !b.IsNumeric():
		return nil, call.wrongTypes()
	case a.Kind != vector.Double && b.Kind != vector.Double && (a.Kind == vector.Decimal || b.Kind == vector.Decimal):
		left.Literal, right.Literal = numericLiteral(left), numericLiteral(right)
		result, body := op.decimals(decimalOperand(left), decimalOperand(right))
		return body.bound(result, a, b), nil
	case a.IsInteger() && b.IsInteger() && op.integers.kernel != nil:
		bound := op.integers.bound(longType, a, b) // integers of all widths are words, so none is cast
		if op.divides {
			bound.NeverFails = safeDivisor(right)
		} else {
			bound.NeverFails = max(a.Kind, b.Kind) < vector.BigInt
		}
		return bound, nil
	}
	bound := op.floats.bound(op.floatResult, doubleType, doubleType)
	bound.NeverFails = bound.NeverFails || op.floatResult.Kind == vector.Double && safeDivisor(right)
	return bound, nil
}

// numberBeside returns the type that an operand is computed as: text and NULL follow the other one.
func numberBeside(t, other vector.Type) vector.Type {
	switch {
	case t.Kind != vector.Null && t.Kind != vector.String:
		return t
	case t.Kind == vector.Null && other.Kind == vector.Null:
		return intType
	case !other.IsNumeric():
		return doubleType
	case t.Kind == vector.Null:
		return other
	}
	return textMeets(other)
}

func numericLiteral(arg Arg) *vector.Value {
	if arg.Literal == nil || arg.Literal.Null || !arg.Literal.Type.IsNumeric() {
		return nil
	}
	return arg.Literal
}

// safeDivisor reports whether an argument is a literal above zero.
func safeDivisor(arg Arg) bool { return numericLiteral(arg) != nil && arg.Literal.Word > 0 }

func outOfRange(_ int64, result vector.Type) error { return overflow(result) }

func badDivisor[T int64 | float64](divisor T, result vector.Type) error {
	if divisor == 0 {
		return errDivideByZero
	}
	return overflow(result)
}

func addWords(a, b, out []int64) bool {
	var signs int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		x, y := a[i], b[i]
		sum := x + y
		out[i], signs = sum, signs|(x^sum)&(y^sum)
	}
	return signs < 0
}

func subtractWords(a, b, out []int64) bool {
	var signs int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		x, y := a[i], b[i]
		difference := x - y
		out[i], signs = difference, signs|(x^y)&(x^difference)
	}
	return signs < 0
}

func multiplyWords(a, b, out []int64) bool {
	var lost int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		product, excess := multiplyWord(a[i], b[i])
		out[i], lost = product, lost|excess
	}
	return lost != 0
}

// multiplyWord returns x * y, and a word that is zero unless that overflowed.
func multiplyWord(x, y int64) (product, excess int64) {
	wide := wideProduct(x, y)
	return int64(wide.LowBits()), wide.HighBits() ^ int64(wide.LowBits())>>63
}

func divideWords(a, b, out []int64) bool {
	var failed int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		x, y := a[i], b[i]
		zero := vector.Bit(y == 0)
		out[i], failed = x/(y|zero), failed|zero|vector.Bit(x == math.MinInt64)&vector.Bit(y == -1)
	}
	return failed != 0
}

func remainderWords(a, b, out []int64) bool {
	var failed int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		zero := vector.Bit(b[i] == 0)
		out[i], failed = a[i]%(b[i]|zero), failed|zero
	}
	return failed != 0
}

func modulusWords(a, b, out []int64) bool {
	failed := remainderWords(a, b, out)
	for i, rest := range out {
		out[i] += max(b[i], 0) & (rest >> 63)
	}
	return failed
}

//go:noinline
func floatLoop(loop func(a, b, out []float64)) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		loop(args[0].Floats(), args[1].Floats(), out.Floats())
	})
}

func divideFloats(a, b, out []float64) bool {
	var failed int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i], failed = a[i]/b[i], failed|vector.Bit(math.Float64bits(b[i])<<1 == 0)
	}
	return failed != 0
}

//go:noinline
func floatRemainder(positive bool) code {
	return perRow(func(r row) (float64, error) {
		rest := math.Mod(r.float(0), r.float(1))
		if positive && rest < 0 {
			rest = math.Mod(rest+r.float(1), r.float(1))
		}
		return orFail(rest, r.float(1) != 0, errDivideByZero)
	})
}

func negateWords(a, _, out []int64) bool {
	var signs int64
	for i, x := range a[:len(out)] {
		out[i], signs = -x, signs|x&-x
	}
	return signs < 0
}

func absoluteWords(a, _, out []int64) bool {
	var signs int64
	for i, x := range a[:len(out)] {
		out[i], signs = max(x, -x), signs|x&-x
	}
	return signs < 0
}

// signedOperand returns the type of the one argument of a function of numbers and intervals.
func signedOperand(call Call) (vector.Type, error) {
	t := numberBeside(call.Args[0].Type, call.Args[0].Type)
	if !t.IsNumeric() && t.Kind != vector.Interval {
		return t, call.wrongArgument(0, "a number or an interval")
	}
	return t, nil
}

func signOperator(words func(a, _, out []int64) bool, float func(float64) float64, wide func(vector.Wide) vector.Wide) binder {
	onWords, onFloats, onWides := checked(words, outOfRange), each1(float), each1(wide)
	return func(call Call) (*Bound, error) {
		t, err := signedOperand(call)
		switch {
		case err != nil:
			return nil, err
		case t.Kind == vector.Double:
			return onFloats.bound(t, t), nil
		case t.Layout() == vector.WideLayout:
			return onWides.bound(t, t), nil
		case t.Kind == vector.Decimal:
			return onWords.total().bound(t, t), nil
		case t.Kind == vector.Interval:
			return narrowed(onWords).bound(t, t), nil
		case t.Kind == vector.BigInt:
			return onWords.bound(t, t), nil
		}
		return onWords.total().bound(longType, t), nil
	}
}

// narrowed adds a check that the words which body gives are in the range of their type.
func narrowed(body code) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		err := body.kernel(args, out)
		if wordBits(out.Type) == 64 {
			return err
		}
		if least, most := vector.WordRange(out.Words, nil); inRange(least, out.Type) && inRange(most, out.Type) {
			return err
		}
		if tooWide := forRows(args, out, func(r row) error {
			if !inRange(out.Words[r.i], out.Type) {
				return overflow(out.Type)
			}
			return nil
		}); err == nil {
			return tooWide
		}
		return err
	}}
}
