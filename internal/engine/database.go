// Package engine runs statements: it joins the parser, the planner, the executor, the catalog and
// the file formats into databases and sessions.
//
// A Database owns what statements share: the catalog, the memory budget, file access, the user's
// functions and recently parsed statements. A Statement is a parsed command with its cached plans. A
// Session holds a transaction. Each time a session runs a statement there is a run, which has the
// parameters, the snapshot and the open files, and which ends when its Result is closed.
package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/planner"
)

// Database is a set of tables and views with the resources that its statements share. It is safe
// for concurrent use.
type Database struct {
	config   Config
	catalog  *catalog.Database
	memory   *memory.Budget
	threads  atomic.Int32
	disabled planner.RuleSet

	sqlFiles  *format.Access // for paths written in SQL
	hostFiles *format.Access // for paths that the program registered

	functions atomic.Pointer[userFunctions]
	scripts   scriptCache

	alive context.Context // ends on Close, and with it every statement
	stop  context.CancelFunc

	mu       sync.Mutex
	sessions map[*Session]bool
}

// Open opens a database.
func Open(config Config) (_ *Database, err error) {
	defer sqlerr.Recover(&err)
	config = config.withDefaults()
	db := &Database{
		config:    config,
		memory:    memory.NewBudget(config.MemoryLimit, config.TempDir),
		hostFiles: format.Unrestricted(config.Stdin),
		sessions:  map[*Session]bool{},
	}
	db.threads.Store(int32(config.Threads))
	db.functions.Store(new(userFunctions))
	if db.disabled, err = planner.ParseRules(strings.Join(config.DisabledRules, ",")); err != nil {
		return nil, err
	}
	if config.AnyFile {
		db.sqlFiles = db.hostFiles
	} else if config.Files != "" {
		if db.sqlFiles, err = format.Confined(config.Files); err != nil {
			return nil, err
		}
	}
	if db.catalog, err = catalog.Open(catalog.Options{Path: config.Path, ReadOnly: config.ReadOnly, Memory: db.memory}); err != nil {
		return nil, errors.Join(err, db.sqlFiles.Close())
	}
	db.alive, db.stop = context.WithCancel(context.Background())
	return db, nil
}

// Close cancels the running statements, closes every session and releases the database's files.
func (db *Database) Close() (err error) {
	defer sqlerr.Recover(&err)
	db.stop()
	db.mu.Lock()
	sessions := slices.Collect(maps.Keys(db.sessions))
	db.mu.Unlock()
	for _, s := range sessions {
		s.Close()
	}
	return errors.Join(db.catalog.Close(), db.sqlFiles.Close(), db.hostFiles.Close())
}

// MemoryUsed returns the bytes that running statements have reserved.
func (db *Database) MemoryUsed() int64 { return db.memory.Used() }

// RegisterFile is Session.RegisterFile outside any transaction.
func (db *Database) RegisterFile(name, path string) error {
	s := db.Session()
	defer s.Close()
	return s.RegisterFile(context.Background(), name, path)
}

func errClosed() error { return sqlerr.New(sqlerr.Transaction, "the database is closed") }
