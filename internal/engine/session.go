package engine

import (
	"context"
	"sync"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Session runs statements one at a time and holds their transaction. Several of its results may be
// open at once. It is for one goroutine, except that any may call Close or AbortWriter.
type Session struct {
	// Progress, if set, counts the work of the statements that start from now on.
	Progress *scan.Progress
	// CollectNotices asks statements to look for the classic mistakes; see Result.Notices.
	CollectNotices bool

	db      *Database
	mu      sync.Mutex   // held during every call of the session or of its results
	tx      *transaction // nil unless one was begun
	results map[*Result]bool
	closed  bool
}

// Session returns a new session.
func (db *Database) Session() *Session {
	s := &Session{db: db, results: map[*Result]bool{}}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.sessions[s] = true
	return s
}

// Close closes the open results and rolls back an open transaction. It may be called again.
func (s *Session) Close() {
	s.mu.Lock()
	for result := range s.results {
		result.end(errClosed())
	}
	s.endTransaction()
	s.closed = true
	s.mu.Unlock()

	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	delete(s.db.sessions, s)
}

// Run runs a statement. The caller closes the result, and until then must not change params.
func (s *Session) Run(ctx context.Context, statement *Statement, params []vector.Value) (*Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.start(ctx, statement, params, (*run).execute)
}

// Exec runs a statement to its end, drops its rows, and returns how many rows it changed.
func (s *Session) Exec(ctx context.Context, statement *Statement, params []vector.Value) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if rows, ok := s.appendAtOnce(ctx, statement, params); ok {
		return rows, nil
	}
	result, err := s.start(ctx, statement, params, (*run).execute)
	if err != nil {
		return 0, err
	}
	defer result.end(nil)
	for {
		if batch, err := result.next(); batch == nil {
			return result.Affected, err
		}
	}
}

// do runs work as if it were a statement that gives no rows.
func (s *Session) do(ctx context.Context, writes bool, work func(*run) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.start(ctx, &Statement{Writes: writes}, nil, work)
	return err
}

// start makes a run and does its work. The run stays open if the work leaves rows to stream.
func (s *Session) start(ctx context.Context, statement *Statement, params []vector.Value, work func(*run) error) (_ *Result, err error) {
	if s.closed || s.db.alive.Err() != nil {
		return nil, errClosed()
	}
	if len(params) != len(statement.Params) {
		return nil, sqlerr.Locate(sqlerr.At(statement.command.Pos(), sqlerr.Query,
			"the statement needs a value for each of its %d parameters, and got %d", len(statement.Params), len(params)), statement.text)
	}
	r := s.newRun(ctx, statement, params)
	if err := r.perform(work); err != nil {
		r.close()
		return nil, sqlerr.Locate(err, statement.text)
	}
	if r.rows == nil {
		r.close()
	} else {
		s.results[&r.Result] = true
	}
	return &r.Result, nil
}
