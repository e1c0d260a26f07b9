//go:build linux || darwin

package catalog

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/winsql/winsql/internal/sqlerr"
)

// withFileSizeLimit runs do while every write past an offset of any file fails.
func withFileSizeLimit(t *testing.T, offset uint64, do func() error) error {
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: offset, Max: usual.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	return do()
}

func TestFailedWritesLoseNothing(t *testing.T) {
	// The limit is for the whole process, and would break the log that go test has it write.
	if os.Getenv("WINSQL_TEST_ALONE") == "" {
		alone := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "WINSQL_TEST_ALONE=1")
		if output, err := alone.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	path := filepath.Join(t.TempDir(), "full.winsql")
	db, last, failures := open(t, path, 1000), 0, 0
	for round := range 60 {
		offset := uint64(8192 + round%20*3000)
		err := withFileSizeLimit(t, offset, func() error {
			if round%7 == 6 {
				return db.Vacuum(res)
			}
			err := transact(db, func(tx *Tx) error { return commitNumber(tx, last+1) })
			if err == nil {
				last++
			}
			return err
		})
		if err != nil {
			failures++
			wantError(t, err, sqlerr.File, "too large")
		}
		if round%3 == 0 {
			check(t, db.Close())
			db = open(t, path, 1000)
		}
		if got := checkLog(t, db.Snapshot()); got != last {
			t.Fatalf("at commit %d, want %d, after: %v", got, last, err)
		}
		last++
		check(t, transact(db, func(tx *Tx) error { return commitNumber(tx, last) }))
	}
	if leftovers, _ := filepath.Glob(path + "?*"); failures < 10 || len(leftovers) > 0 {
		t.Errorf("%d writes failed, leaving %v", failures, leftovers)
	}
}
