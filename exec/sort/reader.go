package sort

import (
	"sync"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// Sorted is the rows of a part as they arrived, and their order.
type Sorted struct {
	Batch vector.Batch
	order.Sorted
}

// Reader sorts parts for one goroutine.
type Reader struct {
	source  *Sorter
	sorter  order.Sorter
	sorted  Sorted
	keys    []order.Key
	scratch []vector.Vector
	ordered []vector.Vector
	loaded  vector.Batch
	decoded vector.Vector
	encoded []byte
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader returns a reader. The caller closes it.
func (s *Sorter) NewReader() *Reader {
	r := readers.Get().(*Reader)
	r.source, r.scratch = s, memory.Sized(r.scratch, len(s.Keys))
	r.sorted.Batch.Columns, r.ordered = memory.Sized(r.sorted.Batch.Columns, len(s.types)), memory.Sized(r.ordered, len(s.types))
	return r
}

// Close lets another query have the reader's buffers.
func (r *Reader) Close() {
	r.source, r.loaded = nil, vector.Batch{}
	readers.Put(r)
}

// Read sorts a part. The result is valid until the next call.
func (r *Reader) Read(part Part) (*Sorted, error) {
	s, batch := r.source, &r.sorted.Batch
	batch.Len = part.Rows
	for i, t := range s.types {
		if batch.Columns[i] == nil {
			batch.Columns[i] = new(vector.Vector)
		}
		batch.Columns[i].Empty(t, s.dicts[i], part.Rows)
	}
	for _, f := range part.fragments {
		if err := r.join(f); err != nil {
			return nil, err
		}
	}
	r.keys = r.keys[:0]
	for k, key := range s.Keys {
		batch.Columns[key.Column].FetchText()
		r.keys = append(r.keys, order.Key{Values: s.sortable(k, batch, &r.scratch[k]), Descending: key.Descending, NullsLast: key.NullsLast})
	}
	r.sorted.Sorted = r.sorter.Sort(r.keys, part.Rows)
	return &r.sorted, nil
}

// Column returns a column of the part that was read last, in order.
func (r *Reader) Column(column int) *vector.Vector {
	if !r.sorted.Moved {
		return r.sorted.Batch.Columns[column]
	}
	r.ordered[column].Gather(r.sorted.Batch.Columns[column], r.sorted.Rows)
	return &r.ordered[column]
}

// InOrder makes into hold the first columns of the part that was read last, in order, and returns it.
func (r *Reader) InOrder(into *vector.Batch, columns int) *vector.Batch {
	into.Columns, into.Len = into.Columns[:0], r.sorted.Batch.Len
	for column := range columns {
		into.Columns = append(into.Columns, r.Column(column))
	}
	return into
}

func (r *Reader) join(f fragment) error {
	s, columns := r.source, r.sorted.Batch.Columns
	if f.chunk != nil {
		batch, err := s.load(f.chunk, &r.loaded)
		if err != nil {
			return err
		}
		for i, column := range columns {
			if halves := f.chunk.halves; halves != nil && halves[i] != nil {
				column.AppendHalves(halves[i], batch.Columns[i].Nulls, int(f.lo), int(f.hi))
			} else {
				column.Append(batch.Columns[i], int(f.lo), int(f.hi))
			}
		}
		return nil
	}
	file, err := s.spool.File()
	if err != nil {
		return err
	}
	if r.encoded, err = file.Read(memory.Extent{Offset: f.offset, Size: int(f.size)}, r.encoded); err != nil {
		return err
	}
	data, rows := r.encoded, int(f.hi-f.lo)
	for i, column := range columns {
		if data, err = r.decoded.DecodeFrom(data, s.types[i], rows, s.dicts[i]); err != nil {
			return err
		}
		column.Append(&r.decoded, 0, rows)
	}
	return nil
}

// Parts returns the parts of all sections.
func Parts(sections []Section) (parts []Part) {
	for _, section := range sections {
		parts = append(parts, section.Parts...)
	}
	return parts
}

// EachPart sorts parts on all cores, and calls do for each with the number of rows before it.
func (s *Sorter) EachPart(parts []Part, do func(first int, sorted *Sorted, reader *Reader) error) error {
	firsts := make([]int, len(parts)+1)
	for p, part := range parts {
		firsts[p+1] = firsts[p] + part.Rows
	}
	return s.resources.For(len(parts), func(_, p int) error {
		reader := s.NewReader()
		defer reader.Close()
		sorted, err := reader.Read(parts[p])
		if err != nil {
			return err
		}
		return do(firsts[p], sorted, reader)
	})
}
