package analytic

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("ema(x, alpha)", "The exponential moving average: alpha times x, plus 1 - alpha times the average before. A null leaves it as it was.",
		Function{MinArgs: 2, MaxArgs: 2, Bind: bindEMA})
}

func bindEMA(call Call) (*Bound, error) {
	bound := &Bound{Params: make([]vector.Type, 2), Result: vector.Double.Type(), NewEvaluator: func() Evaluator { return new(ema) }}
	for arg := range bound.Params {
		var err error
		if bound.Params[arg], err = call.number(arg); err != nil {
			return nil, err
		}
	}
	if literal := call.Args[1].Literal; literal != nil {
		alpha, err := function.Convert(vector.Constant(*literal, 1), vector.Double.Type(), new(vector.Vector))
		if err != nil {
			return nil, err
		}
		return bound, checkAlphas(alpha)
	}
	return bound, nil
}

func checkAlphas(alphas *vector.Vector) error {
	for i, alpha := range alphas.Floats() {
		if alphas.IsNull(i) || !(alpha > 0 && alpha <= 1) {
			return sqlerr.New(sqlerr.Data, "the alpha of ema must be above 0 and at most 1, not %s", alphas.Value(i))
		}
	}
	return nil
}

type ema struct {
	running
	expanded vector.Vector
}

func (e *ema) Load(job Job) error {
	if err := checkAlphas(job.Args[1].Vector); err != nil {
		return err
	}
	values, alphas := job.Args[0].Expand(job.Len, &e.expanded), job.Args[1].Floats()
	e.results.Reset(vector.Double.Type(), job.Len)
	xs, results := values.Floats(), e.results.Floats()
	job.Partitions.Each(0, job.Len, func(start, end, _, _ int) {
		var average float64
		if e.seed != nil && !e.seed.Null {
			average = e.seed.Float()
		} else {
			for ; start < end && values.IsNull(start); start++ {
				e.results.SetNull(start)
			}
			if start == end {
				return
			}
			average = xs[start]
		}
		results[start] = average
		for row := start + 1; row < end; row++ {
			if alpha := alphas[job.Args[1].Row(row)]; alpha == 1 && !values.IsNull(row) {
				average = xs[row]
			} else if !values.IsNull(row) {
				average = float64(alpha*xs[row]) + float64((1-alpha)*average)
			}
			results[row] = average
		}
	})
	return nil
}
