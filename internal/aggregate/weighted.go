package aggregate

func init() {
	declareStatistic("weighted_avg(x, weight)", "The weighted mean where neither is null; null if the weights add up to 0.", 2, weighting,
		func(w weighted) (float64, bool) { return w.products / w.weights, w.weights != 0 }, []string{"wavg"})
}

type weighted struct{ products, weights float64 }

var weighting = Monoid[weighted]{
	Merge: Merging(func(a, b weighted) weighted { return weighted{a.products + b.products, a.weights + b.weights} }),
	Lift: func(rows Rows, lo int, states []weighted) {
		xs, weights := rows.Args[0].Floats()[lo:], rows.Args[1].Floats()[lo:]
		for i := range states {
			states[i] = weighted{xs[i] * weights[i], weights[i]}
		}
	},
}
