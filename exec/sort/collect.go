package sort

import (
	"slices"
	"sync/atomic"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// chunk is a batch of the input, or a run.
type chunk struct {
	piece, rows int
	batch       *vector.Batch // nil if it is on disk
	halves      [][]int32     // of a run: the columns that are held in 32 bits, and in batch only as nulls
	spilled     memory.Kept   // of the input on disk
	slab        *slab
	reserved    int64
}

// slab is a buffer that holds copies of the words of several chunks.
type slab struct {
	words []int64
	used  int
	users atomic.Int32
}

const maxSlabWords = 1 << 18

// collector holds the input that one worker has added.
type collector struct {
	chunks []*chunk
	slabs  []*slab
	types  []vector.Type
	dicts  []*vector.Dictionary
	// The size of some of the rows.
	measuredRows, measuredBytes int64
}

// Add takes rows of a piece; pieces are numbered in input order. Workers may call it at once, and may
// reuse the batch afterwards.
func (s *Sorter) Add(worker, piece int, batch *vector.Batch) (err error) {
	w := &s.workers[worker]
	w.note(batch)
	c := &chunk{piece: piece, rows: batch.Len, reserved: batch.BytesToKeep()}
	if s.account.TryReserve(c.reserved) {
		w.keep(c, batch)
	} else {
		c.reserved = 0
		c.spilled, err = s.spool.Spill(batch)
	}
	w.chunks = append(w.chunks, c)
	return err
}

func (w *collector) note(batch *vector.Batch) {
	if len(w.chunks) == 0 {
		w.types, w.dicts = batch.Types(), make([]*vector.Dictionary, len(batch.Columns))
	}
	for i, column := range batch.Columns {
		if len(w.chunks) == 0 {
			w.dicts[i] = column.Dict
		} else if w.dicts[i] != column.Dict {
			w.dicts[i] = nil
		}
	}
	if len(w.chunks)%16 == 0 {
		w.measuredRows, w.measuredBytes = w.measuredRows+int64(batch.Len), w.measuredBytes+batch.Bytes()
	}
}

func (w *collector) keep(c *chunk, batch *vector.Batch) {
	c.batch = &vector.Batch{Columns: make([]*vector.Vector, len(batch.Columns)), Len: batch.Len}
	for i, column := range batch.Columns {
		if column.Stable || !column.InWords() {
			c.batch.Columns[i] = column.Keep()
			continue
		}
		if c.slab == nil {
			c.slab = w.slabWithRoom(batch.Len * (len(batch.Columns) - i))
			c.slab.users.Add(1)
		}
		words := c.slab.words[c.slab.used:][:batch.Len]
		c.slab.used += copy(words, column.Words)
		c.batch.Columns[i] = vector.FromCodes(column.Type, column.Dict, words)
		if column.HasNulls() {
			c.batch.Columns[i].Nulls = slices.Clone(column.Nulls)
		}
	}
}

func (w *collector) slabWithRoom(words int) *slab {
	size := words
	if len(w.slabs) > 0 {
		last := w.slabs[len(w.slabs)-1]
		if last.used+words <= len(last.words) {
			return last
		}
		size = max(words, min(4*len(last.words), maxSlabWords))
	}
	w.slabs = append(w.slabs, &slab{words: memory.Words(size)})
	return w.slabs[len(w.slabs)-1]
}

// load returns the rows of a chunk of the input, read into scratch if they are on disk.
func (s *Sorter) load(c *chunk, scratch *vector.Batch) (*vector.Batch, error) {
	if c.batch != nil {
		return c.batch, nil
	}
	return s.spool.Load(c.spilled, scratch)
}

// release frees a chunk of the input whose rows are in a run.
func (s *Sorter) release(c *chunk) {
	if c.slab != nil && c.slab.users.Add(-1) == 0 {
		memory.Recycle(c.slab.words)
		c.slab.words = nil
	}
	s.account.Release(c.reserved)
	*c = chunk{}
}

// describe sums up what the workers have noted.
func (s *Sorter) describe(chunks []*chunk) {
	for _, c := range chunks {
		s.rows += c.rows
	}
	var rows, bytes int64
	for w := range s.workers {
		worker := &s.workers[w]
		if s.types == nil {
			s.types, s.dicts = worker.types, worker.dicts
		}
		for i, dict := range worker.dicts {
			if s.dicts[i] != dict {
				s.dicts[i] = nil
			}
		}
		rows, bytes = rows+worker.measuredRows, bytes+worker.measuredBytes
	}
	s.rowBytes = int(bytes/rows) + 1
}

// rankCodes sorts the dictionary of each coded key, so that its text sorts as integers. A dictionary
// much larger than the input is not worth it.
func (s *Sorter) rankCodes() error {
	s.ranks = make([][]int32, len(s.Keys))
	for k, key := range s.Keys {
		dict := s.dicts[key.Column]
		if dict == nil || len(dict.Values()) > 2*s.rows {
			continue
		}
		var err error
		if s.ranks[k], err = s.rankTexts(dict.Values()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sorter) rankTexts(texts []string) ([]int32, error) {
	ranks := make([]int32, len(texts))
	values := vector.FromSlice(vector.String.Type(), texts)
	sorted, err := Order(s.resources, []order.Key{{Values: values}}, len(texts), s.BatchSize)
	for rank, code := range sorted {
		ranks[code] = int32(rank)
	}
	return ranks, err
}

// sortable returns the values that stand for key k in a batch, which may be scratch.
func (s *Sorter) sortable(k int, batch *vector.Batch, scratch *vector.Vector) *vector.Vector {
	column, ranks := batch.Columns[s.Keys[k].Column], s.ranks[k]
	if ranks == nil {
		if column.InWords() && column.Dict == nil {
			return column
		}
		return column.SortableText(scratch)
	}
	scratch.Reset(vector.BigInt.Type(), batch.Len)
	scratch.AddNulls(column)
	words := scratch.Words[:len(column.Words)]
	for i, code := range column.Words {
		if uint64(code) < uint64(len(ranks)) {
			words[i] = int64(ranks[code])
		}
	}
	return scratch
}
