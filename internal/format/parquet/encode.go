package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// leafWriter encodes one leaf column of the current row group. Text goes through a dictionary until
// that is large, which comes later for text that is coded already and so known to repeat.
type leafWriter struct {
	writer *writer
	stored format.Type
	path   []string
	most   levels

	// The current page:
	definitions, repetitions []uint8
	values                   []byte
	indexes                  []int32
	booleans                 int

	// The current row group:
	meta       format.ColumnMetaData
	pages      [][]byte
	queued     [][]byte // the pages of the row group before, and after that their buffers
	codes      map[string]int32
	dictionary []byte
	entries    int32
	searched   int  // the bytes of the entries in codes
	stubborn   bool // a page has hardly shrunk, so the others are not compressed
	plain      bool // the dictionary is full
	extremes   extremes
	source     *vector.Dictionary
	translated []int32 // for each code of source, its code in the dictionary plus one, or zero

	rows                []int32
	fresh               []int64
	present, decoded    vector.Vector
	scratch, compressed []byte
}

func (l *leafWriter) addLevels(at levels) {
	l.definitions = append(l.definitions, at.definition)
	if l.most.repetition > 0 {
		l.repetitions = append(l.repetitions, at.repetition)
	}
}

// addColumn adds rows of a column that is a leaf itself.
func (l *leafWriter) addColumn(v *vector.Vector, lo, hi int) {
	start := len(l.definitions)
	l.definitions = append(l.definitions, make([]uint8, hi-lo)...)
	definitions := l.definitions[start:]
	l.rows = memory.Sized(l.rows, hi-lo)
	count := 0
	for i := range definitions {
		definitions[i] = uint8(vector.Bit(!v.IsNull(lo + i)))
		l.rows[count], count = int32(lo+i), count+int(definitions[i])
	}
	if count < hi-lo {
		l.meta.Statistics.NullCount += int64(hi - lo - count)
		l.present.Gather(v, l.rows[:count])
		v, lo, hi = &l.present, 0, count
	}
	l.addValues(v, lo, hi)
}

// addValues adds rows that are not null.
func (l *leafWriter) addValues(v *vector.Vector, lo, hi int) {
	switch l.stored {
	case format.ByteArray:
		l.addTexts(v, lo, hi)
	case format.FixedLenByteArray:
		for _, wide := range v.Wides[lo:hi] {
			l.values = appendWide(l.values, wide)
			l.extremes.wides.add(wide, vector.Wide.Less)
		}
	case format.Boolean:
		for _, word := range v.Words[lo:hi] {
			if l.booleans%8 == 0 {
				l.values = append(l.values, 0)
			}
			l.values[len(l.values)-1] |= byte(word) << (l.booleans % 8)
			l.booleans++
		}
	default:
		values, stored := slices.Grow(l.values, 8*(hi-lo)), l.stored
		for _, word := range v.Words[lo:hi] {
			values = appendInteger(values, stored, word)
		}
		l.values = values
		l.extremes.addNumbers(v, lo, hi)
	}
}

func (l *leafWriter) addTexts(v *vector.Vector, lo, hi int) {
	const sampleRows = 1024
	if v.Dict == nil && l.entries == 0 && !l.plain && hi-lo >= sampleRows {
		l.plain = len(slices.Compact(slices.Sorted(slices.Values(v.Texts[lo:lo+sampleRows])))) == sampleRows
	}
	if l.plain && v.Dict == nil {
		l.values = slices.Grow(l.values, int(v.Slice(lo, hi).Bytes()))
	}
	if v.Dict == nil || l.plain || len(v.Dict.Values()) > groupRows/2 {
		eachText(v, lo, hi, &l.decoded, l.addText)
		return
	}
	if l.source != v.Dict {
		l.source, l.translated = v.Dict, l.translated[:0]
	}
	l.translated = append(l.translated, make([]int32, len(v.Dict.Values())-len(l.translated))...)
	// New entries are gathered first, so that their text can be fetched all at once.
	l.fresh = l.fresh[:0]
	start := len(l.indexes)
	l.indexes = append(l.indexes, make([]int32, hi-lo)...)
	indexes := l.indexes[start:]
	for i, code := range v.Words[lo:hi] {
		indexes[i] = l.translated[code] - 1
	}
	for i, index := range indexes {
		if index >= 0 {
			continue
		}
		code := v.Words[lo+i]
		if l.translated[code] == 0 {
			l.fresh = append(l.fresh, code)
			l.translated[code] = l.entries + int32(len(l.fresh))
		}
		indexes[i] = l.translated[code] - 1
	}
	eachText(vector.FromCodes(v.Type, v.Dict, l.fresh), 0, len(l.fresh), &l.decoded, l.addEntry)
}

// eachText calls add for rows lo to hi, which it brings into the cache some at a time.
func eachText(v *vector.Vector, lo, hi int, scratch *vector.Vector, add func(string)) {
	for ; lo < hi; lo += file.FetchRows {
		texts := v.Slice(lo, min(hi, lo+file.FetchRows)).Flat(scratch)
		texts.FetchText()
		for _, text := range texts.Texts {
			add(text)
		}
	}
}

// addEntry adds a text to the dictionary, which may hold it twice if it arrives in two codings.
func (l *leafWriter) addEntry(text string) {
	l.dictionary, l.entries = appendText(l.dictionary, text), l.entries+1
	l.extremes.texts.add(text, cmp.Less)
}

func appendInteger(out []byte, stored format.Type, word int64) []byte {
	if stored == format.Int32 {
		return binary.LittleEndian.AppendUint32(out, uint32(word))
	}
	return binary.LittleEndian.AppendUint64(out, uint64(word))
}

func appendWide(out []byte, wide vector.Wide) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(out, uint64(wide.HighBits())), wide.LowBits())
}

func appendText(out []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...)
}

func (l *leafWriter) addText(text string) {
	if l.plain {
		l.values = appendText(l.values, text)
		l.extremes.texts.add(text, cmp.Less)
		return
	}
	code, known := l.codes[text]
	if !known {
		if l.codes == nil {
			l.codes = map[string]int32{}
		}
		code = l.entries
		l.addEntry(text)
		l.codes[text], l.searched = code, l.searched+len(text)+4
	}
	l.indexes = append(l.indexes, code)
}

// endPage encodes the current page. It always ends with a row.
func (l *leafWriter) endPage() error {
	if len(l.definitions) == 0 {
		return nil
	}
	var body []byte
	for i, levels := range [][]uint8{l.repetitions, l.definitions} {
		if most := []uint8{l.most.repetition, l.most.definition}[i]; most > 0 {
			runs, err := (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(nil, levels)
			if err != nil {
				return file.Failure("encode", strings.Join(l.path, "."), err)
			}
			body = append(binary.LittleEndian.AppendUint32(body, uint32(len(runs))), runs...)
		}
	}
	page := format.DataPageHeader{NumValues: int32(len(l.definitions)), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	var err error
	if len(l.indexes) > 0 {
		page.Encoding = format.RLEDictionary
		l.values, err = new(rle.DictionaryEncoding).EncodeInt32(l.values, l.indexes)
	}
	for _, level := range l.definitions {
		page.Statistics.NullCount += vector.Bit(level < l.most.definition)
	}
	l.scratch = append(append(l.scratch[:0], body...), l.values...)
	n := len(l.pages)
	l.pages = slices.Grow(l.pages, 1)[:n+1]
	var pageErr error
	l.pages[n], pageErr = l.appendPage(l.pages[n][:0], format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(page)}, l.scratch)
	l.meta.NumValues += int64(len(l.definitions))
	l.definitions, l.repetitions, l.values, l.indexes, l.booleans = l.definitions[:0], l.repetitions[:0], l.values[:0], l.indexes[:0], 0
	l.plain = l.plain || l.searched >= pageBytes/4 || len(l.dictionary) >= groupBytes/4
	return file.Failure("encode", strings.Join(l.path, "."), errors.Join(err, pageErr))
}

func (l *leafWriter) appendPage(out []byte, header format.PageHeader, body []byte) ([]byte, error) {
	if len(body) > math.MaxInt32/2 {
		return out, errors.New("a page would be larger than 1GB")
	}
	if l.stubborn && header.Type == format.DataPage && len(body) > 0 {
		l.compressed = snappyLiteral(l.compressed[:0], body)
	} else {
		l.compressed = l.writer.compress(l.compressed, body)
		l.stubborn = l.writer.codec == format.Snappy && len(l.compressed) > len(body)/8*7
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(l.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(l.compressed))
	encoded, err := thrift.Marshal(&compact, &header)
	l.meta.TotalUncompressedSize += int64(len(encoded) + len(body))
	l.meta.TotalCompressedSize += int64(len(encoded) + len(l.compressed))
	return append(append(slices.Grow(out, len(encoded)+len(l.compressed)), encoded...), l.compressed...), err
}

// snappyLiteral appends a Snappy block that holds data, which is not empty, as it is.
func snappyLiteral(out, data []byte) []byte {
	const lengthInFourBytes = 63 << 2
	out = append(binary.AppendUvarint(out, uint64(len(data))), lengthInFourBytes)
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(data)-1)), data...)
}

// endChunk queues the pages of the row group, which have been ended, and returns their description.
func (l *leafWriter) endChunk() (meta format.ColumnMetaData, err error) {
	w := l.writer
	l.meta.Type, l.meta.PathInSchema, l.meta.Codec = l.stored, l.path, w.codec
	l.meta.Encoding = []format.Encoding{format.Plain, format.RLE}
	if l.entries > 0 {
		l.meta.Encoding, l.meta.DictionaryPageOffset = append(l.meta.Encoding, format.RLEDictionary), w.offset
		header := format.DictionaryPageHeader{NumValues: l.entries}
		page, err := l.appendPage(nil, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, l.dictionary)
		if err != nil {
			return meta, file.Failure("encode", strings.Join(l.path, "."), err)
		}
		w.write(page)
	}
	l.meta.DataPageOffset = w.offset
	l.meta.Statistics.MinValue, l.meta.Statistics.MaxValue = l.extremes.encode(l.stored)
	for _, page := range l.pages {
		w.write(page)
	}
	meta, l.pages, l.queued = l.meta, l.queued, l.pages
	l.entries, l.searched, l.stubborn = 0, 0, false
	clear(l.codes)
	clear(l.translated)
	l.meta, l.pages, l.dictionary, l.plain, l.extremes = format.ColumnMetaData{}, l.pages[:0], l.dictionary[:0], false, extremes{}
	return meta, err
}

// extremes is the least and the greatest value of a column. Only one of its ranges is in use.
type extremes struct {
	words  span[int64]
	floats span[float64]
	wides  span[vector.Wide]
	texts  span[string]
	hasNaN bool
}

func (e *extremes) addNumbers(v *vector.Vector, lo, hi int) {
	if lo == hi {
		return
	}
	if v.Type.Kind != vector.Double {
		least, most := vector.WordRange(v.Words[lo:hi], nil)
		e.words.add(least, cmp.Less)
		e.words.add(most, cmp.Less)
		return
	}
	floats := v.Floats()[lo:hi]
	least, most := floats[0], floats[0]
	for _, f := range floats {
		if !(f >= least && f <= most) {
			least, most = min(least, f), max(most, f) // a NaN stays in both
		}
	}
	e.floats.add(least, cmp.Less)
	e.floats.add(most, cmp.Less)
	e.hasNaN = e.hasNaN || math.IsNaN(least)
}

type span[T any] struct {
	least, most T
	set         bool
}

func (s *span[T]) add(value T, less func(a, b T) bool) {
	if !s.set || less(value, s.least) {
		s.least = value
	}
	if !s.set || less(s.most, value) {
		s.most = value
	}
	s.set = true
}

// maxStatistic is the longest text that goes in the footer.
const maxStatistic = 256

func (e *extremes) encode(stored format.Type) (least, most []byte) {
	switch {
	case e.words.set:
		return appendInteger(nil, stored, e.words.least), appendInteger(nil, stored, e.words.most)
	case e.floats.set && !e.hasNaN:
		// The format wants a zero to be -0 at the low end and +0 at the high end.
		low, high := e.floats.least, e.floats.most
		if low == 0 {
			low = math.Copysign(0, -1)
		}
		if high == 0 {
			high = math.Abs(high)
		}
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(low)), binary.LittleEndian.AppendUint64(nil, math.Float64bits(high))
	case e.wides.set:
		return appendWide(nil, e.wides.least), appendWide(nil, e.wides.most)
	case e.texts.set && e.texts.least != "" && max(len(e.texts.least), len(e.texts.most)) <= maxStatistic:
		return []byte(e.texts.least), []byte(e.texts.most)
	}
	return nil, nil
}
