// Package sqllogictest runs scripts in SQLite's sqllogictest format on any database/sql driver.
//
// It reads the classic format (statement, query, sort modes, hashes, labels, skipif, onlyif, halt,
// hash-threshold) and what modern runners added: an answer of one row a line with tabs between the
// values, "statement error REGEX", "query error REGEX" and "statement count N".
package sqllogictest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Runner runs scripts.
type Runner struct {
	// Open returns a fresh database. RunFile closes it.
	Open func() (*sql.DB, error)
	// Label is the name of the engine for skipif and onlyif.
	Label string
}

// Report is the outcome of one or more scripts.
type Report struct {
	Passed, Skipped int
	Failures        []Failure
}

// Add merges another report into r.
func (r *Report) Add(other Report) {
	r.Passed += other.Passed
	r.Skipped += other.Skipped
	r.Failures = append(r.Failures, other.Failures...)
}

func (r Report) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", r.Passed, len(r.Failures), r.Skipped)
}

// Failure is a record that did not give its answer.
type Failure struct {
	File string
	Line int // of the record's statement or query line
	SQL  string
	Err  error // the database's error, wrapped, or the difference
}

func (f Failure) String() string {
	summary, detail, _ := strings.Cut(f.Err.Error(), "\n")
	body := strings.TrimSpace(f.SQL + "\n" + detail)
	return strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf("%s:%d: %s\n%s", f.File, f.Line, summary, body)), "\n", "\n    ")
}

// RunFile runs a script on a fresh database, going on after a record fails. The error is for a file
// or a database that cannot be opened, or a context that has ended.
func (r Runner) RunFile(ctx context.Context, path string) (Report, error) {
	script, err := os.ReadFile(path)
	if err != nil {
		return Report{}, err
	}
	return r.Run(ctx, path, string(script))
}

// Run is RunFile for a script in memory. Failures carry the given name.
func (r Runner) Run(ctx context.Context, name, script string) (report Report, err error) {
	db, err := r.Open()
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// One connection keeps transactions and temporary views from record to record.
	conn, err := db.Conn(ctx)
	if err != nil {
		return report, err
	}
	defer conn.Close()

	s := session{conn: conn, labelled: map[string]labelled{}}
	for rec := range records(script, r.Label) {
		if rec.verb == "halt" && !rec.skipped {
			break
		}
		switch {
		case rec.verb == "halt", rec.verb == "hash-threshold" && rec.fault == nil:
		case rec.skipped:
			report.Skipped++
		default:
			if err := s.check(ctx, rec); err == nil {
				report.Passed++
			} else if ctx.Err() != nil {
				return report, ctx.Err()
			} else {
				report.Failures = append(report.Failures, Failure{File: name, Line: rec.line, SQL: rec.sql, Err: err})
			}
		}
	}
	return report, nil
}

// session is the state of one running script.
type session struct {
	conn     *sql.Conn
	labelled map[string]labelled
}

// labelled is the answer that all queries with one label must give.
type labelled struct {
	line int
	hash string
}

func (s *session) check(ctx context.Context, r record) error {
	switch {
	case r.fault != nil:
		return fmt.Errorf("malformed record: %w", r.fault)
	case r.failure != nil:
		return s.checkFailure(ctx, r)
	case r.verb == "statement":
		return s.checkStatement(ctx, r)
	}
	return s.checkQuery(ctx, r)
}

func (s *session) checkFailure(ctx context.Context, r record) (err error) {
	if r.verb == "query" {
		_, err = s.query(ctx, r)
	} else {
		_, err = s.conn.ExecContext(ctx, r.sql)
	}
	if err == nil {
		return errors.New("expected an error, and there was none")
	}
	if !r.failure.MatchString(err.Error()) {
		return fmt.Errorf("expected an error that matches %s, got: %w", r.failure, err)
	}
	return nil
}

func (s *session) checkStatement(ctx context.Context, r record) error {
	result, err := s.conn.ExecContext(ctx, r.sql)
	if err != nil {
		return fmt.Errorf("statement failed: %w", err)
	}
	if r.affected < 0 {
		return nil
	}
	affected, err := result.RowsAffected()
	if err == nil && affected != r.affected {
		return fmt.Errorf("expected %d rows affected, got %d", r.affected, affected)
	}
	return err
}

func (s *session) checkQuery(ctx context.Context, r record) error {
	got, err := s.query(ctx, r)
	if err != nil {
		return fmt.Errorf("query failed: %w", err)
	}
	if got.width != len(r.types) {
		return fmt.Errorf("expected %d columns, got %d", len(r.types), got.width)
	}
	got.sort(r.sortMode)
	if r.answered || r.label == "" {
		if err := got.compare(r.answer); err != nil {
			return err
		}
	}
	if r.label == "" {
		return nil
	}
	first, seen := s.labelled[r.label]
	if hash := got.hash(); !seen {
		s.labelled[r.label] = labelled{r.line, hash}
	} else if hash != first.hash {
		return fmt.Errorf("the result differs from that of %s at line %d\n- %s\n+ %s", r.label, first.line, first.hash, hash)
	}
	return nil
}

func (s *session) query(ctx context.Context, r record) (result, error) {
	rows, err := s.conn.QueryContext(ctx, r.sql)
	if err != nil {
		return result{}, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return result{}, err
	}
	got := result{width: len(columns)}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range targets {
		targets[i] = &values[i]
	}
	letters := r.types + strings.Repeat("T", len(columns))
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return got, err
		}
		for i, value := range values {
			got.values = append(got.values, printValue(value, letters[i], columns[i].DatabaseTypeName()))
		}
	}
	return got, rows.Err()
}
