package format

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/parallel"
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
	streams map[string]stream // pipes, which give their bytes only once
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
		s.spooler.Close()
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

// stream is the outcome of reading a pipe.
type stream struct {
	file    *file.File
	spooler *file.Spooler
	err     error
}

// spooled returns the bytes of a pipe, which it reads on first use.
func (a *Access) spooled(resources scan.Resources, name string, open func() (io.ReadCloser, error)) (*file.File, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s, ok := a.streams[name]
	if !ok {
		pipe, err := open()
		if err != nil {
			return nil, file.Failure("read", name, err)
		}
		defer pipe.Close()
		s.spooler = file.NewSpooler(resources)
		reader := interruptible(resources.Team, pipe)
		defer reader.Close()
		s.file, s.err = s.spooler.Spool(name, reader)
		if a.streams == nil {
			a.streams = map[string]stream{}
		}
		a.streams[name] = s
	}
	return s.file, s.err
}

// interruptible returns a reader that gives up when the statement is stopped, even if pipe is silent.
func interruptible(team parallel.Team, pipe io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(team.Context, func() { writer.CloseWithError(team.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, pipe)
		writer.CloseWithError(err)
	}()
	return reader
}
