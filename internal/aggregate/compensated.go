package aggregate

import "math"

func init() {
	values, logarithms := compensating(func(x float64) float64 { return x }), compensating(math.Log)
	declareStatistic("fsum(x)", "The sum as a DOUBLE, corrected for rounding.", 1, values,
		func(c compensated) (float64, bool) { return c.total(), c.n > 0 }, []string{"kahan_sum", "sumkahan"})
	declareStatistic("favg(x)", "The mean as a DOUBLE, corrected for rounding.", 1, values,
		func(c compensated) (float64, bool) { return c.total() / c.n, c.n > 0 }, nil)
	declareStatistic("geomean(x)", "The geometric mean; NaN if a value is negative.", 1, logarithms,
		func(c compensated) (float64, bool) { return math.Exp(c.total() / c.n), c.n > 0 }, []string{"geometric_mean"})
}

// compensated is a sum of n values, with what rounding took from it (Knuth's two-sum).
type compensated struct{ n, sum, lost float64 }

func mergeCompensated(a, b compensated) compensated {
	sum := a.sum + b.sum
	fromB := sum - a.sum
	return compensated{a.n + b.n, sum, a.lost + b.lost + ((a.sum - (sum - fromB)) + (b.sum - fromB))}
}

func (c compensated) total() float64 {
	if math.IsInf(c.sum, 0) { // which makes lost NaN
		return c.sum
	}
	return c.sum + c.lost
}

func compensating(term func(float64) float64) Monoid[compensated] {
	return Monoid[compensated]{Merge: Merging(mergeCompensated), Lift: func(rows Rows, lo int, states []compensated) {
		for i, x := range rows.Args[0].Floats()[lo : lo+len(states)] {
			states[i] = compensated{n: 1, sum: term(x)}
		}
	}}
}
