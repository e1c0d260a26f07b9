package aggregate

import (
	"math"

	"github.com/winsql/winsql/internal/vector"
)

// The statistics here merge means and sums of powers of deviations (Chan, Golub and LeVeque; Pébay),
// which keeps their digits where sums of squares would cancel.

func init() {
	declareSpread("var_samp(x)", "The sample variance.", func(s spread) (float64, bool) { return s.squares / (s.n - 1), s.n > 1 }, "variance")
	declareSpread("var_pop(x)", "The population variance.", func(s spread) (float64, bool) { return s.squares / s.n, s.n > 0 })
	declareSpread("stddev_samp(x)", "The sample standard deviation.",
		func(s spread) (float64, bool) { return math.Sqrt(s.squares / (s.n - 1)), s.n > 1 }, "stddev", "std")
	declareSpread("stddev_pop(x)", "The population standard deviation.",
		func(s spread) (float64, bool) { return math.Sqrt(s.squares / s.n), s.n > 0 })
	declareSpread("sem(x)", "The standard error of the mean, from the population standard deviation.",
		func(s spread) (float64, bool) { return math.Sqrt(s.squares/s.n) / math.Sqrt(s.n), s.n > 0 })

	declareShape("skewness(x)", "The population skewness.",
		func(s shape) float64 { return math.Sqrt(s.n) * s.cubes / math.Sqrt(s.squares*s.squares*s.squares) })
	declareShape("kurtosis(x)", "The population excess kurtosis.",
		func(s shape) float64 { return s.n*s.fourths/(s.squares*s.squares) - 3 }, "kurtosis_pop")

	declarePair("covar_samp(y, x)", "The sample covariance.", func(p pair) (float64, bool) { return p.products / (p.x.n - 1), p.x.n > 1 })
	declarePair("covar_pop(y, x)", "The population covariance.", func(p pair) (float64, bool) { return p.products / p.x.n, true })
	declarePair("corr(y, x)", "Pearson's correlation; null if either does not vary.", func(p pair) (float64, bool) {
		return p.products / math.Sqrt(p.x.squares*p.y.squares), p.x.squares != 0 && p.y.squares != 0
	})
	declarePair("regr_avgx(y, x)", "The mean of x where neither is null.", func(p pair) (float64, bool) { return p.x.mean, true })
	declarePair("regr_avgy(y, x)", "The mean of y where neither is null.", func(p pair) (float64, bool) { return p.y.mean, true })
	declarePair("regr_sxx(y, x)", "The sum of squared deviations of x.", func(p pair) (float64, bool) { return p.x.squares, true })
	declarePair("regr_syy(y, x)", "The sum of squared deviations of y.", func(p pair) (float64, bool) { return p.y.squares, true })
	declarePair("regr_sxy(y, x)", "The sum of products of deviations.", func(p pair) (float64, bool) { return p.products, true })
	declarePair("regr_slope(y, x)", "The slope of the least-squares line.",
		func(p pair) (float64, bool) { return p.products / p.x.squares, p.x.squares != 0 })
	declarePair("regr_intercept(y, x)", "The intercept of the least-squares line.",
		func(p pair) (float64, bool) { return p.y.mean - p.products/p.x.squares*p.x.mean, p.x.squares != 0 })
	declarePair("regr_r2(y, x)", "The coefficient of determination of the least-squares line.", func(p pair) (float64, bool) {
		if p.y.squares == 0 {
			return 1, p.x.squares != 0
		}
		return p.products * p.products / (p.x.squares * p.y.squares), p.x.squares != 0
	})
}

// declareStatistic registers a DOUBLE function of a state, which is null where result is not ok.
func declareStatistic[S any](signature, help string, args int, m Monoid[S], result func(S) (_ float64, ok bool), aliases []string) {
	m.Finish = func(states []S, out *vector.Vector) error {
		results := out.Floats()
		for i, state := range states {
			var ok bool
			if results[i], ok = result(state); !ok {
				out.SetNull(i)
			}
		}
		return nil
	}
	declare(signature, help, args, args, func(call Call) (*Bound, error) {
		params, err := call.doubles()
		return m.Bind(call, params, vector.Double.Type()), err
	}, aliases...)
}

type spread struct{ n, mean, squares float64 }

// spreadOf gives an infinity a spread of NaN.
func spreadOf(x float64) spread { return spread{1, x, x * 0} }

func mergeSpreads(a, b spread) spread {
	n, delta := a.n+b.n, b.mean-a.mean
	step := delta * (b.n / max(n, 1))
	return spread{n, a.mean + step, a.squares + b.squares + step*a.n*delta}
}

var spreading = Monoid[spread]{Merge: Merging(mergeSpreads), Lift: func(rows Rows, lo int, states []spread) {
	for i, x := range rows.Args[0].Floats()[lo : lo+len(states)] {
		states[i] = spreadOf(x)
	}
}}

func declareSpread(signature, help string, result func(spread) (float64, bool), aliases ...string) {
	declareStatistic(signature, help, 1, spreading, result, aliases)
}

type shape struct {
	spread
	cubes, fourths float64
}

func mergeShapes(a, b shape) shape {
	delta := b.mean - a.mean
	step := delta / max(a.n+b.n, 1)
	cross := a.n * b.n * delta * step
	return shape{
		mergeSpreads(a.spread, b.spread),
		a.cubes + b.cubes + cross*step*(a.n-b.n) + 3*step*(a.n*b.squares-b.n*a.squares),
		a.fourths + b.fourths + cross*step*step*(a.n*a.n-a.n*b.n+b.n*b.n) +
			6*step*step*(a.n*a.n*b.squares+b.n*b.n*a.squares) + 4*step*(a.n*b.cubes-b.n*a.cubes),
	}
}

var shaping = Monoid[shape]{Merge: Merging(mergeShapes), Lift: func(rows Rows, lo int, states []shape) {
	for i, x := range rows.Args[0].Floats()[lo : lo+len(states)] {
		states[i] = shape{spread: spreadOf(x)}
	}
}}

func declareShape(signature, help string, result func(shape) float64, aliases ...string) {
	declareStatistic(signature, help, 1, shaping, func(s shape) (float64, bool) { return result(s), s.squares != 0 }, aliases)
}

type pair struct {
	y, x     spread
	products float64
}

func mergePairs(a, b pair) pair {
	weight := a.x.n * b.x.n / max(a.x.n+b.x.n, 1)
	return pair{mergeSpreads(a.y, b.y), mergeSpreads(a.x, b.x), a.products + b.products + weight*(b.x.mean-a.x.mean)*(b.y.mean-a.y.mean)}
}

var pairing = Monoid[pair]{Merge: Merging(mergePairs), Lift: func(rows Rows, lo int, states []pair) {
	ys, xs := rows.Args[0].Floats()[lo:], rows.Args[1].Floats()[lo:]
	for i := range states {
		states[i] = pair{spreadOf(ys[i]), spreadOf(xs[i]), 0 * ys[i] * xs[i]}
	}
}}

func declarePair(signature, help string, result func(pair) (float64, bool)) {
	declareStatistic(signature, help, 2, pairing, func(p pair) (float64, bool) {
		value, ok := result(p)
		return value, ok && p.x.n > 0
	}, nil)
}
