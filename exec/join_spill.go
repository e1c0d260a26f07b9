package exec

// A join whose table does not fit numbers the rows of both inputs and splits them by the hash of
// their keys, so that rows which match land in the same part. Each worker joins one part at a time in
// memory, and a sort by the two numbers restores the order that the join promises.

import (
	"slices"
	"sync"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

const (
	minPartBytes = 4 << 20
	maxJoinParts = 4096
	// splitBufferRows is how many rows a worker holds, over all parts, before it spools them.
	splitBufferRows = 1 << 16
)

func (q *query) joinSpilled(whole *join, side *buildSide) (stage, error) {
	leftNumber, rightNumber := &plan.Column{Type: vector.BigInt.Type()}, &plan.Column{Type: vector.BigInt.Type()}
	order := []plan.SortKey{{Column: leftNumber, NullsLast: true}}
	node := *whole.Join
	node.Output = append(slices.Clip(node.Output), leftNumber)
	if node.Kind.Pairs() {
		node.Output, order = append(node.Output, rightNumber), append(order, plan.SortKey{Column: rightNumber})
	}
	j := &join{Join: &node, left: append(slices.Clip(whole.left), leftNumber), held: append(slices.Clip(whole.held), rightNumber)}

	partBytes := max(minPartBytes, q.Memory.Limit()/int64(8*q.Threads))
	n := int(min(side.bytes/partBytes+2, maxJoinParts))
	spool := q.Memory.NewSpool()
	defer spool.Close()
	heldKeys := make([]plan.Expr, len(j.Keys))
	for i, key := range j.heldKeys() {
		heldKeys[i] = key
	}
	rights, err := q.split(&plan.Number{Input: &started{side.rows.replay(), whole.held}, Output: rightNumber}, heldKeys, n, spool)
	if err != nil {
		return stage{}, err
	}
	lefts, err := q.split(&plan.Number{Input: j.Left, Output: leftNumber}, j.leftKeys(), n, spool)
	if err != nil {
		return stage{}, err
	}
	parts := stage{pieces: n, operator: func() operator {
		return &partOperator{query: q.alone(), join: j, lefts: lefts, rights: rights}
	}}
	return q.start(&plan.Sort{Input: &started{parts, j.Output}, Keys: order, Output: whole.Output})
}

// split runs a node and divides its rows, in no fixed order, into n parts by the hash of keys.
func (q *query) split(node plan.Node, keys []plan.Expr, n int, spool *memory.Spool) ([]spooled, error) {
	parts := make([]spooled, n)
	for p := range parts {
		parts[p].spool = spool
	}
	var mu sync.Mutex
	flush := func(p int, buffer *vector.Batch) error {
		kept, err := spool.Spill(buffer)
		buffer.Clear()
		mu.Lock()
		defer mu.Unlock()
		parts[p].batches, parts[p].rows = append(parts[p].batches, kept), parts[p].rows+kept.Len
		return err
	}
	type splitting struct {
		hashtable.Splitter
		keys     projection
		gathered vector.Batch
		buffers  []vector.Batch
	}
	workers := make([]*splitting, q.Threads)
	err := q.drain(node, func(worker, _ int, batch *vector.Batch) error {
		if workers[worker] == nil {
			workers[worker] = &splitting{keys: q.projection(keys, node.Columns()), buffers: make([]vector.Batch, n)}
			workers[worker].Seed = 1
		}
		w := workers[worker]
		values, err := w.keys.project(batch)
		if err != nil {
			return err
		}
		for p, rows := range w.Split(values.Columns, n) {
			if len(rows) == 0 {
				continue
			}
			w.gathered.Gather(batch, rows)
			if w.buffers[p].Append(&w.gathered, 0, len(rows)); w.buffers[p].Len*n >= splitBufferRows {
				if err := flush(p, &w.buffers[p]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return parts, q.For(n, func(_, p int) error {
		for _, w := range workers {
			if w != nil && w.buffers[p].Len > 0 {
				if err := flush(p, &w.buffers[p]); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// partOperator joins the part that is its piece.
type partOperator struct {
	query         *query
	join          *join
	lefts, rights []spooled
	stage         stage
	rows          *inOrder
}

func (op *partOperator) Open(part int) error {
	op.Close()
	q := op.query
	side := buildSide{rows: &op.rights[part]}
	if err := side.measure(q, op.join); err != nil {
		return err
	}
	table, err := newJoinTable(q, op.join, side.rows, q.Memory.Open(), side.bytes)
	if err != nil {
		return err
	}
	joined, err := q.joinInMemory(op.join, op.lefts[part].replay().wrap(q.sliced), table, op.join.NullAware)
	if err != nil {
		table.close()
		return err
	}
	op.stage, op.rows = joined.releasing(table.close), joined.inOrder(q)
	return nil
}

func (op *partOperator) Next() (*vector.Batch, error) { return op.rows.next() }

func (op *partOperator) Close() {
	if op.rows != nil {
		op.rows.close()
		op.stage.close()
		op.rows = nil
	}
}
