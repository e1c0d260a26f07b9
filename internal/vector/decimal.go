package vector

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// Arithmetic on unscaled decimals. The multiplication and division of decimal128 go through big
// integers and wrap silently, so these work on machine words and report overflow.

// Pow10 holds the powers of ten that fit in a word.
var Pow10 = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// WideOf widens a word.
func WideOf(word int64) Wide { return decimal128.New(word>>63, uint64(word)) }

// Narrow returns w as a word, if it fits in one.
func Narrow(w Wide) (word int64, ok bool) {
	word = int64(w.LowBits())
	return word, word>>63 == w.HighBits()
}

// Unscaled returns row i of a vector of decimals of either layout, or of integers.
func (v *Vector) Unscaled(i int) Wide {
	if v.Type.Precision > MaxWordPrecision {
		return v.Wides[i]
	}
	return WideOf(v.Words[i])
}

// SetUnscaled sets row i of a vector of decimals of either layout to a value that fits its type.
func (v *Vector) SetUnscaled(i int, w Wide) {
	if v.Type.Precision > MaxWordPrecision {
		v.Wides[i] = w
	} else {
		v.Words[i] = int64(w.LowBits())
	}
}

// Unscaled returns the value of a decimal of either layout, or of an integer.
func (v Value) Unscaled() Wide {
	if v.Type.Precision > MaxWordPrecision {
		return v.Wide
	}
	return WideOf(v.Word)
}

// DecimalValue returns a decimal of type t, in which unscaled must fit.
func DecimalValue(t Type, unscaled Wide) Value {
	if t.Precision > MaxWordPrecision {
		return Value{Type: t, Wide: unscaled}
	}
	return WordValue(t, int64(unscaled.LowBits()))
}

// FitsPrecision reports whether w has at most precision digits.
func FitsPrecision(w Wide, precision int) bool {
	w = w.Abs()
	return w.HighBits() >= 0 && w.Less(decimal128.GetScaleMultiplier(precision))
}

// MultiplyWide returns a * b, unless it overflows 128 bits.
func MultiplyWide(a, b Wide) (product Wide, ok bool) {
	negative := a.HighBits()^b.HighBits() < 0
	if a, b = a.Abs(), b.Abs(); b.HighBits() != 0 {
		a, b = b, a
	}
	high, low := bits.Mul64(a.LowBits(), b.LowBits())
	over, cross := bits.Mul64(uint64(a.HighBits()), b.LowBits())
	high, carry := bits.Add64(high, cross, 0)
	if product = decimal128.New(int64(high), low); negative {
		product = product.Negate()
	}
	return product, b.HighBits() == 0 && over|carry == 0 && int64(high) >= 0
}

// Rescale changes the scale of w, rounding half away from zero, unless it overflows 128 bits.
func Rescale(w Wide, from, to int) (rescaled Wide, ok bool) {
	switch {
	case to == from || w == Wide{}:
		return w, true
	case to-from > MaxPrecision:
		return w, false
	case to > from:
		return MultiplyWide(w, decimal128.GetScaleMultiplier(to-from))
	case from-to > MaxPrecision:
		return Wide{}, true
	}
	return DivideHalfUp(w, 0, decimal128.GetScaleMultiplier(from-to))
}

// DivideHalfUp returns a * 10^shift / b, rounded half away from zero, unless it overflows 128 bits.
// b must not be zero; shift may be negative.
func DivideHalfUp(a Wide, shift int, b Wide) (quotient Wide, ok bool) {
	dividend, dividendFits := Rescale(a, 0, max(shift, 0))
	divisor, divisorFits := Rescale(b, 0, max(-shift, 0))
	if divisor = divisor.Abs(); !dividendFits || !divisorFits || divisor.HighBits() != 0 {
		return DivideBig(a.BigInt(), shift, b.BigInt())
	}
	dividend = dividend.Abs()
	high, rest := bits.Div64(0, uint64(dividend.HighBits()), divisor.LowBits())
	low, rest := bits.Div64(rest, dividend.LowBits(), divisor.LowBits())
	quotient = decimal128.New(int64(high), low).Add(WideOf(Bit(rest >= divisor.LowBits()-rest)))
	if a.HighBits()^b.HighBits() < 0 {
		quotient = quotient.Negate()
	}
	return quotient, true
}

// DivideBig is DivideHalfUp for operands of any size, which it overwrites.
func DivideBig(a *big.Int, shift int, b *big.Int) (quotient Wide, ok bool) {
	if shift >= 0 {
		a.Mul(a, BigPow10(shift))
	} else {
		b.Mul(b, BigPow10(-shift))
	}
	sign := a.Sign() * b.Sign()
	_, rest := a.QuoRem(a, b, new(big.Int))
	if rest.Lsh(rest, 1).CmpAbs(b) >= 0 {
		a.Add(a, big.NewInt(int64(sign)))
	}
	if a.BitLen() > 127 {
		return Wide{}, false
	}
	return decimal128.FromBigInt(a), true
}

// BigPow10 returns a new big integer that holds 10^n.
func BigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// DecimalFloat returns the DOUBLE nearest to a decimal.
func DecimalFloat(w Wide, scale int) float64 {
	if word, ok := Narrow(w); ok && word > -1<<53 && word < 1<<53 && scale <= 22 {
		return float64(word) / math.Pow10(scale) // both are exact, so there is one rounding
	}
	var buf [48]byte
	f, _ := strconv.ParseFloat(string(AppendDecimal(buf[:0], w, scale)), 64) // the text is always valid
	return f
}

// FloatDecimal converts a DOUBLE by its shortest decimal digits, as Spark does, unless it does not fit.
func FloatDecimal(f float64, precision, scale int) (unscaled Wide, ok bool) {
	if scale <= 22 {
		// Away from a tie, the error of one multiplication cannot change the rounding.
		scaled := f * math.Pow10(scale)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1e12 && math.Abs(scaled-nearest) < 0.499 {
			unscaled = WideOf(int64(nearest))
			return unscaled, FitsPrecision(unscaled, precision)
		}
	}
	var buf [32]byte
	return ParseDecimal(string(strconv.AppendFloat(buf[:0], f, 'e', -1, 64)), precision, scale)
}
