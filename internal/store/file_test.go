package store

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(path, false)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func updateBolt(t *testing.T, path string, change func(*bolt.Tx) error) {
	db, err := bolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, db.Update(change))
	check(t, db.Close())
}

func TestRefusedFilesAreUntouched(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(t *testing.T, path string)
		want    string
	}{
		"text": {func(t *testing.T, path string) {
			check(t, os.WriteFile(path, []byte("a,b\n1,2\n"), 0o600))
		}, "not a winsql database"},
		"another program's bbolt file": {func(t *testing.T, path string) {
			updateBolt(t, path, func(tx *bolt.Tx) error { _, err := tx.CreateBucket([]byte("users")); return err })
		}, "not a winsql database"},
		"newer": {func(t *testing.T, path string) {
			check(t, create(t, path).Close())
			updateBolt(t, path, func(tx *bolt.Tx) error {
				return put(tx.Bucket(rootName), headerKey, sealed(headerKey, binary.LittleEndian.AppendUint32(nil, FormatVersion+1)))
			})
		}, "upgrade winsql"},
		"locked": {func(t *testing.T, path string) { create(t, path) }, "in use by another process"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "file")
			test.prepare(t, path)
			before, err := os.ReadFile(path)
			check(t, err)
			for _, readOnly := range []bool{false, true} {
				if _, err := Open(path, readOnly); err == nil || !strings.Contains(err.Error(), test.want) {
					t.Errorf("got %v, want %q", err, test.want)
				}
			}
			if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the file changed: %v", err)
			}
		})
	}
}

func TestReadersShareAFileAndCreateNone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if _, err := Open(path, true); err == nil {
		t.Error("a missing file was opened for reading")
	}
	check(t, create(t, path).Close())
	for range 2 {
		f, err := Open(path, true)
		check(t, err)
		defer f.Close()
	}
}

func countBlobs(t *testing.T, f *File) (count int) {
	check(t, f.Each(blobPrefix, func(Key, []byte) error { count++; return nil }))
	return count
}

func commit(t *testing.T, f *File, change Change) {
	change.Put("r", nil)
	check(t, f.Commit(&change))
}

func TestBlobsThatNoCommitKeptAreSwept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	f := create(t, path)
	abandoned, err := f.Stage(make([]byte, writeBytes))
	check(t, err)
	check(t, f.Close())
	runtime.KeepAlive(abandoned)

	f = create(t, path)
	before := countBlobs(t, f)
	commit(t, f, Change{})
	if after := countBlobs(t, f); before != 1 || after != 0 {
		t.Errorf("%d blobs before the next commit and %d after", before, after)
	}
}

func TestDroppedBlobLastsWhileReachable(t *testing.T) {
	f := create(t, filepath.Join(t.TempDir(), "file"))
	blob, err := f.Stage([]byte("rows"))
	check(t, err)
	commit(t, f, Change{Keep: []*Blob{blob}})
	f.Unstage()
	commit(t, f, Change{Drop: []*Blob{blob}})
	runtime.GC()
	commit(t, f, Change{})
	if data, err := f.Read(blob, nil); err != nil || string(data) != "rows" {
		t.Fatalf("read %q, %v", data, err)
	}
	for deadline := time.Now().Add(10 * time.Second); countBlobs(t, f) > 0; commit(t, f, Change{}) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("the unreachable blob is still in the file")
		}
	}
}
