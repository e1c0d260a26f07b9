package analytic

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("session_id(gap)", "The number, from 1, of the row's run; a new run starts where the order key moves by more than gap.",
		Function{MinArgs: 1, MaxArgs: 1, Bind: bindSession})
}

// gapDigits is the scale at which a gap meets a key that is an integer or a decimal.
const gapDigits = 18

func bindSession(call Call) (*Bound, error) {
	key, err := call.key(measurable, isMeasurable)
	if err != nil {
		return nil, err
	}
	gap := call.Args[0].Type
	switch t := key.Type; {
	case gap.Kind == vector.Interval && (t.IsTemporal() || t.Kind == vector.Interval && t.CountsMonths() == gap.CountsMonths()):
	case gap.IsNumeric() && t.Kind == vector.Double:
		gap = t
	case gap.IsInteger() && (t.IsInteger() || t.Kind == vector.Date):
	case gap.IsNumeric() && (t.IsNumeric() || t.Kind == vector.Date):
		gap = vector.DecimalOf(vector.MaxPrecision, max(gapDigits, int(t.Scale)))
	default:
		return nil, sqlerr.New(sqlerr.Type, "the gap of session_id is %s, which does not measure an order key of %s", gap, t).
			WithHint("use an INTERVAL for times and a number for numbers")
	}
	if literal := call.Args[0].Literal; literal != nil {
		gaps, err := function.Convert(vector.Constant(*literal, 1), gap, new(vector.Vector))
		if err == nil {
			err = checkGaps(gaps)
		}
		if err != nil {
			return nil, err
		}
	}
	return &Bound{
		Params: []vector.Type{gap}, Result: vector.BigInt.Type(), UsesKey: true,
		NewEvaluator: func() Evaluator { return new(sessions) },
	}, nil
}

func checkGaps(gaps *vector.Vector) error {
	zero := vector.New(gaps.Type, 1)
	for i := range gaps.Len() {
		if vector.Compare(gaps, i, zero, 0) < 0 {
			return sqlerr.New(sqlerr.Data, "the gap of session_id must not be negative or NULL")
		}
	}
	return nil
}

type sessions struct {
	running
	job    Job
	scaled []vector.Wide
}

func (e *sessions) Load(job Job) error {
	if err := checkGaps(job.Args[0].Vector); err != nil {
		return err
	}
	e.job = job
	e.results.Reset(vector.BigInt.Type(), job.Len)
	ids, key := e.results.Words, job.Key
	e.markBreaks(ids)
	job.Partitions.Each(0, job.Len, func(start, end, _, _ int) {
		if ids[start] = 1; e.seed != nil {
			ids[start] = e.seed.Word
		}
		for row := start + 1; row < end; row++ {
			if key.IsNull(row) || key.IsNull(row-1) {
				ids[row] = vector.Bit(key.Nulls[row] != key.Nulls[row-1])
			}
			ids[row] += ids[row-1]
		}
	})
	return nil
}

// markBreaks sets breaks[row] to 1 where the key moves by more than the gap from the row before.
func (e *sessions) markBreaks(breaks []int64) {
	key, gap := e.job.Key, e.job.Args[0]
	switch {
	case key.Type.Kind == vector.Double:
		for row := 1; row < len(breaks); row++ {
			within := between(key, row-1, row) <= gap.Floats()[gap.Row(row)] || vector.Compare(key, row-1, key, row) == 0
			breaks[row] = vector.Bit(!within)
		}
	case gap.Type.Kind == vector.Decimal:
		// Keys are whole numbers of their last digit, so the fraction of a gap cannot matter.
		e.scaled = e.scaled[:0]
		for _, wide := range gap.Wides {
			e.scaled = append(e.scaled, wide.ReduceScaleBy(int32(gap.Type.Scale-key.Type.Scale), false))
		}
		for row := 1; row < len(breaks); row++ {
			moved := key.Unscaled(row).Sub(key.Unscaled(row - 1)).Abs()
			breaks[row] = vector.Bit(moved.Sign() < 0 || moved.Greater(e.scaled[gap.Row(row)]))
		}
	case gap.Type.CountsMonths() && key.Type.IsTemporal():
		for row := 1; row < len(breaks); row++ {
			a, b := key.Words[row-1], key.Words[row]
			limit, ok := AddMonths(min(a, b), key.Type.Kind == vector.Date, gap.Words[gap.Row(row)])
			breaks[row] = vector.Bit(ok && max(a, b) > limit)
		}
	default:
		days := key.Type.Kind == vector.Date && gap.Type.Kind == vector.Interval
		for row := 1; row < len(breaks); row++ {
			a, b, limit := key.Words[row-1], key.Words[row], gap.Words[gap.Row(row)]
			if days {
				limit /= vector.MicrosPerDay
			}
			breaks[row] = vector.Bit(uint64(max(a, b)-min(a, b)) > uint64(limit))
		}
	}
}
