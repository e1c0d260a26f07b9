package catalog

import (
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Batches is a stream of rows that ends at its first error. A batch may be reused once the next is
// asked for. The stream may read from a snapshot of the table that it changes.
type Batches = iter.Seq2[*vector.Batch, error]

const (
	// stepRows is how many rows are appended between looks at the size of the tail and the context.
	stepRows = 8192
	// minParallelRows is the least batch whose columns are worth sharing among threads.
	minParallelRows = 1024
)

// Append adds a batch with a vector of the right type for each column of a table. A run of small
// appends allocates and copies nothing but the rows themselves.
func (tx *Tx) Append(res scan.Resources, table string, batch *vector.Batch) error {
	w, err := tx.writer(res, table)
	if err != nil {
		return err
	}
	if batch.Len < minParallelRows && batch.Len <= w.room() {
		return w.appendToTail(res, batch)
	}
	_, err = tx.Insert(res, table, func(yield func(*vector.Batch, error) bool) { yield(batch, nil) })
	return err
}

// Insert appends every batch, and returns the number of rows.
func (tx *Tx) Insert(res scan.Resources, table string, batches Batches) (int64, error) {
	return tx.write(res, table, func(w *writer) (int64, error) { return w.insert(res, batches) })
}

// write runs one statement on the rows of a table.
func (tx *Tx) write(res scan.Resources, table string, statement func(*writer) (int64, error)) (rows int64, err error) {
	err = tx.Atomic(func() error {
		w, err := tx.writer(res, table)
		if err != nil {
			return err
		}
		// The writer is held aside, since the statement's own query may ask for a Snapshot.
		tx.writers = tx.writers[:0]
		if rows, err = statement(w); err == nil {
			tx.writers = append(tx.writers, w)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return rows, nil
}

func (w *writer) insert(res scan.Resources, batches Batches) (rows int64, err error) {
	var part vector.Batch
	for batch, err := range batches {
		if err != nil {
			return 0, err
		}
		for lo := 0; lo < batch.Len; lo += part.Len {
			if err := res.Err(); err != nil {
				return 0, err
			}
			if w.room() == 0 {
				if err := w.seal(res); err != nil {
					return 0, err
				}
			}
			part.View(batch, lo, min(batch.Len, lo+min(stepRows, w.room())))
			if err := w.appendToTail(res, &part); err != nil {
				return 0, err
			}
			if err := w.reviewCoding(patienceRows); err != nil {
				return 0, err
			}
		}
		rows += int64(batch.Len)
	}
	return rows, nil
}

// room returns how many more rows the tail takes.
func (w *writer) room() int {
	if w.tailBytes >= segmentBytes {
		return 0
	}
	return w.tx.db.sealRows - w.tailRows()
}

// appendToTail adds rows for which there is room. If they break a constraint it changes nothing.
func (w *writer) appendToTail(res scan.Resources, batch *vector.Batch) error {
	if len(batch.Columns) != len(w.growing) {
		return sqlerr.New(sqlerr.Internal, "table %q has %d columns, not %d", w.def.Name, len(w.growing), len(batch.Columns))
	}
	for c, v := range batch.Columns {
		if err := w.check(c, v, batch.Len); err != nil {
			return err
		}
	}
	if len(w.trees) > 0 {
		if err := w.indexNewRows(res, batch, rowNumber(len(w.segments), w.tailRows())); err != nil {
			return err
		}
	}
	w.live += int64(batch.Len)
	if batch.Len < minParallelRows {
		for c, v := range batch.Columns {
			w.tailBytes += w.appendColumn(c, v)
		}
		return nil
	}
	bytes := make([]int64, len(w.growing))
	err := res.For(len(bytes), func(_, c int) error {
		bytes[c] = w.appendColumn(c, batch.Columns[c])
		return nil
	})
	for _, size := range bytes {
		w.tailBytes += size
	}
	return err
}

// appendColumn returns the bytes that the rows take, in the tail or in a dictionary.
func (w *writer) appendColumn(column int, v *vector.Vector) (bytes int64) {
	held := w.conform(column, v)
	w.growing[column].Append(held, 0, v.Len())
	if v.Dict != nil {
		v = held
	}
	return v.Bytes()
}

// check returns an error unless v is that many rows that a column can hold.
func (w *writer) check(column int, v *vector.Vector, rows int) error {
	c := &w.def.Columns[column]
	if v.Len() != rows || v.Type.Layout() != c.Type.Layout() {
		return sqlerr.New(sqlerr.Internal, "column %q needs %d values of type %s, not %d of type %s",
			c.Name, rows, c.Type, v.Len(), v.Type)
	}
	if c.NotNull && v.HasNulls() {
		return sqlerr.New(sqlerr.Constraint, "column %q of table %q is NOT NULL and cannot hold NULL", c.Name, w.def.Name)
	}
	return w.checkLength(c, v)
}

func (w *writer) checkLength(c *Column, v *vector.Vector) error {
	if c.Length == 0 {
		return nil
	}
	for i := range v.Len() {
		if v.IsNull(i) || len(v.Text(i)) <= c.Length {
			continue
		}
		if length := utf8.RuneCountInString(v.Text(i)); length > c.Length {
			return sqlerr.New(sqlerr.Constraint, "column %q of table %q is VARCHAR(%d) and cannot hold text of %d characters",
				c.Name, w.def.Name, c.Length, length).WithHint("cut the text with left(x, %d), or declare the column as STRING", c.Length)
		}
	}
	return nil
}

// seal makes the tail a sealed segment and starts a new one.
func (w *writer) seal(res scan.Resources) error {
	s := w.tail.clone()
	s.rows = w.tailRows()
	if err := res.For(len(s.chunks), func(_, c int) error {
		return w.setChunk(s, true, c, w.growing[c].Slice(0, s.rows))
	}); err != nil {
		return err
	}
	w.segments, w.sealed = append(slices.Clip(w.segments), s), slices.Clone(w.sealed)
	for c, field := range w.fields {
		w.sealed[c] = w.sealed[c].then(s.chunks[c].zone, field.Type)
	}
	w.startTail(w.growing)
	w.tailRewritten()
	return nil
}
