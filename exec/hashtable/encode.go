package hashtable

import (
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// encoder turns keys into tuples of words: a single word if it can, or else one for each key and then
// their null flags.
type encoder struct {
	codings []coding
	digits  []digit // if several keys are packed
	keys    []keyWords
	encoded []int64
}

// coding gives the values of a key that are not words a code each.
type coding struct {
	dict  *vector.Dictionary // that of the first rows, for as long as all rows have it
	owned bool

	foreign    *vector.Dictionary
	translated []int64 // for each code of foreign: 0 if not yet seen, else its code here plus two
	texts      vector.Vector
	words      []int64
}

func (e *encoder) width() int {
	if len(e.codings) == 1 || e.digits != nil {
		return 1
	}
	return len(e.codings) + (len(e.codings)+63)/64
}

// encode returns the tuples of all rows, one after another, and for a single key its nulls. If not
// all fit, some are unpacked.
func (e *encoder) encode(keys []*vector.Vector, insert bool) (tuples []int64, nulls []bool, fit bool) {
	if len(keys) == 1 {
		return e.codings[0].wordsOf(keys[0], insert), keys[0].Nulls, true
	}
	e.keys = e.keys[:0]
	for k, key := range keys {
		e.keys = append(e.keys, keyWords{e.codings[k].wordsOf(key, insert), key.Nulls})
	}
	e.encoded, fit = e.combine(memory.Sized(e.encoded, keys[0].Len()*e.width()), e.keys)
	return e.encoded, nil, fit
}

func (e *encoder) combine(tuples []int64, keys []keyWords) (_ []int64, fit bool) {
	if e.digits != nil {
		return tuples, pack(e.digits, keys, tuples)
	}
	width := e.width()
	clear(tuples)
	for k, key := range keys {
		for i, word := range key.words {
			tuples[i*width+k] = word
		}
		for i, null := range key.nulls {
			tuples[i*width+k] &= vector.Bit(null) - 1
			tuples[i*width+len(keys)+k/64] |= vector.Bit(null) << (k % 64)
		}
	}
	return tuples, true
}

func (c *coding) wordsOf(key *vector.Vector, insert bool) []int64 {
	if insert && c.dict == nil {
		c.dict = key.Dict
	}
	if key.Type.Layout() == vector.WordLayout || key.Dict != nil && key.Dict == c.dict {
		return key.Words
	}
	c.words = memory.Sized(c.words, key.Len())
	if key.Type.Layout() == vector.FloatLayout {
		for i, word := range key.Words {
			c.words[i] = vector.FloatKey(word)
		}
		return c.words
	}
	if key.Nulls != nil && !slices.Contains(key.Nulls, false) {
		return c.words // as in a grouping set without this key
	}
	if insert && !c.owned {
		c.own()
	}
	if key.Dict != nil {
		c.translate(key, c.words, insert)
	} else {
		c.code(key.SortableText(&c.texts).Texts, c.words, insert)
	}
	return c.words
}

// own replaces a borrowed dictionary, which must not grow, by a copy with the same codes.
func (c *coding) own() {
	borrowed := c.dict
	c.dict, c.owned = new(vector.Dictionary), true
	if borrowed != nil {
		values := borrowed.Values()
		c.dict.Intern(values, make([]int64, len(values)))
	}
}

func (c *coding) code(texts []string, codes []int64, insert bool) {
	switch {
	case insert:
		c.dict.Intern(texts, codes)
	case c.dict == nil:
		clear(codes)
	default:
		c.dict.FindAll(texts, codes)
	}
}

func (c *coding) translate(key *vector.Vector, codes []int64, insert bool) {
	values := key.Dict.Values()
	if c.foreign != key.Dict {
		c.foreign, c.translated = key.Dict, nil
	}
	if len(c.translated) < len(values) {
		c.translated = append(c.translated, make([]int64, len(values)-len(c.translated))...)
	}
	for i, code := range key.Words {
		if key.IsNull(i) {
			continue
		}
		if c.translated[code] == 0 {
			c.code(values[code:code+1], codes[i:i+1], insert)
			c.translated[code] = codes[i] + 2
		}
		codes[i] = c.translated[code] - 2
	}
}
