package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// checkWithoutIndex enforces a unique index that has not been built since the file was opened, so
// that a small insert need not wait for that. It reads the segments whose zones meet the new keys,
// which is none for keys that rise. Once such reads add up to the table twice over, it builds the
// index instead, and leaves the check to that.
func (w *writer) checkWithoutIndex(res scan.Resources, i int, batch *vector.Batch) error {
	w.syncTail()
	index, usage := w.def.Indexes[i], w.trees[i].usage
	zones := make([]zone, len(index.Keys))
	for k, key := range index.Keys {
		zones[k] = emptyZone.extend(batch.Columns[key.Column], 0)
	}
	segments := slices.DeleteFunc(append(slices.Clone(w.segments), w.tail), func(s *segment) bool {
		for k, key := range index.Keys {
			if z := s.chunks[key.Column].zone; z.most < zones[k].least || z.least > zones[k].most {
				return true
			}
		}
		return false
	})
	// Even a check that reads nothing costs more than a seek, so a long run of them builds the index.
	cost := int64(len(w.segments) + 16)
	for _, s := range segments {
		cost += int64(s.rows)
	}
	if usage.scanned += cost; usage.scanned > 2*w.live+segmentRows {
		if _, err := w.entries(res, i); !pastLimit(err) || cost > 2*segmentRows {
			return err
		}
	}

	fresh := make(map[string]bool, batch.Len)
	for row := range batch.Len {
		if !index.constrains(batch.Columns, row) {
			continue
		}
		if w.key = index.appendKey(w.key[:0], batch.Columns, row); fresh[string(w.key)] {
			return w.errDuplicate(index, batch.Columns, row)
		}
		fresh[string(w.key)] = true
	}
	for _, s := range segments {
		columns, err := w.keyColumns(s, index)
		if err != nil {
			return err
		}
		for row := range s.rows {
			if w.key = index.appendKey(w.key[:0], columns, row); fresh[string(w.key)] && !s.deleted.has(row) {
				return w.errDuplicate(index, columns, row)
			}
		}
		if err := res.Err(); err != nil {
			return err
		}
	}
	return nil
}
