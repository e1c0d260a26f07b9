package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

// Every text column starts out coded, since its first rows cannot tell unique text from half a
// million values that repeat. It is decoded for good once its dictionary has nearly an entry per
// row, or outgrows the memory that the table's dictionaries may have.
const (
	// patienceRows is how many values a dictionary may collect, in the middle of a load, before it
	// is judged. It lets through values that come round in long cycles.
	patienceRows       = 1 << 20
	maxDictionaryBytes = 512 << 20
	minDictionaryBytes = 4 << 20
)

// dictionary is the coding of a column, shared by all versions of its table.
type dictionary struct {
	vector.Dictionary
	id uint64

	// The rest belongs to the writer.
	stored int // how many values are in the file
	// mapping has this dictionary's code plus one for each code of foreign met so far. It is set
	// up only after enough rows have come from foreign to pay for it.
	foreign     *vector.Dictionary
	foreignRows int
	mapping     []int32
	coded       vector.Vector
	texts       []string
	found       []int64
	missing     []int32
}

func (db *Database) newDictionary(t vector.Type) *dictionary {
	if t.Layout() != vector.TextLayout {
		return nil
	}
	return &dictionary{id: db.newID()}
}

func (d *dictionary) codes() *vector.Dictionary {
	if d == nil {
		return nil
	}
	return &d.Dictionary
}

// code returns v coded against d, in a vector that is valid until the next call.
func (d *dictionary) code(v *vector.Vector) *vector.Vector {
	if v.Dict == d.codes() {
		return v
	}
	d.coded.ResetCoded(v.Type, d.codes(), v.Len())
	d.coded.AddNulls(v)
	codes := d.coded.Words
	if v.Dict == nil && v.Nulls == nil {
		d.Intern(v.Texts, codes)
		return &d.coded
	}
	mapping := d.mappingFor(v)
	d.texts, d.missing = d.texts[:0], d.missing[:0]
	for i := range codes {
		switch {
		case v.IsNull(i):
			codes[i] = 0
		case mapping != nil && mapping[v.Words[i]] != 0:
			codes[i] = int64(mapping[v.Words[i]] - 1)
		default:
			d.texts, d.missing = append(d.texts, v.Text(i)), append(d.missing, int32(i))
		}
	}
	d.found = slices.Grow(d.found[:0], len(d.texts))[:len(d.texts)]
	d.Intern(d.texts, d.found)
	for k, i := range d.missing {
		codes[i] = d.found[k]
		if mapping != nil {
			mapping[v.Words[i]] = int32(d.found[k] + 1)
		}
	}
	return &d.coded
}

// mappingFor returns the mapping from the codes of v, or nil if it does not pay yet.
func (d *dictionary) mappingFor(v *vector.Vector) []int32 {
	if v.Dict == nil {
		return nil
	}
	if v.Dict != d.foreign {
		d.foreign, d.foreignRows, d.mapping = v.Dict, 0, d.mapping[:0]
	}
	d.foreignRows += v.Len()
	size := len(v.Dict.Values())
	if d.foreignRows < size/64 {
		return nil
	}
	d.mapping = append(d.mapping, make([]int32, size-len(d.mapping))...)
	return d.mapping
}

// rest lets go of what a load used, so that the table does not keep its source alive.
func (d *dictionary) rest() {
	if d != nil && (d.foreign != nil || cap(d.coded.Words) > minNarrowed) {
		d.foreign, d.mapping, d.coded, d.texts, d.found, d.missing = nil, nil, vector.Vector{}, nil, nil, nil
	}
}

// conform returns v as a column holds it, in a vector that is valid until the next call for that
// column. Plain text is copied, or a few short strings could keep a large buffer alive.
func (w *writer) conform(column int, v *vector.Vector) *vector.Vector {
	if v.Type.Layout() != vector.TextLayout {
		return v
	}
	if d := w.dicts[column]; d != nil {
		return d.code(v)
	}
	plain := w.plainBuffer(column)
	plain.values.Reset(v.Type, v.Len())
	plain.values.AddNulls(v)
	for i := range plain.values.Texts {
		plain.values.Texts[i] = ""
		if !v.IsNull(i) {
			plain.values.Texts[i] = plain.arena.Clone(v.Text(i))
		}
	}
	return &plain.values
}

type plainBuffer struct {
	values vector.Vector
	arena  vector.Arena
}

func (w *writer) plainBuffer(column int) *plainBuffer {
	if column >= len(w.plain) {
		return new(plainBuffer)
	}
	if w.plain[column] == nil {
		w.plain[column] = new(plainBuffer)
	}
	return w.plain[column]
}

// wastefulDictionary returns a column that should no longer be coded, or -1. A dictionary of fewer
// than about patience values is judged by its bytes alone.
func (t *table) wastefulDictionary(patience int) int {
	largest, largestBytes, total := -1, int64(0), int64(0)
	for c, d := range t.dicts {
		if d == nil {
			continue
		}
		if size := len(d.Values()); size >= patience*9/10 && int64(size) > t.live/100*99 {
			return c
		}
		bytes := d.Bytes()
		if total += bytes; bytes > largestBytes {
			largest, largestBytes = c, bytes
		}
	}
	if t.disk != nil && total > t.disk.dictionaryBytes || largestBytes > maxDictionaryBytes {
		return largest
	}
	return -1
}

// reviewCoding decodes the columns whose dictionaries do not pay.
func (w *writer) reviewCoding(patience int) error {
	for c := w.wastefulDictionary(patience); c >= 0; c = w.wastefulDictionary(patience) {
		coded := w.table
		w.dicts = slices.Clone(w.dicts)
		w.dicts[c] = nil
		err := w.rewriteSegments(func(s *segment, sealed bool) error {
			v, err := coded.values(s, c, new(vector.Vector))
			if err != nil {
				return err
			}
			return w.setChunk(s, sealed, c, v.Flat(new(vector.Vector)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
