package catalog

import (
	"maps"
	"slices"

	"github.com/winsql/winsql/internal/store"
	"github.com/winsql/winsql/internal/vector"
)

// saver gathers the records in which a transaction's snapshot differs from the committed one.
// Versions of a table share what did not change, so comparing pointers finds the rest.
type saver struct {
	store.Change
	dictionaries []*dictionary // those with values that the file lacks
}

// save commits the transaction to the file.
func (tx *Tx) save() error {
	before, after := tx.storedObjects(tx.db.Snapshot()), tx.storedObjects(tx.snapshot)
	if len(before)+len(after) == 0 {
		return nil
	}
	var s saver
	for _, id := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[id]; !kept {
			if err := s.dropObject(before[id]); err != nil {
				return err
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(after)) {
		if err := s.object(before[id], after[id], tx.rewritten[id]); err != nil {
			return err
		}
	}
	count := tx.db.storedObjects + len(after) - len(before)
	var e encoder
	e.id(tx.db.lastID)
	e.int(count)
	s.Put(catalogKey, e)
	if err := tx.db.disk.file.Commit(&s.Change); err != nil {
		return err
	}
	tx.db.storedObjects = count
	for _, d := range s.dictionaries {
		d.stored = len(d.Values())
	}
	tx.db.disk.forget(s.Drop)
	return nil
}

// storedObjects returns, by id, what a snapshot has in the stored slots that the transaction touched.
func (tx *Tx) storedObjects(snapshot *Snapshot) map[uint64]object {
	objects := map[uint64]object{}
	for place := range tx.touched {
		if o, ok := snapshot.at(place); ok && !place.temporary {
			objects[o.id] = o
		}
	}
	return objects
}

func (s *saver) dropObject(o object) error {
	s.Delete = append(s.Delete, objectPrefix.With(o.id), tablePrefix.With(o.id))
	if o.def.Kind != Table {
		return nil
	}
	// This also loads the table for old snapshots, while its records are still there.
	t, err := o.rows()
	if err != nil {
		return err
	}
	s.dropDictionaries(t, nil)
	for _, segment := range t.segments {
		s.Drop = append(s.Drop, blobsOnlyIn(segment, nil)...)
	}
	return nil
}

// object saves o, of which old is the committed version or the zero object.
func (s *saver) object(old, o object, rewritten *pageSet) (err error) {
	if o.def != old.def {
		var e encoder
		e.definition(o.def)
		s.Put(objectPrefix.With(o.id), e)
	}
	if o.table == nil || o.table == old.table {
		return nil
	}
	committed := &table{tail: new(segment)}
	if old.def != nil {
		if committed, err = old.rows(); err != nil {
			return err
		}
	}
	prefix, t := tablePrefix.With(o.id), o.table
	s.segments(prefix+segmentSuffix, committed.segments, t.segments)
	s.tail(prefix, committed.tail, t, rewritten)
	s.dropDictionaries(committed, t.dicts)

	var state encoder
	state.int(len(t.segments))
	state.int(t.tail.rows)
	state.int(t.tail.dead)
	state.flag(t.edited)
	for _, d := range t.dicts {
		if state.flag(d != nil); d != nil {
			state.id(d.id)
			state.int(len(d.Values()))
			s.dictionary(d)
		}
	}
	s.Put(prefix+stateSuffix, state)
	return nil
}

func (s *saver) segments(prefix store.Key, old, segments []*segment) {
	if sameSlice(old, segments) {
		return
	}
	for at := range max(len(old), len(segments)) {
		var was, is *segment
		if at < len(old) {
			was = old[at]
		}
		if at < len(segments) {
			is = segments[at]
		}
		if was == is {
			continue
		}
		s.Drop, s.Keep = append(s.Drop, blobsOnlyIn(was, is)...), append(s.Keep, blobsOnlyIn(is, was)...)
		if is == nil {
			s.Delete = append(s.Delete, prefix.With(uint64(at)))
			continue
		}
		var e encoder
		e.segment(is)
		s.Put(prefix.With(uint64(at)), e)
	}
}

// blobsOnlyIn returns the blobs of s that other does not have. Either may be nil.
func blobsOnlyIn(s, other *segment) (blobs []*store.Blob) {
	if s == nil {
		return nil
	}
	shared := map[*store.Blob]bool{}
	if other != nil {
		for _, c := range other.chunks {
			shared[c.blob] = true
		}
	}
	for _, c := range s.chunks {
		if !shared[c.blob] {
			blobs = append(blobs, c.blob)
		}
	}
	return blobs
}

func (s *saver) tail(prefix store.Key, old *segment, t *table, rewritten *pageSet) {
	var data []byte
	for page := range max(pageCount(old.rows), pageCount(t.tail.rows)) {
		lo, hi := page*pageRows, min((page+1)*pageRows, t.tail.rows)
		if lo >= hi {
			s.Delete = append(s.Delete, (prefix + pageSuffix).With(uint64(page)))
		} else if hi > old.rows || rewritten.has(page) {
			data = data[:0]
			for c, chunk := range t.tail.chunks {
				data = chunk.values.Slice(lo, hi).AppendEncoded(data, t.dicts[c].codes())
			}
			s.Put((prefix + pageSuffix).With(uint64(page)), data)
		}
	}
	if t.tail.deleted != old.deleted {
		var e encoder
		e.deleted(t.tail)
		s.Put(prefix+deletedSuffix, e)
	}
}

// dictionary saves the values that were added since the last commit.
func (s *saver) dictionary(d *dictionary) {
	values := d.Values()
	for lo := d.stored; lo < len(values); lo += segmentRows {
		run := values[lo:min(lo+segmentRows, len(values))]
		var e encoder
		e.int(len(run))
		s.Put(dictionaryPrefix.With(d.id).With(uint64(lo)), vector.FromSlice(vector.Binary.Type(), run).AppendEncoded(e, nil))
	}
	s.dictionaries = append(s.dictionaries, d)
}

func (s *saver) dropDictionaries(old *table, kept []*dictionary) {
	if sameSlice(old.dicts, kept) {
		return
	}
	for _, d := range old.dicts {
		if d != nil && !slices.Contains(kept, d) {
			s.Delete = append(s.Delete, dictionaryPrefix.With(d.id))
		}
	}
}
