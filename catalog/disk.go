package catalog

import (
	"container/list"
	"sync"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/store"
	"github.com/winsql/winsql/internal/vector"
)

// disk moves chunks to and from the database file, and keeps those used last in a share of the
// memory budget. Its vectors are not Stable: whoever keeps one must pay for a copy, or a table
// larger than memory could be pinned there unnoticed.
type disk struct {
	file            *store.File
	dictionaryBytes int64 // the most that the dictionaries of one table may hold
	cacheBytes      int64

	mu      sync.Mutex
	account *memory.Account
	recent  list.List // of cachedChunk, the last used in front
	cached  map[uint64]*list.Element
}

type cachedChunk struct {
	id     uint64
	values *vector.Vector
	bytes  int64
}

var encodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

func newDisk(file *store.File, budget *memory.Budget) *disk {
	return &disk{
		file:            file,
		dictionaryBytes: max(budget.Limit()/6, minDictionaryBytes),
		cacheBytes:      budget.Limit() / 8,
		account:         budget.Open(),
		cached:          map[uint64]*list.Element{},
	}
}

func (d *disk) close() error {
	d.mu.Lock()
	d.cached = nil
	d.recent.Init()
	d.account.Close()
	d.mu.Unlock()
	return d.file.Close()
}

func (d *disk) fitsCache(bytes int64) bool { return d != nil && bytes <= d.cacheBytes }

// stage writes a chunk, which becomes part of the database if a commit keeps it.
func (d *disk) stage(values *vector.Vector, dict *vector.Dictionary) (*store.Blob, error) {
	buffer := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(buffer)
	*buffer = values.AppendEncoded((*buffer)[:0], dict)
	return d.file.Stage(*buffer)
}

// read returns a chunk from the cache, or else from the file: in scratch, or, if that is nil, in a
// vector that it adds to the cache.
func (d *disk) read(blob *store.Blob, t vector.Type, rows int, dict *vector.Dictionary, scratch *vector.Vector) (*vector.Vector, error) {
	if v := d.lookup(blob.ID); v != nil {
		return v, nil
	}
	buffer := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(buffer)
	data, err := d.file.Read(blob, *buffer)
	if err != nil {
		return nil, err
	}
	*buffer = data
	v := scratch
	if v == nil {
		v = new(vector.Vector)
	}
	if rest, err := v.DecodeFrom(data, t, rows, dict); err != nil || len(rest) > 0 || v.Dict != dict {
		return nil, d.file.Damaged("a column of a segment cannot be decoded")
	}
	if scratch == nil {
		d.admit(cachedChunk{blob.ID, v, v.Bytes()})
	}
	return v, nil
}

func (d *disk) lookup(id uint64) *vector.Vector {
	d.mu.Lock()
	defer d.mu.Unlock()
	element := d.cached[id]
	if element == nil {
		return nil
	}
	d.recent.MoveToFront(element)
	return element.Value.(cachedChunk).values
}

func (d *disk) admit(c cachedChunk) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cached == nil || d.cached[c.id] != nil || c.bytes > d.cacheBytes {
		return
	}
	for d.account.Held()+c.bytes > d.cacheBytes || !d.account.TryReserve(c.bytes) {
		if d.recent.Len() == 0 {
			return
		}
		d.evict(d.recent.Back())
	}
	d.cached[c.id] = d.recent.PushFront(c)
}

// forget drops from the cache chunks that are no longer part of the database.
func (d *disk) forget(blobs []*store.Blob) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, blob := range blobs {
		if element := d.cached[blob.ID]; element != nil {
			d.evict(element)
		}
	}
}

func (d *disk) evict(element *list.Element) {
	c := d.recent.Remove(element).(cachedChunk)
	delete(d.cached, c.id)
	d.account.Release(c.bytes)
}
