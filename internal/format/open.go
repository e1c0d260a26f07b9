package format

import (
	"cmp"
	"io"
	"os"
	"slices"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Source is the rows of some files. Close it after the statement.
type Source interface {
	scan.Source
	Close()
}

// Open reads a file, a pattern or a folder as a table, in the named format or, if name is "", in the
// one that the extension or the content shows. Every column gets a name. Only those for which wanted
// is true need get their type, and only they may be scanned; a nil wanted stands for all.
func Open(resources scan.Resources, access *Access, path, name string, options Options, wanted func(column string) bool) (Source, error) {
	if wanted == nil {
		wanted = func(string) bool { return true }
	}
	s := &source{spooler: file.NewSpooler(resources)}
	input := file.Input{Resources: resources, Options: options, Wanted: wanted, Spooler: s.spooler}
	if err := s.open(input, access, path, name); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *source) open(input file.Input, access *Access, path, name string) (err error) {
	defer sqlerr.Recover(&err)
	files := []found{{path: path}}
	if !access.isStdin(path) {
		if files, err = access.find(input.Team, path); err != nil {
			return err
		}
	}
	if files, name, err = ofOneFormat(path, files, name); err != nil {
		return err
	}
	input.Files, s.handles = make([]*file.File, len(files)), make([]*os.File, len(files))
	err = input.For(len(files), func(_, i int) error {
		raw, err := s.openFile(input.Resources, access, files[i].path, i)
		if err == nil {
			input.Files[i], err = s.spooler.Decompress(raw)
		}
		return err
	})
	if err != nil {
		return err
	}
	f, err := choose(name, input.Files[0])
	if err != nil {
		return err
	}
	if s.Table, err = f.read(input); err != nil {
		return err
	}
	s.addPartitions(files)
	return nil
}

// ofOneFormat settles the format by the extensions, unless it is named, and leaves out the other
// files that a folder holds beside the data.
func ofOneFormat(path string, files []found, name string) ([]found, string, error) {
	var names []string
	for _, f := range files {
		if name := ForPath(f.path); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if name == "" && len(names) > 1 {
		return nil, "", sqlerr.New(sqlerr.File, "%s holds both %s and %s files", path, names[0], names[1]).
			WithHint("choose with a pattern such as *.%s, or with read_%[1]s", names[0])
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if slices.Contains(names, name) {
		files = slices.DeleteFunc(files, func(f found) bool { return f.listed && ForPath(f.path) != name })
	}
	return files, name, nil
}

// choose returns the named format, or else the first that recognizes the file.
func choose(name string, f *file.File) (format, error) {
	if name != "" {
		return named(name)
	}
	start, err := f.Start(256)
	at := slices.IndexFunc(formats, func(f format) bool { return f.recognize != nil && f.recognize(start) })
	return formats[at], err
}

// maxHandles is how many files of a source stay open. The others are opened for each read.
const maxHandles = 64

func (s *source) openFile(resources scan.Resources, access *Access, path string, index int) (*file.File, error) {
	if access.isStdin(path) {
		return access.spooled(resources, "standard input", func() (io.ReadCloser, error) { return io.NopCloser(access.stdin), nil })
	}
	onDisk := diskFile{access.disk, path}
	info, err := access.disk.Stat(path)
	switch {
	case err != nil:
		return nil, file.Failure("read", path, err)
	case !info.Mode().IsRegular() && access.root != nil:
		return nil, sqlerr.New(sqlerr.File, "cannot read %s: it is not a regular file", path)
	case !info.Mode().IsRegular():
		return access.spooled(resources, path, func() (io.ReadCloser, error) { return onDisk.open() })
	case index >= maxHandles:
		return &file.File{ReaderAt: onDisk, Name: path, Size: info.Size()}, nil
	}
	if s.handles[index], err = onDisk.open(); err == nil {
		info, err = s.handles[index].Stat()
	}
	if err != nil {
		return nil, file.Failure("read", path, err)
	}
	return &file.File{ReaderAt: s.handles[index], Name: path, Size: info.Size()}, nil
}

// diskFile reads a file without holding it open.
type diskFile struct {
	disk disk
	path string
}

func (d diskFile) open() (*os.File, error) { return d.disk.OpenFile(d.path, os.O_RDONLY, 0) }

func (d diskFile) ReadAt(p []byte, offset int64) (int, error) {
	opened, err := d.open()
	if err != nil {
		return 0, err
	}
	n, err := opened.ReadAt(p, offset)
	return n, cmp.Or(err, opened.Close())
}
