package connect

import (
	"bytes"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/spark/internal/wire"
)

var errDone = errors.New("no more rows")

// Result is the outcome of a statement. It is for one goroutine.
type Result struct {
	// Fields are the columns of the rows. It is nil for a statement that gives no rows.
	Fields []vector.Field

	statement Statement
	op        *operation
	batch     *vector.Batch
	rows      int64 // so far
	err       error // that ended the rows
}

// query starts a plan and waits for its columns.
func (s *Session) query(ctx context.Context, statement Statement, plan *wire.Plan) (*Result, error) {
	op, err := s.start(ctx, plan)
	if err != nil {
		return nil, err
	}
	r := &Result{statement: statement, op: op}
	if err := r.readSchema(); err != nil {
		op.close()
		return nil, err
	}
	return r, nil
}

func (r *Result) readSchema() error {
	for {
		response, err := r.op.next()
		switch {
		case err != nil:
			return err
		case response == nil || response.Batch != nil:
			return damaged("it has no schema")
		case response.Schema != nil:
			row, err := typeOf(response.Schema)
			r.Fields, r.batch = row.Fields(), vector.NewBatch()
			for _, field := range r.Fields {
				r.batch.Columns = append(r.batch.Columns, vector.New(field.Type, 0))
			}
			return err
		}
	}
}

// Next returns the next rows, or nil at the end. The batch is valid until the next call.
func (r *Result) Next() (*vector.Batch, error) {
	for r.err == nil {
		response, err := r.op.next()
		switch {
		case err != nil:
			r.err = err
		case response == nil:
			r.err = errDone
		case response.Batch != nil:
			if r.err = r.decode(response.Batch); r.err == nil && r.batch.Len > 0 {
				return r.batch, nil
			}
		}
	}
	if r.Close(); errors.Is(r.err, errDone) {
		return nil, nil
	}
	return nil, r.statement.locate(r.err)
}

// decode reads a batch, which is a whole Arrow stream.
func (r *Result) decode(batch *wire.ExecutePlanResponse_ArrowBatch) (err error) {
	defer func() {
		if p := recover(); p != nil { // arrays that do not fit the schema or their buffers
			err = damaged("%v", p)
		}
	}()
	if batch.StartOffset != nil && *batch.StartOffset != r.rows {
		return damaged("after %d rows it goes on at row %d", r.rows, *batch.StartOffset)
	}
	reader, err := ipc.NewReader(bytes.NewReader(batch.Data))
	if err != nil {
		return damaged("%w", err)
	}
	defer reader.Release()
	for r.batch.Clear(); reader.Next(); {
		record := reader.RecordBatch()
		for i, column := range r.batch.Columns {
			column.Append(fromArrow(record.Column(i), column.Type), 0, int(record.NumRows()))
		}
		r.batch.Len += int(record.NumRows())
	}
	if err := reader.Err(); err != nil {
		return damaged("%w", err)
	}
	if r.rows += batch.RowCount; int64(r.batch.Len) != batch.RowCount {
		return damaged("a batch has %d of its %d rows", r.batch.Len, batch.RowCount)
	}
	return nil
}

func damaged(format string, args ...any) error {
	return sqlerr.New(sqlerr.Remote, "the cluster's answer is damaged: "+format, args...)
}

// Close stops the job if it still runs. It may be called again.
func (r *Result) Close() {
	if r.op != nil {
		r.op.close()
	}
}
