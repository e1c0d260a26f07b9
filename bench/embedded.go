package main

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"
)

type embeddedCommand struct {
	Filter     *regexp.Regexp `arg:"" optional:"" default:"." help:"Run the jobs whose names match this regular expression."`
	Rows       int            `short:"n" default:"1000000" help:"The rows of the large table, 100 for each key."`
	Time       time.Duration  `default:"500ms" help:"Repeat a short job for this long in each run."`
	Alone      bool           `help:"Run no peer."`
	CPUProfile string         `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile of winsql's jobs."`
	Reporting  reporting      `embed:""`
}

// embeddedEngine is a database/sql driver with its best way to do the set-up.
type embeddedEngine struct {
	name, driver, dsn string
	numbers           string // a query for the numbers i from 0 below %d
	indexKeys         string
}

const (
	rangeNumbers     = "SELECT i FROM range(%d) r(i)"
	recursiveNumbers = "WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i + 1 < %d) SELECT i FROM r"
)

var embeddedEngines = []embeddedEngine{
	{"winsql", "winsql", "", rangeNumbers, "k, ts"},
	{"mattn", "sqlite3", ":memory:", recursiveNumbers, "k, ts"},
	{"modernc", "sqlite", ":memory:", recursiveNumbers, "k, ts"},
	{"duckdb", "duckdb", "", rangeNumbers, "k"}, // it scans only indexes of one column
}

const (
	lagQuery     = "SELECT k, ts, price - lag(price) OVER (PARTITION BY k ORDER BY ts) FROM "
	rowsPerKey   = 100
	insertedRows = 10_000
)

// job is work that an application repeats. Its time is divided by the operations that it does.
type job struct {
	name       string
	sql        string
	operations int
	run        func(db *sql.DB, prepared *sql.Stmt, round int) (answer, error)
}

func (c *embeddedCommand) jobs() []job {
	readAll := func(_ *sql.DB, prepared *sql.Stmt, _ int) (answer, error) { return readRows(prepared.Query()) }
	return []job{
		{"lag_100_rows", lagQuery + "small", 1, readAll},
		{"lag_100_rows_unprepared", lagQuery + "small", 1, func(db *sql.DB, _ *sql.Stmt, _ int) (answer, error) {
			return readRows(db.Query(lagQuery + "small"))
		}},
		{"one_key_by_index", lagQuery + "large WHERE k = ?", 1, func(_ *sql.DB, prepared *sql.Stmt, round int) (answer, error) {
			return readRows(prepared.Query(round * 7919 % (c.Rows / rowsPerKey)))
		}},
		{"read_all_rows", lagQuery + "large", 1, readAll},
		{"insert_one_row", "INSERT INTO inserted VALUES (?, ?, ?)", insertedRows, insertRows},
	}
}

func (c *embeddedCommand) Run() error {
	if c.Rows < rowsPerKey {
		return fmt.Errorf("--rows must be at least %d", rowsPerKey)
	}
	var r results
	for i, engine := range embeddedEngines {
		if i == 0 || !c.Alone && slices.Contains(sql.Drivers(), engine.driver) {
			if err := c.measure(&r, engine); err != nil {
				return fmt.Errorf("%s: %w", engine.name, err)
			}
			c.CPUProfile = ""
		}
	}
	return errors.Join(c.Reporting.print(r.table(false)), r.err())
}

func (c *embeddedCommand) measure(r *results, engine embeddedEngine) (err error) {
	db, err := sql.Open(engine.driver, engine.dsn)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1) // each of SQLite's connections has a database of its own
	if err := c.setUp(db, engine); err != nil {
		return err
	}
	stop, err := startProfile(c.CPUProfile)
	if err != nil {
		return err
	}
	for _, j := range c.jobs() {
		if c.Filter.MatchString(j.name) {
			runtime.GC()
			m, err := median(c.Reporting.Runs, func() (measurement, error) { return c.repeat(db, j) })
			r.record(j.name, engine.name, m, err)
		}
	}
	return stop()
}

func (c *embeddedCommand) setUp(db *sql.DB, engine embeddedEngine) error {
	const columns = " (k BIGINT, ts BIGINT, price DOUBLE)"
	fill := func(table string, rows, keys int) string {
		return fmt.Sprintf("INSERT INTO %s SELECT i %% %d, i * 1583458089 %% 2147483647, i * 7919 %% 10007 FROM (%s) n",
			table, keys, fmt.Sprintf(engine.numbers, rows))
	}
	for _, statement := range []string{
		"CREATE TABLE small" + columns, "CREATE TABLE large" + columns, "CREATE TABLE inserted" + columns,
		fill("small", 100, 5), fill("large", c.Rows, c.Rows/rowsPerKey),
		"CREATE INDEX by_key ON large (" + engine.indexKeys + ")",
	} {
		if _, err := db.Exec(statement); err != nil {
			return err
		}
	}
	return nil
}

// repeat returns the mean time of an operation, and the answer of the first round.
func (c *embeddedCommand) repeat(db *sql.DB, j job) (m measurement, _ error) {
	prepared, err := db.Prepare(j.sql)
	if err != nil {
		return m, err
	}
	defer prepared.Close()
	started, rounds := time.Now(), 0
	for ; rounds == 0 || time.Since(started) < c.Time; rounds++ {
		a, err := j.run(db, prepared, rounds)
		if err != nil {
			return m, err
		}
		if rounds == 0 {
			m.answer = a
		}
	}
	m.Seconds = time.Since(started).Seconds() / float64(rounds*j.operations)
	return m, nil
}

func readRows(rows *sql.Rows, err error) (a answer, _ error) {
	if err != nil {
		return a, err
	}
	defer rows.Close()
	var k, ts int64
	var change sql.NullFloat64
	for rows.Next() {
		if err := rows.Scan(&k, &ts, &change); err != nil {
			return a, err
		}
		a.Count++
		a.Sum += change.Float64 * change.Float64
	}
	return a, rows.Err()
}

func insertRows(db *sql.DB, prepared *sql.Stmt, _ int) (a answer, _ error) {
	tx, err := db.Begin()
	if err != nil {
		return a, err
	}
	insert := tx.Stmt(prepared)
	for i := range insertedRows {
		if _, err := insert.Exec(int64(i%100), int64(i), float64(i)/4); err != nil {
			return a, errors.Join(err, tx.Rollback())
		}
	}
	return answer{Count: insertedRows}, tx.Commit()
}
