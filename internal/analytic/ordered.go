package analytic

import (
	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// ranked serves the functions that have an ORDER BY among their arguments. They see the rows of each
// frame in that order instead of the window's, with ties in the window's order.
type ranked struct {
	orders  []aggregate.Order
	keys    []order.Key
	sorter  order.Sorter
	sorted  []int32 // the rows that count, in order
	places  []int32 // for each row, how many rows that count come before it in order
	wavelet *order.Wavelet
}

func (r *ranked) load(job Job, p *present) error {
	const rowBytes = 48
	if err := job.Memory.Reserve(int64(job.Len)*rowBytes, "a window function with its own ORDER BY"); err != nil {
		return err
	}
	r.keys = aggregate.Keys(r.orders, job.Order)
	r.sorted, r.places = r.sorted[:0], memory.Sized(r.places, job.Len)
	sequence := make([]int32, len(p.rows))
	all, err := r.sorter.Rows(job.Sort, r.keys, job.Len)
	if err != nil {
		return err
	}
	for _, row := range all {
		if r.places[row] = int32(len(r.sorted)); p.before[row+1] > p.before[row] {
			sequence[p.before[row]], r.sorted = r.places[row], append(r.sorted, row)
		}
	}
	r.wavelet = order.NewWavelet(sequence)
	return nil
}

// nth returns the row of spans that has k before it in order.
func (r *ranked) nth(spans [3]order.Span, k int32) int32 { return r.sorted[r.wavelet.Select(spans, k)] }

// framedRanks ranks a row among those of its frame.
type framedRanks struct {
	rankFunction
	ranked
	job     Job
	present present
	finder  order.RunFinder
	ties    order.Runs
}

func (e *framedRanks) Load(job Job) error {
	e.job = job
	e.present.load(job.Len)
	if err := e.load(job, &e.present); err != nil {
		return err
	}
	e.ties = append(e.finder.Append(e.ties[:0], e.keys, e.sorted, 0, job.Len), int32(job.Len))
	return nil
}

func (e *framedRanks) Evaluate(r *Request, out *vector.Vector) error {
	out.Reset(e.result(), r.Hi-r.Lo)
	for i := range out.Len() {
		spans, size := e.present.spans(r.Frames, i)
		p, place := places{count: 1, size: int(size)}, e.places[r.Lo+i]
		if e.peers {
			tie := e.ties.Find(int(place))
			p.first, p.end = int(e.wavelet.CountBelow(spans, e.ties[tie])), int(e.wavelet.CountBelow(spans, e.ties[tie+1]))
		} else {
			p.row = int(e.wavelet.CountBelow(spans, place))
		}
		if err := e.write(p, &e.job, r.Lo+i, out, i); err != nil {
			return err
		}
	}
	return nil
}

// byOrder is LAG or LEAD among the rows of the frame.
type byOrder struct {
	offset
	ranked ranked
}

func (e *byOrder) Load(job Job) error {
	e.load(job)
	e.loadPresent()
	return e.ranked.load(job, &e.present)
}

func (e *byOrder) Evaluate(r *Request, out *vector.Vector) error {
	r.rows = memory.Sized(r.rows, r.Hi-r.Lo)
	for i := range r.rows {
		row := r.Lo + i
		distance, ok := e.distance(row)
		spans, size := e.present.spans(r.Frames, i)
		place := e.ranked.places[row]
		if distance > 0 {
			place += e.present.before[row+1] - e.present.before[row]
		}
		k := int(e.ranked.wavelet.CountBelow(spans, place)) + distance - int(vector.Bit(distance > 0))
		switch {
		case !ok:
			r.rows[i] = readNull
		case distance == 0:
			r.rows[i] = int32(row)
		case k < 0 || k >= int(size):
			r.rows[i] = readDefault
		default:
			r.rows[i] = e.ranked.nth(spans, int32(k))
		}
	}
	e.read(r, out)
	return nil
}
