package analytic

import "github.com/winsql/winsql/internal/vector"

// running serves a function whose result follows from that of the row before. Load computes them all.
type running struct {
	results vector.Vector
	seed    *vector.Value // of a partition that is streamed: the result for the job's first row
}

func (e *running) Evaluate(r *Request, out *vector.Vector) error {
	out.View(&e.results, r.Lo, r.Hi)
	return nil
}

func (e *running) Settled() int      { return e.results.Len() }
func (e *running) Needs(row int) int { return max(0, row-1) }
func (e *running) Drop(row int)      { e.seed = new(e.results.Value(row)) }
