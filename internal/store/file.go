// Package store is the database file: checksummed records and blobs in a bbolt file.
//
// Records are small and change atomically in a Commit. Blobs are large and immutable. They are
// written ahead of the commit that keeps them, in transactions of bounded size, and outlive the
// commit that drops them for as long as an old snapshot can reach them. Meanwhile they are listed
// as loose, so that a crash leaves nothing behind that the next writer will not sweep away.
//
// bbolt trusts its file, so the page structure is verified before bbolt follows any of it. Every
// value has a bucket to itself: a leaf is rewritten whole, and must not hold large neighbours.
package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
)

// FormatVersion is the version of the file format that this release writes, and the newest it reads.
const FormatVersion = 1

const (
	pageSize = 4096
	// lockTimeout outlasts a process that is just ending, and is short enough not to look like a hang.
	lockTimeout = 300 * time.Millisecond
)

// File is an open database file. Any goroutine may read it; only one transaction may write.
type File struct {
	name, path string // as the user gave it, and resolved
	readOnly   bool

	swap sync.RWMutex // held for writing to replace or close open
	open *handle      // nil once closed

	// failure, once set, refuses every write: a damaged file is left as it is.
	failure  atomic.Pointer[sqlerr.Error]
	lastBlob atomic.Uint64

	writing sync.Mutex
	loose   map[uint64]weak.Pointer[Blob] // blobs in the file that are not part of the database

	mu          sync.Mutex
	staged      []*Blob // not written yet
	stagedBytes int
	unreachable []uint64 // blobs that were collected as garbage
	attics      []weak.Pointer[memory.SpillFile]
}

// handle is a bbolt database and its file.
type handle struct {
	*bolt.DB
	file *os.File
	size atomic.Int64 // of the file after the last write
}

// Open opens a database file. Unless readOnly, one that is missing or empty is created.
func Open(name string, readOnly bool) (_ *File, err error) {
	f := &File{name: name, readOnly: readOnly, loose: map[uint64]weak.Pointer[Blob]{}}
	if f.path, err = filepath.Abs(name); err != nil {
		return nil, f.cannot("open", err)
	}
	if err := f.connect(); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) connect() (err error) {
	info, err := os.Stat(f.path)
	switch {
	case err != nil && (f.readOnly || !errors.Is(err, fs.ErrNotExist)):
		return f.cannot("open", err)
	case err == nil && (!info.Mode().IsRegular() || info.Size() == 0 && f.readOnly):
		return f.foreign()
	case err == nil && info.Size() > 0:
		// Opening for writing already trusts the list of free pages, so look first.
		if err := f.inspect(); err != nil || f.readOnly {
			return err
		}
		if err := f.open.Close(); err != nil {
			return f.cannot("open", err)
		}
	}
	if f.open, err = f.openBolt(f.path, false); err != nil {
		return err
	}
	if f.path, err = filepath.EvalSymlinks(f.path); err != nil {
		return f.cannot("open", err)
	}
	if blank, err := f.readHeader(); err != nil || !blank {
		return err
	}
	if err := f.update(func(*bolt.Bucket) error { return nil }); err != nil {
		return err
	}
	syncFolder(f.path)
	return nil
}

// inspect opens the file for reading, and checks that it is whole and that this release can read it.
func (f *File) inspect() (err error) {
	if err := f.checkMagic(); err != nil {
		return err
	}
	if f.open, err = f.openBolt(f.path, true); err != nil {
		return err
	}
	if err := f.verify(f.open.file); err != nil {
		return err
	}
	_, err = f.readHeader()
	return err
}

func (f *File) openBolt(path string, readOnly bool) (_ *handle, err error) {
	defer f.guard(debug.SetPanicOnFault(true), &err)
	h := new(handle)
	h.DB, err = bolt.Open(path, 0o666, &bolt.Options{
		ReadOnly: readOnly, Timeout: lockTimeout, PageSize: pageSize, NoStatistics: true,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			h.file, err = os.OpenFile(name, flag, mode)
			return h.file, err
		},
	})
	_, fromSystem := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, f.locked()
	case err != nil && readOnly && !fromSystem:
		return nil, f.Damaged(err.Error())
	case err != nil:
		return nil, f.cannot("open", err)
	}
	h.AllocSize = 1 << 20
	// A VACUUM may have replaced the file while this waited for the lock of the old one.
	held, heldErr := h.file.Stat()
	named, namedErr := os.Stat(path)
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) {
		_ = h.Close()
		return nil, f.locked()
	}
	h.size.Store(held.Size())
	return h, nil
}

// Close releases the file. Everything committed is already on the disk.
func (f *File) Close() error {
	f.swap.Lock()
	defer f.swap.Unlock()
	f.mu.Lock()
	for _, attic := range f.attics {
		if file := attic.Value(); file != nil {
			file.Close()
		}
	}
	f.staged, f.attics = nil, nil
	f.mu.Unlock()
	open := f.open
	if f.open = nil; open == nil {
		return nil
	}
	if err := open.Close(); err != nil {
		return f.cannot("close", err)
	}
	return nil
}

// use runs do while the file is open and whole.
func (f *File) use(do func(*handle) error) (err error) {
	f.swap.RLock()
	defer f.swap.RUnlock()
	if f.open == nil {
		return sqlerr.New(sqlerr.Transaction, "the database is closed")
	}
	// Touching a mapped page past the end of the file would fault while bbolt holds its locks.
	size := f.open.size.Load()
	if info, err := f.open.file.Stat(); err != nil {
		return f.cannot("read", err)
	} else if info.Size() < size {
		return f.Damaged("it was truncated while open")
	}
	defer f.guard(debug.SetPanicOnFault(true), &err)
	return do(f.open)
}

// guard turns a panic or a fault inside bbolt into an error.
func (f *File) guard(panicOnFault bool, err *error) {
	debug.SetPanicOnFault(panicOnFault)
	if recover() != nil {
		*err = f.Damaged("its pages cannot be read")
	}
}

// syncFolder makes the name of a file durable, on the systems that can sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// Damaged returns the error for a file that does not hold what it should, and stops all writing to it.
func (f *File) Damaged(how string) error {
	err := sqlerr.New(sqlerr.Corrupt, "database file %q is damaged: %s", f.name, how).
		WithHint("restore it from a backup")
	f.failure.CompareAndSwap(nil, err)
	return err
}

func (f *File) foreign() error {
	return sqlerr.New(sqlerr.Corrupt, "%q is not a winsql database file", f.name)
}

func (f *File) locked() error {
	return sqlerr.New(sqlerr.File, "database file %q is locked: it is in use by another process, or already open in this one", f.name).
		WithHint("close it there first; only read-only users can share a file")
}

func (f *File) cannot(verb string, err error) error {
	if _, ours := errors.AsType[*sqlerr.Error](err); ours {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return sqlerr.New(sqlerr.File, "cannot %s database file %q: %w", verb, f.name, err)
}
