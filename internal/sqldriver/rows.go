package sqldriver

import (
	"database/sql/driver"
	"math"
	"reflect"
	"slices"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/vector"
)

// boxedRows is how many rows are converted at a time. A value that the caller keeps as an
// interface holds on to that many of its neighbours.
const boxedRows = 256

// Rows describes the columns of a result and turns its batches into rows. A driver embeds it and
// adds Close and Next, which calls Take, and when that fails Convert, and before that Load if the
// batch is Spent.
type Rows struct {
	Fields []vector.Field

	batch  *vector.Batch
	next   int            // the first row of batch that is not converted yet
	buffer []driver.Value // converted rows, one after another
	ready  []driver.Value // those of them not handed out yet
}

// Take copies the next converted row to dest, if there is one.
func (r *Rows) Take(dest []driver.Value) bool {
	if len(r.ready) == 0 {
		return false
	}
	r.ready = r.ready[copy(dest, r.ready):]
	return true
}

// Spent reports whether the batch has no more rows to convert.
func (r *Rows) Spent() bool { return r.batch == nil || r.next == r.batch.Len }

// Load starts on a batch, or with nil lets go of the last.
func (r *Rows) Load(batch *vector.Batch) { r.batch, r.next, r.ready = batch, 0, nil }

// Convert readies the next rows of the batch. It alone reads the batch's values.
func (r *Rows) Convert() {
	lo, width := r.next, len(r.batch.Columns)
	r.next = min(r.batch.Len, lo+boxedRows)
	size := (r.next - lo) * width
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	for i, column := range r.batch.Columns {
		gotype.Box(column, lo, r.next, r.buffer[i:], width)
	}
	r.ready = r.buffer
}

// Columns implements driver.Rows.
func (r *Rows) Columns() []string { return Names(r.Fields) }

// Names returns the names of the fields.
func Names(fields []vector.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// ColumnTypeDatabaseTypeName implements driver.RowsColumnTypeDatabaseTypeName.
func (r *Rows) ColumnTypeDatabaseTypeName(i int) string {
	return gotype.TypeName(r.Fields[i].Type)
}

// ColumnTypeScanType implements driver.RowsColumnTypeScanType.
func (r *Rows) ColumnTypeScanType(i int) reflect.Type {
	return gotype.ScanType(r.Fields[i].Type)
}

// ColumnTypeNullable says that every column may hold null, since types do not track it.
func (*Rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }

// ColumnTypePrecisionScale implements driver.RowsColumnTypePrecisionScale.
func (r *Rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.Fields[i].Type
	return int64(t.Precision), int64(t.Scale), t.Kind == vector.Decimal
}

// ColumnTypeLength implements driver.RowsColumnTypeLength.
func (r *Rows) ColumnTypeLength(i int) (length int64, ok bool) {
	if r.Fields[i].Type.Layout() == vector.TextLayout {
		return math.MaxInt64, true
	}
	return 0, false
}
