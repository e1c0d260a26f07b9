package parquet

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// A row group ends at a number of rows, or sooner if its values take groupBytes.
const (
	groupRows  = 256 << 10
	groupBytes = 32 << 20
	pageRows   = 16 << 10
	pageBytes  = 1 << 20
	stepRows   = pageRows // how many rows are added between two looks at those sizes
)

// writer holds one row group at a time. Every column is optional, and arrays have the standard
// three levels.
type writer struct {
	file.Output
	offset    int64
	meta      format.FileMetaData
	columns   []*branch
	byCost    []int // the columns, those first that take longest, so that the threads finish together
	leaves    []*leafWriter
	groupRows int
	rows      int // in the current row group

	codec format.CompressionCodec
	zstd  *zstd.Encoder
}

// branch is a struct, an array or a leaf that is being written.
type branch struct {
	children []*branch
	leaves   []*leafWriter // all those below it
	at       levels        // of a value that is not null
}

// NewWriter returns a writer of a Parquet file.
func NewWriter(output file.Output) (file.Writer, error) {
	w := &writer{Output: output, groupRows: groupRows, codec: format.Snappy}
	err := output.Options.Apply(file.Setters{
		"row_group_size": file.Count(&w.groupRows),
		"compression codec": file.Text(func(name string) (err error) {
			switch strings.ToLower(name) {
			case "snappy":
			case "none", "uncompressed":
				w.codec = format.Uncompressed
			case "zstd":
				w.codec = format.Zstd
				w.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(max(1, output.Threads)))
			default:
				return file.Expected("'snappy', 'zstd' or 'none'")
			}
			return err
		}),
	})
	if err != nil {
		return nil, err
	}
	w.groupRows = max(1, w.groupRows)
	fields := slices.Clone(output.Fields)
	for i, name := range file.DistinctNames(fields) {
		fields[i].Name = name
	}
	w.meta = format.FileMetaData{Version: 1, CreatedBy: "winsql version 1"}
	root, err := w.add(format.SchemaElement{Name: "schema"}, vector.StructOf(fields...), nil, levels{})
	if err != nil {
		return nil, err
	}
	w.columns = root.children
	for i, field := range fields {
		if layout := field.Type.Layout(); layout == vector.WordLayout || layout == vector.FloatLayout {
			w.byCost = append(w.byCost, i)
		} else {
			w.byCost = slices.Insert(w.byCost, 0, i)
		}
	}
	if w.meta.KeyValueMetadata, err = describeIntervals(vector.StructOf(fields...)); err != nil {
		return nil, file.Failure("describe", "the columns", err)
	}
	w.write([]byte(magic))
	return w, nil
}

// add appends an element of type t, and those below it, to the schema.
func (w *writer) add(e format.SchemaElement, t vector.Type, path []string, at levels) (*branch, error) {
	if t.Kind == vector.Struct && len(t.Fields()) == 0 || len(path) > 2*file.MaxDepth {
		return nil, sqlerr.New(sqlerr.Unsupported, "Parquet cannot hold a struct without fields, or nesting deeper than %d", file.MaxDepth)
	}
	b, first, names := &branch{at: at}, len(w.leaves), file.DistinctNames(t.Fields())
	switch t.Kind {
	case vector.Struct:
		e.NumChildren.Set(int32(len(names)))
		w.meta.Schema = append(w.meta.Schema, e)
	case vector.Array:
		e.NumChildren.Set(1)
		annotate(&e, &format.ListType{}, deprecated.List)
		w.meta.Schema = append(w.meta.Schema, e,
			format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New[int32](1)})
		names, path, at = []string{"element"}, append(slices.Clip(path), "list"), levels{at.definition + 1, at.repetition + 1}
	default:
		describe(&e, t)
		w.meta.Schema = append(w.meta.Schema, e)
		w.meta.ColumnOrders = append(w.meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		w.leaves = append(w.leaves, &leafWriter{writer: w, stored: e.Type.V, path: path, most: at})
	}
	for i, field := range t.Fields() {
		element := format.SchemaElement{Name: names[i], RepetitionType: thrift.New(format.Optional)}
		child, err := w.add(element, field.Type, append(slices.Clip(path), names[i]), levels{at.definition + 1, at.repetition})
		if err != nil {
			return nil, err
		}
		b.children = append(b.children, child)
	}
	b.leaves = slices.Clip(w.leaves[first:])
	return b, nil
}

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	e.ConvertedType.Set(converted)
}

// describe sets how a leaf of type t is stored.
func describe(e *format.SchemaElement, t vector.Type) {
	stored := format.Int32
	switch t.Kind {
	case vector.Boolean:
		stored = format.Boolean
	case vector.TinyInt:
		annotate(e, &format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
	case vector.SmallInt:
		annotate(e, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case vector.BigInt:
		stored = format.Int64
	case vector.Decimal:
		annotate(e, &format.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}, deprecated.Decimal)
		e.Precision.Set(int32(t.Precision))
		e.Scale.Set(int32(t.Scale))
		if t.Layout() == vector.WideLayout {
			stored = format.FixedLenByteArray
			e.TypeLength.Set(16)
		} else if t.Precision > 9 {
			stored = format.Int64
		}
	case vector.Double:
		stored = format.Double
	case vector.String:
		annotate(e, &format.StringType{}, deprecated.UTF8)
		stored = format.ByteArray
	case vector.Binary:
		stored = format.ByteArray
	case vector.Date:
		annotate(e, &format.DateType{}, deprecated.Date)
	case vector.Timestamp:
		// Without a zone, every reader shows the same time of day, whatever its own zone is.
		e.LogicalType.Value = &format.TimestampType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
		stored = format.Int64
	case vector.Interval:
		if !t.CountsMonths() {
			stored = format.Int64
		}
	}
	e.Type.Set(stored)
}

func (w *writer) Write(batch *vector.Batch) error {
	for lo, hi := 0, 0; lo < batch.Len; lo = hi {
		hi = min(batch.Len, lo+stepRows, lo+w.groupRows-w.rows)
		team := w.Team
		if (hi-lo)*len(w.leaves) < 2*file.ParallelCells {
			team = team.Alone()
		}
		add := func(task int) error { return w.columns[w.byCost[task]].add(batch.Columns[w.byCost[task]], lo, hi) }
		if err := w.Share(team, len(w.columns), groupBytes/8, add); err != nil {
			return err
		}
		size := 0
		for _, leaf := range w.leaves {
			size += int(leaf.meta.TotalCompressedSize) + len(leaf.values) + len(leaf.dictionary) + 2*len(leaf.definitions) + 4*len(leaf.indexes)
		}
		if w.rows += hi - lo; w.rows == w.groupRows || size >= groupBytes {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

// add adds rows lo to hi of a column, and ends the pages that are full.
func (b *branch) add(v *vector.Vector, lo, hi int) error {
	if b.children == nil {
		b.leaves[0].addColumn(v, lo, hi)
	} else {
		for row := lo; row < hi; row++ {
			b.shred(v, row, 0)
		}
	}
	for _, leaf := range b.leaves {
		if len(leaf.definitions) >= pageRows || len(leaf.values) >= pageBytes {
			if err := leaf.endPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

// shred adds one value to the leaves below b. repetition says which array it continues.
func (b *branch) shred(v *vector.Vector, row int, repetition uint8) {
	switch {
	case v.IsNull(row):
		b.addNothing(levels{b.at.definition - 1, repetition})
	case b.children == nil:
		b.leaves[0].addLevels(levels{b.at.definition, repetition})
		b.leaves[0].addValues(v, row, row+1)
	case v.Type.Kind == vector.Struct:
		for i, child := range b.children {
			child.shred(v.Children[i], row, repetition)
		}
	default:
		lo, hi := v.Span(row)
		if lo == hi {
			b.addNothing(levels{b.at.definition, repetition})
		}
		for i := lo; i < hi; i++ {
			b.children[0].shred(v.Elements(), i, repetition)
			repetition = b.at.repetition + 1
		}
	}
}

func (b *branch) addNothing(at levels) {
	for _, leaf := range b.leaves {
		leaf.addLevels(at)
		leaf.meta.Statistics.NullCount++
	}
}

func (w *writer) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if err := w.For(len(w.leaves), func(_, i int) error { return w.leaves[i].endPage() }); err != nil {
		return err
	}
	group := format.RowGroup{NumRows: int64(w.rows), FileOffset: w.offset, Ordinal: int16(len(w.meta.RowGroups))}
	for _, leaf := range w.leaves {
		meta, err := leaf.endChunk()
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
	}
	w.meta.RowGroups, w.meta.NumRows, w.rows = append(w.meta.RowGroups, group), w.meta.NumRows+group.NumRows, 0
	return nil
}

func (w *writer) compress(out, data []byte) []byte {
	switch w.codec {
	case format.Snappy:
		return s2.EncodeSnappy(out[:cap(out)], data)
	case format.Zstd:
		return w.zstd.EncodeAll(data, out[:0])
	}
	return append(out[:0], data...)
}

// write queues bytes, which the next row group's work then writes.
func (w *writer) write(data []byte) {
	w.offset += int64(len(data))
	w.Queue(data)
}

func (w *writer) Close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	if w.meta.RowGroups == nil {
		w.meta.RowGroups = []format.RowGroup{} // readers require the list, even if it is empty
	}
	footer, err := thrift.Marshal(&compact, &w.meta)
	if err != nil {
		return file.Failure("encode", "the footer", err)
	}
	return w.Put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}
