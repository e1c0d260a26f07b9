package winsql

import (
	"database/sql/driver"
	"io"
	"math"
	"reflect"
	"runtime"
	"slices"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// boxedRows is how many rows are converted at a time. A value that the caller keeps as an
// interface holds on to that many of its neighbours.
const boxedRows = 256

// rows streams a result to database/sql.
type rows struct {
	result   *engine.Result
	cleanup  runtime.Cleanup
	consumer batchConsumer // if set, each call of Next hands it a whole batch

	batch  *vector.Batch
	next   int            // the first row of batch that is not converted yet
	buffer []driver.Value // converted rows, one after another
	ready  []driver.Value // those of them not handed out yet
}

// batchConsumer takes the batches of a result for the native API.
type batchConsumer interface {
	start([]vector.Field) error
	// consume must keep nothing of the batch.
	consume(*vector.Batch) error
}

func newRows(result *engine.Result, consumer batchConsumer) (driver.Rows, error) {
	if consumer != nil {
		if err := consumer.start(result.Fields); err != nil {
			result.Close()
			return nil, err
		}
	}
	r := &rows{result: result, consumer: consumer}
	// Closing may wait for a statement of the session, and cleanups share their goroutines.
	r.cleanup = runtime.AddCleanup(r, func(abandoned *engine.Result) { go abandoned.Close() }, result)
	return r, nil
}

func (r *rows) Close() error {
	r.cleanup.Stop()
	r.result.Close()
	r.batch, r.ready = nil, nil
	return nil
}

func (r *rows) Next(dest []driver.Value) error {
	if len(r.ready) == 0 {
		if err := r.fill(); err != nil {
			return err
		}
	}
	r.ready = r.ready[copy(dest, r.ready):]
	return nil
}

func (r *rows) fill() (err error) {
	defer sqlerr.Recover(&err)
	if r.batch == nil || r.next == r.batch.Len {
		if r.batch, err = r.result.Next(); err != nil {
			return err
		}
		if r.next = 0; r.batch == nil {
			return io.EOF
		}
	}
	return r.result.Hold(r.convert)
}

func (r *rows) convert() error {
	if r.consumer != nil {
		r.next = r.batch.Len
		return r.consumer.consume(r.batch)
	}
	lo, width := r.next, len(r.batch.Columns)
	r.next = min(r.batch.Len, lo+boxedRows)
	size := (r.next - lo) * width
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	for i, column := range r.batch.Columns {
		gotype.Box(column, lo, r.next, r.buffer[i:], width)
	}
	r.ready = r.buffer
	return nil
}

func (r *rows) Columns() []string { return fieldNames(r.result.Fields) }

func fieldNames(fields []vector.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	return gotype.TypeName(r.result.Fields[i].Type)
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	return gotype.ScanType(r.result.Fields[i].Type)
}

// ColumnTypeNullable says that every column may hold null, since types do not track it.
func (*rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.result.Fields[i].Type
	return int64(t.Precision), int64(t.Scale), t.Kind == vector.Decimal
}

func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	if r.result.Fields[i].Type.Layout() == vector.TextLayout {
		return math.MaxInt64, true
	}
	return 0, false
}
