//go:build linux || darwin

package winsql_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/winsql/winsql"
)

// inOwnProcess reports whether the test is alone in its process. If not, it runs it so.
// A limit on file size is for the whole process, and would break the log of go test.
func inOwnProcess(t *testing.T) bool {
	if os.Getenv("WINSQL_TEST_ALONE") != "" {
		return true
	}
	alone := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	alone.Env = append(os.Environ(), "WINSQL_TEST_ALONE=1")
	if output, err := alone.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// failOnFullDisk runs a statement while no file can grow past room bytes, and expects it to say so.
func failOnFullDisk(t *testing.T, db winsql.Querier, room uint64, text string) {
	t.Helper()
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}))
	_, err := dump(db.QueryContext(t.Context(), text))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	expectError(t, err, winsql.KindFile, "too large")
}

func expectFileCount(t *testing.T, dir string, want int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if len(entries) != want {
		t.Fatalf("the folder holds %v; want %d files", entries, want)
	}
}

func TestFailedSpillLosesNothing(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	dir := t.TempDir()
	db := open(t, "?memory_limit=1&threads=2&temp_dir="+dir,
		"CREATE TABLE t AS SELECT id, id * 7919 % 200000 AS k FROM range(200000)")
	for name, query := range map[string]string{
		"sort":     "SELECT id FROM t ORDER BY k",
		"window":   "SELECT lag(id) OVER (ORDER BY k) FROM t",
		"group by": "SELECT sum(id) FROM t GROUP BY concat('k', k)",
		"distinct": "SELECT length(s) FROM (SELECT DISTINCT concat('k', k) AS s FROM t)",
		"join":     "SELECT a.id FROM t a JOIN t b ON a.k = b.id",
	} {
		t.Run(name, func(t *testing.T) {
			execute(t, db, "CREATE TABLE result AS SELECT id FROM range(1)")
			for _, room := range []uint64{0, 50_000} {
				failOnFullDisk(t, db, room, "INSERT INTO result "+query)
			}
			execute(t, db, "INSERT INTO result "+query)
			expect(t, db, "200001", "SELECT count(*) FROM result")
			expectFileCount(t, dir, 0)
			execute(t, db, "DROP TABLE result")
		})
	}
}

func TestFailedCopyLosesNothing(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	for _, name := range []string{"f.csv", "f.csv.gz", "f.jsonl", "f.jsonl.zst", "f.parquet"} {
		t.Run(name, func(t *testing.T) {
			dir, path := t.TempDir(), "'"+name+"'"
			db := open(t, "?files="+dir, "COPY (SELECT 7 AS a) TO "+path)
			grow := "COPY (SELECT hash(a, id) AS a FROM " + path + ", range(20000)) TO " + path
			execute(t, db, grow)
			whole, err := os.Stat(filepath.Join(dir, name))
			must(t, err)
			execute(t, db, "COPY (SELECT 7 AS a) TO "+path)
			size := uint64(whole.Size())
			for _, room := range []uint64{100, size / 2, size - 1} {
				failOnFullDisk(t, db, room, grow)
				expect(t, db, "7", "SELECT a FROM "+path)
				expectFileCount(t, dir, 1)
			}
		})
	}
}
