package exec

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// Profile collects what EXPLAIN ANALYZE shows. Its zero value is ready.
type Profile struct {
	mu    sync.Mutex
	nodes map[plan.Node]*measure
}

type measure struct{ rows, nanos atomic.Int64 }

// Of returns the rows that a node gave and the time spent in it and its inputs. Blocking work counts
// by the clock; the time to pull batches is summed over the workers.
func (p *Profile) Of(node plan.Node) (rows int64, elapsed time.Duration) {
	m := p.measure(node)
	return m.rows.Load(), time.Duration(m.nanos.Load())
}

func (p *Profile) measure(node plan.Node) *measure {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.nodes == nil {
		p.nodes = map[plan.Node]*measure{}
	}
	if p.nodes[node] == nil {
		p.nodes[node] = new(measure)
	}
	return p.nodes[node]
}

func (m *measure) since(start time.Time) { m.nanos.Add(int64(time.Since(start))) }

func (p *Profile) observe(node plan.Node, start func() (stage, error)) (stage, error) {
	m := p.measure(node)
	defer m.since(time.Now())
	s, err := start()
	return s.wrap(func(input operator) operator { return &observedOperator{input, m} }), err
}

type observedOperator struct {
	operator
	*measure
}

func (op *observedOperator) Open(piece int) error {
	defer op.since(time.Now())
	return op.operator.Open(piece)
}

func (op *observedOperator) Next() (*vector.Batch, error) {
	defer op.since(time.Now())
	batch, err := op.operator.Next()
	if batch != nil {
		op.rows.Add(int64(batch.Len))
	}
	return batch, err
}

// now reads the clock only if there is a profile.
func (p *Profile) now() time.Time {
	if p == nil {
		return time.Time{}
	}
	return time.Now()
}
