// Package scan is the contract between whatever holds rows (tables, files, Go data) and the engine.
package scan

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

// Resources is what a statement may use.
type Resources struct {
	parallel.Team
	Memory   *memory.Budget
	Progress *Progress // may be nil
}

// Source is an unchanging set of rows in a fixed order.
type Source interface {
	// Fields returns the columns.
	Fields() []vector.Field
	// Rows estimates the number of rows.
	Rows() int64
	// Ascending reports whether a column is known to have no nulls and never to decrease.
	Ascending(column int) bool
	// Scan starts a read. A source may be scanned many times, also at once.
	Scan(Resources, Request) (Scan, error)
}

// RowID is the column number that asks a table for the stable number of each row, as a BIGINT.
const RowID = -1

// Request says which part of a source is wanted.
type Request struct {
	Columns []int // may be empty, when only the number of rows matters
	// Bounds are true of every wanted row. A source may use them to skip rows, by statistics or by
	// an index, or may ignore them: the engine filters again. Rows keep the order of the source.
	Bounds []Bound
}

// Bound limits a column to values from Low to High, both included and of the column's type. A null
// Low or High leaves that end open. Rows where the column is null are outside every bound.
type Bound struct {
	Column    int
	Low, High vector.Value
}

// Scan is one read of a source, split into pieces that are numbered in row order. The split does
// not depend on the number of threads.
type Scan interface {
	Pieces() int
	// NewReader returns a reader for one goroutine.
	NewReader() Reader
	// Close releases the scan after its readers are done.
	Close()
}

// Reader reads pieces.
type Reader interface {
	// Open moves to the start of a piece.
	Open(piece int) error
	// Next returns the next rows of the piece, in a batch of any size, or nil at its end. The batch
	// is the reader's and is valid until the next call, except for vectors that are Stable.
	Next() (*vector.Batch, error)
	Close()
}
