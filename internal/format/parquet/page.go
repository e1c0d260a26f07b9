package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// entries is part of a leaf column: a value or a null for each pair of levels.
type entries struct {
	values      *vector.Vector
	definitions []int32 // only for a leaf of a struct or an array
	repetitions []int32
}

// pageReader reads one leaf column of one row group, a page at a time, into buffers that it reuses.
type pageReader struct {
	source  *source
	leaf    *node
	nested  bool
	coder   *file.Coder
	account *memory.Account
	held    int64

	meta       *format.ColumnMetaData
	at, end    int64 // the pages not yet read
	left       int64 // the entries in them
	dictionary *vector.Vector

	page entries
	used int // the entries of page that were taken

	stored, plain []byte
	decoder       valueDecoder
	indexes, rows []int32
	texts, spaced vector.Vector
	arena         vector.Arena
}

func (p *pageReader) open(s *source, leaf *node, group *format.RowGroup) error {
	chunk := &group.Columns[leaf.chunk]
	if chunk.FilePath != "" || chunk.CryptoMetadata.Value != nil {
		return unreadable("is encrypted, or stands in another file")
	}
	p.source, p.leaf, p.meta, p.dictionary = s, leaf, &chunk.MetaData, nil
	p.at, p.left, p.page.values, p.used = p.meta.DataPageOffset, p.meta.NumValues, nil, 0
	if first := p.meta.DictionaryPageOffset; first > 0 && first < p.at {
		p.at = first
	}
	if p.end = p.at + p.meta.TotalCompressedSize; p.at < 0 || p.end < p.at || p.end > s.Size {
		return errors.New("a column lies outside the file")
	}
	return nil
}

// available returns how many entries can be taken from the page, after reading one if need be. It
// is 0 at the end of the column.
func (p *pageReader) available() (int, error) {
	for p.page.values == nil || p.used == p.page.values.Len() {
		if p.left <= 0 {
			return 0, nil
		}
		if err := p.nextPage(); err != nil {
			return 0, err
		}
	}
	return p.page.values.Len() - p.used, nil
}

// readPage returns the header and the stored bytes of the next page.
func (p *pageReader) readPage() (header format.PageHeader, data []byte, err error) {
	var size int
	for guess := int64(256); ; guess *= 16 {
		if p.stored, err = p.source.Read(p.at, min(guess, p.end-p.at), p.stored); err != nil {
			return header, nil, err
		}
		if size, err = decodeThrift(p.stored, &header); err == nil {
			break
		}
		if guess >= min(p.end-p.at, file.MaxRecordSize) {
			return header, nil, err
		}
	}
	stored, plain := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
	values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
	if p.at += int64(size); stored < 0 || plain < 0 || stored > p.end-p.at || values > p.left {
		return header, nil, errPageSize
	}
	if plain > max(file.FreeExpansion, file.MaxExpansion*stored) {
		return header, nil, p.source.PastLimit(0, "a page expands more than %d times, which is the limit", file.MaxExpansion)
	}
	const bytesPerValue = 32 // over all the buffers
	if need := stored + plain + bytesPerValue*max(values, int64(header.DictionaryPageHeader.V.NumValues)); need > p.held {
		if err := p.account.Reserve(need-p.held, "a page of "+p.source.Name); err != nil {
			return header, nil, err
		}
		p.held = need
	}
	if p.stored, err = p.source.Read(p.at, stored, p.stored); err != nil {
		return header, nil, err
	}
	if p.at += stored; header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(p.stored) {
		return header, nil, errors.New("a page does not match its checksum")
	}
	return header, p.stored, nil
}

func (p *pageReader) expand(data []byte, size int) ([]byte, error) {
	if p.meta.Codec == format.Uncompressed || size == 0 {
		return data, nil
	}
	p.plain = resize(p.plain, size)
	return p.plain, decompress(p.meta.Codec, p.plain, data)
}

func (p *pageReader) nextPage() error {
	header, data, err := p.readPage()
	if err != nil {
		return err
	}
	size := int(header.UncompressedPageSize)
	switch header.Type {
	case format.DictionaryPage:
		if data, err = p.expand(data, size); err != nil {
			return err
		}
		values, err := p.values(format.Plain, data, int(header.DictionaryPageHeader.V.NumValues), int(p.left))
		if err == nil {
			p.dictionary = values.Clone()
		}
		return err
	case format.DataPage:
		page := &header.DataPageHeader.V
		if data, err = p.expand(data, size); err != nil {
			return err
		}
		var runs [2][]byte
		for i, encoding := range []format.Encoding{page.RepetitionLevelEncoding, page.DefinitionLevelEncoding} {
			if []uint8{p.leaf.slot.repetition, p.leaf.present}[i] == 0 {
				continue
			}
			if encoding != format.RLE {
				return unreadable("has levels in the BIT_PACKED encoding, which winsql cannot read")
			}
			end := 4 + int(binary.LittleEndian.Uint32(data))
			runs[i], data = data[4:end], data[end:]
		}
		return p.dataPage(int(page.NumValues), page.Encoding, runs[0], runs[1], data)
	case format.DataPageV2:
		page := &header.DataPageHeaderV2.V
		middle := int(page.RepetitionLevelsByteLength)
		end := middle + int(page.DefinitionLevelsByteLength)
		values := data[end:]
		if compressed, said := page.IsCompressed.Get(); compressed || !said {
			if values, err = p.expand(values, size-end); err != nil {
				return err
			}
		}
		return p.dataPage(int(page.NumValues), page.Encoding, data[:middle], data[middle:end], values)
	}
	return nil
}

func decodeLevels(out []int32, data []byte, n int, most uint8) ([]int32, error) {
	if out = resize(out, n); most == 0 {
		clear(out)
		return out, nil
	}
	return out, decodeRuns(out, data, uint(bits.Len8(most)))
}

func (p *pageReader) dataPage(n int, encoding format.Encoding, repetitions, definitions, data []byte) (err error) {
	page, present, filled := &p.page, p.leaf.present, n
	p.left, p.used = p.left-int64(n), 0
	if p.nested {
		if page.repetitions, err = decodeLevels(page.repetitions, repetitions, n, p.leaf.slot.repetition); err != nil {
			return err
		}
	}
	if p.nested || present > 0 && !isOneRun(definitions, n, present) {
		if page.definitions, err = decodeLevels(page.definitions, definitions, n, present); err != nil {
			return err
		}
		// rows gets, for each entry, its place among the values, or -1 for a null.
		p.rows, filled = resize(p.rows, n), 0
		for i, level := range page.definitions {
			has := int(vector.Bit(level == int32(present)))
			p.rows[i], filled = int32(filled|(has-1)), filled+has
		}
	}
	coded := encoding == format.RLEDictionary || encoding == format.PlainDictionary //nolint:staticcheck // Spark still writes it
	if !coded || filled == 0 {
		if page.values, err = p.values(encoding, data, filled, filled); err == nil && filled < n {
			p.spaced.Gather(page.values, p.rows)
			page.values = &p.spaced
		}
		return err
	}
	p.indexes = resize(p.indexes, filled)
	if err := decodeRuns(p.indexes, data[1:], uint(data[0])); err != nil {
		return err
	}
	var most uint32
	for _, index := range p.indexes {
		most = max(most, uint32(index))
	}
	if p.dictionary == nil || int(most) >= p.dictionary.Len() {
		return errors.New("a page refers to a value that its dictionary lacks")
	}
	rows := p.indexes
	if filled < n {
		rows = p.rows
		for i, row := range rows {
			rows[i] = p.indexes[max(row, 0)] | row>>31
		}
	}
	p.spaced.Gather(p.dictionary, rows)
	page.values = &p.spaced
	return nil
}

// values decodes n values that are not null. They stand for the given number of rows.
func (p *pageReader) values(encoding format.Encoding, data []byte, n, rows int) (*vector.Vector, error) {
	if err := p.decoder.decode(p.leaf.element, encoding, data, n); err != nil {
		return nil, err
	}
	values, err := p.leaf.convert(&p.decoder.physical, p.leaf.Type)
	if err == nil && values.Len() != n {
		err = errors.New("a column's type does not fit how it is stored")
	}
	if err != nil || values.Type.Layout() != vector.TextLayout {
		return values, err
	}
	if values.Type.Kind == vector.String && slices.ContainsFunc(values.Texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return nil, unreadable("has text that is not UTF-8")
	}
	// In pieces, so that the coder can give up before a huge page of unique text is in its dictionary.
	const trial = 32 << 10
	if encoding == format.Plain && n > 2*trial && rows == n && !p.coder.Stopped() {
		p.coder.Store(&p.texts, values.Type, values.Texts[:trial], trial, &p.arena)
		rows -= trial
	}
	p.coder.Store(&p.texts, values.Type, values.Texts, rows, &p.arena)
	return &p.texts, nil
}

// take returns the entries of the next n rows of a nested column. They may span pages.
func (p *pageReader) take(n int) (taken entries, err error) {
	taken.values = vector.New(p.leaf.Type, 0)
	for {
		available, err := p.available()
		if available == 0 && err == nil && n > 0 {
			err = errShortPage
		}
		if available == 0 || err != nil {
			return taken, err
		}
		lo, hi := p.used, p.used
		for ; hi < lo+available && (n > 0 || p.page.repetitions[hi] != 0); hi++ {
			n -= int(vector.Bit(p.page.repetitions[hi] == 0))
		}
		taken.values.Append(p.page.values, lo, hi)
		taken.definitions = append(taken.definitions, p.page.definitions[lo:hi]...)
		taken.repetitions = append(taken.repetitions, p.page.repetitions[lo:hi]...)
		if p.used = hi; hi < lo+available {
			return taken, nil
		}
	}
}

// assemble builds the values of a node from the entries of its leaves, and returns the entries of
// the leaves after those.
func assemble(n *node, t vector.Type, leaves []entries) (_ *vector.Vector, rest []entries, err error) {
	first := leaves[0]
	var rows []int32
	for i, definition := range first.definitions {
		if n.owns(uint8(definition), uint8(first.repetitions[i])) {
			rows = append(rows, int32(i))
		}
	}
	if n.element != nil {
		values := new(vector.Vector)
		values.Gather(first.values, rows)
		values.Stable = true
		return values, leaves[1:], nil
	}
	children := make([]*vector.Vector, len(n.children))
	for i, child := range n.children {
		if children[i], leaves, err = assemble(child, t.Fields()[i].Type, leaves); err != nil {
			return nil, nil, err
		}
		if t.Kind == vector.Struct && children[i].Len() != len(rows) {
			return nil, nil, errors.New("the fields of a struct differ in length")
		}
	}
	nested := file.Nested(t, len(rows), children)
	elements := 0
	for row, at := range rows {
		if first.definitions[at] < int32(n.present) {
			nested.SetNull(row)
		}
		if t.Kind == vector.Array {
			start, end := elements, len(first.definitions)
			if row+1 < len(rows) {
				end = int(rows[row+1])
			}
			for i := int(at); i < end; i++ {
				elements += int(vector.Bit(n.children[0].owns(uint8(first.definitions[i]), uint8(first.repetitions[i]))))
			}
			nested.SetSpan(row, start, elements)
		}
	}
	nested.Stable = true
	return nested, leaves, nil
}
