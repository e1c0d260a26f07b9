package store

import (
	"weak"

	bolt "go.etcd.io/bbolt"

	"github.com/winsql/winsql/internal/sqlerr"
)

// Change is what one commit does.
type Change struct {
	Keep   []*Blob // staged blobs that become part of the database
	Drop   []*Blob // blobs that no longer are
	Delete []Key   // prefixes of the records to remove, before any is put

	keys    []Key
	records [][]byte
}

// Put sets a record to a copy of data.
func (c *Change) Put(key Key, data []byte) {
	c.keys, c.records = append(c.keys, key), append(c.records, sealed(key, data))
}

// Commit makes a change atomically. It is on the disk when Commit returns nil.
func (f *File) Commit(change *Change) error {
	if len(change.keys)+len(change.Delete) == 0 {
		return nil
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	if err := f.update(change.apply); err != nil {
		return err
	}
	for _, blob := range change.Keep {
		blob.unwritten.Store(nil)
		delete(f.loose, blob.ID)
	}
	for _, blob := range change.Drop {
		f.loose[blob.ID] = weak.Make(blob)
	}
	return nil
}

func (c *Change) apply(root *bolt.Bucket) (err error) {
	var deleted []Key
	for _, prefix := range c.Delete {
		deleted = append(deleted, keys(root, prefix)...)
	}
	for _, key := range deleted {
		if err := remove(root, key); err != nil {
			return err
		}
	}
	for _, blob := range c.Keep {
		if record := blob.unwritten.Load(); record != nil {
			err = put(root, blob.key(), *record)
		} else {
			err = remove(root, loosePrefix.With(blob.ID))
		}
		if err != nil {
			return err
		}
	}
	if err := markLoose(root, c.Drop); err != nil {
		return err
	}
	for i, key := range c.keys {
		if err := put(root, key, c.records[i]); err != nil {
			return err
		}
	}
	return nil
}

// update runs change in a durable transaction, which also sweeps away the loose blobs that nothing
// can reach. The caller holds f.writing.
func (f *File) update(change func(*bolt.Bucket) error) error {
	if failure := f.failure.Load(); failure != nil {
		return failure
	}
	f.mu.Lock()
	unreachable := f.unreachable
	f.unreachable = nil
	f.mu.Unlock()
	err := f.use(func(h *handle) error {
		return f.write(h, func(root *bolt.Bucket) error {
			if err := f.sweep(h, root, unreachable); err != nil {
				return err
			}
			return change(root)
		})
	})
	if err != nil {
		f.mu.Lock()
		f.unreachable = append(f.unreachable, unreachable...)
		f.mu.Unlock()
		return err
	}
	for _, id := range unreachable {
		delete(f.loose, id)
	}
	return nil
}

func (f *File) sweep(h *handle, root *bolt.Bucket, unreachable []uint64) error {
	for i, id := range unreachable {
		if _, loose := f.loose[id]; !loose {
			continue
		}
		for _, prefix := range []Key{blobPrefix, loosePrefix} {
			if err := remove(root, prefix.With(id)); err != nil {
				return err
			}
		}
		if i%32 == 31 {
			releasePages(root.Tx(), h)
		}
	}
	return nil
}

// write runs one bbolt transaction, which also writes the header.
func (f *File) write(h *handle, change func(*bolt.Bucket) error) error {
	var id int
	err := h.Update(func(tx *bolt.Tx) error {
		id = tx.ID()
		root, err := tx.CreateBucketIfNotExists(rootName)
		if err != nil {
			return err
		}
		if err := change(root); err != nil {
			return err
		}
		return put(root, headerKey, f.header())
	})
	if info, err := h.file.Stat(); err == nil {
		h.size.Store(info.Size())
	}
	if err == nil {
		return nil
	}
	// If only the last sync failed, the file shows a commit that its caller is told did not happen.
	unchanged := false
	if h.View(func(tx *bolt.Tx) error { unchanged = tx.ID() != id; return nil }) != nil || !unchanged {
		unsure := sqlerr.New(sqlerr.File, "cannot write database file %q, and the last commit may or may not be in it: %w", f.name, err).
			WithHint("close the database and open it again")
		f.failure.CompareAndSwap(nil, unsure)
		return unsure
	}
	return f.cannot("write", err)
}
