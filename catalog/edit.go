package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Update sets columns of rows, and returns the number of rows. Each batch has their scan.RowID and
// then a vector for each of columns. Keys need to be unique only once all rows are updated.
func (tx *Tx) Update(res scan.Resources, table string, columns []int, batches Batches) (int64, error) {
	return tx.write(res, table, func(w *writer) (updated int64, err error) {
		var indexes []int
		for i, index := range w.def.Indexes {
			if !slices.ContainsFunc(columns, index.covers) {
				continue
			}
			if indexes = append(indexes, i); index.Unique {
				if _, err := w.entries(res, i); err != nil {
					return 0, err
				}
			}
		}
		var clashes []clash
		err = w.bySegment(res, batches, func(at int, rows []int32, values []*vector.Vector) error {
			updated += int64(len(rows))
			if err := w.unindex(indexes, at, rows); err != nil {
				return err
			}
			if err := w.updateSegment(at, rows, columns, values); err != nil {
				return err
			}
			return w.reindex(indexes, at, rows, &clashes)
		})
		if err != nil {
			return 0, err
		}
		if err := w.checkClashes(clashes); err != nil {
			return 0, err
		}
		if !sameSlice(w.segments, w.base.segments) {
			w.summarize()
		}
		return updated, nil
	})
}

func (w *writer) updateSegment(at int, rows []int32, columns []int, values []*vector.Vector) error {
	s, sealed := w.segment(at).clone(), at < len(w.segments)
	for k, c := range columns {
		if err := w.check(c, values[k], len(rows)); err != nil {
			return err
		}
		old, err := w.values(s, c, nil)
		if err != nil {
			return err
		}
		v := old.Clone()
		v.Scatter(w.conform(c, values[k]), rows)
		if !sealed {
			w.tailBytes += v.Bytes() - old.Bytes()
		}
		if err := w.setChunk(s, sealed, c, v); err != nil {
			return err
		}
	}
	if !sealed {
		w.rewrittenPages().add(rows)
	}
	w.setSegment(at, s)
	return nil
}

// Delete removes the rows whose scan.RowID is the first column of a batch, and returns their number.
func (tx *Tx) Delete(res scan.Resources, table string, batches Batches) (int64, error) {
	return tx.write(res, table, func(w *writer) (int64, error) {
		before := w.live
		var touched []int
		err := w.bySegment(res, batches, func(at int, rows []int32, _ []*vector.Vector) error {
			touched = append(touched, at)
			w.markDeleted(at, rows)
			return w.unindex(w.allIndexes(), at, rows)
		})
		if err != nil {
			return 0, err
		}
		if w.live == 0 {
			w.truncate()
			return before, nil
		}
		return before - w.live, w.packSparse(res, touched)
	})
}

func (w *writer) markDeleted(at int, rows []int32) {
	s, deleted := *w.segment(at), new(bitmap)
	if s.deleted != nil {
		*deleted = *s.deleted
	}
	for _, row := range rows {
		if !deleted.has(int(row)) {
			deleted.set(int(row))
			s.dead++
			w.live--
		}
	}
	s.deleted = deleted
	w.setSegment(at, &s)
}

// packSparse packs those of the segments in which most rows are deleted. The deletes have paid for it.
func (w *writer) packSparse(res scan.Resources, segments []int) error {
	packed := false
	for _, at := range segments {
		if s := w.segment(at); 2*s.dead > s.rows {
			if err := res.Err(); err != nil {
				return err
			}
			if err := w.pack(at); err != nil {
				return err
			}
			packed = true
		}
	}
	if packed {
		w.summarize()
	}
	return nil
}

// pack rewrites a segment without its deleted rows, which gives the others new numbers.
func (w *writer) pack(at int) error {
	old, sealed := w.segment(at), at < len(w.segments)
	rows := old.liveRows(nil, 0, old.rows)
	if err := w.unindex(w.allIndexes(), at, rows); err != nil {
		return err
	}
	s := &segment{rows: len(rows), chunks: make([]chunk, len(old.chunks))}
	for c := range s.chunks {
		v, err := w.values(old, c, new(vector.Vector))
		if err != nil {
			return err
		}
		var kept vector.Vector
		kept.Gather(v, rows)
		if err := w.setChunk(s, sealed, c, w.conform(c, &kept).Clone()); err != nil {
			return err
		}
	}
	w.setSegment(at, s)
	if !sealed {
		w.tailRewritten()
	}
	return w.reindex(w.allIndexes(), at, s.liveRows(rows[:0], 0, s.rows), nil)
}

// Truncate removes every row of a table, and returns their number.
func (tx *Tx) Truncate(table string) (rows int64, err error) {
	o, err := tx.changeable(table)
	if err != nil {
		return 0, err
	}
	err = tx.alter(o, func(w *writer) error {
		rows = w.live
		w.truncate()
		return nil
	})
	return rows, err
}

func (w *writer) truncate() {
	w.table = *w.tx.db.newTable(w.def)
	w.tailRewritten()
}

// rebuild loads the rows of a table afresh if any were updated or deleted, which fills its segments
// and drops the text that no row has any more.
func (tx *Tx) rebuild(res scan.Resources, o object) error {
	old, err := o.rows()
	if err != nil || !old.edited {
		return err
	}
	return tx.alter(o, func(w *writer) error {
		w.def = w.def.clone() // so that cached plans let go of the old rows
		w.truncate()
		w.trees = nil // it is faster to index the rows afterwards
		if _, err := w.insert(res, old.batches(res)); err != nil {
			return err
		}
		w.syncTail()
		for i, tree := range old.trees {
			if w.trees = append(w.trees, newTree(nil)); tree.built.Load() != nil {
				if _, err := w.entries(res, i); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// bySegment regroups batches that start with row numbers, and calls edit for each run of rows in
// one segment with the rest of their columns. Rows in table order make one run of each segment.
func (w *writer) bySegment(res scan.Resources, batches Batches, edit func(at int, rows []int32, values []*vector.Vector) error) error {
	w.syncTail()
	var (
		current int
		rows    []int32
		values  vector.Batch
	)
	flush := func() error {
		if len(rows) == 0 {
			return nil
		}
		w.edited = true
		if err := edit(current, rows, values.Columns); err != nil {
			return err
		}
		rows = rows[:0]
		values.Clear()
		return res.Err()
	}
	for batch, err := range batches {
		if err != nil {
			return err
		}
		numbers, rest := batch.Columns[0].Words[:batch.Len], vector.Batch{Columns: batch.Columns[1:], Len: batch.Len}
		for hi := 0; hi < len(numbers); {
			if at, _ := locate(numbers[hi]); at != current {
				if err := flush(); err != nil {
					return err
				}
				current = at
			}
			lo := hi
			for ; hi < len(numbers) && numbers[hi]>>segmentShift == int64(current); hi++ {
				_, row := locate(numbers[hi])
				if !w.holds(current, row) {
					return sqlerr.New(sqlerr.Internal, "table %q has no row %d", w.def.Name, numbers[hi])
				}
				rows = append(rows, int32(row))
			}
			values.Append(&rest, lo, hi)
		}
	}
	return flush()
}

func (t *table) holds(at, row int) bool {
	return at >= 0 && at <= len(t.segments) && row < t.segment(at).rows && !t.segment(at).deleted.has(row)
}
