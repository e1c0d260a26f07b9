package format

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// source is the table that a format reads, followed by a column for each key of the key=value
// folders above its files.
type source struct {
	file.Table
	fields     []vector.Field
	stored     int              // how many of the fields the files hold
	partitions []*vector.Vector // by key, with a row for each file
	spooler    *file.Spooler
	handles    []*os.File
}

// nullPartition is how Spark and Hive spell NULL in a folder's name.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

func (s *source) addPartitions(files []found) {
	s.fields = slices.Clip(s.Table.Fields())
	s.stored = len(s.fields)
	var keys file.Names
	var values [][]string
	for i, f := range files {
		for _, folder := range f.folders {
			key, value, ok := strings.Cut(folder, "=")
			if !ok || key == "" {
				continue
			}
			place := keys.Place([]string{unescape(key)})[0]
			if place == len(values) {
				values = append(values, make([]string, len(files)))
			}
			if value != nullPartition && value != "NULL" {
				values[place][i] = unescape(value)
			}
		}
	}
	for place, key := range keys.List {
		if !slices.ContainsFunc(s.fields, func(f vector.Field) bool { return strings.EqualFold(f.Name, key) }) {
			column := text.Infer(values[place])
			s.fields, s.partitions = append(s.fields, vector.Field{Name: key, Type: column.Type}), append(s.partitions, column)
		}
	}
}

func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

func (s *source) Fields() []vector.Field { return s.fields }

func (s *source) Ascending(column int) bool { return column < s.stored && s.Table.Ascending(column) }

func (s *source) Scan(resources scan.Resources, request scan.Request) (scan.Scan, error) {
	stored := scan.Request{
		Columns: slices.DeleteFunc(slices.Clone(request.Columns), func(column int) bool { return column >= s.stored }),
		Bounds:  slices.DeleteFunc(slices.Clone(request.Bounds), func(b scan.Bound) bool { return b.Column >= s.stored }),
	}
	rows, err := s.Table.Scan(resources, stored, func(index int) bool {
		return !slices.ContainsFunc(request.Bounds, func(b scan.Bound) bool {
			if b.Column < s.stored {
				return false
			}
			value := s.partitions[b.Column-s.stored].Slice(index, index+1)
			return value.IsNull(0) || file.Outside(b, value, value)
		})
	})
	if err != nil || len(stored.Columns) == len(request.Columns) {
		return rows, err
	}
	return &partitionScan{rows, s, request.Columns}, nil
}

func (s *source) Close() {
	if s.Table != nil {
		s.Table.Close()
	}
	s.spooler.Close()
	for _, handle := range s.handles {
		if handle != nil {
			_ = handle.Close() // it was only read
		}
	}
	s.Table, s.handles = nil, nil
}

// partitionScan adds the partition columns to the rows of a scan.
type partitionScan struct {
	file.Scan
	source  *source
	columns []int
}

func (p *partitionScan) NewReader() scan.Reader {
	n := len(p.columns)
	return &partitionReader{
		Reader: p.Scan.NewReader(), scan: p,
		constants: make([]vector.Vector, n), batch: vector.Batch{Columns: make([]*vector.Vector, n)},
	}
}

type partitionReader struct {
	scan.Reader
	scan      *partitionScan
	file      int32
	rows      []int32
	constants []vector.Vector
	batch     vector.Batch
}

func (r *partitionReader) Open(piece int) error {
	r.file, r.rows = int32(r.scan.File(piece)), r.rows[:0]
	return r.Reader.Open(piece)
}

func (r *partitionReader) Next() (*vector.Batch, error) {
	batch, err := r.Reader.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	for len(r.rows) < batch.Len {
		r.rows = append(r.rows, r.file)
	}
	stored := batch.Columns
	for i, column := range r.scan.columns {
		if key := column - r.scan.source.stored; key >= 0 {
			r.constants[i].Gather(r.scan.source.partitions[key], r.rows[:batch.Len])
			r.batch.Columns[i] = &r.constants[i]
		} else {
			r.batch.Columns[i], stored = stored[0], stored[1:]
		}
	}
	r.batch.Len = batch.Len
	return &r.batch, nil
}
