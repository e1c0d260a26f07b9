package catalog

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

var kills = flag.Int("kills", 8, "how many times to kill a writing process")

// writerPathVariable makes the test binary a process that commits to a file until it is killed.
const writerPathVariable = "WINSQL_TEST_WRITER"

const writerFailed = 3

func TestMain(m *testing.M) {
	if path := os.Getenv(writerPathVariable); path != "" {
		fmt.Fprintln(os.Stderr, commitForever(path))
		os.Exit(writerFailed)
	}
	os.Exit(m.Run())
}

// Commit n adds rowsOf(n) rows to a log, deletes those of commit n-keptCommits, and sets a counter
// in another table to n, so the counter tells exactly what the log must hold.
const keptCommits = 12

func rowsOf(commit int) int { return []int{1, 3, 700, 1, 40, 2500}[commit%6] }

func logEntry(commit int) vector.Value { return vector.StringValue(fmt.Sprint("commit ", commit)) }

func lastCommit(snapshot *Snapshot) (int, error) {
	if snapshot.Lookup("counter") == nil {
		return 0, nil
	}
	counter, err := read(snapshot, "counter", scan.Request{})
	if err != nil {
		return 0, err
	}
	return int(counter.Columns[0].Words[0]), nil
}

func commitNumber(tx *Tx, n int) error {
	if err := tx.Create(Definition{Name: "counter", Columns: []Column{{Name: "n", Type: bigint}}}, true); err != nil {
		return err
	}
	if err := tx.Append(res, "counter", numbers(n, n+1)); err != nil {
		return err
	}
	if n == 1 {
		if err := tx.Create(Definition{Name: "log", Columns: []Column{{Name: "entry", Type: text}}}, false); err != nil {
			return err
		}
	}
	if n > keptCommits {
		ids, err := read(tx.Snapshot(), "log", scan.Request{Columns: []int{scan.RowID}})
		if err != nil {
			return err
		}
		if _, err := tx.Delete(res, "log", stream(batchOf(ids.Columns[0].Slice(0, rowsOf(n-keptCommits))))); err != nil {
			return err
		}
	}
	return tx.Append(res, "log", batchOf(vector.Constant(logEntry(n), rowsOf(n))))
}

func commitForever(path string) error {
	fmt.Println(0)
	db, err := Open(Options{Path: path, Memory: res.Memory})
	if err != nil {
		return err
	}
	db.sealRows = 1000
	n, err := lastCommit(db.Snapshot())
	for err == nil {
		n++
		if err = transact(db, func(tx *Tx) error { return commitNumber(tx, n) }); err == nil {
			fmt.Println(n)
		}
		if err == nil && n%10 == 0 {
			err = db.Vacuum(res)
		}
	}
	return err
}

// checkLog returns the last commit, after checking that the log is just as that commit left it.
func checkLog(t *testing.T, snapshot *Snapshot) int {
	t.Helper()
	last, err := lastCommit(snapshot)
	check(t, err)
	if last == 0 {
		if defs := snapshot.Definitions(); len(defs) > 0 {
			t.Fatalf("%q is there before the first commit", defs[0].Name)
		}
		return 0
	}
	log, err := read(snapshot, "log", scan.Request{})
	check(t, err)
	row := 0
	for n := max(1, last-keptCommits+1); n <= last; n++ {
		want := logEntry(n).Text
		for range rowsOf(n) {
			if row >= log.Len || log.Columns[0].Text(row) != want {
				t.Fatalf("after commit %d, row %d of %d is not from commit %d", last, row, log.Len, n)
			}
			row++
		}
	}
	if row != log.Len {
		t.Fatalf("after commit %d the log has %d rows, want %d", last, log.Len, row)
	}
	return last
}

func TestKillsLoseNoCommit(t *testing.T) {
	path, acknowledged := filepath.Join(t.TempDir(), "killed.winsql"), 0
	for range *kills {
		writer := exec.Command(os.Args[0])
		writer.Env, writer.Stderr = append(os.Environ(), writerPathVariable+"="+path), os.Stderr
		out, err := writer.StdoutPipe()
		check(t, err)
		check(t, writer.Start())
		reports := bufio.NewScanner(out)
		reports.Scan()
		time.Sleep(rand.N(80 * time.Millisecond))
		check(t, writer.Process.Kill())
		for reports.Scan() {
			acknowledged, err = strconv.Atoi(reports.Text())
			check(t, err)
		}
		if err := writer.Wait(); writer.ProcessState.ExitCode() == writerFailed {
			t.Fatalf("the writer failed by itself: %v", err)
		}
		db := open(t, path, 1000)
		last := checkLog(t, db.Snapshot())
		if last != acknowledged && last != acknowledged+1 {
			t.Fatalf("the file is at commit %d, but %d was acknowledged", last, acknowledged)
		}
		acknowledged = last
		check(t, db.Close())
	}
	t.Logf("%d kills in %d commits", *kills, acknowledged)
}
