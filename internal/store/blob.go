package store

import (
	"runtime"
	"sync/atomic"
	"weak"

	bolt "go.etcd.io/bbolt"

	"github.com/winsql/winsql/internal/memory"
)

// Blob is a large immutable value. It can be read for as long as it is reachable, even after a
// commit has dropped it.
type Blob struct {
	ID uint64 // never used again

	unwritten atomic.Pointer[[]byte] // its record, until that is in the file
	attic     atomic.Pointer[attic]  // where it went if the file was compacted without it
}

type attic struct {
	file   *memory.SpillFile
	extent memory.Extent
}

// writeBytes is how much is gathered for one bbolt transaction, which holds it in memory twice.
const writeBytes = 16 << 20

// Blob returns the blob that a record refers to. It must be called only once for each.
func (f *File) Blob(id uint64) *Blob {
	blob := &Blob{ID: id}
	runtime.AddCleanup(blob, func(id uint64) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unreachable = append(f.unreachable, id)
	}, id)
	return blob
}

func (b *Blob) key() Key { return blobPrefix.With(b.ID) }

// Stage makes a blob with a copy of data. It is lost unless a commit keeps it. The threads of the
// writing transaction may call Stage at once.
func (f *File) Stage(data []byte) (*Blob, error) {
	blob := f.Blob(f.lastBlob.Add(1))
	record := sealed(blob.key(), data)
	blob.unwritten.Store(&record)

	var full []*Blob
	f.mu.Lock()
	f.staged = append(f.staged, blob)
	if f.stagedBytes += len(record); f.stagedBytes >= writeBytes {
		full, f.staged, f.stagedBytes = f.staged, nil, 0
	}
	f.mu.Unlock()
	if full == nil {
		return blob, nil
	}
	return blob, f.writeLoose(full)
}

// Unstage forgets the staged blobs that have not been written, at the end of a transaction.
func (f *File) Unstage() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.staged, f.stagedBytes = nil, 0
}

func (f *File) writeLoose(blobs []*Blob) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	err := f.update(func(root *bolt.Bucket) error {
		for _, blob := range blobs {
			if err := put(root, blob.key(), *blob.unwritten.Load()); err != nil {
				return err
			}
		}
		return markLoose(root, blobs)
	})
	if err != nil {
		return err
	}
	for _, blob := range blobs {
		blob.unwritten.Store(nil)
		f.loose[blob.ID] = weak.Make(blob)
	}
	return nil
}

func markLoose(root *bolt.Bucket, blobs []*Blob) error {
	for _, blob := range blobs {
		key := loosePrefix.With(blob.ID)
		if err := put(root, key, sealed(key, nil)); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the data of a blob, in buffer if that is large enough.
func (f *File) Read(blob *Blob, buffer []byte) (data []byte, err error) {
	if record := blob.unwritten.Load(); record != nil {
		return f.unseal(blob.key(), append(buffer[:0], *record...))
	}
	err = f.view(func(h *handle, root *bolt.Bucket) (err error) {
		if attic := blob.attic.Load(); attic != nil {
			data, err = attic.file.Read(attic.extent, buffer)
		} else {
			data, err = f.get(h, root, blob.key(), buffer)
		}
		return err
	})
	runtime.KeepAlive(blob)
	return data, err
}
