package sort

import (
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// fragment is consecutive rows of a chunk that belong to one bucket.
type fragment struct {
	chunk  *chunk // nil for a run on disk
	lo, hi int32
	offset int64 // of the encoded rows, for a run on disk
	size   int32
	bucket uint16
}

// scatter returns the fragments of each bucket, in input order.
func (s *Sorter) scatter(chunks []*chunk, r *router, stripeRows int) ([][]fragment, error) {
	var stripes [][]*chunk
	for len(chunks) > 0 {
		count := 0
		for rows := 0; count < len(chunks) && rows+chunks[count].rows <= max(stripeRows, chunks[0].rows); count++ {
			rows += chunks[count].rows
		}
		stripes, chunks = append(stripes, chunks[:count]), chunks[count:]
	}
	byStripe := make([][]fragment, len(stripes))
	workers := make([]scatterer, s.resources.Threads)
	s.resources.Progress.Expect(len(stripes))
	err := s.resources.For(len(stripes), func(worker, stripe int) (err error) {
		defer s.resources.Progress.Advance()
		w := &workers[worker]
		w.Sorter, w.router = s, r
		byStripe[stripe], err = w.scatter(stripes[stripe])
		return err
	})
	byBucket := make([][]fragment, len(r.buckets))
	counts, total := make([]int, len(r.buckets)), 0
	for _, fragments := range byStripe {
		total += len(fragments)
		for _, f := range fragments {
			counts[f.bucket]++
		}
	}
	all := make([]fragment, total)
	for b, count := range counts {
		byBucket[b], all = all[:0:count], all[count:]
	}
	for _, fragments := range byStripe {
		for _, f := range fragments {
			byBucket[f.bucket] = append(byBucket[f.bucket], f)
		}
	}
	return byBucket, err
}

// scatterer is one worker's state for scatter.
type scatterer struct {
	*Sorter
	router  *router
	routing routing
	batches []*vector.Batch
	loaded  []vector.Batch
	targets []uint16
	next    []int32 // for each bucket, where its next row goes
	places  []int32
	flat    vector.Vector
	view    vector.Vector
	encoded []byte
}

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (w *scatterer) scatter(stripe []*chunk) ([]fragment, error) {
	rows := 0
	for _, c := range stripe {
		rows += c.rows
	}
	w.targets, w.batches = sized(w.targets, rows), w.batches[:0]
	w.loaded = append(w.loaded, make([]vector.Batch, max(0, len(stripe)-len(w.loaded)))...)
	at := 0
	for i, c := range stripe {
		batch, err := w.load(c, &w.loaded[i])
		if err != nil {
			return nil, err
		}
		w.route(w.router, &w.routing, batch, w.targets[at:at+c.rows])
		w.batches, at = append(w.batches, batch), at+c.rows
	}
	if fragments := w.inPlace(stripe); fragments != nil {
		return fragments, nil
	}
	run, buffers := w.newRun(rows)
	fragments := w.layOut(run)
	at = 0
	for i, batch := range w.batches {
		w.move(run.batch, batch, w.targets[at:at+batch.Len])
		at += batch.Len
		w.release(stripe[i])
	}
	if size := int64(rows * w.rowBytes); w.account.TryReserve(size) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.buffers = append(w.buffers, buffers...)
		return fragments, nil
	}
	err := w.spill(run.batch, fragments)
	for _, words := range buffers {
		memory.Recycle(words)
	}
	return fragments, err
}

// inPlace returns fragments of the chunks themselves if their rows come in long stretches of one
// bucket, as they do when the input is in order, reversed or nearly so. Otherwise it returns nil.
func (w *scatterer) inPlace(stripe []*chunk) (fragments []fragment) {
	targets := w.targets
	for _, c := range stripe {
		const stretches = 4 // allowed in a chunk, on average
		for lo := 0; lo < c.rows; {
			hi := lo + 1
			for hi < c.rows && targets[hi] == targets[lo] {
				hi++
			}
			if len(fragments) == stretches*len(stripe) {
				return nil
			}
			fragments = append(fragments, fragment{chunk: c, lo: int32(lo), hi: int32(hi), bucket: targets[lo]})
			lo = hi
		}
		targets = targets[c.rows:]
	}
	return fragments
}

func (w *scatterer) newRun(rows int) (run *chunk, buffers [][]int64) {
	run = &chunk{rows: rows, batch: &vector.Batch{Len: rows}}
	for i, t := range w.types {
		var column *vector.Vector
		if layout := t.Layout(); layout == vector.WordLayout || layout == vector.FloatLayout || w.dicts[i] != nil {
			buffers = append(buffers, memory.Words(rows))
			column = vector.FromCodes(t, w.dicts[i], buffers[len(buffers)-1])
		} else {
			column = vector.New(t, rows)
		}
		run.batch.Columns = append(run.batch.Columns, column)
	}
	return run, buffers
}

// layOut gives each bucket its place in a run.
func (w *scatterer) layOut(run *chunk) []fragment {
	next := sized(w.next, len(w.router.buckets))
	clear(next)
	for _, target := range w.targets {
		next[target]++
	}
	fragments := make([]fragment, 0, len(next))
	var at int32
	for b, count := range next {
		if next[b] = at; count > 0 {
			fragments = append(fragments, fragment{chunk: run, lo: at, hi: at + count, bucket: uint16(b)})
		}
		at += count
	}
	w.next = next
	return fragments
}

func (w *scatterer) move(run, batch *vector.Batch, targets []uint16) {
	w.places = sized(w.places, len(targets))
	places, next := w.places[:len(targets)], w.next
	for i, target := range targets {
		places[i] = next[target]
		next[target]++
	}
	for i, column := range batch.Columns {
		if w.dicts[i] == nil {
			column = column.Flat(&w.flat)
		}
		run.Columns[i].Scatter(column, places)
	}
}

// spill writes a run so that each of its fragments can be read alone.
func (w *scatterer) spill(run *vector.Batch, fragments []fragment) error {
	file, err := w.spillFile()
	if err != nil {
		return err
	}
	const writeSize = 1 << 18
	for len(fragments) > 0 {
		count := 0
		for w.encoded = w.encoded[:0]; count < len(fragments) && len(w.encoded) < writeSize; count++ {
			f := &fragments[count]
			f.chunk, f.offset = nil, int64(len(w.encoded))
			for _, column := range run.Columns {
				w.view.View(column, int(f.lo), int(f.hi))
				w.encoded = w.view.AppendEncoded(w.encoded, column.Dict)
			}
			f.size = int32(int64(len(w.encoded)) - f.offset)
		}
		extent, err := file.Append(w.encoded)
		if err != nil {
			return err
		}
		for i := range fragments[:count] {
			fragments[i].offset += extent.Offset
		}
		fragments = fragments[count:]
	}
	return nil
}

func (s *Sorter) spillFile() (_ *memory.SpillFile, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		s.file, err = s.account.NewSpillFile()
	}
	return s.file, err
}
