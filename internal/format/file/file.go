// Package file is what every file format is given and gives back: files, options, sources and writers.
package file

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Limits on what is read. Each is far above real use.
const (
	MaxColumns    = 50_000   // in a file, counting the fields of structs
	MaxRecordSize = 64 << 20 // bytes in one CSV row or one JSON value
	MaxDepth      = 100      // of nested objects and arrays

	// Compressed input may grow MaxExpansion times, or to FreeExpansion bytes if that is more.
	MaxExpansion  = 1000
	FreeExpansion = 256 << 20
)

// File is the bytes of one input, readable from any goroutine.
type File struct {
	io.ReaderAt
	Name string // as the user would write it
	Size int64
}

// Read returns size bytes at an offset, in buffer if that is large enough.
func (f *File) Read(offset, size int64, buffer []byte) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	if n, err := f.ReadAt(buffer, offset); n < len(buffer) {
		if errors.Is(err, io.EOF) {
			return nil, f.Errorf(0, "the file became shorter while it was being read")
		}
		return nil, Failure("read", f.Name, err)
	}
	return buffer, nil
}

// Start returns the first bytes of the file, at most size of them.
func (f *File) Start(size int64) ([]byte, error) { return f.Read(0, min(size, f.Size), nil) }

// Reader returns a reader of the whole file.
func (f *File) Reader() io.Reader { return io.NewSectionReader(f, 0, f.Size) }

// Errorf returns an error about the file, or about one of its lines if line is not 0.
func (f *File) Errorf(line int64, format string, args ...any) *sqlerr.Error {
	place := f.Name
	if line != 0 {
		place = fmt.Sprintf("%s, line %d", f.Name, line)
	}
	return sqlerr.New(sqlerr.File, "%s: "+format, append([]any{place}, args...)...)
}

// PastLimit is Errorf for input that is larger or deeper than a stated limit.
func (f *File) PastLimit(line int64, format string, args ...any) *sqlerr.Error {
	err := f.Errorf(line, format, args...)
	err.Kind = sqlerr.Limit
	return err
}

// Failure describes a failed action on a file, such as "read". The engine's errors pass through.
func Failure(action, name string, err error) error {
	if _, ours := errors.AsType[*sqlerr.Error](err); ours || err == nil {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return sqlerr.New(sqlerr.File, "cannot %s %s: %w", action, name, err)
}

// Input is what a format is asked to read as one table.
type Input struct {
	scan.Resources
	Files   []*File // at least one, in row order
	Options Options
	Spooler *Spooler // for decoded copies of the files; it outlives the table
	// Wanted reports whether the statement may use a column. The others need a name but no type.
	Wanted func(column string) bool
}

// Table is the rows of an Input.
type Table interface {
	// Fields, Rows and Ascending are those of a scan.Source.
	Fields() []vector.Field
	Rows() int64
	Ascending(column int) bool
	// Scan starts a read of the files for which include is true.
	Scan(resources scan.Resources, request scan.Request, include func(file int) bool) (Scan, error)
	Close()
}

// Scan is a scan whose pieces each lie in one file.
type Scan interface {
	scan.Scan
	// File returns the index in Input.Files of the file that holds a piece.
	File(piece int) int
}

// Writer encodes batches as they come.
type Writer interface {
	// Write encodes a batch, and keeps nothing that the caller may reuse.
	Write(*vector.Batch) error
	// Close writes what is buffered and ends the output. It does not close the io.Writer.
	Close() error
}

// Outside reports whether no value from least to most, which are vectors of one row, is within a bound.
func Outside(bound scan.Bound, least, most *vector.Vector) bool {
	return !bound.Low.Null && vector.Compare(most, 0, vector.Constant(bound.Low, 1), 0) < 0 ||
		!bound.High.Null && vector.Compare(least, 0, vector.Constant(bound.High, 1), 0) > 0
}

// Nested returns n structs with the given fields, or n empty arrays over the given elements.
func Nested(t vector.Type, n int, children []*vector.Vector) *vector.Vector {
	if t.Kind == vector.Array {
		arrays := vector.New(t, n)
		arrays.ShareElements(children[0].Keep())
		return arrays
	}
	structs := vector.New(vector.StructOf(), n)
	structs.Type, structs.Children = t, children
	return structs
}
