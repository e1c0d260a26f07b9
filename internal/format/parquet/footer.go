package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/sqlerr"
)

const magic = "PAR1"

// Recognize reports whether a file starts as Parquet does.
func Recognize(start []byte) bool {
	return bytes.HasPrefix(start, []byte(magic+"\x15")) || bytes.HasPrefix(start, []byte("PARE\x15"))
}

// maxFooterSize is the limit on the metadata of a file.
const maxFooterSize = 256 << 20

// source is one Parquet file.
type source struct {
	*file.File
	meta    format.FileMetaData
	root    *node
	columns []*node // by the column of the table; nil for one that the file lacks
}

func openSource(f *file.File) (_ *source, err error) {
	s := &source{File: f}
	defer s.guard(&err)
	const trailerSize = 8
	trailer, err := f.Read(max(0, f.Size-trailerSize), min(f.Size, trailerSize), nil)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasSuffix(trailer, []byte("PARE")):
		return nil, f.Errorf(0, "the file is encrypted, and winsql cannot decrypt it")
	case len(trailer) < trailerSize || !bytes.HasSuffix(trailer, []byte(magic)):
		return nil, f.Errorf(0, "the file does not end as Parquet does").WithHint("it may have been cut short, or be of another format")
	}
	size := int64(binary.LittleEndian.Uint32(trailer))
	if size > f.Size-trailerSize {
		return nil, errors.New("the footer is larger than the file")
	}
	if size > maxFooterSize {
		return nil, f.PastLimit(0, "the footer is larger than the limit of %d bytes", maxFooterSize)
	}
	footer, err := f.Read(f.Size-trailerSize-size, size, nil)
	if err != nil {
		return nil, err
	}
	if _, err := decodeThrift(footer, &s.meta); err != nil {
		return nil, err
	}
	leaves, err := s.readSchema()
	if err != nil {
		return nil, err
	}
	rows := int64(0)
	for _, group := range s.meta.RowGroups {
		if rows += group.NumRows; len(group.Columns) != leaves || group.NumRows < 0 {
			return nil, errors.New("a row group does not fit the schema")
		}
	}
	if rows != s.meta.NumRows {
		return nil, errors.New("the row groups do not add up to the number of rows")
	}
	return s, nil
}

// guard is deferred wherever a file is decoded. Decoders meet damage with a plain error or a panic,
// and either becomes an error that names the file.
func (s *source) guard(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
	if _, ours := errors.AsType[*sqlerr.Error](*err); *err != nil && !ours {
		*err = s.Errorf(0, "the Parquet file is damaged: %w", *err)
	}
}

var compact thrift.CompactProtocol

// decodeThrift decodes the start of data, and returns how many bytes that took. The strings in
// target point into data.
func decodeThrift[T any](data []byte, target *T) (int, error) {
	reader := &boundedReader{compact.NewReaderFromBytes(data), len(data)}
	err := thrift.NewDecoder(reader).Decode(target)
	return reader.BytesRead(), err
}

// boundedReader keeps a damaged length from making the decoder allocate gigabytes.
type boundedReader struct {
	thrift.BytesReader
	size int
}

func (r *boundedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if err == nil && (list.Size < 0 || int(list.Size) > r.size-r.BytesRead()) {
		err = errors.New("a list is longer than the bytes that hold it")
	}
	return list, err
}
