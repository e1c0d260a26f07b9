package memory

import (
	"os"
	"sync/atomic"

	"github.com/winsql/winsql/internal/sqlerr"
)

// SpillFile is a private temporary file that the system removes when it is closed or the process
// dies. It is safe for concurrent use.
type SpillFile struct {
	file *os.File
	size atomic.Int64
}

// Extent is a range of bytes in a spill file.
type Extent struct {
	Offset int64
	Size   int
}

// NewSpillFile creates a spill file. The caller closes it.
func (b *Budget) NewSpillFile() (*SpillFile, error) {
	file, err := createNameless(b.tempDir)
	if err != nil {
		return nil, spillError(err)
	}
	return &SpillFile{file: file}, nil
}

// Append writes data at the end of the file and returns where it stands.
func (f *SpillFile) Append(data []byte) (Extent, error) {
	extent := Extent{f.size.Add(int64(len(data))) - int64(len(data)), len(data)}
	if _, err := f.file.WriteAt(data, extent.Offset); err != nil {
		return Extent{}, spillError(err)
	}
	return extent, nil
}

// Read returns the bytes of an extent, in buffer if that is large enough.
func (f *SpillFile) Read(extent Extent, buffer []byte) ([]byte, error) {
	if cap(buffer) < extent.Size {
		buffer = make([]byte, extent.Size, extent.Size+extent.Size/4)
	}
	if _, err := f.file.ReadAt(buffer[:extent.Size], extent.Offset); err != nil {
		return nil, spillError(err)
	}
	return buffer[:extent.Size], nil
}

// ReadAt implements io.ReaderAt.
func (f *SpillFile) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

// Size returns the number of bytes appended.
func (f *SpillFile) Size() int64 { return f.size.Load() }

// Close removes the file. Nothing can be lost by then, so it reports no error.
func (f *SpillFile) Close() { _ = f.file.Close() }

func spillError(err error) error {
	return sqlerr.New(sqlerr.File, "cannot use a temporary file: %w", err).
		WithHint("free some disk space, set TMPDIR, or raise the memory limit")
}
