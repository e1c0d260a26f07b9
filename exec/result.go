package exec

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// Result is the rows of a running plan, in order. It is for one goroutine.
type Result struct {
	query    query
	computed vector.Dictionary
	kept     keeper
	stage    stage
	rows     *inOrder
}

// Run starts a plan, doing its blocking work. The caller closes the result.
func Run(env Environment, root plan.Node) (_ *Result, err error) {
	defer sqlerr.Recover(&err)
	r := new(Result)
	r.query = query{Environment: env, computed: &r.computed}
	r.query.kept = &r.kept
	if r.stage, err = r.query.start(root); err != nil {
		r.kept.close()
		return nil, err
	}
	r.rows = r.stage.inOrder(&r.query)
	return r, nil
}

// Next returns the next rows, or nil at the end. The batch is valid until the next call, except for
// vectors that are Stable. Its text may be coded.
func (r *Result) Next() (_ *vector.Batch, err error) {
	defer sqlerr.Recover(&err)
	if r.rows == nil {
		return nil, nil
	}
	return r.rows.next()
}

// Close stops the workers and frees everything. It may be called again.
func (r *Result) Close() {
	if r.rows != nil {
		r.rows.close()
		r.stage.close()
		r.kept.close()
		r.rows = nil
	}
}

// inOrder reads the pieces of a stage in order. The reader computes a piece itself if no worker has
// taken it yet, so a small result starts no goroutine. Other workers compute later pieces, a bounded
// way ahead.
type inOrder struct {
	query *query
	stage stage
	own   operator
	piece int  // the one being read
	open  bool // own is reading it

	taken   atomic.Int64
	queues  []chan handed // piece p is handed over through queue p mod len
	turns   chan struct{} // one token for each piece that workers may take
	spare   chan *vector.Batch
	current *vector.Batch
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// handed is a batch, an error, or, with neither, the end of a piece.
type handed struct {
	batch *vector.Batch
	err   error
}

// queueLength is the number of batches that a worker may hold ready for one piece.
const queueLength = 64

func (s stage) inOrder(q *query) *inOrder {
	q.Progress.Expect(s.pieces)
	return &inOrder{query: q, stage: s, piece: -1}
}

func (r *inOrder) next() (*vector.Batch, error) {
	if r.current != nil {
		select {
		case r.spare <- r.current:
		default:
		}
		r.current = nil
	}
	for {
		if err := r.query.Err(); err != nil {
			return nil, err
		}
		if r.piece >= r.stage.pieces {
			return nil, nil
		}
		if r.piece >= 0 {
			if batch, err := r.read(); batch != nil || err != nil {
				return batch, err
			}
			r.query.Progress.Advance()
		}
		if err := r.advance(); err != nil {
			return nil, err
		}
	}
}

func (r *inOrder) read() (*vector.Batch, error) {
	if r.open {
		return r.own.Next()
	}
	select {
	case h := <-r.queues[r.piece%len(r.queues)]:
		if h.batch == nil && h.err == nil {
			r.turns <- struct{}{}
		}
		r.current = h.batch
		return h.batch, h.err
	case <-r.query.Context.Done():
		return nil, r.query.Err()
	}
}

func (r *inOrder) advance() error {
	if r.piece++; r.piece == r.stage.pieces {
		return nil
	}
	r.open = r.taken.CompareAndSwap(int64(r.piece), int64(r.piece+1))
	if !r.open {
		return nil
	}
	if r.own == nil {
		r.own = r.stage.operator()
	}
	// Waiting for the second piece spares a LIMIT the work that it would throw away.
	if r.piece == 1 && r.query.Threads > 1 && r.stage.pieces > 2 {
		r.startWorkers()
	}
	return r.own.Open(r.piece)
}

func (r *inOrder) startWorkers() {
	workers := min(r.query.Threads, r.stage.pieces-2)
	ahead := 2 * workers
	r.queues, r.turns = make([]chan handed, ahead), make(chan struct{}, ahead)
	r.spare = make(chan *vector.Batch, ahead*queueLength)
	for i := range r.queues {
		r.queues[i] = make(chan handed, queueLength)
		r.turns <- struct{}{}
	}
	var stopped context.Context
	stopped, r.stop = context.WithCancel(r.query.Context)
	for range workers {
		r.workers.Go(func() { r.work(stopped) })
	}
}

func (r *inOrder) work(stopped context.Context) {
	var op operator
	defer func() {
		if op != nil {
			op.Close()
		}
	}()
	compute := func(piece int, hand func(handed) error) (err error) {
		defer sqlerr.Recover(&err)
		if op == nil {
			op = r.stage.operator()
		}
		return r.query.readPiece(op, piece, func(batch *vector.Batch) error { return hand(handed{batch: r.copyOf(batch)}) })
	}
	for stopped.Err() == nil {
		select {
		case <-r.turns:
		case <-stopped.Done():
			return
		}
		piece := int(r.taken.Add(1) - 1)
		if piece >= r.stage.pieces {
			return
		}
		hand := func(h handed) error {
			select {
			case r.queues[piece%len(r.queues)] <- h:
			case <-stopped.Done():
			}
			return stopped.Err()
		}
		if err := compute(piece, hand); hand(handed{err: err}) != nil || err != nil {
			return
		}
	}
}

func (r *inOrder) copyOf(batch *vector.Batch) *vector.Batch {
	var copied *vector.Batch
	select {
	case copied = <-r.spare:
		copied.Clear()
	default:
		copied = vector.NewBatch(batch.Types()...)
	}
	for i, column := range batch.Columns {
		if column.Stable {
			copied.Columns[i].View(column, 0, batch.Len)
		} else {
			copied.Columns[i].Append(column, 0, batch.Len)
		}
	}
	copied.Len = batch.Len
	return copied
}

func (r *inOrder) close() {
	if r.stop != nil {
		r.stop()
		r.workers.Wait()
	}
	if r.own != nil {
		r.own.Close()
	}
}
