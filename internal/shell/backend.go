package shell

import (
	"context"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// Backend is where the statements of a shell run. It is used by one goroutine.
type Backend interface {
	// Prepare parses a script. Its errors, and those of its statements, give lines of that script.
	Prepare(script string) ([]Statement, error)
	// Load makes a local file, a glob, a folder or standard input ("-") a table.
	Load(ctx context.Context, name, path string) error
	// Tables lists what FROM can name, in order of name.
	Tables(ctx context.Context) ([]Table, error)
	// Columns returns the columns of a table or a view.
	Columns(ctx context.Context, table string) ([]vector.Field, error)
	Close() error
}

// Statement runs a statement, counting its work in progress if it can. The caller closes the result.
type Statement func(ctx context.Context, progress *scan.Progress) (*Result, error)

// Table is a name that FROM can use.
type Table struct {
	Name string
	Kind string // such as "table", "view" or "file"
}

// Result is the outcome of a statement.
type Result struct {
	Rows
	Fields   []vector.Field // nil for a statement that gives no rows
	Affected int64          // the rows that were inserted, updated, deleted or copied
	Plan     bool           // the rows are the lines of an EXPLAIN
}

// Rows is a stream of batches.
type Rows interface {
	// Next returns the next rows, which are valid until the next call, or nil at the end.
	Next() (*vector.Batch, error)
	// Notices returns warnings about the statement, once its rows have been read.
	Notices() []string
	Close()
}
