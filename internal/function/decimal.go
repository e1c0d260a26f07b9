package function

// Arithmetic on decimals. Each operator gives its result type by Spark's rules and code that takes
// the operands as they are, so an integer or a short decimal is never widened first. A result of up
// to 18 digits cannot overflow and is computed in words; 128 bits come next, and big integers only
// when an intermediate value needs more.

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/winsql/winsql/internal/vector"
)

var errDecimalOverflow = invalid("overflow: the result has more than %d digits", vector.MaxPrecision)

func wholeDigits(t vector.Type) int { return int(t.Precision - t.Scale) }

// aligned returns argument arg at a scale that is at least its own.
func (r row) aligned(arg, scale int) (vector.Wide, bool) {
	return vector.Rescale(r.unscaled(arg), r.scale(arg), scale)
}

// alignedBig is aligned without a limit.
func (r row) alignedBig(arg, scale int) *big.Int {
	n := r.unscaled(arg).BigInt()
	return n.Mul(n, vector.BigPow10(scale-r.scale(arg)))
}

func rescaleBig(n *big.Int, from int, to vector.Type) (vector.Wide, error) {
	result, ok := vector.DivideBig(n, int(to.Scale)-from, big.NewInt(1))
	return orFail(result, ok, errDecimalOverflow)
}

func decimalSum(sign int64) func(a, b vector.Type) (vector.Type, code) {
	return func(a, b vector.Type) (vector.Type, code) {
		scale := int(max(a.Scale, b.Scale))
		precision := max(wholeDigits(a), wholeDigits(b)) + scale + 1
		result := AdjustedDecimal(precision, scale)
		if precision <= vector.MaxWordPrecision {
			aFactor, bFactor := vector.Pow10[scale-int(a.Scale)], sign*vector.Pow10[scale-int(b.Scale)]
			return result, whole(func(args []*vector.Vector, out *vector.Vector) {
				sums := out.Words
				x, y := args[0].Words[:len(sums)], args[1].Words[:len(sums)]
				for i := range sums {
					sums[i] = x[i]*aFactor + y[i]*bFactor
				}
			})
		}
		body := perRowDecimal(func(r row) (vector.Wide, error) {
			x, xFits := r.aligned(0, scale)
			y, yFits := r.aligned(1, scale)
			if sign < 0 {
				y = y.Negate()
			}
			if sum := x.Add(y); xFits && yFits && (x.HighBits()^sum.HighBits())&(y.HighBits()^sum.HighBits()) >= 0 {
				sum, ok := vector.Rescale(sum, scale, int(result.Scale))
				return orFail(sum, ok, errDecimalOverflow)
			}
			sum := r.alignedBig(1, scale)
			return rescaleBig(sum.Mul(sum, big.NewInt(sign)).Add(sum, r.alignedBig(0, scale)), scale, result)
		})
		if int(result.Scale) == scale && scale <= vector.MaxWordPrecision {
			aFactor, bFactor := vector.Pow10[scale-int(a.Scale)], sign*vector.Pow10[scale-int(b.Scale)]
			body = body.orQuickly(onWords(func(x, y []int64, sums []vector.Wide) {
				for i := range sums {
					sums[i] = wideProduct(x[i], aFactor).Add(wideProduct(y[i], bFactor))
				}
			}))
		}
		body.neverFails = precision <= vector.MaxPrecision
		return result, body
	}
}

func decimalProduct(a, b vector.Type) (vector.Type, code) {
	precision, scale := int(a.Precision+b.Precision)+1, int(a.Scale+b.Scale)
	result := AdjustedDecimal(precision, scale)
	if precision <= vector.MaxWordPrecision {
		return result, multiplyShortDecimals
	}
	body := perRowDecimal(func(r row) (vector.Wide, error) {
		if product, fits := vector.MultiplyWide(r.unscaled(0), r.unscaled(1)); fits {
			product, ok := vector.Rescale(product, scale, int(result.Scale))
			return orFail(product, ok, errDecimalOverflow)
		}
		product := r.unscaled(0).BigInt()
		return rescaleBig(product.Mul(product, r.unscaled(1).BigInt()), scale, result)
	})
	if int(result.Scale) == scale {
		body = body.orQuickly(onWords(multiplyToWides))
	}
	body.neverFails = precision <= vector.MaxPrecision
	return result, body
}

// onWords runs a loop for as long as both operands fit in words, as those of wide types mostly do. The
// product of two words is below 10^38, so its results need no check.
//
//go:noinline
func onWords(loop func(x, y []int64, out []vector.Wide)) func([]*vector.Vector, *vector.Vector) bool {
	return func(args []*vector.Vector, out *vector.Vector) bool {
		const blockRows = 256
		var narrowed [2][]int64
		for lo := 0; lo < out.Len(); lo += blockRows {
			hi, lost := min(out.Len(), lo+blockRows), int64(0)
			for a, arg := range args[:2] {
				if arg.InWords() {
					narrowed[a] = arg.Words[lo:hi]
					continue
				}
				words := slices.Grow(narrowed[a][:0], hi-lo)[:hi-lo]
				for i, wide := range arg.Wides[lo:hi] {
					words[i], lost = int64(wide.LowBits()), lost|(wide.HighBits()^int64(wide.LowBits())>>63)
				}
				narrowed[a] = words
			}
			if lost != 0 {
				return false
			}
			loop(narrowed[0], narrowed[1], out.Wides[lo:hi])
		}
		return true
	}
}

func wideProduct(x, y int64) vector.Wide {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return decimal128.New(int64(high)-x>>63&y-y>>63&x, low)
}

func multiplyToWides(x, y []int64, products []vector.Wide) {
	x, y = x[:len(products)], y[:len(products)]
	for i := range products {
		products[i] = wideProduct(x[i], y[i])
	}
}

var multiplyShortDecimals = whole(func(args []*vector.Vector, out *vector.Vector) {
	multiplyWords(args[0].Words, args[1].Words, out.Words)
})

func decimalRatio(a, b vector.Type) (vector.Type, code) {
	scale := max(6, int(a.Scale+b.Precision)+1)
	result := AdjustedDecimal(wholeDigits(a)+int(b.Scale)+scale, scale)
	shift := int(result.Scale) + int(b.Scale) - int(a.Scale)
	return result, perRowDecimal(func(r row) (vector.Wide, error) {
		if r.unscaled(1) == (vector.Wide{}) {
			return vector.Wide{}, errDivideByZero
		}
		ratio, ok := vector.DivideHalfUp(r.unscaled(0), shift, r.unscaled(1))
		return orFail(ratio, ok, errDecimalOverflow)
	})
}

// divideAligned divides the two arguments of a row at a common scale, truncating.
func divideAligned(r row, scale int) (quotient, rest vector.Wide, err error) {
	if r.unscaled(1) == (vector.Wide{}) {
		return quotient, rest, errDivideByZero
	}
	x, xFits := r.aligned(0, scale)
	y, yFits := r.aligned(1, scale)
	if xFits && yFits && vector.FitsPrecision(x, vector.MaxWordPrecision) && vector.FitsPrecision(y, vector.MaxWordPrecision) {
		a, b := int64(x.LowBits()), int64(y.LowBits())
		return vector.WideOf(a / b), vector.WideOf(a % b), nil
	}
	q, m := new(big.Int).QuoRem(r.alignedBig(0, scale), r.alignedBig(1, scale), new(big.Int))
	quotient, ok := vector.DivideBig(q, 0, big.NewInt(1))
	if !ok {
		quotient = vector.WideOf(1).IncreaseScaleBy(vector.MaxPrecision) // out of every type's range
	}
	rest, ok = vector.DivideBig(m, 0, big.NewInt(1))
	rest, err = orFail(rest, ok, errDecimalOverflow)
	return quotient, rest, err
}

//go:noinline
func decimalRemainder(positive bool) func(a, b vector.Type) (vector.Type, code) {
	return func(a, b vector.Type) (vector.Type, code) {
		scale := int(max(a.Scale, b.Scale))
		return vector.DecimalOf(min(wholeDigits(a), wholeDigits(b))+scale, scale), perRowDecimal(func(r row) (vector.Wide, error) {
			_, rest, err := divideAligned(r, scale)
			if err != nil || !positive || rest.Sign() >= 0 || r.unscaled(1).Sign() < 0 {
				return rest, err
			}
			divisor, ok := r.aligned(1, scale)
			return orFail(rest.Add(divisor), ok, errDecimalOverflow)
		})
	}
}

func decimalQuotient(a, b vector.Type) (vector.Type, code) {
	return longType, perRow(func(r row) (int64, error) {
		quotient, _, err := divideAligned(r, int(max(a.Scale, b.Scale)))
		word, ok := vector.Narrow(quotient)
		if err == nil && !ok {
			err = overflow(longType)
		}
		return word, err
	})
}

// rounding is a way to drop digits.
type rounding uint8

const (
	halfUp rounding = iota // away from zero on a tie
	halfEven
	towardZero
	downward
	upward
)

// roundDecimal divides w by 10^drop.
func roundDecimal(w vector.Wide, drop int, mode rounding) vector.Wide {
	nearest, _ := vector.Rescale(w, drop, 0) // shrinking cannot overflow
	if mode == halfUp || drop == 0 {
		return nearest
	}
	back, _ := vector.Rescale(nearest, 0, drop) // at most 10^38, which fits
	excess, sign := back.Sub(w), w.Sign()
	var overshot bool
	switch mode {
	case halfEven:
		unit, _ := vector.Rescale(vector.WideOf(1), 0, drop)
		overshot = nearest.LowBits()&1 == 1 && excess.Add(excess).Abs() == unit
	case towardZero:
		overshot = excess.Sign() == sign
	case downward:
		overshot = excess.Sign() > 0
	case upward:
		overshot = excess.Sign() < 0
	}
	if overshot {
		return nearest.Sub(vector.WideOf(int64(excess.Sign())))
	}
	return nearest
}
