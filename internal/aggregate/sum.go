package aggregate

import (
	"math/big"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("sum(x)", "The sum, exact for integers, decimals and intervals.", 1, 1, total{}.bind)
	declare("try_sum(x)", "The sum, or null if it overflows.", 1, 1, total{try: true}.bind)
	declare("avg(x)", "The mean.", 1, 1, total{mean: true}.bind, "mean")
	declare("try_avg(x)", "The mean, or null if it overflows.", 1, 1, total{mean: true, try: true}.bind)
	declare("product(x)", "The product, as a DOUBLE.", 1, 1, bindProduct)
}

// total is a sum or a mean.
type total struct {
	mean, try     bool
	input, result vector.Type
}

func (t total) bind(call Call) (*Bound, error) {
	t.input = call.Args[0].Type
	precision, scale := int(t.input.Precision), int(t.input.Scale)
	switch {
	case t.input.Kind == vector.Decimal && t.mean:
		t.result = vector.DecimalOf(min(precision+4, vector.MaxPrecision), min(scale+4, vector.MaxPrecision))
	case t.input.Kind == vector.Decimal:
		t.result = vector.DecimalOf(min(precision+10, vector.MaxPrecision), scale)
	case t.input.IsInteger() && t.mean:
		t.result = vector.Double.Type()
	case t.input.IsInteger():
		t.result = vector.BigInt.Type()
	case t.input.Kind == vector.Interval && !t.mean:
		t.result = t.input
	case t.input.CountsMonths():
		t.result = vector.IntervalOf(vector.Year, vector.Month)
	case t.input.Kind == vector.Interval:
		t.result = vector.IntervalOf(vector.Day, vector.Second)
	default:
		params, err := call.doubles()
		return Monoid[floatSum]{Lift: liftFloats, Merge: addingFloats, Finish: t.finishFloats}.
			Bind(call, params, vector.Double.Type()), err
	}
	if t.input.Layout() == vector.WideLayout {
		return Monoid[wideSum]{Lift: liftWides, Merge: addingWides, Finish: t.finishWides}.Bind(call, call.types(), t.result), nil
	}
	return Monoid[wordSum]{Lift: liftWords, Merge: addingWords, Total: totalOfWords, Finish: t.finishWords}.Bind(call, call.types(), t.result), nil
}

type floatSum struct {
	sum   float64
	count int64
}

func addFloats(a, b floatSum) floatSum { return floatSum{a.sum + b.sum, a.count + b.count} }

var addingFloats = Merger[floatSum]{
	addFloats,
	func(total floatSum, states []floatSum) floatSum { return folding(addFloats)(total, states) },
	func(totals []floatSum, groups []int32, states []floatSum) {
		scattering(addFloats)(totals, groups, states)
	},
	func(w *slider[floatSum], starts, ends []int32, out []floatSum) {
		sliding(addFloats)(w, starts, ends, out)
	},
}

func liftFloats(rows Rows, lo int, states []floatSum) {
	for i, x := range rows.Args[0].Floats()[lo : lo+len(states)] {
		states[i] = floatSum{x, 1}
	}
}

func (t total) finishFloats(states []floatSum, out *vector.Vector) error {
	results := out.Floats()[:len(states)]
	for i, state := range states {
		if results[i] = state.sum; state.count == 0 {
			out.SetNull(i)
		} else if t.mean {
			results[i] = state.sum / float64(state.count)
		}
	}
	return nil
}

// wordSum has 128 bits, so only a result can overflow and never a step towards it.
type wordSum struct {
	low         uint64
	high, count int64
}

func addWords(a, b wordSum) wordSum {
	low, carry := bits.Add64(a.low, b.low, 0)
	return wordSum{low, a.high + b.high + int64(carry), a.count + b.count}
}

var addingWords = Merger[wordSum]{
	addWords,
	func(total wordSum, states []wordSum) wordSum { return folding(addWords)(total, states) },
	func(totals []wordSum, groups []int32, states []wordSum) { scattering(addWords)(totals, groups, states) },
	func(w *slider[wordSum], starts, ends []int32, out []wordSum) { sliding(addWords)(w, starts, ends, out) },
}

func liftWords(rows Rows, lo int, states []wordSum) {
	for i, x := range rows.Args[0].Words[lo : lo+len(states)] {
		states[i] = wordSum{uint64(x), x >> 63, 1}
	}
}

// totalOfWords adds the halves of words apart, so that fewer than 2^31 of them carry nothing.
func totalOfWords(rows Rows) wordSum {
	var lows uint64
	var highs int64
	for _, x := range rows.Args[0].Words[:rows.Len] {
		lows, highs = lows+uint64(uint32(x)), highs+x>>32
	}
	return addWords(wordSum{lows, 0, int64(rows.Len)}, wordSum{uint64(highs << 32), highs >> 32, 0})
}

func (t total) finishWords(states []wordSum, out *vector.Vector) error {
	plain, wide := !t.mean && t.result.Kind != vector.Decimal, !t.mean && t.result.Layout() == vector.WideLayout
	for i, state := range states {
		sum := int64(state.low)
		switch fits := state.high == sum>>63; {
		case state.count == 0:
			out.SetNull(i)
		case fits && plain:
			out.Words[i] = sum
		case fits && wide:
			out.Wides[i] = vector.WideOf(sum)
		case fits && t.result.Kind == vector.Double:
			out.Floats()[i] = float64(sum) / float64(state.count)
		default:
			if err := t.finishOne(wideSum{state.low, uint64(state.high), state.high >> 63, state.count}, out, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// wideSum has 192 bits.
type wideSum struct {
	low, middle uint64
	high, count int64
}

func addWides(a, b wideSum) wideSum {
	low, carry := bits.Add64(a.low, b.low, 0)
	middle, carry := bits.Add64(a.middle, b.middle, carry)
	return wideSum{low, middle, a.high + b.high + int64(carry), a.count + b.count}
}

var addingWides = Merger[wideSum]{
	addWides,
	func(total wideSum, states []wideSum) wideSum { return folding(addWides)(total, states) },
	func(totals []wideSum, groups []int32, states []wideSum) { scattering(addWides)(totals, groups, states) },
	func(w *slider[wideSum], starts, ends []int32, out []wideSum) { sliding(addWides)(w, starts, ends, out) },
}

func liftWides(rows Rows, lo int, states []wideSum) {
	for i, x := range rows.Args[0].Wides[lo : lo+len(states)] {
		states[i] = wideSum{x.LowBits(), uint64(x.HighBits()), x.HighBits() >> 63, 1}
	}
}

func (t total) finishWides(states []wideSum, out *vector.Vector) error {
	for i, state := range states {
		if sign := int64(state.low) >> 63; state.count == 0 {
			out.SetNull(i)
		} else if !t.mean && state.high == sign && int64(state.middle) == sign {
			out.Wides[i] = vector.WideOf(int64(state.low))
		} else if err := t.finishOne(state, out, i); err != nil {
			return err
		}
	}
	return nil
}

func (t total) finishOne(state wideSum, out *vector.Vector, i int) error {
	value, fits := decimal128.New(int64(state.middle), state.low), state.high == int64(state.middle)>>63
	if t.result.Kind == vector.Double {
		sum, _ := new(big.Float).SetInt(state.bigInt()).Float64()
		out.Floats()[i] = sum / float64(state.count)
		return nil
	}
	if t.mean {
		value, fits = state.mean(int32(t.result.Scale - t.input.Scale))
	}
	if t.result.Kind == vector.Decimal {
		// The smallest Wide is its own negation.
		fits = fits && value.Abs().Sign() >= 0 && value.FitsInPrecision(int32(t.result.Precision))
	} else {
		fits = fits && value.HighBits() == int64(value.LowBits())>>63
	}
	switch {
	case !fits && t.try:
		out.SetNull(i)
	case !fits:
		return sqlerr.New(sqlerr.Data, "overflow: the sum does not fit in %s", t.result).
			WithHint("cast the values to DOUBLE or a wider DECIMAL, or use try_sum")
	case t.result.Layout() == vector.WideLayout:
		out.Wides[i] = value
	default:
		out.Words[i] = int64(value.LowBits())
	}
	return nil
}

func (s wideSum) bigInt() *big.Int {
	sum := big.NewInt(s.high)
	for _, word := range []uint64{s.middle, s.low} {
		sum.Add(sum.Lsh(sum, 64), new(big.Int).SetUint64(word))
	}
	return sum
}

// mean returns the sum times ten to the digits, over the count, rounded half away from zero.
func (s wideSum) mean(digits int32) (_ vector.Wide, fits bool) {
	factor := int64(decimal128.GetScaleMultiplier(int(digits)).LowBits())
	const small = 1 << 47
	if sum := int64(s.low); s.high == sum>>63 && int64(s.middle) == sum>>63 && -small < sum && sum < small {
		return decimal128.FromI64((2*sum*factor + (sum>>63|1)*s.count) / (2 * s.count)), true
	}
	mean := s.bigInt()
	half := big.NewInt(int64(mean.Sign()) * s.count)
	mean.Quo(mean.Add(mean.Mul(mean, big.NewInt(2*factor)), half), big.NewInt(2*s.count))
	if mean.BitLen() > 127 {
		return vector.Wide{}, false
	}
	return decimal128.FromBigInt(mean), true
}

func multiply(a, b floatSum) floatSum {
	switch {
	case a.count == 0:
		return b
	case b.count == 0:
		return a
	}
	return floatSum{a.sum * b.sum, 1}
}

func bindProduct(call Call) (*Bound, error) {
	params, err := call.doubles()
	return Monoid[floatSum]{Lift: liftFloats, Merge: Merging(multiply), Finish: total{}.finishFloats}.
		Bind(call, params, vector.Double.Type()), err
}
