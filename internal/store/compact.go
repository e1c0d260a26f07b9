package store

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"weak"

	bolt "go.etcd.io/bbolt"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/parallel"
)

// Compact copies the database into a new file without free pages or loose blobs, which then takes
// the place of the old one. The caller must be the only writer; readers carry on.
func (f *File) Compact(team parallel.Team, budget *memory.Budget) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	if failure := f.failure.Load(); failure != nil {
		return failure
	}
	if err := f.moveToAttic(team, budget); err != nil {
		return err
	}
	path := f.path + ".winsql-vacuum"
	fresh, err := f.createLike(path)
	if err != nil {
		return f.cannot("compact", err)
	}
	if err = f.copyTo(team, fresh); err == nil {
		err = f.replaceWith(fresh, path)
	}
	if err != nil {
		_ = fresh.Close()
		_ = os.Remove(path)
		return f.cannot("compact", err)
	}
	clear(f.loose)
	return nil
}

// createLike creates an empty database with the permissions of this one, over any that a crash left.
func (f *File) createLike(path string) (*handle, error) {
	info, err := os.Stat(f.path)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return nil, err
	}
	var fresh *handle
	if err = errors.Join(file.Chmod(info.Mode().Perm()), file.Close()); err == nil {
		fresh, err = f.openBolt(path, false)
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return fresh, err
}

// moveToAttic copies the loose blobs that old snapshots can still reach to a temporary file.
func (f *File) moveToAttic(team parallel.Team, budget *memory.Budget) (err error) {
	if len(f.loose) > 0 {
		runtime.GC() // usually nothing reaches them, and then there is nothing to copy
	}
	var file *memory.SpillFile
	var data []byte
	for _, pointer := range f.loose {
		blob := pointer.Value()
		if blob == nil || blob.attic.Load() != nil {
			continue
		}
		if file == nil {
			if file, err = budget.NewSpillFile(); err != nil {
				return err
			}
			f.mu.Lock()
			f.attics = append(f.attics, weak.Make(file))
			f.mu.Unlock()
		}
		if data, err = f.Read(blob, data); err != nil {
			return err
		}
		extent, err := file.Append(data)
		if err != nil {
			return err
		}
		blob.attic.Store(&attic{file, extent})
		if err := team.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) copyTo(team parallel.Team, fresh *handle) error {
	var (
		change Change
		bytes  int
	)
	flush := func() error {
		err := f.write(fresh, func(root *bolt.Bucket) error {
			root.FillPercent = 1
			return change.apply(root)
		})
		change, bytes = Change{}, 0
		return err
	}
	err := f.Each("", func(key Key, data []byte) error {
		_, loose := f.loose[key.Number()]
		if strings.HasPrefix(string(key), string(loosePrefix)) || loose && key == blobPrefix.With(key.Number()) {
			return nil
		}
		change.Put(key, data)
		if bytes += len(data); bytes >= writeBytes {
			if err := flush(); err != nil {
				return err
			}
		}
		return team.Err()
	})
	if err != nil {
		return err
	}
	return flush()
}

// replaceWith renames a new file over the database. Both stay locked meanwhile, so that no other
// process can commit to the old one.
func (f *File) replaceWith(fresh *handle, path string) error {
	f.swap.Lock()
	defer f.swap.Unlock()
	if f.open == nil {
		return os.ErrClosed
	}
	if runtime.GOOS == "windows" {
		return f.replaceClosed(fresh, path)
	}
	if err := os.Rename(path, f.path); err != nil {
		return err
	}
	syncFolder(f.path)
	_ = f.open.Close() // nothing more is needed of it
	f.open = fresh
	return nil
}

// replaceClosed is for Windows, which renames only closed files, and so also refuses to if another
// process has slipped in.
func (f *File) replaceClosed(fresh *handle, path string) (err error) {
	renameErr := errors.Join(fresh.Close(), f.open.Close())
	if renameErr == nil {
		renameErr = os.Rename(path, f.path)
	}
	f.open, err = f.openBolt(f.path, false)
	return errors.Join(renameErr, err)
}
