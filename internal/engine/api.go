// Package engine runs statements: it joins the parser, the planner, the executor, the catalog and
// the file formats into databases and sessions.
package engine

import (
	"context"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

var errPending = sqlerr.New(sqlerr.Unsupported, "the engine has not landed yet")

// Database is a set of tables and views with the resources that its statements share. It is safe
// for concurrent use.
type Database struct{ config Config }

// Open opens a database.
func Open(config Config) (*Database, error) { return &Database{config.withDefaults()}, nil }

// Close closes the database.
func (db *Database) Close() error { return nil }

// RegisterFile makes a file, a glob or a folder a table, replacing what was registered by that name.
func (db *Database) RegisterFile(name, path string) error { return errPending }

// Session returns a new session.
func (db *Database) Session() *Session { return &Session{} }

// Session runs statements one at a time and holds their transaction. It is for one goroutine.
type Session struct {
	// Progress, if set, counts the work of the statements that start from now on.
	Progress *scan.Progress
	// CollectNotices asks statements to look for the classic mistakes; see Result.Notices.
	CollectNotices bool
}

// Close rolls back an open transaction.
func (s *Session) Close() {}

// InTransaction reports whether a transaction is open.
func (s *Session) InTransaction() bool { return false }

// Relation is a table, a view or a registered source.
type Relation struct {
	Name string
	Kind string // "table", "view" or "file"
}

// Relations lists what FROM can name, in order of name.
func (s *Session) Relations() []Relation { return nil }

// Columns returns the columns of a relation. It may have to read a file.
func (s *Session) Columns(ctx context.Context, name string) ([]vector.Field, error) {
	return nil, errPending
}

// Statement is a parsed statement. It is safe for concurrent use by the sessions of its database.
type Statement struct {
	// Params has the name of each parameter, or "" for ? and $n.
	Params []string
}

// Prepare parses a script. Its errors, and those of its statements, give lines and columns of text.
func (db *Database) Prepare(text string) ([]*Statement, error) { return nil, errPending }

// Run runs a statement. The caller closes the result.
func (s *Session) Run(ctx context.Context, statement *Statement, params []vector.Value) (*Result, error) {
	return nil, errPending
}

// Result is the outcome of a statement. It is for one goroutine.
type Result struct {
	// Fields are the columns of the rows. It is nil for a statement that gives no rows.
	Fields []vector.Field
	// Affected is the number of rows that were inserted, updated, deleted or copied.
	Affected int64
}

// Next returns the next rows, or nil at the end. The batch is valid until the next call, except for
// vectors that are Stable. Its text may be coded.
func (r *Result) Next() (*vector.Batch, error) { return nil, nil }

// Notices returns warnings about the statement. They are complete once the rows have been read.
func (r *Result) Notices() []string { return nil }

// Close frees the result. It may be called again.
func (r *Result) Close() {}
