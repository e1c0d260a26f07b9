package winsql

import (
	"context"
	"database/sql"
	"iter"
	"reflect"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Querier is a *sql.DB, a *sql.Conn or a *sql.Tx of the winsql driver, or a wrapper of one. What
// is done through a transaction is part of it.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// nativeCall is an argument that the driver calls instead of running SQL.
type nativeCall func(*conn) error

func withConn(ctx context.Context, db Querier, call nativeCall) error {
	called := false
	_, err := db.ExecContext(ctx, "", nativeCall(func(c *conn) error {
		called = true
		return call(c)
	}))
	if err == nil && !called {
		return sqlerr.New(sqlerr.Unsupported, "the database does not use the winsql driver")
	}
	return err
}

// Register makes a slice of structs, or of pointers to structs, a table that the whole pool can
// read. It replaces what was registered by that name, and lasts until DROP TABLE or Close.
//
// Each exported field is a column. The tag db renames a field, or with "-" leaves it out; the tag
// sqltype casts it, as in `db:"day" sqltype:"date"`. A nil pointer or slice is NULL, a nested
// struct is a STRUCT and a slice an ARRAY.
//
// Nothing is copied: each query reads the slice as it is then, so do not change it while one runs.
func Register[T any](ctx context.Context, db Querier, name string, rows []T) error {
	table, err := gotype.FromSlice(rows)
	if err != nil {
		return err
	}
	return register(ctx, db, name, table)
}

// RegisterSeq is [Register] for an iterator, which runs again, on a goroutine of its own, each time
// that a query reads the table.
func RegisterSeq[T any](ctx context.Context, db Querier, name string, rows iter.Seq[T]) error {
	return RegisterSeq2(ctx, db, name, func(yield func(T, error) bool) {
		rows(func(row T) bool { return yield(row, nil) })
	})
}

// RegisterSeq2 is [RegisterSeq] for an iterator that may fail, which fails the query.
func RegisterSeq2[T any](ctx context.Context, db Querier, name string, rows iter.Seq2[T, error]) error {
	table, err := gotype.FromSeq(rows)
	if err != nil {
		return err
	}
	return register(ctx, db, name, table)
}

// Column is a named slice of values. [Col] makes one.
type Column struct{ column gotype.Column }

// Col names a slice, whose elements have any type that a field of [Register] may have.
func Col[T any](name string, values []T) Column {
	return Column{gotype.Column{Name: name, Values: reflect.ValueOf(values)}}
}

func tableOfColumns(columns []Column) (*gotype.Table, error) {
	unwrapped := make([]gotype.Column, len(columns))
	for i, c := range columns {
		unwrapped[i] = c.column
	}
	return gotype.FromColumns(unwrapped)
}

// RegisterColumns is [Register] for slices of one length. Queries work directly on the memory of
// slices of int64, int, float64 and string, and convert others a batch at a time.
func RegisterColumns(ctx context.Context, db Querier, name string, columns ...Column) error {
	table, err := tableOfColumns(columns)
	if err != nil {
		return err
	}
	return register(ctx, db, name, table)
}

func register(ctx context.Context, db Querier, name string, table *gotype.Table) error {
	return withConn(ctx, db, func(c *conn) error { return c.session.Register(ctx, name, table) })
}

// RegisterFile is [Register] for a CSV, Parquet or JSON file, a glob or a folder, which each query
// reads anew. The path is the program's own, so it need not lie in the folder that the DSN opens to SQL.
func RegisterFile(ctx context.Context, db Querier, name, path string) error {
	return withConn(ctx, db, func(c *conn) error { return c.session.RegisterFile(ctx, name, path) })
}

// Append inserts structs into a table, all of them or none. Fields go to columns by name, and the
// other columns get their defaults. Values convert as in INSERT.
func Append[T any](ctx context.Context, db Querier, table string, rows []T) error {
	source, err := gotype.FromSlice(rows)
	if err != nil {
		return err
	}
	return appendTable(ctx, db, table, source)
}

// AppendColumns is [Append] for slices of one length.
func AppendColumns(ctx context.Context, db Querier, table string, columns ...Column) error {
	source, err := tableOfColumns(columns)
	if err != nil {
		return err
	}
	return appendTable(ctx, db, table, source)
}

func appendTable(ctx context.Context, db Querier, table string, source *gotype.Table) error {
	return withConn(ctx, db, func(c *conn) error { return c.session.Append(ctx, table, source) })
}
