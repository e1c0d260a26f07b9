package file

import (
	"io"

	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

// Output is where a writer's bytes go, and the threads that may encode them.
type Output struct {
	parallel.Team
	Target  io.Writer
	Fields  []vector.Field
	Options Options
}

// Put writes bytes to the target.
func (o *Output) Put(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	_, err := o.Target.Write(data)
	return Failure("write", "the output", err)
}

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
	out     []byte
	rows    vector.Batch
	flat    []vector.Vector
	columns []*vector.Vector
}

// Write encodes a batch on all threads and writes it in order.
func (w *RowWriter) Write(batch *vector.Batch) error {
	n := max(1, min(w.Threads, batch.Len, batch.Len*len(batch.Columns)/ParallelCells))
	for len(w.shares) < n {
		w.shares = append(w.shares, share{flat: make([]vector.Vector, len(batch.Columns))})
	}
	err := w.For(n, func(_, i int) (err error) {
		s := &w.shares[i]
		s.rows.View(batch, i*batch.Len/n, (i+1)*batch.Len/n)
		out, columns := s.out[:0], s.columns[:0]
		for c, column := range s.rows.Columns {
			columns = append(columns, column.Flat(&s.flat[c]))
		}
		for row := 0; row < s.rows.Len && err == nil; row++ {
			out, err = w.Encode(out, columns, row)
		}
		s.out, s.columns = out, columns
		return err
	})
	for i := 0; i < n && err == nil; i++ {
		err = w.Put(w.shares[i].out)
	}
	return err
}

// Close has nothing left to write.
func (w *RowWriter) Close() error { return nil }
