// Package catalog holds tables, views and indexes, in memory or in a database file.
//
// Everything a reader can reach is immutable. A Snapshot points to one version of each table, so
// taking one is a single atomic load. The one writer, a Tx, builds new versions that share whatever
// they do not change, and a commit publishes them; undoing is going back to an older pointer.
package catalog

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Options says which database to open.
type Options struct {
	Path     string // "" for a database in memory
	ReadOnly bool   // only temporary objects may change
	Memory   *memory.Budget
}

// Database is a set of tables and views. It is safe for concurrent use.
type Database struct {
	current  atomic.Pointer[Snapshot]
	turn     chan struct{} // holds a token while there is a writer
	closed   chan struct{}
	close    sync.Once
	readOnly bool
	disk     *disk // nil in memory
	sealRows int   // segmentRows, except in tests

	// The rest belongs to the writer.
	lastVersion   uint64
	lastID        uint64 // of objects and dictionaries
	storedObjects int
}

// Open opens a database, creating its file if there is none.
func Open(options Options) (*Database, error) {
	db := &Database{turn: make(chan struct{}, 1), closed: make(chan struct{}), readOnly: options.ReadOnly, sealRows: segmentRows}
	db.current.Store(newSnapshot())
	if options.Path != "" {
		if err := db.attach(options); err != nil {
			return nil, err
		}
	}
	return db, nil
}

// Snapshot returns what has been committed so far. It never waits.
func (db *Database) Snapshot() *Snapshot { return db.current.Load() }

// Begin waits until there is no other writer and starts a transaction, which the caller must end
// with Commit or Rollback.
func (db *Database) Begin(ctx context.Context) (*Tx, error) {
	select {
	case db.turn <- struct{}{}:
	default:
		select {
		case db.turn <- struct{}{}:
		case <-db.closed:
			return nil, errClosed()
		case <-ctx.Done():
			return nil, sqlerr.New(sqlerr.Canceled, "stopped while waiting for another transaction: %w", ctx.Err())
		}
	}
	if db.isClosed() {
		<-db.turn
		return nil, errClosed()
	}
	return &Tx{db: db, snapshot: db.Snapshot()}, nil
}

// Vacuum rewrites the tables that have had rows updated or deleted, and shrinks the file. It waits
// for its turn as a writer does.
func (db *Database) Vacuum(res scan.Resources) error {
	if db.readOnly {
		return errReadOnly()
	}
	tx, err := db.Begin(res.Context)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, o := range tx.snapshot.all() {
		if o.def.Kind == Table {
			if err := tx.rebuild(res, o); err != nil {
				return err
			}
		}
	}
	if err := tx.publish(); err != nil || db.disk == nil {
		return err
	}
	return db.disk.file.Compact(res.Team, res.Memory)
}

// Close releases the file. A transaction that is still open can no longer commit.
func (db *Database) Close() (err error) {
	db.close.Do(func() {
		close(db.closed)
		db.current.Store(newSnapshot())
		if db.disk != nil {
			err = db.disk.close()
		}
	})
	return err
}

func (db *Database) isClosed() bool {
	select {
	case <-db.closed:
		return true
	default:
		return false
	}
}

func (db *Database) newID() uint64 {
	db.lastID++
	return db.lastID
}

func errClosed() error { return sqlerr.New(sqlerr.Transaction, "the database is closed") }

func errReadOnly() error {
	return sqlerr.New(sqlerr.Transaction, "the database is read-only").
		WithHint("open it for writing, or use a TEMPORARY table or view")
}
