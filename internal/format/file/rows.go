package file

import (
	"io"
	"math"
	"slices"

	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

// Output is where a writer's bytes go, and the threads that may encode them.
type Output struct {
	parallel.Team
	Target  io.Writer
	Fields  []vector.Field
	Options Options

	queued [][]byte
}

// Put writes bytes to the target, after all that is queued.
func (o *Output) Put(data []byte) error {
	o.Queue(data)
	return o.Flush()
}

// Queue leaves bytes to be written during later work. They must not change before the next Flush.
func (o *Output) Queue(data []byte) {
	if len(data) > 0 {
		o.queued = append(o.queued, data)
	}
}

// Flush writes all that is queued.
func (o *Output) Flush() error { return o.writeQueued(math.MaxInt) }

func (o *Output) writeQueued(limit int) error {
	for len(o.queued) > 0 && limit > 0 {
		n := min(limit, len(o.queued[0]))
		if _, err := o.Target.Write(o.queued[0][:n]); err != nil {
			o.queued = nil
			return Failure("write", "the output", err)
		}
		if o.queued[0], limit = o.queued[0][n:], limit-n; len(o.queued[0]) == 0 {
			o.queued = o.queued[1:]
		}
	}
	return nil
}

// Share runs n tasks, and one more that writes up to limit bytes of what is queued.
func (o *Output) Share(team parallel.Team, n, limit int, do func(task int) error) error {
	return team.For(n+1, func(_, task int) error {
		if task == 0 {
			return o.writeQueued(limit)
		}
		return do(task - 1)
	})
}

// FetchRows is how many rows of text are fetched at a time; more would evict each other's pages.
const FetchRows = 256

// ParallelCells is how many values make it worth waking another thread.
const ParallelCells = 2048

// RowWriter writes a format in which each row is encoded by itself.
type RowWriter struct {
	Output
	// Encode appends one row. It is called from several goroutines, and its text is never coded.
	Encode func(out []byte, columns []*vector.Vector, row int) ([]byte, error)

	shares []share
}

// share is what one thread makes of its part of a batch.
type share struct {
	out, queued []byte
	rows        vector.Batch
	flat        []vector.Vector
	columns     []*vector.Vector
}

// Write encodes a batch on all threads, while the batch before it is written.
func (w *RowWriter) Write(batch *vector.Batch) error {
	n, team := (batch.Len+FetchRows-1)/FetchRows, w.Team
	if batch.Len*len(batch.Columns) < 2*ParallelCells {
		team = team.Alone()
	}
	for len(w.shares) < n {
		w.shares = append(w.shares, share{flat: make([]vector.Vector, len(batch.Columns))})
	}
	err := w.Share(team, n, math.MaxInt, func(i int) (err error) {
		s := &w.shares[i]
		s.rows.View(batch, i*FetchRows, min(batch.Len, (i+1)*FetchRows))
		out, columns := slices.Grow(s.out[:0], len(s.queued)+len(s.queued)/8), s.columns[:0]
		for c, column := range s.rows.Columns {
			columns = append(columns, column.Flat(&s.flat[c]))
			fetch(columns[c])
		}
		for row := 0; row < s.rows.Len && err == nil; row++ {
			out, err = w.Encode(out, columns, row)
		}
		s.out, s.columns = out, columns
		return err
	})
	if err != nil {
		return err
	}
	for i := range n {
		s := &w.shares[i]
		w.Queue(s.out)
		s.out, s.queued = s.queued, s.out
	}
	if team.Threads <= 1 {
		return w.Flush()
	}
	return nil
}

// fetch brings a column into the cache, since reading many side by side would wait for each in turn.
// The result only keeps the reads alive.
//
//go:noinline
func fetch(column *vector.Vector) int64 {
	const wordsInLine = 8
	sum := int64(column.FetchText())
	for i := 0; i < len(column.Words); i += wordsInLine {
		sum += column.Words[i]
	}
	return sum
}

// Close writes the last rows.
func (w *RowWriter) Close() error { return w.Flush() }
