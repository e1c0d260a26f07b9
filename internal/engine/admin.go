package engine

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
)

// set changes a setting of the whole database, since a pool's connections are interchangeable.
// Settings that reach the file system are only the program's to choose.
func (r *run) set(set *ast.Set) error {
	switch name := strings.ToLower(set.Name.Name); name {
	case "threads":
		threads, err := parseCount(name, set.Value, maxThreads)
		if err == nil {
			r.db.threads.Store(int32(threads))
		}
		return sqlerr.Place(err, set.Name.Pos())
	case "memory_limit":
		limit, err := ParseSize(set.Value)
		if err == nil {
			r.db.memory.SetLimit(limit)
		}
		return sqlerr.Place(err, set.Name.Pos())
	}
	return sqlerr.At(set.Name.Pos(), sqlerr.Name, "SQL cannot set %q", set.Name.Name).WithHint("the settings are threads and memory_limit")
}

func (r *run) vacuum() error {
	if r.session.tx != nil {
		return sqlerr.New(sqlerr.Transaction, "VACUUM cannot run in a transaction")
	}
	return r.db.catalog.Vacuum(r.Resources)
}

func (r *run) copyTo(command *ast.Copy) error {
	if r.db.isOwnFile(command.Path) {
		return sqlerr.At(command.Pos(), sqlerr.File, "cannot write %s: it is the database's own file", command.Path)
	}
	options := format.Options{}
	for _, option := range command.Options {
		name := strings.ToLower(option.Name.Name)
		if _, twice := options[name]; twice {
			return sqlerr.At(option.Name.Pos(), sqlerr.Query, "option %s is given twice", name)
		}
		value, err := planner.Constant(option.Value, r.options(r.db.functions.Load()))
		if err != nil {
			return err
		}
		options[name] = value
	}
	p, err := r.plan(command.Query)
	if err != nil {
		return err
	}
	err = format.WriteFile(r.Team, r.db.sqlFiles, command.Path, "", p.fields, options, func(write func(*vector.Batch) error) error {
		for batch, err := range r.batches(p) {
			if err == nil {
				err = write(batch)
			}
			if err != nil {
				return err
			}
			r.Affected += int64(batch.Len)
		}
		return nil
	})
	return sqlerr.Place(err, command.Pos())
}

func (db *Database) isOwnFile(path string) bool {
	if db.config.Path == "" || db.sqlFiles == nil {
		return false
	}
	if !db.config.AnyFile && !filepath.IsAbs(path) {
		path = filepath.Join(db.config.Files, path)
	}
	own, err := os.Stat(db.config.Path)
	if err != nil {
		return false
	}
	other, err := os.Stat(path)
	return err == nil && os.SameFile(own, other)
}
