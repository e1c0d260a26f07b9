package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"weak"

	bolt "go.etcd.io/bbolt"

	"github.com/winsql/winsql/internal/sqlerr"
)

var (
	rootName   = []byte("winsql")
	valueKey   = []byte("v")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Key names a record. Those that start with a capital letter are the store's own.
type Key string

const (
	headerKey   Key = "H"
	blobPrefix  Key = "B"
	loosePrefix Key = "L"
)

// With returns the key followed by a number, in a form that sorts as the numbers do.
func (k Key) With(n uint64) Key { return Key(binary.BigEndian.AppendUint64([]byte(k), n)) }

// Number returns the number that ends a key made by With.
func (k Key) Number() uint64 {
	if len(k) < 8 {
		return 0
	}
	return binary.BigEndian.Uint64([]byte(k[len(k)-8:]))
}

// checksum covers the key too, so that a record cannot be taken for another.
func checksum(key Key, data []byte) uint32 {
	return crc32.Update(crc32.Checksum([]byte(key), castagnoli), castagnoli, data)
}

// sealed returns a copy of data with its checksum after it.
func sealed(key Key, data []byte) []byte {
	record := append(make([]byte, 0, len(data)+crc32.Size), data...)
	return binary.LittleEndian.AppendUint32(record, checksum(key, data))
}

func (f *File) unseal(key Key, record []byte) ([]byte, error) {
	end := len(record) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(record[end:]) != checksum(key, record[:end]) {
		return nil, f.Damaged("a checksum does not match")
	}
	return record[:end], nil
}

func put(root *bolt.Bucket, key Key, record []byte) error {
	bucket, err := root.CreateBucketIfNotExists([]byte(key))
	if err != nil {
		return err
	}
	return bucket.Put(valueKey, record)
}

func remove(root *bolt.Bucket, key Key) error {
	if root.Bucket([]byte(key)) == nil {
		return nil
	}
	return root.DeleteBucket([]byte(key))
}

func keys(root *bolt.Bucket, prefix Key) (found []Key) {
	cursor := root.Cursor()
	for key, _ := cursor.Seek([]byte(prefix)); key != nil && bytes.HasPrefix(key, []byte(prefix)); key, _ = cursor.Next() {
		found = append(found, Key(key))
	}
	return found
}

// get returns the data of a record, in buffer if that is large enough. One that has pages of its
// own is read from the file and not through the mapping, whose pages would count as the process's
// memory.
func (f *File) get(h *handle, root *bolt.Bucket, key Key, buffer []byte) ([]byte, error) {
	bucket := root.Bucket([]byte(key))
	if bucket == nil {
		return nil, f.Damaged("a record is missing")
	}
	if bucket.Root() == 0 {
		return f.unseal(key, append(buffer[:0], bucket.Get(valueKey)...))
	}
	var head [pageHeaderSize + elementSize]byte
	start := int64(bucket.Root()) * pageSize
	if _, err := h.file.ReadAt(head[:], start); err != nil {
		return nil, f.cannot("read", err)
	}
	e := page(head[:]).leafElement(0)
	if start+e.end > root.Tx().Size() {
		return nil, f.Damaged("a record runs past the end")
	}
	buffer = slices.Grow(buffer[:0], int(e.end-e.value))[:e.end-e.value]
	if _, err := h.file.ReadAt(buffer, start+e.value); err != nil {
		return nil, f.cannot("read", err)
	}
	return f.unseal(key, buffer)
}

// view runs do in a read transaction, unless nothing was ever written to the file.
func (f *File) view(do func(*handle, *bolt.Bucket) error) error {
	return f.use(func(h *handle) error {
		return h.View(func(tx *bolt.Tx) error {
			if root := tx.Bucket(rootName); root != nil {
				return do(h, root)
			}
			return nil
		})
	})
}

// Each visits, in order, the records whose keys start with prefix. The data is valid during the call.
func (f *File) Each(prefix Key, visit func(key Key, data []byte) error) error {
	return f.view(func(h *handle, root *bolt.Bucket) (err error) {
		var data []byte
		for _, key := range keys(root, prefix) {
			if data, err = f.get(h, root, key, data); err != nil {
				return err
			}
			if err := visit(key, data); err != nil {
				return err
			}
		}
		return nil
	})
}

// readHeader checks the format version and finds the loose blobs. A file is blank if its creation
// did not get as far as the header.
func (f *File) readHeader() (blank bool, err error) {
	blank = true
	err = f.view(func(h *handle, root *bolt.Bucket) error {
		blank = false
		header, err := f.get(h, root, headerKey, nil)
		if err != nil {
			return err
		}
		if len(header) >= 4 && binary.LittleEndian.Uint32(header) > FormatVersion {
			return sqlerr.New(sqlerr.Corrupt, "database file %q has format version %d, newer than the %d that this winsql reads",
				f.name, binary.LittleEndian.Uint32(header), FormatVersion).WithHint("upgrade winsql")
		}
		if len(header) != 12 {
			return f.Damaged("its header has the wrong size")
		}
		f.lastBlob.Store(binary.LittleEndian.Uint64(header[4:]))
		return nil
	})
	if err != nil {
		return false, err
	}
	f.unreachable = nil
	clear(f.loose)
	return blank, f.Each(loosePrefix, func(key Key, _ []byte) error {
		f.loose[key.Number()] = weak.Pointer[Blob]{}
		f.unreachable = append(f.unreachable, key.Number())
		return nil
	})
}

func (f *File) header() []byte {
	version := binary.LittleEndian.AppendUint32(nil, FormatVersion)
	return sealed(headerKey, binary.LittleEndian.AppendUint64(version, f.lastBlob.Load()))
}
