package winsql_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/winsql/winsql"
)

func open(t testing.TB, dsn string, setup ...string) *sql.DB {
	t.Helper()
	db, err := winsql.Open(dsn)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	for _, text := range setup {
		execute(t, db, text)
	}
	return db
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t testing.TB, db winsql.Querier, text string, args ...any) sql.Result {
	t.Helper()
	result, err := db.ExecContext(t.Context(), text, args...)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

func begin(t testing.TB, db *sql.DB, options *sql.TxOptions) *sql.Tx {
	t.Helper()
	tx, err := db.BeginTx(t.Context(), options)
	must(t, err)
	return tx
}

// dump reads rows as text, with spaces between values and semicolons between rows.
func dump(rows *sql.Rows, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return "", err
	}
	values, targets := make([]any, len(names)), make([]any, len(names))
	for i := range targets {
		targets[i] = &values[i]
	}
	var lines []string
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return "", err
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(values...)))
	}
	return strings.Join(lines, "; "), rows.Err()
}

func expect(t testing.TB, db winsql.Querier, want, text string, args ...any) {
	t.Helper()
	if got, err := dump(db.QueryContext(t.Context(), text, args...)); got != want || err != nil {
		t.Errorf("%s\n got %q, %v\nwant %q", text, got, err, want)
	}
}

func expectError(t testing.TB, err error, kind winsql.ErrorKind, part string) {
	t.Helper()
	if e, ok := errors.AsType[*winsql.Error](err); !ok || e.Kind != kind || !strings.Contains(err.Error(), part) {
		t.Errorf("got %#v, want a %s error with %q", err, kind, part)
	}
}

// failure returns the error of a call that also gives a value.
func failure[T any](_ T, err error) error { return err }
