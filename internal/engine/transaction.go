package engine

// A transaction reads the snapshot that it began with, and so never waits to read. Its first write
// waits for the catalog's one write lock, and from then on it works on the newest data.
//
// That step forward cannot be noticed if nothing that the transaction has read has changed. If
// something has, the transaction may still insert, but a statement that reads a changed table fails,
// since it would mix two moments or lose another's update. An Immediate transaction takes the lock
// as it begins, and never fails so.

import (
	"context"
	"slices"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Mode says when a transaction becomes the writer.
type Mode uint8

// The modes of a transaction.
const (
	Deferred  Mode = iota // at its first write
	Immediate             // as it begins
	ReadOnly              // never
)

type transaction struct {
	mode   Mode
	ctx    context.Context // its statements stop when this ends
	begun  *catalog.Snapshot
	read   []string          // the tables read from begun
	writer *catalog.Tx       // nil until it has the write lock
	moved  *catalog.Snapshot // as of taking the lock, if a table in read had changed by then
}

// Begin starts a transaction, whose statements all stop when ctx ends.
func (s *Session) Begin(ctx context.Context, mode Mode) error {
	return s.do(ctx, false, func(r *run) error { return r.begin(ctx, mode) })
}

// Commit ends the transaction, keeping its changes unless it returns an error.
func (s *Session) Commit() error { return s.do(context.Background(), false, (*run).commit) }

// Rollback ends the transaction and undoes its changes.
func (s *Session) Rollback() error { return s.do(context.Background(), false, (*run).rollback) }

// InTransaction reports whether a transaction is open.
func (s *Session) InTransaction() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tx != nil
}

// Writing reports whether a transaction is open and keeps other writers waiting.
func (s *Session) Writing() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writing()
}

// AbortWriter rolls back the transaction if it is Writing, and reports whether it was.
func (s *Session) AbortWriter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.writing() {
		return false
	}
	s.endTransaction()
	return true
}

func (s *Session) writing() bool { return s.tx != nil && s.tx.writer != nil }

func (s *Session) endTransaction() {
	if s.writing() {
		s.tx.writer.Rollback()
	}
	s.tx = nil
}

// snapshot returns what the next statement of the session would read.
func (s *Session) snapshot() *catalog.Snapshot {
	switch {
	case s.tx == nil:
		return s.db.catalog.Snapshot()
	case s.tx.writer == nil:
		return s.tx.begun
	}
	return s.tx.writer.Snapshot()
}

func (r *run) begin(ctx context.Context, mode Mode) error {
	if r.session.tx != nil {
		return sqlerr.New(sqlerr.Transaction, "a transaction is already open").WithHint("end it with COMMIT or ROLLBACK")
	}
	t := &transaction{mode: mode, ctx: ctx, begun: r.db.catalog.Snapshot()}
	if mode == Immediate {
		if err := t.lock(r); err != nil {
			return err
		}
	}
	r.session.tx = t
	return nil
}

func (r *run) commit() error {
	defer r.session.endTransaction()
	if r.session.writing() {
		return r.session.tx.writer.Commit()
	}
	return r.rollback()
}

func (r *run) rollback() error {
	if r.session.tx == nil {
		return sqlerr.New(sqlerr.Transaction, "no transaction is open")
	}
	r.session.endTransaction()
	return nil
}

// lock makes the transaction the writer.
func (t *transaction) lock(r *run) (err error) {
	if t.writer != nil {
		return nil
	}
	if t.mode == ReadOnly {
		return sqlerr.New(sqlerr.Transaction, "the transaction is read-only")
	}
	if t.writer, err = r.db.catalog.Begin(r.Context); err != nil {
		return err
	}
	newest := t.writer.Snapshot()
	if slices.ContainsFunc(t.read, func(name string) bool { return differs(name, t.begun, newest) }) {
		t.moved = newest
	}
	return nil
}

// reads tells the transaction, if there is one, that a plan is about to run. It may refuse.
func (r *run) reads(p *cachedPlan) error {
	t := r.session.tx
	if t == nil {
		return nil
	}
	for _, name := range p.reads {
		if t.moved != nil && differs(name, t.begun, t.moved) {
			return sqlerr.New(sqlerr.Transaction, "%q was changed by another transaction after this one began to read", name).
				WithHint("roll back and try again, or begin with sql.LevelSerializable, which waits for other writers first")
		}
		if t.writer == nil && !slices.Contains(t.read, name) {
			t.read = append(t.read, name)
		}
	}
	return nil
}

func differs(name string, a, b *catalog.Snapshot) bool {
	before, after := a.Lookup(name), b.Lookup(name)
	if before == nil || after == nil || before.Kind != catalog.Table {
		return before != after
	}
	// Rows that cannot be loaded are nil here, and fail where they are read.
	old, _ := a.Table(name)
	current, _ := b.Table(name)
	return old != current
}

// write does the work of a statement as the writer, in the open transaction or in one of its own.
func (r *run) write(work func(*run) error) (err error) {
	if t := r.session.tx; t != nil {
		if err := t.lock(r); err != nil {
			return err
		}
		r.writer, r.snapshot = t.writer, t.writer.Snapshot()
		return r.writer.Atomic(func() error { return work(r) })
	}
	if r.writer, err = r.db.catalog.Begin(r.Context); err != nil {
		return err
	}
	defer r.writer.Rollback()
	r.snapshot = r.writer.Snapshot()
	if err := work(r); err != nil {
		return err
	}
	return r.writer.Commit()
}
