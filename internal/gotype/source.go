package gotype

import (
	"iter"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

const (
	batchRows = 2048
	pieceRows = 16 * batchRows
)

// Table is Go data as a scan.Source. A scan converts only the columns that it wants, a batch at a time.
type Table struct {
	fields   []vector.Field
	mappings []Mapping
	rows     int // or an estimate
	pieces   int
	// open starts on the rows of a piece.
	open func(resources scan.Resources, piece int) chunks
}

// chunks gives runs of rows.
type chunks interface {
	// next returns a number of rows, 0 at the end, and the cells of each of their columns.
	next() (n int, column func(int) Cells, err error)
	close()
}

// Column is a named slice.
type Column struct {
	Name   string
	Values reflect.Value
}

// FromColumns returns a table of slices that have one length.
func FromColumns(columns []Column) (*Table, error) {
	if len(columns) == 0 {
		return nil, sqlerr.New(sqlerr.Query, "a table needs a column")
	}
	t, cells := new(Table), make([]Cells, len(columns))
	for i, column := range columns {
		if !column.Values.IsValid() {
			return nil, sqlerr.New(sqlerr.Query, "column %d has no values", i+1)
		}
		mapping, err := Map(column.Values.Type().Elem())
		if err != nil {
			return nil, sqlerr.Prefix(err, "column "+column.Name)
		}
		if cells[i] = CellsOf(column.Values); cells[i].Len != cells[0].Len {
			return nil, sqlerr.New(sqlerr.Data, "column %s has %d values, but column %s has %d",
				column.Name, cells[i].Len, columns[0].Name, cells[0].Len)
		}
		t.fields, t.mappings = append(t.fields, vector.Field{Name: column.Name, Type: mapping.Type}), append(t.mappings, mapping)
	}
	t.slice(cells[0].Len, func(lo, hi int) (func(int) Cells, error) {
		return func(column int) Cells { return cells[column].Slice(lo, hi) }, nil
	})
	return t, nil
}

// FromSlice returns a table whose rows are structs or pointers to structs.
func FromSlice[T any](rows []T) (*Table, error) {
	t, split, err := tableOf[T]()
	if err == nil {
		t.slice(len(rows), func(lo, hi int) (func(int) Cells, error) { return split(rows[lo:hi]) })
	}
	return t, err
}

// tableOf returns a table with the columns of T, and a function that finds them in some rows.
func tableOf[T any]() (*Table, func(rows []T) (func(int) Cells, error), error) {
	record := reflect.TypeFor[T]()
	indirect := record.Kind() == reflect.Pointer
	if indirect {
		record = record.Elem()
	}
	if !IsRecord(record) {
		return nil, nil, sqlerr.New(sqlerr.Type, "the rows of a table must be structs, not %s", reflect.TypeFor[T]())
	}
	mapping, err := Map(record)
	if err != nil {
		return nil, nil, err
	}
	t := &Table{fields: mapping.Type.Fields()}
	for _, member := range mapping.Fields {
		t.mappings = append(t.mappings, member.Mapping)
	}
	return t, func(rows []T) (func(int) Cells, error) {
		cells := SliceCells(rows)
		if indirect {
			cells = newCells(record, len(rows))
			for i, row := range rows {
				pointer := reflect.ValueOf(row)
				if pointer.IsNil() {
					return nil, sqlerr.New(sqlerr.Data, "a row is a nil %s", pointer.Type())
				}
				cells.value(record, i).Set(pointer.Elem())
			}
		}
		return func(column int) Cells { return cells.Field(mapping.Fields[column].Offset) }, nil
	}, nil
}

func (t *Table) slice(rows int, cut func(lo, hi int) (func(int) Cells, error)) {
	t.rows, t.pieces = rows, (rows+pieceRows-1)/pieceRows
	t.open = func(_ scan.Resources, piece int) chunks {
		return &sliceChunks{piece * pieceRows, min(rows, (piece+1)*pieceRows), cut}
	}
}

type sliceChunks struct {
	at, end int
	cut     func(lo, hi int) (func(int) Cells, error)
}

func (c *sliceChunks) next() (int, func(int) Cells, error) {
	lo := c.at
	c.at = min(c.end, lo+batchRows)
	column, err := c.cut(lo, c.at)
	return c.at - lo, column, err
}

func (*sliceChunks) close() {}

// unknownRows is the guess for an iterator.
const unknownRows = 100_000

// FromSeq returns a table whose rows are structs or pointers to structs. Each scan runs seq again.
func FromSeq[T any](seq iter.Seq2[T, error]) (*Table, error) {
	t, split, err := tableOf[T]()
	if err != nil {
		return nil, err
	}
	t.rows, t.pieces = unknownRows, 1
	t.open = func(resources scan.Resources, _ int) chunks {
		c := &seqChunks[T]{resources: resources, split: split, filled: make(chan []T), stop: make(chan struct{})}
		go c.produce(seq)
		return c
	}
	return t, nil
}

// seqChunks runs an iterator on a goroutine of its own, so that a query can be cancelled even while
// the iterator blocks.
type seqChunks[T any] struct {
	resources scan.Resources
	split     func([]T) (func(int) Cells, error)
	filled    chan []T
	err       error // set before filled is closed
	stop      chan struct{}
	stopped   atomic.Bool
}

func (c *seqChunks[T]) produce(seq iter.Seq2[T, error]) {
	defer close(c.filled)
	defer sqlerr.Recover(&c.err)
	var rows []T
	hand := func() {
		select {
		case c.filled <- rows:
			rows = make([]T, 0, len(rows))
		case <-c.stop:
		}
	}
	indirect := reflect.TypeFor[T]().Kind() == reflect.Pointer
	for row, err := range seq {
		if err != nil {
			c.err = sqlerr.New(sqlerr.Data, "the iterator failed: %w", err)
			return
		}
		if indirect {
			row = copyTarget(row)
		}
		if rows = append(rows, row); len(rows) == batchRows {
			hand()
		}
		if c.stopped.Load() {
			return
		}
	}
	hand()
}

// copyTarget copies what a pointer points to, since an iterator may reuse it for the next row.
func copyTarget[T any](pointer T) T {
	old := reflect.ValueOf(pointer)
	if old.IsNil() {
		return pointer
	}
	copied := reflect.New(old.Type().Elem())
	copied.Elem().Set(old.Elem())
	return copied.Convert(old.Type()).Interface().(T)
}

func (c *seqChunks[T]) next() (int, func(int) Cells, error) {
	select {
	case rows, ok := <-c.filled:
		if !ok {
			return 0, nil, c.err
		}
		column, err := c.split(rows)
		return len(rows), column, err
	case <-c.resources.Context.Done():
		return 0, nil, c.resources.Err()
	}
}

// patience is how long the end of a query waits for an iterator to return. One that is blocked
// returns later, at its next row.
const patience = 50 * time.Millisecond

func (c *seqChunks[T]) close() {
	c.stopped.Store(true)
	close(c.stop)
	timeout := time.After(patience)
	for running := true; running; {
		select {
		case _, running = <-c.filled:
		case <-timeout:
			return
		}
	}
}

// Fields implements scan.Source.
func (t *Table) Fields() []vector.Field { return t.fields }

// Rows implements scan.Source.
func (t *Table) Rows() int64 { return int64(t.rows) }

// Ascending implements scan.Source.
func (t *Table) Ascending(int) bool { return false }

// Scan implements scan.Source.
func (t *Table) Scan(resources scan.Resources, request scan.Request) (scan.Scan, error) {
	return &tableScan{t, resources, request.Columns}, nil
}

type tableScan struct {
	table     *Table
	resources scan.Resources
	columns   []int
}

func (s *tableScan) Pieces() int { return s.table.pieces }
func (s *tableScan) Close()      {}

func (s *tableScan) NewReader() scan.Reader {
	return &tableReader{tableScan: s, batch: vector.NewBatch(make([]vector.Type, len(s.columns))...)}
}

type tableReader struct {
	*tableScan
	chunks chunks
	batch  *vector.Batch
}

func (r *tableReader) Open(piece int) error {
	r.Close()
	r.chunks = r.table.open(r.resources, piece)
	return nil
}

func (r *tableReader) Next() (*vector.Batch, error) {
	n, cells, err := r.chunks.next()
	if n == 0 || err != nil {
		return nil, err
	}
	for i, column := range r.columns {
		if err := r.table.mappings[column].View(cells(column), r.batch.Columns[i]); err != nil {
			return nil, sqlerr.Prefix(err, "column "+r.table.fields[column].Name)
		}
	}
	r.batch.Len = n
	return r.batch, nil
}

func (r *tableReader) Close() {
	if r.chunks != nil {
		r.chunks.close()
		r.chunks = nil
	}
}
