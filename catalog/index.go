package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/btree"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// appendKey appends the key of a row, given the table's columns; only those of the index are used.
func (index Index) appendKey(key []byte, columns []*vector.Vector, row int) []byte {
	for _, k := range index.Keys {
		start := len(key)
		key = columns[k.Column].AppendKey(key, row)
		if k.Descending {
			invert(key[start:])
		}
	}
	return key
}

func invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// constrains reports whether no other row may have the key of this one. Nulls are never equal.
func (index Index) constrains(columns []*vector.Vector, row int) bool {
	return index.Unique && !slices.ContainsFunc(index.Keys, func(k IndexKey) bool { return columns[k.Column].IsNull(row) })
}

type entries = btree.BTreeG[entry]

func newEntries() *entries {
	return btree.NewG(16, entryLess)
}

// tree is an index of one version of a table. That of a stored table is built when first needed.
type tree struct {
	built    atomic.Pointer[entries]
	building sync.Mutex
	*usage
}

// usage is shared by all versions of an index.
type usage struct {
	// Once anyone has wanted the index, the writer builds it, or readers would build it again for
	// each version that it commits meanwhile.
	wanted  atomic.Bool
	scanned int64 // by the writer, to check keys without the index
}

func newTree(built *entries) *tree {
	t := &tree{usage: new(usage)}
	t.built.Store(built)
	return t
}

func (t *tree) clone() *tree {
	clone := &tree{usage: t.usage}
	if built := t.built.Load(); built != nil {
		clone.built.Store(built.Clone())
	}
	return clone
}

// entries returns an index, building it if need be.
func (t *table) entries(res scan.Resources, index int) (*entries, error) {
	tree := t.trees[index]
	if built := tree.built.Load(); built != nil {
		return built, nil
	}
	tree.wanted.Store(true)
	tree.building.Lock()
	defer tree.building.Unlock()
	if tree.built.Load() == nil {
		built, err := t.buildIndex(res, t.def.Indexes[index])
		if err != nil {
			return nil, err
		}
		tree.built.Store(built)
	}
	return tree.built.Load(), nil
}

// prepareIndexes builds the indexes that are worth keeping up to date through a change to the rows.
func (t *table) prepareIndexes(res scan.Resources) error {
	for i, tree := range t.trees {
		if tree.wanted.Load() {
			if _, err := t.entries(res, i); err != nil && !pastLimit(err) {
				return err
			}
		}
	}
	return nil
}

func pastLimit(err error) bool {
	e, ok := errors.AsType[*sqlerr.Error](err)
	return ok && e.Kind == sqlerr.Limit
}

// keyColumns returns the columns of a segment by position, with only those of an index set.
func (t *table) keyColumns(s *segment, index Index) (_ []*vector.Vector, err error) {
	columns := make([]*vector.Vector, len(s.chunks))
	for _, key := range index.Keys {
		if columns[key.Column], err = t.values(s, key.Column, nil); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (w *writer) allIndexes() []int {
	all := make([]int, len(w.trees))
	for i := range all {
		all[i] = i
	}
	return all
}

func (w *writer) entry(index int, columns []*vector.Vector, row int, number int64) entry {
	w.key = w.def.Indexes[index].appendKey(w.key[:0], columns, row)
	return w.maker.entry(w.key, number)
}

// taken reports whether another row has the key of e.
func taken(built *entries, e entry) (found bool) {
	built.AscendGreaterOrEqual(e.startOfKey(), func(other entry) bool {
		same := other.sameKey(e)
		found = same && other.row() != e.row()
		return same && !found
	})
	return found
}

// indexNewRows enters rows that will have the numbers from first on, or, if that would repeat a
// unique key, none of them.
func (w *writer) indexNewRows(res scan.Resources, batch *vector.Batch, first int64) error {
	for i, tree := range w.trees {
		if w.def.Indexes[i].Unique && tree.built.Load() == nil {
			if err := w.checkWithoutIndex(res, i, batch); err != nil {
				return err
			}
		}
	}
	for row := range batch.Len {
		for i, index := range w.def.Indexes {
			built := w.trees[i].built.Load()
			if built == nil {
				continue
			}
			e := w.entry(i, batch.Columns, row, first+int64(row))
			if index.constrains(batch.Columns, row) && taken(built, e) {
				w.unindexNewRows(batch.Columns, row+1, first)
				return w.errDuplicate(index, batch.Columns, row)
			}
			built.ReplaceOrInsert(e)
		}
	}
	return nil
}

func (w *writer) unindexNewRows(columns []*vector.Vector, rows int, first int64) {
	for i, tree := range w.trees {
		if built := tree.built.Load(); built != nil {
			for row := range rows {
				built.Delete(w.entry(i, columns, row, first+int64(row)))
			}
		}
	}
}

// eachEntry visits the entries of rows of a segment, in those of indexes that are built.
func (w *writer) eachEntry(indexes []int, at int, rows []int32, visit func(index int, e entry, constrained bool)) error {
	for _, i := range indexes {
		if w.trees[i].built.Load() == nil {
			continue
		}
		index := w.def.Indexes[i]
		columns, err := w.keyColumns(w.segment(at), index)
		if err != nil {
			return err
		}
		for _, row := range rows {
			visit(i, w.entry(i, columns, int(row), rowNumber(at, int(row))), index.constrains(columns, int(row)))
		}
	}
	return nil
}

func (w *writer) unindex(indexes []int, at int, rows []int32) error {
	return w.eachEntry(indexes, at, rows, func(i int, e entry, _ bool) { w.trees[i].built.Load().Delete(e) })
}

// clash is an entry whose key was taken when it was made, by a row that may yet be updated too.
type clash struct {
	index int
	entry entry
}

// reindex enters rows of a segment, and adds those whose key is taken to clashes unless that is nil.
func (w *writer) reindex(indexes []int, at int, rows []int32, clashes *[]clash) error {
	return w.eachEntry(indexes, at, rows, func(i int, e entry, constrained bool) {
		built := w.trees[i].built.Load()
		if clashes != nil && constrained && taken(built, e) {
			*clashes = append(*clashes, clash{i, e})
		}
		built.ReplaceOrInsert(e)
	})
}

func (w *writer) checkClashes(clashes []clash) error {
	for _, c := range clashes {
		if taken(w.trees[c.index].built.Load(), c.entry) {
			return w.errDuplicateAt(w.def.Indexes[c.index], c.entry.row())
		}
	}
	return nil
}

// errDuplicateAt is the error for a row whose key another has, or nil if the key holds a null.
func (t *table) errDuplicateAt(index Index, number int64) error {
	at, row := locate(number)
	columns, err := t.keyColumns(t.segment(at), index)
	if err != nil || !index.constrains(columns, row) {
		return err
	}
	return t.errDuplicate(index, columns, row)
}

func (t *table) errDuplicate(index Index, columns []*vector.Vector, row int) error {
	var names, values []string
	for _, key := range index.Keys {
		names = append(names, t.def.Columns[key.Column].Name)
		values = append(values, fmt.Sprintf("%.80s", columns[key.Column].AppendText(nil, row)))
	}
	return sqlerr.New(sqlerr.Constraint, "duplicate key (%s) = (%s): it must be unique by %s of table %q",
		strings.Join(names, ", "), strings.Join(values, ", "), index.describe(), t.def.Name)
}
