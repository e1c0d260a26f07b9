package file

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
)

// Spooler turns streams into files, so that pipes and compressed input can be read in parallel and
// more than once. Small ones stay in memory; the rest go to temporary files. It is safe for
// concurrent use.
type Spooler struct {
	resources scan.Resources
	account   *memory.Account
	mu        sync.Mutex
	spills    []*memory.SpillFile
}

const spoolBlock = 4 << 20

// NewSpooler returns a spooler. The caller closes it when its files are no longer needed.
func NewSpooler(resources scan.Resources) *Spooler {
	return &Spooler{resources: resources, account: resources.Memory.Open()}
}

// Spool reads a stream to its end.
func (s *Spooler) Spool(name string, stream io.Reader) (*File, error) {
	var block bytes.Buffer
	var spill *memory.SpillFile
	for {
		n, err := block.ReadFrom(io.LimitReader(stream, spoolBlock))
		if err != nil {
			return nil, Failure("read", name, err)
		}
		if err := s.resources.Err(); err != nil {
			return nil, err
		}
		if spill == nil {
			if n < spoolBlock && Cache(s.account, int64(block.Cap())) {
				return &File{ReaderAt: bytes.NewReader(block.Bytes()), Name: name, Size: n}, nil
			}
			if spill, err = s.newSpill(); err != nil {
				return nil, err
			}
		}
		if _, err := spill.Append(block.Bytes()); err != nil {
			return nil, err
		}
		if n < spoolBlock {
			return &File{ReaderAt: spill, Name: name, Size: spill.Size()}, nil
		}
		block.Reset()
	}
}

// Cache reserves memory for something that only saves time. An account gets a quarter of the budget
// for that at most, which leaves the rest for the query.
func Cache(account *memory.Account, bytes int64) bool {
	return account.Held()+bytes <= account.Limit()/4 && account.TryReserve(bytes)
}

func (s *Spooler) newSpill() (*memory.SpillFile, error) {
	spill, err := s.account.NewSpillFile()
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.spills = append(s.spills, spill)
	}
	return spill, err
}

// Close releases every file that the spooler made.
func (s *Spooler) Close() {
	for _, spill := range s.spills {
		spill.Close()
	}
	s.spills = nil
	s.account.Close()
}

// maxZstdWindow is the most history that a zstd stream may ask for, as in the zstd command.
const maxZstdWindow = 128 << 20

// Decompress returns what a gzip or zstd file holds, or f itself if it is neither.
func (s *Spooler) Decompress(f *File) (*File, error) {
	magic, err := f.Start(4)
	if err != nil {
		return nil, err
	}
	var stream io.Reader
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		if stream, err = gzip.NewReader(f.Reader()); err != nil {
			return nil, Failure("decompress", f.Name, err)
		}
	case string(magic) == "\x28\xb5\x2f\xfd" || bytes.HasSuffix(magic, []byte("\x2a\x4d\x18")):
		decoder, err := zstd.NewReader(f.Reader(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, Failure("decompress", f.Name, err)
		}
		defer decoder.Close()
		stream = decoder
	default:
		return f, nil
	}
	return s.Spool(f.Name, &expansion{stream, f, max(FreeExpansion, MaxExpansion*f.Size)})
}

// expansion reads decompressed bytes up to the limit.
type expansion struct {
	stream io.Reader
	file   *File
	left   int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.stream.Read(p)
	if e.left -= int64(n); e.left < 0 {
		return n, e.file.PastLimit(0, "the file expands more than %d times, which is the limit", MaxExpansion).
			WithHint("decompress it first")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = Failure("decompress", e.file.Name, err)
	}
	return n, err
}
