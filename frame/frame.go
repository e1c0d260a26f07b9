package frame

import (
	"context"
	"database/sql"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// Querier runs SQL. *sql.DB, *sql.Conn and *sql.Tx are such.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// DataFrame is a query that has not run yet.
type DataFrame struct {
	db Querier
	// build waits for an action, since a few transformations must ask the database for column names.
	build func(context.Context) (query, error)
	cache string // the table that holds the rows, for a frame that Cache returned
}

func source(db Querier, from ast.Relation, alias string, err error) DataFrame {
	return DataFrame{db: db, build: func(context.Context) (query, error) { return selectAll(from, alias), err }}
}

// Table reads a table or a view.
func Table(db Querier, name string) DataFrame {
	path := &ast.Name{Parts: splitName(name)}
	return source(db, &ast.Table{Name: path}, path.Last(), nil)
}

// Read reads a CSV, Parquet or JSON file, a glob or a folder.
func Read(db Querier, path string) DataFrame { return source(db, &ast.File{Path: path}, "", nil) }

// Range has one column, id, that counts from start up to end, which it leaves out.
func Range(db Querier, start, end int64) DataFrame {
	var b builder
	call := &ast.Call{Name: "range", Args: exprs(&b, []int64{start, end})}
	return source(db, &ast.TableFunc{Call: call}, "", b.err)
}

// FromRows holds a few rows of constants, as PySpark's createDataFrame does. For many rows,
// register a slice with package winsql and use [Table].
func FromRows(db Querier, names []string, rows ...[]Value) DataFrame {
	var b builder
	values := new(ast.Values)
	for _, row := range rows {
		values.Rows = append(values.Rows, exprs(&b, row))
	}
	if len(rows) == 0 || len(names) == 0 {
		b.err = sqlerr.New(sqlerr.Query, "FromRows needs a column and a row, which give it its types")
	}
	alias := ast.Alias{Name: "data", Columns: idents(names)}
	return source(db, &ast.Derived{Query: &ast.Query{Body: values}, Alias: alias}, "", b.err)
}

// SQL starts from a query written in SQL. Never build its text from input that is not trusted.
func SQL(db Querier, text string) DataFrame {
	statements, err := parser.Parse(text)
	if err != nil {
		return source(db, nil, "", err)
	}
	if len(statements) == 1 {
		if parsed, ok := statements[0].Command.(*ast.Query); ok {
			return source(db, &ast.Derived{Query: parsed}, "", nil)
		}
	}
	return source(db, nil, "", sqlerr.New(sqlerr.Query, "a DataFrame starts from exactly one query"))
}

func (df DataFrame) query(ctx context.Context) (query, error) {
	if df.build == nil {
		return query{}, sqlerr.New(sqlerr.Query, "a zero DataFrame has no rows").WithHint("start from frame.Table")
	}
	return df.build(ctx)
}

// then returns a frame whose query is a change of df's. The change reports failure through the builder.
func (df DataFrame) then(change func(context.Context, *builder, query) query) DataFrame {
	return DataFrame{db: df.db, build: func(ctx context.Context) (query, error) {
		q, err := df.query(ctx)
		if err != nil {
			return query{}, err
		}
		var b builder
		q = change(ctx, &b, q)
		return q, b.err
	}}
}
