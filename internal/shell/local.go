package shell

import (
	"context"
	"errors"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// ErrRolledBack says that a backend was closed, and otherwise cleanly, inside a transaction.
var ErrRolledBack = errors.New("the open transaction was rolled back")

// local is the backend of the embedded engine.
type local struct {
	db      *engine.Database
	session *engine.Session
}

// OpenLocal opens a database in this process.
func OpenLocal(config engine.Config) (Backend, error) {
	db, err := engine.Open(config)
	if err != nil {
		return nil, err
	}
	session := db.Session()
	session.CollectNotices = true
	return local{db, session}, nil
}

func (l local) Prepare(script string) ([]Statement, error) {
	prepared, err := l.db.Prepare(script)
	if err != nil {
		return nil, err
	}
	statements := make([]Statement, len(prepared))
	for i, statement := range prepared {
		statements[i] = func(ctx context.Context, progress *scan.Progress) (*Result, error) {
			l.session.Progress = progress
			result, err := l.session.Run(ctx, statement, nil)
			if err != nil {
				return nil, err
			}
			return &Result{Rows: result, Fields: result.Fields, Affected: result.Affected, Plan: result.Plan}, nil
		}
	}
	return statements, nil
}

func (l local) Load(_ context.Context, name, path string) error { return l.db.RegisterFile(name, path) }

func (l local) Tables(context.Context) (tables []Table, _ error) {
	for _, relation := range l.session.Relations() {
		tables = append(tables, Table{Name: relation.Name, Kind: relation.Kind})
	}
	return tables, nil
}

func (l local) Columns(ctx context.Context, table string) ([]vector.Field, error) {
	return l.session.Columns(ctx, table)
}

// Close reports an open transaction, whose changes would otherwise be dropped without a word.
func (l local) Close() error {
	open := l.session.InTransaction()
	l.session.Close()
	if err := l.db.Close(); err != nil || !open {
		return err
	}
	return ErrRolledBack
}
