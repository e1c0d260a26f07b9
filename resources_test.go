package winsql

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/winsql/winsql/internal/engine"
)

// watched is a database whose memory, goroutines and files must return to what they were.
type watched struct {
	*sql.DB
	engine            *engine.Database
	goroutines, files int
}

func watch(t *testing.T, dsn string) watched {
	c, err := newConnector(dsn)
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(c)
	t.Cleanup(func() { db.Close() })
	return watched{db, c.db, runtime.NumGoroutine(), openFiles()}
}

// openFiles counts the files of the process on systems that list them, and is 0 on others.
func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

func (w watched) expectIdle(t *testing.T) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		memory, goroutines, files := w.engine.MemoryUsed(), runtime.NumGoroutine()-w.goroutines, openFiles()-w.files
		if memory == 0 && goroutines <= 0 && files <= 0 {
			return
		}
		if time.Since(start) > 5*time.Second {
			t.Fatalf("leaked %d bytes, %d goroutines and %d files", memory, goroutines, files)
		}
		runtime.GC()
	}
}

func (w watched) mustExec(t *testing.T, text string) {
	t.Helper()
	if _, err := w.Exec(text); err != nil {
		t.Fatal(err)
	}
}

const endless = "range(1000000000000)"

// Each statement would run for minutes, nearly all of them in the operator that it is named for.
var slowStatements = map[string]string{
	"filter":      "SELECT * FROM " + endless + " WHERE id % 2 = 3",
	"offset":      "SELECT * FROM " + endless + " LIMIT 1 OFFSET 100000000000",
	"aggregate":   "SELECT sum(id % 7) FROM " + endless,
	"group":       "SELECT id, count(*) FROM " + endless + " GROUP BY id",
	"distinct":    "SELECT count(DISTINCT id) FROM " + endless,
	"sort":        "SELECT * FROM " + endless + " ORDER BY id % 1000, -id",
	"top":         "SELECT * FROM " + endless + " ORDER BY -id LIMIT 3",
	"window":      "SELECT lag(id) OVER (PARTITION BY id % 1000 ORDER BY -id) FROM " + endless,
	"totals":      "SELECT sum(id) OVER (PARTITION BY id % 10) FROM " + endless,
	"frames":      "SELECT sum(size(l)) FROM (SELECT collect_list(id) OVER (ORDER BY id ROWS 2000 PRECEDING) AS l FROM " + endless + ")",
	"hash build":  "SELECT count(*) FROM " + endless + " JOIN " + endless + " b USING (id)",
	"hash probe":  "SELECT max(a.id + b.id) FROM range(100000000) a JOIN range(20000) b ON a.id % 2 = b.id % 2",
	"nested loop": "SELECT count(*) FROM range(100000000) a JOIN range(20000) b ON a.id + b.id < 0",
	"asof":        "SELECT count(*) FROM " + endless + " a ASOF JOIN range(1000) b ON a.id >= b.id",
	"subquery":    "SELECT sum((SELECT max(b.id % (a.id + 1)) FROM range(1000000) b WHERE b.id > a.id)) FROM range(100000) a",
	"except":      "SELECT id % 5 FROM " + endless + " EXCEPT SELECT 1",
	"explode":     "SELECT max(x) FROM (SELECT explode(array(id, 1)) AS x FROM " + endless + ")",
	"recursion":   "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE (SELECT max(id % n) FROM range(10000000)) >= 0) SELECT max(n) FROM r",
	"insert":      "INSERT INTO t SELECT * FROM " + endless,
	"create":      "CREATE TABLE u AS SELECT * FROM " + endless,
	"update":      "UPDATE t SET id = (SELECT max(id % 3) FROM " + endless + ")",
	"copy":        "COPY (SELECT * FROM " + endless + ") TO 'out.csv'",
}

func TestCancelStopsEveryOperatorAndLeaksNothing(t *testing.T) {
	folder := t.TempDir()
	db := watch(t, "?threads=3&memory_limit=4MB&files="+folder)
	db.SetMaxOpenConns(1)
	db.mustExec(t, "CREATE TABLE t AS SELECT * FROM range(3)")
	for name, text := range slowStatements {
		// A busy machine may delay one attempt, but hardly all.
		delay := time.Hour
		for attempt := 0; attempt < 5 && delay > 100*time.Millisecond; attempt++ {
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
			_, err := db.ExecContext(ctx, text)
			deadline, _ := ctx.Deadline()
			delay = time.Since(deadline)
			cancel()
			if e, _ := errors.AsType[*Error](err); e == nil || e.Kind != KindCanceled || !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if delay > 100*time.Millisecond {
			t.Errorf("%s took %v to stop", name, delay)
		}
		var sum int
		if err := db.QueryRow("SELECT sum(id) FROM t").Scan(&sum); sum != 3 || err != nil {
			t.Errorf("after %s: got %d, %v", name, sum, err)
		}
		db.expectIdle(t)
	}
	if left, _ := filepath.Glob(filepath.Join(folder, "*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestResultsThatAreNotReadToTheEndLeakNothing(t *testing.T) {
	db := watch(t, "?threads=3&memory_limit=1MB&files="+t.TempDir())
	db.mustExec(t, "COPY (SELECT * FROM range(200000)) TO 'in.csv'")
	start := func(ctx context.Context) *sql.Rows {
		rows, err := db.QueryContext(ctx, "SELECT lag(id) OVER (PARTITION BY id % 100 ORDER BY -id) FROM 'in.csv'")
		if err != nil {
			t.Fatal(err)
		}
		for range 50_000 {
			if !rows.Next() {
				t.Fatal(rows.Err())
			}
		}
		return rows
	}
	start(context.Background()).Close()
	db.expectIdle(t)

	ctx, cancel := context.WithCancel(t.Context())
	start(ctx)
	cancel()
	db.expectIdle(t)

	start(context.Background())
	db.expectIdle(t)

	rows := start(context.Background())
	defer rows.Close()
	db.Close()
	db.expectIdle(t)
	for rows.Next() {
	}
	if rows.Err() == nil {
		t.Error("a result that Close cut short ended without an error")
	}
}

func TestCloseStopsRunningStatements(t *testing.T) {
	db := watch(t, "")
	failed := make(chan error)
	for _, name := range []string{"aggregate", "create", "create"} {
		go func() {
			_, err := db.Exec(slowStatements[name])
			failed <- err
		}()
	}
	for db.Stats().InUse < 3 {
		runtime.Gosched()
	}
	db.Close()
	for range 3 {
		if <-failed == nil {
			t.Error("a statement succeeded")
		}
	}
	db.expectIdle(t)
}
