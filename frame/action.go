package frame

import (
	"context"
	"crypto/rand"
	"database/sql"
	"slices"
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

// SQL returns the query that the frame stands for.
func (df DataFrame) SQL(ctx context.Context) (string, error) {
	return df.print(ctx, func(q *ast.Query) ast.Command { return q })
}

func (df DataFrame) print(ctx context.Context, command func(*ast.Query) ast.Command) (string, error) {
	q, err := df.query(ctx)
	if err != nil {
		return "", err
	}
	return ast.SQL(command(q.tree())), nil
}

func (df DataFrame) exec(ctx context.Context, command func(*ast.Query) ast.Command) error {
	text, err := df.print(ctx, command)
	if err == nil {
		_, err = df.db.ExecContext(ctx, text)
	}
	return err
}

// Rows runs the query and streams its rows. The caller closes them.
func (df DataFrame) Rows(ctx context.Context) (*sql.Rows, error) {
	text, err := df.SQL(ctx)
	if err != nil {
		return nil, err
	}
	return df.db.QueryContext(ctx, text)
}

// Row is a row of a result.
type Row struct {
	Columns []string // shared by all rows
	Values  []any    // as the driver gives them; nil is null
}

// Get returns the value of a column, or nil if there is none of that name.
func (r Row) Get(name string) any {
	if i := slices.IndexFunc(r.Columns, func(other string) bool { return strings.EqualFold(name, other) }); i >= 0 {
		return r.Values[i]
	}
	return nil
}

// Collect runs the query and returns all of its rows.
func (df DataFrame) Collect(ctx context.Context) ([]Row, error) {
	rows, err := df.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return collect(rows)
}

func collect(rows *sql.Rows) ([]Row, error) {
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var collected []Row
	targets := make([]any, len(names))
	for rows.Next() {
		row := Row{names, make([]any, len(names))}
		for i := range targets {
			targets[i] = &row.Values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		collected = append(collected, row)
	}
	return collected, rows.Err()
}

// Count returns the number of rows.
func (df DataFrame) Count(ctx context.Context) (int64, error) {
	rows, err := df.Agg(Count("*")).Collect(ctx)
	if err != nil {
		return 0, err
	}
	n, _ := rows[0].Values[0].(int64)
	return n, nil
}

// Columns returns the names of the columns.
func (df DataFrame) Columns(ctx context.Context) ([]string, error) {
	q, err := df.query(ctx)
	if err != nil {
		return nil, err
	}
	return q.columnNames(ctx, df.db)
}

// CreateOrReplaceTempView lets SQL and [Table] read the frame by a name until the database is closed.
func (df DataFrame) CreateOrReplaceTempView(ctx context.Context, name string) error {
	return df.exec(ctx, func(q *ast.Query) ast.Command {
		return &ast.CreateView{Name: plainName(name), OrReplace: true, Temporary: true, Query: q, Text: ast.SQL(q)}
	})
}

// SaveAsTable runs the query and keeps its rows as a new table.
func (df DataFrame) SaveAsTable(ctx context.Context, name string) error {
	return df.exec(ctx, func(q *ast.Query) ast.Command {
		return &ast.CreateTable{Name: &ast.Name{Parts: splitName(name)}, Query: q}
	})
}

// Cache runs the query now and returns a frame that reads the rows from a temporary table, until
// Unpersist or until the database is closed.
func (df DataFrame) Cache(ctx context.Context) (DataFrame, error) {
	name := "cache_" + strings.ToLower(rand.Text())
	err := df.exec(ctx, func(q *ast.Query) ast.Command {
		return &ast.CreateTable{Name: plainName(name), Temporary: true, Query: q}
	})
	if err != nil {
		return DataFrame{}, err
	}
	cached := Table(df.db, name)
	cached.cache = name
	return cached, nil
}

// Unpersist frees the rows of a frame that Cache returned, which must not be used afterwards. It
// does nothing to other frames.
func (df DataFrame) Unpersist(ctx context.Context) error {
	if df.cache == "" {
		return nil
	}
	_, err := df.db.ExecContext(ctx, ast.SQL(&ast.Drop{Kind: ast.TableObject, Name: plainName(df.cache), IfExists: true}))
	return err
}
