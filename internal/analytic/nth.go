package analytic

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("nth_value(x, n)", "The value of the nth row of the frame, from its first row or FROM LAST.",
		Function{MinArgs: 2, MaxArgs: 2, TakesIgnoreNulls: true, TakesFromLast: true, TakesOrder: true, Bind: bindNth})
}

func bindNth(call Call) (*Bound, error) {
	n, err := call.integer(1, "position")
	if err == nil {
		err = call.refuseBelowOne(1, "position")
	}
	return &Bound{
		Params: []vector.Type{call.Args[0].Type, n}, Result: call.Args[0].Type, UsesFrame: true,
		NewEvaluator: func() Evaluator {
			return &nth{offset: offset{ignoreNulls: call.IgnoreNulls}, fromLast: call.FromLast, ranked: ranked{orders: call.Order}}
		},
	}, err
}

type nth struct {
	offset
	fromLast bool
	ranked   ranked
}

func (e *nth) Load(job Job) error {
	e.load(job)
	e.loadPresent()
	if len(e.ranked.orders) == 0 {
		return nil
	}
	return e.ranked.load(job, &e.present)
}

func (e *nth) Evaluate(r *Request, out *vector.Vector) error {
	r.rows = memory.Sized(r.rows, r.Hi-r.Lo)
	for i := range r.rows {
		r.rows[i] = readNull
		spans, size := e.present.spans(r.Frames, i)
		n, ok := e.job.Args[1].At(r.Lo + i)
		if !ok || n < 1 || n > int64(size) {
			continue
		}
		k := int32(n) - 1
		if e.fromLast {
			k = size - 1 - k
		}
		if len(e.ranked.orders) > 0 {
			r.rows[i] = e.ranked.nth(spans, k)
			continue
		}
		part := 0
		for ; k >= spans[part].Hi-spans[part].Lo; part++ {
			k -= spans[part].Hi - spans[part].Lo
		}
		r.rows[i] = e.present.rows[spans[part].Lo+k]
	}
	out.Gather(e.values, r.rows)
	return nil
}
