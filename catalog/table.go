package catalog

import (
	"math/bits"

	"github.com/winsql/winsql/internal/store"
	"github.com/winsql/winsql/internal/vector"
)

// A table is a list of sealed segments and then a tail, which is a segment that can still grow.
//
//	segments[0]  segments[1]  tail
//	[65536 rows] [65536 rows] [1200 rows][room to grow]
//
// Versions of a table share the storage of the tail and differ in its length, so an insert only
// appends. An update copies the changed columns of one segment, and a delete copies its bitmap.
//
// The number of a row is the position of its segment and its place within. It changes only when a
// delete leaves a segment mostly empty and the segment is packed; the indexes follow it then.
const (
	segmentShift = 16
	segmentRows  = 1 << segmentShift
	segmentBytes = 32 << 20 // wide rows seal a segment before it is full
)

// table is one version of a table. Only a writer changes one, and only its own copy.
type table struct {
	def    *Definition
	fields []vector.Field
	disk   *disk         // nil if the rows are only in memory
	dicts  []*dictionary // by column; text is coded in every segment, or this is nil
	trees  []*tree       // by index

	segments []*segment
	sealed   []zone // by column, over all of segments
	tail     *segment
	// growing is the storage that the chunks of tail are the first rows of. Readers never touch it.
	growing   []*vector.Vector
	tailBytes int64

	live   int64 // the rows that are not deleted
	edited bool  // rows were updated or deleted since the table was last rebuilt
}

// segment is a run of rows, held by column.
type segment struct {
	rows    int
	chunks  []chunk
	deleted *bitmap // nil if dead is 0
	dead    int
}

// chunk is one column of a segment, in memory or in the file.
type chunk struct {
	zone
	values *vector.Vector
	blob   *store.Blob
}

// bitmap has a bit for each row of a segment.
type bitmap [segmentRows / 8]byte

func (b *bitmap) has(row int) bool { return b != nil && b[row>>3]>>(row&7)&1 != 0 }
func (b *bitmap) set(row int)      { b[row>>3] |= 1 << (row & 7) }

func rowNumber(segment, row int) int64 { return int64(segment)<<segmentShift | int64(row) }

func locate(number int64) (segment, row int) {
	return int(number >> segmentShift), int(number & (segmentRows - 1))
}

func (db *Database) newTable(def *Definition) *table {
	t := &table{def: def, fields: def.Fields()}
	if !def.Temporary {
		t.disk = db.disk
	}
	for _, column := range def.Columns {
		t.dicts = append(t.dicts, db.newDictionary(column.Type))
	}
	for range def.Indexes {
		t.trees = append(t.trees, newTree(newEntries()))
	}
	t.summarize()
	t.startTail(nil)
	return t
}

// startTail makes the tail empty, with room for as many rows as previous, which may be nil, has.
func (t *table) startTail(previous []*vector.Vector) {
	t.tail, t.tailBytes = &segment{chunks: make([]chunk, len(t.fields))}, 0
	t.growing = make([]*vector.Vector, len(t.fields))
	for c, field := range t.fields {
		v := new(vector.Vector)
		if previous != nil {
			v.ResetCoded(field.Type, t.dicts[c].codes(), previous[c].Len())
			if previous[c].Nulls != nil {
				v.MakeNulls()
			}
		}
		v.ResetCoded(field.Type, t.dicts[c].codes(), 0)
		t.growing[c], t.tail.chunks[c] = v, chunk{zone: emptyZone, values: stable(v)}
	}
}

// summarize computes sealed from the zones of the segments.
func (t *table) summarize() {
	t.sealed = make([]zone, len(t.def.Columns))
	for c, column := range t.def.Columns {
		t.sealed[c] = emptyZone
		for _, s := range t.segments {
			t.sealed[c] = t.sealed[c].then(s.chunks[c].zone, column.Type)
		}
	}
}

// Fields implements scan.Source.
func (t *table) Fields() []vector.Field { return t.fields }

// Rows implements scan.Source. The count is exact.
func (t *table) Rows() int64 { return t.live }

// Ascending implements scan.Source.
func (t *table) Ascending(column int) bool { return column < 0 || t.zone(column).ascending }

func (t *table) zone(column int) zone {
	return t.sealed[column].then(t.tail.chunks[column].zone, t.fields[column].Type)
}

// plansLike reports whether a plan made for another version, with the same columns, suits this one.
func (t *table) plansLike(other *table) bool {
	for c := range t.fields {
		if t.Ascending(c) != other.Ascending(c) {
			return false
		}
	}
	magnitude := func(rows int64) int { return (bits.Len64(uint64(rows)>>10) + 2) / 3 }
	return magnitude(t.live) == magnitude(other.live)
}

// segment returns a sealed segment, or the tail for the position after them.
func (t *table) segment(at int) *segment {
	if at == len(t.segments) {
		return t.tail
	}
	return t.segments[at]
}

func (t *table) longestSegment() int {
	longest := t.tail.rows
	for _, s := range t.segments {
		longest = max(longest, s.rows)
	}
	return longest
}

// values returns a column of a segment, which the caller must not change. One that is in the file
// is read into scratch, or, if that is nil, into the cache.
func (t *table) values(s *segment, column int, scratch *vector.Vector) (*vector.Vector, error) {
	c := &s.chunks[column]
	if c.values != nil {
		return c.values, nil
	}
	return t.disk.read(c.blob, t.def.Columns[column].Type, s.rows, t.dicts[column].codes(), scratch)
}

// liveRows appends the rows from lo to hi that are not deleted.
func (s *segment) liveRows(rows []int32, lo, hi int) []int32 {
	for row := lo; row < hi; row++ {
		if !s.deleted.has(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// stable returns a view of v that stays as it is while rows are appended to v.
func stable(v *vector.Vector) *vector.Vector {
	view := v.Slice(0, v.Len())
	view.Stable = true
	switch v.Type.Layout() {
	case vector.StructLayout:
		for f, child := range v.Children {
			view.Children[f] = stable(child)
		}
	case vector.ArrayLayout:
		view.ShareElements(stable(v.Elements()))
	}
	return view
}
