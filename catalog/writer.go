package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

// writer makes the next version of a table. It owns growing and trees; the other slices and the
// segments are shared with base, and are copied before they are changed.
type writer struct {
	table
	base     *table
	object   object
	tx       *Tx
	calledAs string // the spelling by which the transaction finds it

	plain []*plainBuffer // by column
	key   []byte
	maker entryMaker
}

func (tx *Tx) newWriter(o object, t *table) *writer {
	w := &writer{table: *t, base: t, object: o, tx: tx, plain: make([]*plainBuffer, len(t.fields))}
	w.growing = slices.Clone(t.growing)
	for c, v := range w.growing {
		// The extra rows were rolled back, but a snapshot may still be reading them.
		if v.Len() != t.tail.rows {
			w.growing[c] = t.tail.chunks[c].values.Clone()
		}
	}
	w.trees = make([]*tree, len(t.trees))
	for i, tree := range t.trees {
		w.trees[i] = tree.clone()
	}
	return w
}

// finish returns the object with the new version of its table.
func (w *writer) finish() object {
	w.syncTail()
	for _, d := range w.dicts {
		d.rest()
	}
	o, t := w.object, w.table
	o.def, o.table, o.load = w.def, &t, nil
	return o
}

// tailRows counts the rows of the tail, with those appended since syncTail.
func (w *writer) tailRows() int { return w.growing[0].Len() }

// syncTail makes tail show the rows that were appended to growing.
func (w *writer) syncTail() {
	if w.tail.rows == w.tailRows() {
		return
	}
	tail := w.tail.clone()
	for c, v := range w.growing {
		tail.chunks[c] = chunk{zone: tail.chunks[c].extend(v, tail.rows), values: stable(v)}
	}
	tail.rows = w.tailRows()
	w.tail = tail
}

func (s *segment) clone() *segment {
	clone := *s
	clone.chunks = slices.Clone(s.chunks)
	return &clone
}

// setChunk makes values, which the table takes over, a column of a segment that is being built.
func (w *writer) setChunk(s *segment, sealed bool, column int, values *vector.Vector) (err error) {
	if !values.HasNulls() {
		values.Nulls = nil
	}
	c := chunk{zone: emptyZone.extend(values, 0)}
	if sealed && w.disk != nil {
		c.blob, err = w.disk.stage(values, w.dicts[column].codes())
	} else {
		c.values = stable(values)
	}
	if !sealed {
		w.growing[column] = values
	}
	s.chunks[column] = c
	return err
}

// setSegment replaces a sealed segment or the tail.
func (w *writer) setSegment(at int, s *segment) {
	if at == len(w.segments) {
		w.tail = s
		return
	}
	if sameSlice(w.segments, w.base.segments) {
		w.segments = slices.Clone(w.segments)
	}
	w.segments[at] = s
}

// rewriteSegments lets change edit a copy of every segment, and of the tail.
func (w *writer) rewriteSegments(change func(s *segment, sealed bool) error) error {
	w.syncTail()
	for at := range len(w.segments) + 1 {
		s := w.segment(at).clone()
		if err := change(s, at < len(w.segments)); err != nil {
			return err
		}
		w.setSegment(at, s)
	}
	w.summarize()
	w.tailRewritten()
	return nil
}

// tailRewritten notes that any row of the tail may have changed.
func (w *writer) tailRewritten() {
	w.measureTail()
	w.rewrittenPages().fill()
}

func (t *table) measureTail() {
	t.tailBytes = 0
	for _, v := range t.growing {
		t.tailBytes += v.Bytes()
	}
}

func sameSlice[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
