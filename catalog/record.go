package catalog

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/winsql/winsql/internal/store"
	"github.com/winsql/winsql/internal/vector"
)

// The keys of the records of a database file. docs/storage.md describes their contents.
const (
	catalogKey       store.Key = "c"
	objectPrefix     store.Key = "o"
	dictionaryPrefix store.Key = "d"
	tablePrefix      store.Key = "t"

	// These follow a table's prefix and id.
	stateSuffix   store.Key = "i"
	segmentSuffix store.Key = "s"
	pageSuffix    store.Key = "p"
	deletedSuffix store.Key = "x"
)

// The tail is stored in pages of rows, so that a small write stores a small record.
const pageRows = 128

func pageCount(rows int) int { return (rows + pageRows - 1) / pageRows }

// pageSet is a set of pages of a tail. A nil set is empty and stays so.
type pageSet [segmentRows / pageRows]bool

func (s *pageSet) has(page int) bool { return s != nil && s[page] }

func (s *pageSet) add(rows []int32) {
	for i := 0; s != nil && i < len(rows); i++ {
		s[rows[i]/pageRows] = true
	}
}

func (s *pageSet) fill() {
	for i := 0; s != nil && i < len(s); i++ {
		s[i] = true
	}
}

// rewrittenPages returns where to note changes to rows of the tail that may be stored already.
func (w *writer) rewrittenPages() *pageSet {
	if w.disk == nil {
		return nil
	}
	if w.tx.rewritten == nil {
		w.tx.rewritten = map[uint64]*pageSet{}
	}
	if w.tx.rewritten[w.object.id] == nil {
		w.tx.rewritten[w.object.id] = new(pageSet)
	}
	return w.tx.rewritten[w.object.id]
}

// encoder writes the fields of a record: numbers as signed varints, and text after its length.
type encoder []byte

func (e *encoder) int64(n int64) { *e = binary.AppendVarint(*e, n) }
func (e *encoder) int(n int)     { e.int64(int64(n)) }
func (e *encoder) id(id uint64)  { e.int64(int64(id)) }
func (e *encoder) flag(b bool)   { e.int64(vector.Bit(b)) }

func (e *encoder) text(s string) {
	e.int(len(s))
	*e = append(*e, s...)
}

// decoder reads what encoder writes. After a failure it returns zeros.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) int64() int64 {
	n, size := binary.Varint(d.data)
	if d.failed = d.failed || size <= 0; d.failed {
		return 0
	}
	d.data = d.data[size:]
	return n
}

// int reads a number from 0 to most.
func (d *decoder) int(most int) int {
	n := d.int64()
	if d.failed = d.failed || n < 0 || n > int64(most); d.failed {
		return 0
	}
	return int(n)
}

// count reads the number of items that follow, each of at least a byte.
func (d *decoder) count() int { return d.int(len(d.data)) }
func (d *decoder) id() uint64 { return uint64(d.int64()) }
func (d *decoder) flag() bool { return d.int(1) == 1 }

func (d *decoder) text() string {
	n := d.count()
	if d.failed = d.failed || n > len(d.data); d.failed {
		return ""
	}
	text := string(d.data[:n])
	d.data = d.data[n:]
	return text
}

func (d *decoder) vector(v *vector.Vector, t vector.Type, rows int, dict *vector.Dictionary) {
	if !d.failed {
		rest, err := v.DecodeFrom(d.data, t, rows, dict)
		d.data, d.failed = rest, err != nil || v.Dict != dict
	}
}

// complete reports whether the record was read without failure and to its end.
func (d *decoder) complete() bool { return !d.failed && len(d.data) == 0 }

func (e *encoder) definition(def *Definition) {
	e.int(int(def.Kind))
	e.text(def.Name)
	e.text(def.Query)
	e.int(len(def.Columns))
	for _, column := range def.Columns {
		e.text(column.Name)
		e.columnType(column.Type)
		e.flag(column.NotNull)
		e.text(column.Default)
	}
	e.int(len(def.Indexes))
	for _, index := range def.Indexes {
		e.text(index.Name)
		e.flag(index.Unique)
		e.flag(index.Primary)
		e.int(len(index.Keys))
		for _, key := range index.Keys {
			e.int(key.Column)
			e.flag(key.Descending)
		}
	}
	if slices.ContainsFunc(def.Columns, func(column Column) bool { return column.Length > 0 }) {
		for _, column := range def.Columns {
			e.int(column.Length)
		}
	}
}

func (d *decoder) definition() *Definition {
	def := &Definition{Kind: Kind(d.int(int(View))), Name: d.text(), Query: d.text()}
	for range d.count() {
		def.Columns = append(def.Columns, Column{Name: d.text(), Type: d.columnType(0), NotNull: d.flag(), Default: d.text()})
	}
	for range d.count() {
		index := Index{Name: d.text(), Unique: d.flag(), Primary: d.flag()}
		for range d.count() {
			index.Keys = append(index.Keys, IndexKey{Column: d.int(math.MaxInt32), Descending: d.flag()})
		}
		def.Indexes = append(def.Indexes, index)
	}
	if len(d.data) > 0 {
		for i := range def.Columns {
			def.Columns[i].Length = d.int(math.MaxInt)
		}
	}
	d.failed = d.failed || def.normalize() != nil
	return def
}

func (e *encoder) columnType(t vector.Type) {
	e.int(int(t.Kind))
	switch t.Kind {
	case vector.Decimal:
		e.int(int(t.Precision))
		e.int(int(t.Scale))
	case vector.Interval:
		e.int(int(t.From))
		e.int(int(t.To))
	case vector.Array:
		e.columnType(t.Element())
	case vector.Struct:
		e.int(len(t.Fields()))
		for _, field := range t.Fields() {
			e.text(field.Name)
			e.columnType(field.Type)
		}
	}
}

// maxTypeDepth is far above what a statement can make, and far below what overflows the stack.
const maxTypeDepth = 10_000

func (d *decoder) columnType(depth int) vector.Type {
	d.failed = d.failed || depth > maxTypeDepth
	switch kind := vector.Kind(d.int(int(vector.Array))); kind {
	case vector.Decimal:
		return vector.DecimalOf(d.int(vector.MaxPrecision), d.int(vector.MaxPrecision))
	case vector.Interval:
		return vector.IntervalOf(vector.Unit(d.int(int(vector.Second))), vector.Unit(d.int(int(vector.Second))))
	case vector.Array:
		return vector.ArrayOf(d.columnType(depth + 1))
	case vector.Struct:
		var fields []vector.Field
		for left := d.count(); left > 0 && !d.failed; left-- {
			fields = append(fields, vector.Field{Name: d.text(), Type: d.columnType(depth + 1)})
		}
		return vector.StructOf(fields...)
	default:
		return kind.Type()
	}
}

// deleted writes the bitmap of a segment.
func (e *encoder) deleted(s *segment) {
	if s.dead == 0 {
		e.text("")
	} else {
		e.text(string(s.deleted[:(s.rows+7)/8]))
	}
}

func (d *decoder) deleted(s *segment) {
	bits := d.text()
	if bits == "" {
		return
	}
	s.deleted = new(bitmap)
	copy(s.deleted[:], bits)
	for row := range segmentRows {
		if s.deleted.has(row) {
			s.dead++
			d.failed = d.failed || row >= s.rows
		}
	}
}

func (e *encoder) segment(s *segment) {
	e.int(s.rows)
	e.deleted(s)
	for _, c := range s.chunks {
		e.id(c.blob.ID)
		e.int64(c.least)
		e.int64(c.most)
		e.flag(c.ascending)
	}
}

func (d *decoder) segment(columns int, blob func(id uint64) *store.Blob) *segment {
	s := &segment{rows: d.int(segmentRows), chunks: make([]chunk, columns)}
	d.deleted(s)
	for c := range s.chunks {
		s.chunks[c] = chunk{blob: blob(d.id()), zone: zone{least: d.int64(), most: d.int64(), ascending: d.flag()}}
	}
	return s
}
