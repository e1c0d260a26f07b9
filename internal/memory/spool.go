package memory

import (
	"sync"

	"github.com/winsql/winsql/internal/vector"
)

// Spool keeps batches: in memory while the budget allows, and in a spill file after that. It is
// safe for concurrent use.
type Spool struct {
	account *Account
	mu      sync.Mutex
	file    *SpillFile
}

// Kept is a batch in a spool.
type Kept struct {
	Len     int
	batch   *vector.Batch // without rows if they are in the file, for its types and dictionaries
	extent  Extent
	spilled bool
}

// NewSpool returns an empty spool. The caller closes it.
func (b *Budget) NewSpool() *Spool { return &Spool{account: b.Open()} }

// Add keeps a batch. The caller may reuse its vectors afterwards.
func (s *Spool) Add(batch *vector.Batch) (Kept, error) {
	if s.account.TryReserve(batch.BytesToKeep()) {
		return Kept{Len: batch.Len, batch: batch.Keep()}, nil
	}
	return s.Spill(batch)
}

var encodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Spill keeps a batch in the file, whatever the budget.
func (s *Spool) Spill(batch *vector.Batch) (Kept, error) {
	file, err := s.File()
	if err != nil {
		return Kept{}, err
	}
	buffer := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(buffer)
	shape := vector.NewBatch(batch.Types()...)
	*buffer = (*buffer)[:0]
	for i, column := range batch.Columns {
		*buffer = column.AppendEncoded(*buffer, column.Dict)
		shape.Columns[i].Dict = column.Dict
	}
	extent, err := file.Append(*buffer)
	return Kept{Len: batch.Len, batch: shape, extent: extent, spilled: true}, err
}

// File returns the spill file, which it creates if need be. Callers may append data of their own.
func (s *Spool) File() (file *SpillFile, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		s.file, err = s.account.NewSpillFile()
	}
	return s.file, err
}

// Load returns a kept batch, read into scratch if it was spilled. The caller must not change it.
func (s *Spool) Load(kept Kept, scratch *vector.Batch) (*vector.Batch, error) {
	if !kept.spilled {
		return kept.batch, nil
	}
	buffer := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(buffer)
	data, err := s.file.Read(kept.extent, *buffer)
	if err != nil {
		return nil, err
	}
	*buffer = data
	if len(scratch.Columns) != len(kept.batch.Columns) {
		*scratch = *vector.NewBatch(kept.batch.Types()...)
	}
	scratch.Len = kept.Len
	for i, shape := range kept.batch.Columns {
		if data, err = scratch.Columns[i].DecodeFrom(data, shape.Type, kept.Len, shape.Dict); err != nil {
			return nil, spillError(err)
		}
	}
	return scratch, nil
}

// Spilled reports whether anything went to the file.
func (s *Spool) Spilled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.file != nil
}

// Close gives back the memory and removes the file.
func (s *Spool) Close() {
	s.account.Close()
	if s.file != nil {
		s.file.Close()
	}
}
