package shell

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/spark/connect"
)

// remote is the backend of a Spark cluster. Local files are read here and uploaded.
type remote struct {
	session *connect.Session
	files   Backend
}

// OpenRemote connects to a cluster. If config names a database file, its tables are uploaded.
func OpenRemote(ctx context.Context, url string, config engine.Config) (Backend, error) {
	session, err := connect.Open(url)
	if err != nil {
		return nil, err
	}
	config.ReadOnly = config.Path != ""
	files, err := OpenLocal(config)
	if err != nil {
		return nil, cmp.Or(err, session.Close())
	}
	r := remote{session, files}
	if err := r.start(ctx); err != nil {
		return nil, cmp.Or(err, r.Close())
	}
	return r, nil
}

func (r remote) start(ctx context.Context) error {
	if err := r.session.Connect(ctx); err != nil {
		return err
	}
	tables, err := r.files.Tables(ctx)
	for _, table := range tables {
		if err := r.upload(ctx, table.Name); err != nil {
			return err
		}
	}
	return err
}

func (r remote) Prepare(script string) ([]Statement, error) {
	prepared, err := connect.Prepare(script)
	if err != nil {
		return nil, err
	}
	statements := make([]Statement, len(prepared))
	for i, statement := range prepared {
		statements[i] = func(ctx context.Context, _ *scan.Progress) (*Result, error) {
			result, err := r.session.Run(ctx, statement, nil)
			if err != nil {
				return nil, err
			}
			_, plan := statement.Command.(*ast.Explain)
			return &Result{Rows: remoteRows{result, plan}, Fields: result.Fields, Plan: plan}, nil
		}
	}
	return statements, nil
}

type remoteRows struct {
	*connect.Result
	plan bool // Spark gives a plan as one value, and the shell wants a row for each line
}

func (r remoteRows) Next() (*vector.Batch, error) {
	batch, err := r.Result.Next()
	if batch == nil || !r.plan {
		return batch, err
	}
	lines := strings.Split(strings.TrimSpace(batch.Columns[0].Text(0)), "\n")
	return &vector.Batch{Columns: []*vector.Vector{vector.FromSlice(vector.String.Type(), lines)}, Len: len(lines)}, nil
}

func (remoteRows) Notices() []string { return nil }

func (r remote) Load(ctx context.Context, name, path string) error {
	if err := r.files.Load(ctx, name, path); err != nil {
		return err
	}
	return r.upload(ctx, name)
}

func (r remote) upload(ctx context.Context, table string) error {
	rows, err := runQuery(ctx, r.files, "SELECT * FROM "+ast.QuoteName(table))
	if err != nil {
		return err
	}
	defer rows.Close()
	return r.session.Upload(ctx, table, rows.Fields, rows.Next)
}

func (r remote) Tables(ctx context.Context) (tables []Table, _ error) {
	const name, temporary = 1, 2 // columns of Spark's answer
	rows, err := runQuery(ctx, r, "SHOW TABLES")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for {
		batch, err := rows.Next()
		if batch == nil {
			slices.SortFunc(tables, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
			return tables, err
		}
		for i := range batch.Len {
			table := Table{Name: batch.Columns[name].Text(i), Kind: "table"}
			if batch.Columns[temporary].Words[i] != 0 {
				table.Kind = "view"
			}
			tables = append(tables, table)
		}
	}
}

func (r remote) Columns(ctx context.Context, table string) ([]vector.Field, error) {
	rows, err := runQuery(ctx, r, "SELECT * FROM "+ast.QuoteName(table)+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.Fields, nil
}

func (r remote) Close() error { return cmp.Or(r.session.Close(), r.files.Close()) }

// runQuery runs a query of the shell's own, so its errors point at no text.
func runQuery(ctx context.Context, backend Backend, query string) (*Result, error) {
	statements, err := backend.Prepare(query)
	if err != nil {
		return nil, sqlerr.Unplace(err)
	}
	result, err := statements[0](ctx, nil)
	return result, sqlerr.Unplace(err)
}
