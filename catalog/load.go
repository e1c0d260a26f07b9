package catalog

import (
	"fmt"
	"math"
	"sync"

	"github.com/winsql/winsql/internal/store"
	"github.com/winsql/winsql/internal/vector"
)

// attach opens the file and reads the definitions in it. Each table is loaded when first used.
func (db *Database) attach(options Options) error {
	file, err := store.Open(options.Path, options.ReadOnly)
	if err != nil {
		return err
	}
	db.disk = newDisk(file, options.Memory)
	if err := db.loadDefinitions(); err != nil {
		_ = file.Close()
		return err
	}
	return nil
}

func (db *Database) loadDefinitions() error {
	objects := db.Snapshot().objects
	if _, err := db.disk.records("the catalog", catalogKey, func(_ store.Key, d *decoder) {
		db.lastID, db.storedObjects = d.id(), d.int(math.MaxInt32)
	}); err != nil {
		return err
	}
	_, err := db.disk.records("a definition", objectPrefix, func(key store.Key, d *decoder) {
		id, def := key.Number(), d.definition()
		o := object{slot: slot{name: fold(def.Name)}, id: id, def: def}
		if def.Kind == Table {
			o.load = sync.OnceValues(func() (*table, error) { return db.disk.loadTable(id, def) })
		}
		objects.ReplaceOrInsert(o)
	})
	if err == nil && objects.Len() != db.storedObjects {
		return db.disk.file.Damaged("a definition is missing")
	}
	return err
}

// records decodes the records with a prefix, which hold what, and returns their number.
func (d *disk) records(what string, prefix store.Key, decode func(store.Key, *decoder)) (count int, _ error) {
	err := d.file.Each(prefix, func(key store.Key, data []byte) error {
		record := decoder{data: data}
		if decode(key, &record); !record.complete() {
			return d.file.Damaged(what + " cannot be decoded")
		}
		count++
		return nil
	})
	return count, err
}

// tableState is the record that says what other records a table has.
type tableState struct {
	segments, tailRows, tailDead int
	dictionarySizes              []int
}

// loadTable reads all of a table but the chunks of its sealed segments.
func (d *disk) loadTable(id uint64, def *Definition) (*table, error) {
	t := &table{def: def, fields: def.Fields(), disk: d}
	for range def.Indexes {
		t.trees = append(t.trees, newTree(nil))
	}
	l := loader{table: t, prefix: tablePrefix.With(id), what: fmt.Sprintf("table %q", def.Name)}
	for _, step := range []func() (bool, error){l.state, l.dictionaries, l.sealedSegments, l.tailPages} {
		if whole, err := step(); err != nil {
			return nil, err
		} else if !whole {
			return nil, d.file.Damaged("part of " + l.what + " is missing")
		}
	}
	t.summarize()
	t.measureTail()
	return t, nil
}

// loader reads a table. Each step reports whether it found all that the table's state promises.
type loader struct {
	*table
	tableState tableState
	prefix     store.Key
	what       string
}

func (l *loader) state() (bool, error) {
	count, err := l.disk.records(l.what, l.prefix+stateSuffix, func(_ store.Key, d *decoder) {
		l.tableState = tableState{segments: d.int(math.MaxInt32), tailRows: d.int(segmentRows), tailDead: d.int(segmentRows)}
		l.edited = d.flag()
		l.dicts, l.tableState.dictionarySizes = make([]*dictionary, len(l.fields)), make([]int, len(l.fields))
		for c, field := range l.fields {
			if d.flag() {
				l.dicts[c], l.tableState.dictionarySizes[c] = &dictionary{id: d.id()}, d.int(math.MaxInt32)
				d.failed = d.failed || field.Type.Layout() != vector.TextLayout
			}
		}
	})
	return count == 1, err
}

func (l *loader) dictionaries() (bool, error) {
	var run vector.Vector
	for c, dict := range l.dicts {
		if dict == nil {
			continue
		}
		_, err := l.disk.records(l.what, dictionaryPrefix.With(dict.id), func(key store.Key, d *decoder) {
			d.vector(&run, vector.Binary.Type(), d.int(segmentRows), nil)
			if d.failed = d.failed || key.Number() != uint64(len(dict.Values())); !d.failed {
				dict.Intern(run.Texts, make([]int64, run.Len()))
			}
		})
		if dict.stored = len(dict.Values()); err != nil || dict.stored != l.tableState.dictionarySizes[c] {
			return false, err
		}
	}
	return true, nil
}

func (l *loader) sealedSegments() (bool, error) {
	count, err := l.disk.records(l.what, l.prefix+segmentSuffix, func(_ store.Key, d *decoder) {
		s := d.segment(len(l.fields), l.disk.file.Blob)
		l.segments = append(l.segments, s)
		l.live += int64(s.rows - s.dead)
	})
	return count == l.tableState.segments, err
}

func (l *loader) tailPages() (bool, error) {
	l.startTail(nil)
	tail, page := l.tail, make([]vector.Vector, len(l.fields))
	count, err := l.disk.records(l.what, l.prefix+pageSuffix, func(_ store.Key, d *decoder) {
		rows := min(pageRows, l.tableState.tailRows-tail.rows)
		for c, v := range l.growing {
			if d.vector(&page[c], v.Type, rows, l.dicts[c].codes()); !d.failed {
				v.Append(&page[c], 0, rows)
			}
		}
		tail.rows += rows
	})
	if err != nil || count != pageCount(l.tableState.tailRows) {
		return false, err
	}
	for c, v := range l.growing {
		tail.chunks[c] = chunk{zone: emptyZone.extend(v, 0), values: stable(v)}
	}
	_, err = l.disk.records(l.what, l.prefix+deletedSuffix, func(_ store.Key, d *decoder) { d.deleted(tail) })
	l.live += int64(tail.rows - tail.dead)
	return tail.dead == l.tableState.tailDead, err
}
