package format

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Access says which files SQL may touch. A nil Access refuses them all. It is safe for concurrent use.
type Access struct {
	disk    disk
	root    *os.Root // nil when unrestricted
	folders []string // the absolute spellings of root

	stdin   io.Reader
	mu      sync.Mutex
	streams map[string]*stream // pipes, which give their bytes only once
}

// disk is the part of os.Root that winsql uses.
type disk interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	Rename(from, to string) error
	Remove(name string) error
}

type wholeDisk struct{}

func (wholeDisk) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (wholeDisk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
func (wholeDisk) Readlink(name string) (string, error)  { return os.Readlink(name) }
func (wholeDisk) Rename(from, to string) error          { return os.Rename(from, to) }
func (wholeDisk) Remove(name string) error              { return os.Remove(name) }

// Unrestricted returns access to every file. The paths "-" and "/dev/stdin" read stdin unless it is nil.
func Unrestricted(stdin io.Reader) *Access { return &Access{disk: wholeDisk{}, stdin: stdin} }

// Confined returns access to the files in a folder, by paths relative to it or absolute within it.
func Confined(folder string) (*Access, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, file.Failure("open the folder", folder, err)
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, file.Failure("open the folder", folder, err)
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return nil, file.Failure("open the folder", folder, err)
	}
	return &Access{disk: root, root: root, folders: []string{absolute, resolved}}, nil
}

// Close releases the folder and whatever was spooled.
func (a *Access) Close() error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.streams {
		s.close()
	}
	a.streams = nil
	if a.root != nil {
		return a.root.Close()
	}
	return nil
}

// locate returns the name by which a.disk knows a path, or refuses the path.
func (a *Access) locate(path string) (string, error) {
	switch {
	case a == nil:
		return "", sqlerr.New(sqlerr.File, "cannot use %s: SQL has no access to files", path).
			WithHint("name a folder in the DSN, as in ?files=DIR")
	case path == "":
		return "", sqlerr.New(sqlerr.File, "the path of the file is empty")
	case a.root == nil:
		return expandHome(path), nil
	case filepath.IsLocal(path):
		return path, nil
	}
	for _, folder := range a.folders {
		if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(inside) {
			return inside, nil
		}
	}
	return "", sqlerr.New(sqlerr.File, "cannot use %s: it is outside the folder that ?files= names", path)
}

func expandHome(path string) string {
	if len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		if home, err := os.UserHomeDir(); err == nil {
			return home + path[1:]
		}
	}
	return path
}

func (a *Access) isStdin(path string) bool {
	return a != nil && a.stdin != nil && (path == "-" || path == "/dev/stdin")
}

// stream is the bytes of a pipe: in memory if they are few, else in a temporary file.
type stream struct {
	file.File
	spill *memory.SpillFile
	err   error
}

// spoolInMemory is the most bytes of a pipe that stay in memory.
const spoolInMemory = 4 << 20

// spooled returns the bytes of a pipe, which it reads on first use.
func (a *Access) spooled(resources scan.Resources, name string, open func() (io.ReadCloser, error)) (*file.File, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.streams[name]
	if s == nil {
		pipe, err := open()
		if err != nil {
			return nil, file.Failure("read", name, err)
		}
		s = &stream{File: file.File{Name: name}}
		s.err = file.Failure("read", name, errors.Join(s.fill(resources, pipe), pipe.Close()))
		if a.streams == nil {
			a.streams = map[string]*stream{}
		}
		a.streams[name] = s
	}
	return &s.File, s.err
}

func (s *stream) fill(resources scan.Resources, pipe io.Reader) error {
	var buffer bytes.Buffer
	for {
		n, err := buffer.ReadFrom(io.LimitReader(pipe, spoolInMemory))
		if err != nil {
			return err
		}
		if err := resources.Err(); err != nil {
			return err
		}
		s.Size += n
		if s.Size < spoolInMemory {
			s.ReaderAt = bytes.NewReader(buffer.Bytes())
			return nil
		}
		if s.spill == nil {
			if s.spill, err = resources.Memory.NewSpillFile(); err != nil {
				return err
			}
			s.ReaderAt = s.spill
		}
		if _, err := s.spill.Append(buffer.Bytes()); err != nil || n < spoolInMemory {
			return err
		}
		buffer.Reset()
	}
}

func (s *stream) close() {
	if s.spill != nil {
		s.spill.Close()
	}
}
