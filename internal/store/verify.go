package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
)

// This file checks the structure of a bbolt file with plain reads. bbolt itself would loop or fault
// on a damaged tree, write over live pages on a damaged free list, and quietly go back one commit
// on a damaged meta page. The check reads one page of each blob, and leaves contents to checksums.
//
//	page    id (8), flags (2), count (2), overflow pages (4), then count elements
//	branch  key offset (4), key size (4), child page (8)
//	leaf    flags (4), key offset (4), key size (4), value size (4); offsets count from the element
//	bucket  root page (8), sequence (8), and, if the root is 0, its one page inline
//	meta    magic (4), version (4), page size (4), flags (4), bucket (16), free list (8),
//	        pages in use (8), transaction (8), FNV-1a checksum (8)
const (
	pageHeaderSize   = 16
	elementSize      = 16
	bucketHeaderSize = 16
	metaSize         = 64
	boltMagic        = 0xED0CDAED
	maxTreeDepth     = 32

	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freeListPage = 0x10
	bucketLeaf   = 0x01
)

var native = binary.NativeEndian

type page []byte

func (p page) id() uint64    { return native.Uint64(p) }
func (p page) flags() uint16 { return native.Uint16(p[8:]) }
func (p page) count() int    { return int(native.Uint16(p[10:])) }
func (p page) span() uint64  { return uint64(native.Uint32(p[12:])) + 1 }

// element is where a key and a value stand in their page.
type element struct {
	key, value, end int64
	flags           uint32 // in a leaf
	child           uint64 // in a branch
}

func (p page) leafElement(i int) element {
	at := pageHeaderSize + i*elementSize
	key := int64(at) + int64(native.Uint32(p[at+4:]))
	value := key + int64(native.Uint32(p[at+8:]))
	return element{key: key, value: value, end: value + int64(native.Uint32(p[at+12:])), flags: native.Uint32(p[at:])}
}

func (p page) branchElement(i int) element {
	at := pageHeaderSize + i*elementSize
	key := int64(at) + int64(native.Uint32(p[at:]))
	end := key + int64(native.Uint32(p[at+4:]))
	return element{key: key, value: end, end: end, child: native.Uint64(p[at+8:])}
}

// checkMagic tells a foreign file from a damaged one before bbolt is given it.
func (f *File) checkMagic() error {
	file, err := os.Open(f.path)
	if err != nil {
		return f.cannot("open", err)
	}
	defer file.Close()
	start := make([]byte, 4*pageSize)
	n, err := file.ReadAt(start, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return f.cannot("read", err)
	case native.Uint32(start[pageHeaderSize:]) != boltMagic && native.Uint32(start[pageSize+pageHeaderSize:]) != boltMagic:
		return f.foreign()
	case n < len(start):
		return f.Damaged("it is truncated")
	}
	return nil
}

type verifier struct {
	*File
	file *os.File
	used []bool // by page
}

func (f *File) verify(file *os.File) error {
	v := verifier{File: f, file: file}
	meta, err := v.latestMeta()
	if err != nil {
		return err
	}
	pages := native.Uint64(meta[40:])
	if size := f.open.size.Load(); pages > uint64(size/pageSize) {
		return f.Damaged(fmt.Sprintf("it is truncated: %d bytes of %d", size, pages*pageSize))
	}
	v.used = make([]bool, pages)
	found := false
	err = v.tree(meta[16:32], func(name, bucket []byte) error {
		if found = true; !bytes.Equal(name, rootName) {
			return f.foreign()
		}
		return v.tree(bucket, func(_, record []byte) error { return v.record(record) })
	})
	if err != nil {
		return err
	}
	if !found && native.Uint64(meta[48:]) > 1 {
		return f.foreign()
	}
	return v.freeList(native.Uint64(meta[32:]))
}

func (v *verifier) latestMeta() (latest []byte, _ error) {
	for id := range uint64(2) {
		p := make(page, pageHeaderSize+metaSize)
		if _, err := v.file.ReadAt(p, int64(id)*pageSize); err != nil {
			return nil, v.cannot("read", err)
		}
		meta, sum := p[pageHeaderSize:], fnv.New64a()
		sum.Write(meta[:metaSize-8])
		if p.id() != id || p.flags() != metaPage || sum.Sum64() != native.Uint64(meta[metaSize-8:]) {
			return nil, v.badPage(id)
		}
		if native.Uint32(meta[8:]) != pageSize {
			return nil, v.foreign()
		}
		if latest == nil || native.Uint64(meta[48:]) > native.Uint64(latest[48:]) {
			latest = meta
		}
	}
	return latest, nil
}

func (v *verifier) badPage(id uint64) error {
	return v.Damaged(fmt.Sprintf("page %d is not valid", id))
}

// claim marks pages as accounted for, and reports whether they exist and were not yet.
func (v *verifier) claim(id, span uint64) bool {
	if id < 2 || id >= uint64(len(v.used)) || span > uint64(len(v.used))-id {
		return false
	}
	for i := id; i < id+span; i++ {
		if v.used[i] {
			return false
		}
		v.used[i] = true
	}
	return true
}

// readHead claims a page with its overflow, and returns its header and the bytes of one element.
func (v *verifier) readHead(id uint64) (page, error) {
	if id >= uint64(len(v.used)) {
		return nil, v.badPage(id)
	}
	p := make(page, pageHeaderSize+elementSize)
	if _, err := v.file.ReadAt(p, int64(id)*pageSize); err != nil {
		return nil, v.cannot("read", err)
	}
	if p.id() != id || !v.claim(id, p.span()) {
		return nil, v.badPage(id)
	}
	return p, nil
}

func (v *verifier) readPage(id uint64) (page, error) {
	p, err := v.readHead(id)
	if err != nil {
		return nil, err
	}
	p = make(page, p.span()*pageSize)
	if _, err := v.file.ReadAt(p, int64(id)*pageSize); err != nil {
		return nil, v.cannot("read", err)
	}
	return p, nil
}

// tree checks a bucket of buckets, and visits each of those.
func (v *verifier) tree(bucket []byte, visit func(name, bucket []byte) error) error {
	var (
		floor   []byte // no key that follows may be below this
		descend func(id uint64, depth int) error
	)
	descend = func(id uint64, depth int) error {
		p, err := v.readPage(id)
		if err != nil {
			return err
		}
		branch := p.flags() == branchPage && p.count() > 0
		if !branch && p.flags() != leafPage || depth > maxTreeDepth || pageHeaderSize+p.count()*elementSize > len(p) {
			return v.badPage(id)
		}
		for i := range p.count() {
			e := p.leafElement(i)
			if branch {
				e = p.branchElement(i)
			}
			if e.end > int64(len(p)) || e.key == e.value || bytes.Compare(p[e.key:e.value], floor) < 0 ||
				!branch && (e.flags != bucketLeaf || e.end-e.value < bucketHeaderSize) {
				return v.badPage(id)
			}
			if floor = p[e.key:e.value:e.value]; branch {
				err = descend(e.child, depth+1)
			} else {
				err = visit(floor, p[e.value:e.end])
				floor = append(floor, 0)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return descend(native.Uint64(bucket), 0)
}

// record checks a bucket that holds one value.
func (v *verifier) record(bucket []byte) (err error) {
	id, p := native.Uint64(bucket), page(bucket[bucketHeaderSize:])
	size := int64(len(p))
	if id != 0 {
		if p, err = v.readHead(id); err != nil {
			return err
		}
		size = int64(p.span()) * pageSize
	}
	if len(p) < pageHeaderSize+elementSize || p.flags() != leafPage || p.count() != 1 || id == 0 && p.id() != 0 {
		return v.Damaged("a record is not valid")
	}
	if e := p.leafElement(0); e.flags != 0 || e.end > size || e.value-e.key != int64(len(valueKey)) {
		return v.Damaged("a record is not valid")
	}
	return nil
}

func (v *verifier) freeList(id uint64) error {
	p, err := v.readPage(id)
	if err != nil {
		return err
	}
	ids, count := p[pageHeaderSize:], uint64(p.count())
	if count == 0xFFFF {
		ids, count = ids[8:], native.Uint64(ids)
	}
	if p.flags() != freeListPage || count > uint64(len(ids)/8) {
		return v.badPage(id)
	}
	for i := range count {
		if !v.claim(native.Uint64(ids[8*i:]), 1) {
			return v.badPage(id)
		}
	}
	return nil
}
