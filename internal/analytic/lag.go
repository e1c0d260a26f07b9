package analytic

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("lag(x [, offset [, default]])",
		"The value offset rows earlier, or an INTERVAL earlier along the order key; the default where there is no such row.", offsetFunction(-1))
	declare("lead(x [, offset [, default]])",
		"The value offset rows later, or an INTERVAL later along the order key; the default where there is no such row.", offsetFunction(1))
}

func offsetFunction(direction int64) Function {
	return Function{MinArgs: 1, MaxArgs: 3, TakesIgnoreNulls: true, TakesOrder: true, Bind: func(call Call) (_ *Bound, err error) {
		result, err := valueType(call)
		if err != nil {
			return nil, err
		}
		base := offset{direction: direction, ignoreNulls: call.IgnoreNulls}
		bound := &Bound{Params: []vector.Type{result, vector.BigInt.Type(), result}[:len(call.Args)], Result: result}
		if len(call.Args) > 1 && call.Args[1].Type.Kind == vector.Interval {
			return bindByTime(call, base, bound)
		}
		if len(call.Args) > 1 {
			_, err = call.integer(1, "offset")
		}
		bound.NewEvaluator = func() Evaluator { return &byRows{offset: base} }
		if len(call.Order) > 0 {
			bound.UsesFrame = true
			bound.NewEvaluator = func() Evaluator { return &byOrder{offset: base, ranked: ranked{orders: call.Order}} }
		}
		return bound, err
	}}
}

// valueType returns the type at which the value and the default meet.
func valueType(call Call) (vector.Type, error) {
	value := call.Args[0].Type
	if len(call.Args) < 3 || value.Kind == vector.String {
		return value, nil
	}
	fallback := call.Args[2]
	if value.Kind != vector.Null && fallback.Type.Kind == vector.String && (fallback.Literal != nil || fallback.Parameter != nil) {
		return value, nil
	}
	common, err := function.CommonType(value, fallback.Type)
	if err != nil {
		return common, typeError("the default of %s is %s, which does not fit a value of %s", call.Name, fallback.Type, value)
	}
	return common, nil
}

// What a row of the result reads, if not another row.
const (
	readNull    = -1
	readDefault = -2
)

// offset is what all forms of LAG and LEAD share.
type offset struct {
	direction   int64
	ignoreNulls bool

	job      Job
	values   *vector.Vector
	expanded vector.Vector
	present  present
}

func (o *offset) load(job Job) {
	o.job, o.values = job, job.Args[0].Expand(job.Len, &o.expanded)
}

func (o *offset) loadPresent() {
	if o.ignoreNulls {
		o.present.load(o.job.Len, o.values)
	} else {
		o.present.load(o.job.Len)
	}
}

// distance returns how many rows on a row looks, held to what could still be a row.
func (o *offset) distance(row int) (rows int, ok bool) {
	if len(o.job.Args) < 2 {
		return int(o.direction), true
	}
	const beyond = 1 << 32
	word, ok := o.job.Args[1].At(row)
	return int(o.direction * max(-beyond, min(word, beyond))), ok
}

// read sets out from the rows of the request.
func (o *offset) read(r *Request, out *vector.Vector) {
	out.Gather(o.values, r.rows)
	if len(o.job.Args) == 3 {
		r.edges = r.edges[:0]
		for i, row := range r.rows {
			if row == readDefault {
				r.edges = append(r.edges, int32(i))
			}
		}
		o.fillEdges(r, out)
	}
}

// fillEdges gives the default to the results at r.edges.
func (o *offset) fillEdges(r *Request, out *vector.Vector) {
	if len(r.edges) == 0 {
		return
	}
	if len(o.job.Args) < 3 {
		nulls := out.MakeNulls()
		for _, edge := range r.edges {
			nulls[edge] = true
		}
		return
	}
	fallback := o.job.Args[2]
	r.rows = memory.Sized(r.rows, len(r.edges))
	for i, edge := range r.edges {
		r.rows[i] = int32(fallback.Row(r.Lo + int(edge)))
	}
	r.scratch.Gather(fallback.Vector, r.rows)
	out.Scatter(&r.scratch, r.edges)
}

// byRows is LAG or LEAD by a number of rows.
type byRows struct {
	offset
	fixed    bool // all rows look the same distance
	skipping bool // there are nulls to skip
}

func (e *byRows) Load(job Job) error {
	e.load(job)
	e.fixed = len(job.Args) < 2 || job.Args[1].Constant && !job.Args[1].IsNull(0)
	if e.skipping = e.ignoreNulls && e.values.HasNulls(); e.skipping {
		e.loadPresent()
	}
	return nil
}

func (e *byRows) Evaluate(r *Request, out *vector.Vector) error {
	if distance, _ := e.distance(0); e.fixed && !e.skipping && max(distance, -distance) < e.job.Len {
		e.shift(r, distance, out)
		return nil
	}
	r.rows = memory.Sized(r.rows, r.Hi-r.Lo)
	e.job.Partitions.Each(r.Lo, r.Hi, func(start, end, from, to int) {
		rows := r.rows[from-r.Lo : to-r.Lo]
		if distance, _ := e.distance(0); e.fixed {
			e.locate(rows, from, distance, start, end)
			return
		}
		for i := range rows {
			rows[i] = readNull
			if distance, ok := e.distance(from + i); ok {
				e.locate(rows[i:i+1], from+i, distance, start, end)
			}
		}
	})
	e.read(r, out)
	return nil
}

// locate finds what the rows from first on read, in the partition from start to end.
func (e *byRows) locate(rows []int32, first, distance, start, end int) {
	if !e.skipping || distance == 0 {
		for i := range rows {
			if rows[i] = int32(first + i + distance); uint(first+i+distance-start) >= uint(end-start) {
				rows[i] = readDefault
			}
		}
		return
	}
	before, present := e.present.before[first:], e.present.rows
	if distance > 0 {
		before, distance = before[1:], distance-1
	}
	lo, hi := int(e.present.before[start]), int(e.present.before[end])
	for i, count := range before[:len(rows)] {
		rows[i] = readDefault
		if at := int(count) + distance; at >= lo && at < hi {
			rows[i] = present[at]
		}
	}
}

// shift copies the values as one run, and then mends the rows at the edge of each partition.
func (e *byRows) shift(r *Request, distance int, out *vector.Vector) {
	n := r.Hi - r.Lo
	lead, trail := min(n, max(0, -(r.Lo+distance))), min(n, max(0, r.Hi+distance-e.job.Len))
	out.Reset(e.values.Type, 0)
	// The rows that fall outside the job are all edges, so any values can stand in for them.
	out.Append(e.values, 0, lead)
	if lead+trail < n {
		out.Append(e.values, r.Lo+distance+lead, r.Hi+distance-trail)
	}
	out.Append(e.values, 0, trail)
	r.edges = r.edges[:0]
	e.job.Partitions.Each(r.Lo, r.Hi, func(start, end, from, to int) {
		if distance < 0 {
			to = min(to, start-distance)
		} else {
			from = max(from, end-distance)
		}
		for row := from; row < to; row++ {
			r.edges = append(r.edges, int32(row-r.Lo))
		}
	})
	e.fillEdges(r, out)
}

func (e *byRows) Settled() int {
	distance, _ := e.distance(0)
	switch {
	case !e.fixed:
		return 0
	case distance <= 0:
		return e.job.Len
	case !e.skipping:
		return max(0, e.job.Len-distance)
	case distance > len(e.present.rows):
		return 0
	}
	return int(e.present.rows[len(e.present.rows)-distance])
}

func (e *byRows) Needs(row int) int {
	distance, _ := e.distance(0)
	switch {
	case !e.fixed:
		return 0
	case distance >= 0:
		return row
	case !e.skipping:
		return max(0, row+distance)
	case e.present.before[row] == 0:
		return row
	}
	return int(e.present.rows[max(0, int(e.present.before[row])+distance)])
}

func (e *byRows) Drop(int) {}
