package sort

import (
	"sync"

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
	workers := make([]*scatterer, s.resources.Threads)
	defer func() {
		for _, w := range workers {
			if w != nil {
				scatterers.Put(&scatterer{targets: w.targets, places: w.places, next: w.next})
			}
		}
	}()
	s.resources.Progress.Expect(len(stripes))
	err := s.resources.For(len(stripes), func(worker, stripe int) (err error) {
		defer s.resources.Progress.Advance()
		w := workers[worker]
		if w == nil {
			w = scatterers.Get().(*scatterer)
			w.Sorter, w.router, w.tooWide, workers[worker] = s, r, make([]bool, len(s.types)), w
		}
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
	tooWide []bool // for each column, whether it has had a value beyond 32 bits
	buffers [][]int64
	flat    vector.Vector
	view    vector.Vector
	encoded []byte
}

var scatterers = sync.Pool{New: func() any { return new(scatterer) }}

func (w *scatterer) scatter(stripe []*chunk) ([]fragment, error) {
	rows := 0
	for _, c := range stripe {
		rows += c.rows
	}
	w.targets, w.batches = memory.Sized(w.targets, rows), w.batches[:0]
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
	run := &chunk{rows: rows, batch: &vector.Batch{Len: rows}}
	fragments, kept := w.layOut(run), w.account.TryReserve(int64(rows*w.rowBytes))
	if kept {
		run.halves = make([][]int32, len(w.types))
	}
	w.buffers = w.buffers[:0]
	for column := range w.types {
		run.batch.Columns = append(run.batch.Columns, w.move(run, column))
	}
	for _, c := range stripe {
		w.release(c)
	}
	if kept {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.Sorter.buffers = append(w.Sorter.buffers, w.buffers...)
		return fragments, nil
	}
	err := w.spill(run.batch, fragments)
	for _, words := range w.buffers {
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
			if len(w.router.buckets) == 1 {
				hi = c.rows
			}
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

// layOut gives each bucket, and each row, its place in a run.
func (w *scatterer) layOut(run *chunk) []fragment {
	next := memory.Sized(w.next, len(w.router.buckets))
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
	w.next, w.places = next, memory.Sized(w.places, len(w.targets))
	places := w.places[:len(w.targets)]
	for i, target := range w.targets {
		places[i] = next[target]
		next[target]++
	}
	return fragments
}

// move returns a column of a run. One column at a time keeps the lines being written in cache.
func (w *scatterer) move(run *chunk, column int) *vector.Vector {
	t, dict := w.types[column], w.dicts[column]
	var moved *vector.Vector
	switch layout := t.Layout(); {
	case layout != vector.WordLayout && layout != vector.FloatLayout && dict == nil:
		moved = vector.New(t, run.rows)
	case run.halves != nil && layout != vector.FloatLayout && w.moveHalves(run, column):
		moved = vector.FromCodes(t, dict, nil)
		moved.Nulls = w.moveNulls(column)
		return moved
	default:
		moved = vector.FromCodes(t, dict, w.buffer(run.rows))
	}
	places := w.places
	for _, batch := range w.batches {
		values := batch.Columns[column]
		if dict == nil {
			values = values.Flat(&w.flat)
		}
		moved.Scatter(values, places[:batch.Len])
		places = places[batch.Len:]
	}
	return moved
}

// buffer returns words for a run. Clearing them in order fetches them faster than scattering would.
func (w *scatterer) buffer(n int) []int64 {
	words := memory.Words(n)
	clear(words)
	w.buffers = append(w.buffers, words)
	return words
}

// moveHalves scatters a column as 32-bit integers, unless it meets one that does not fit.
func (w *scatterer) moveHalves(run *chunk, column int) bool {
	if first := w.batches[0].Columns[column].Words[0]; w.tooWide[column] || first != int64(int32(first)) {
		return false
	}
	words := w.buffer((run.rows + 1) / 2)
	halves, places := memory.Halves(words)[:run.rows], w.places
	for _, batch := range w.batches {
		if w.tooWide[column] = !scatterHalves(halves, batch.Columns[column].Words, places[:batch.Len]); w.tooWide[column] {
			w.buffers = w.buffers[:len(w.buffers)-1]
			memory.Recycle(words)
			return false
		}
		places = places[batch.Len:]
	}
	run.halves[column] = halves
	return true
}

//go:noinline
func scatterHalves(halves []int32, words []int64, places []int32) (fit bool) {
	var lost int64
	for i, word := range words[:len(places)] {
		halves[places[i]] = int32(word)
		lost |= word ^ int64(int32(word))
	}
	return lost == 0
}

func (w *scatterer) moveNulls(column int) (nulls []bool) {
	places := w.places
	for _, batch := range w.batches {
		if values := batch.Columns[column]; values.Nulls != nil {
			if nulls == nil {
				nulls = make([]bool, len(w.places))
			}
			for row := range values.NullRows(0, batch.Len) {
				nulls[places[row]] = true
			}
		}
		places = places[batch.Len:]
	}
	return nulls
}

// spill writes a run so that each of its fragments can be read alone.
func (w *scatterer) spill(run *vector.Batch, fragments []fragment) error {
	file, err := w.spool.File()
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
