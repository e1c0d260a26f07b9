package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	_ "github.com/winsql/winsql"
)

// database is a way to run SQL on an engine.
type database interface {
	exec(sql string) error
	// summarize runs a query that gives one count and one sum.
	summarize(sql string) (answer, error)
	close() error
}

func openDatabase(s settings) (database, error) {
	if s.Engine == "duckdb" {
		return openDuckDB(s)
	}
	dsn := "?files=" + url.PathEscape(s.Folder)
	if s.Threads > 0 {
		dsn += fmt.Sprint("&threads=", s.Threads)
	}
	if s.MemoryLimit > 0 {
		dsn += fmt.Sprint("&memory_limit=", s.MemoryLimit)
	}
	if s.Via == "api" {
		return openNative(dsn)
	}
	db, err := sql.Open("winsql", dsn)
	return driverDatabase{db}, err
}

func openDuckDB(s settings) (database, error) {
	if !slices.Contains(sql.Drivers(), "duckdb") {
		return nil, errors.New("DuckDB, which also makes the data, needs a build with cgo")
	}
	options := url.Values{"temp_directory": {filepath.Join(s.Folder, "duckdb.tmp")}}
	if s.Threads > 0 {
		options.Set("threads", fmt.Sprint(s.Threads))
	}
	if s.MemoryLimit > 0 {
		options.Set("memory_limit", fmt.Sprint(s.MemoryLimit, "B"))
	}
	db, err := sql.Open("duckdb", "?"+options.Encode())
	return driverDatabase{db}, err
}

// driverDatabase is an engine behind database/sql.
type driverDatabase struct{ db *sql.DB }

func (d driverDatabase) exec(sql string) error {
	_, err := d.db.Exec(sql)
	return err
}

func (d driverDatabase) summarize(sql string) (a answer, err error) {
	err = d.db.QueryRow(sql).Scan(&a.Count, &a.Sum)
	return a, err
}

func (d driverDatabase) close() error { return d.db.Close() }

// timeQuery runs a query once. The check of a file that it writes is not timed.
func timeQuery(db database, q query) (m measurement, err error) {
	started := time.Now()
	if q.Output == "" {
		m.answer, err = db.summarize(summaryOf("(" + q.SQL + ")"))
	} else {
		err = db.exec(copyTo(q.SQL, q.Output))
	}
	m.Seconds = time.Since(started).Seconds()
	if q.Output != "" && err == nil {
		m.answer, err = db.summarize(summaryOf(quote(q.Output)))
	}
	return m, err
}
