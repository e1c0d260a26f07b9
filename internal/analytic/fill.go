package analytic

import "github.com/winsql/winsql/internal/vector"

func init() {
	declare("fill(x)", "The value, or where it is null a linear interpolation along the order key between the values around it.",
		Function{MinArgs: 1, MaxArgs: 1, Bind: bindFill})
}

const measurable = "a number, a date, a timestamp or an interval"

func isMeasurable(t vector.Type) bool {
	return t.IsNumeric() || t.IsTemporal() || t.Kind == vector.Interval
}

func bindFill(call Call) (*Bound, error) {
	t, err := call.number(0)
	if err == nil {
		_, err = call.key(measurable, isMeasurable)
	}
	return &Bound{Params: []vector.Type{t}, Result: t, UsesKey: true, NewEvaluator: func() Evaluator { return new(fill) }}, err
}

type fill struct {
	job      Job
	values   *vector.Vector
	expanded vector.Vector
	known    present
}

func (e *fill) Load(job Job) error {
	e.job, e.values = job, job.Args[0].Expand(job.Len, &e.expanded)
	e.known.load(job.Len, e.values, job.Key)
	return nil
}

// between returns how far apart the keys of two rows are, in units of the key's last digit.
func between(key *vector.Vector, a, b int) float64 {
	switch key.Type.Layout() {
	case vector.FloatLayout:
		return max(key.Floats()[b]-key.Floats()[a], key.Floats()[a]-key.Floats()[b])
	case vector.WideLayout:
		return key.Wides[b].Sub(key.Wides[a]).Abs().ToFloat64(0)
	}
	return float64(uint64(max(key.Words[a], key.Words[b]) - min(key.Words[a], key.Words[b])))
}

func (e *fill) Evaluate(r *Request, out *vector.Vector) error {
	out.Reset(e.values.Type, 0)
	out.Append(e.values, r.Lo, r.Hi)
	if out.Nulls == nil {
		return nil
	}
	key, xs, results := e.job.Key, e.values.Floats(), out.Floats()
	e.job.Partitions.Each(r.Lo, r.Hi, func(start, end, from, to int) {
		for row := range e.values.NullRows(from, to) {
			next := e.known.before[row]
			if next == e.known.before[start] || next == e.known.before[end] || key.IsNull(row) {
				continue
			}
			a, b := int(e.known.rows[next-1]), int(e.known.rows[next])
			results[row-r.Lo], out.Nulls[row-r.Lo] = xs[a], false
			if gone := between(key, a, row); gone > 0 && xs[a] != xs[b] {
				results[row-r.Lo] += float64((xs[b] - xs[a]) * (gone / between(key, a, b)))
			}
		}
	})
	return nil
}

func (e *fill) Settled() int {
	if known := e.known.rows; len(known) > 0 && !e.job.Key.IsNull(e.job.Len-1) {
		return int(known[len(known)-1]) + 1
	}
	return e.job.Len
}

func (e *fill) Needs(row int) int {
	if count := e.known.before[row]; count > 0 {
		return int(e.known.rows[count-1])
	}
	return row
}

func (e *fill) Drop(int) {}
