package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// minIndexedRows is the size of scan below which an index saves nothing.
const minIndexedRows = 256

// Scan implements scan.Source. It reads the rows that an index finds if they are few, and otherwise
// the segments whose zones meet the bounds.
func (t *table) Scan(res scan.Resources, request scan.Request) (scan.Scan, error) {
	unusable := func(bound scan.Bound) bool {
		return bound.Column < 0 || t.fields[bound.Column].Type.Layout() >= vector.StructLayout
	}
	if slices.ContainsFunc(request.Bounds, unusable) {
		request.Bounds = slices.DeleteFunc(slices.Clone(request.Bounds), unusable)
	}
	s := &segmentScan{table: t, Request: request, segments: make([]int, 0, len(t.segments)+1)}
	var scanned int64
	for at := range len(t.segments) + 1 {
		if segment := t.segment(at); segment.mayHold(request.Bounds) {
			s.segments = append(s.segments, at)
			scanned += int64(segment.rows)
		}
	}
	if len(request.Bounds) > 0 && scanned >= minIndexedRows && (len(s.segments) > 2 || t.indexesBuilt()) {
		rows, ok, err := t.seek(res, request.Bounds, selective(scanned))
		if err != nil {
			return nil, err
		} else if ok {
			return &rowScan{table: t, columns: request.Columns, rows: rows}, nil
		}
	}
	s.cached = t.disk.fitsCache(8 * scanned * int64(len(request.Columns)))
	return s, nil
}

func (t *table) indexesBuilt() bool {
	return !slices.ContainsFunc(t.trees, func(tree *tree) bool { return tree.built.Load() == nil })
}

// batches streams every column of every row.
func (t *table) batches(res scan.Resources) Batches {
	return func(yield func(*vector.Batch, error) bool) {
		s := &segmentScan{table: t}
		for c := range t.fields {
			s.Columns = append(s.Columns, c)
		}
		reader := s.newReader()
		for at := range len(t.segments) + 1 {
			batch, err := reader.read(at)
			if err == nil {
				err = res.Err()
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// segmentScan has a piece for each segment that it reads.
type segmentScan struct {
	scan.Request
	table    *table
	segments []int
	cached   bool // what is read from the file is small enough to be kept for later scans
}

func (s *segmentScan) Pieces() int            { return max(1, len(s.segments)) }
func (s *segmentScan) NewReader() scan.Reader { return s.newReader() }
func (s *segmentScan) Close()                 {}

func (s *segmentScan) newReader() *segmentReader {
	return &segmentReader{segmentScan: s, batch: vector.Batch{Columns: make([]*vector.Vector, len(s.Columns))}}
}

type segmentReader struct {
	*segmentScan
	unread []int
	batch  vector.Batch
	rows   []int32
	// By output column, and made when first needed: whole chunks from the file, and live rows.
	decoded, gathered []vector.Vector
}

func (r *segmentReader) Open(piece int) error {
	r.unread = r.segments[piece:min(piece+1, len(r.segments))]
	return nil
}

func (r *segmentReader) Next() (*vector.Batch, error) {
	if len(r.unread) == 0 {
		return nil, nil
	}
	batch, err := r.read(r.unread[0])
	if r.unread = nil; err != nil || batch.Len == 0 {
		return nil, err
	}
	return batch, nil
}

func (r *segmentReader) read(at int) (*vector.Batch, error) {
	s := r.table.segment(at)
	lo, hi, err := r.table.narrow(s, r.Bounds)
	if err != nil {
		return nil, err
	}
	r.batch.Len = hi - lo
	if s.dead > 0 || slices.Contains(r.Columns, scan.RowID) {
		r.rows = s.liveRows(r.rows[:0], lo, hi)
		r.batch.Len = len(r.rows)
	}
	for i, column := range r.Columns {
		if column == scan.RowID {
			numbers := r.scratch(&r.gathered, i)
			numbers.Reset(vector.BigInt.Type(), len(r.rows))
			for k, row := range r.rows {
				numbers.Words[k] = rowNumber(at, int(row))
			}
			r.batch.Columns[i] = numbers
			continue
		}
		var scratch *vector.Vector
		if r.table.disk != nil && !r.cached {
			scratch = r.scratch(&r.decoded, i)
		}
		v, err := r.table.values(s, column, scratch)
		if err != nil {
			return nil, err
		}
		if r.batch.Len == hi-lo {
			r.batch.Columns[i] = v.Slice(lo, hi)
		} else {
			r.batch.Columns[i] = r.scratch(&r.gathered, i)
			r.batch.Columns[i].Gather(v, r.rows)
		}
	}
	return &r.batch, nil
}

func (r *segmentReader) scratch(vectors *[]vector.Vector, i int) *vector.Vector {
	if *vectors == nil {
		*vectors = make([]vector.Vector, len(r.Columns))
	}
	return &(*vectors)[i]
}

// rowScan reads a list of rows.
type rowScan struct {
	table   *table
	columns []int
	rows    []int64
}

const rowsPerPiece = 16384

func (s *rowScan) Pieces() int            { return max(1, (len(s.rows)+rowsPerPiece-1)/rowsPerPiece) }
func (s *rowScan) NewReader() scan.Reader { return &rowReader{rowScan: s} }
func (s *rowScan) Close()                 {}

type rowReader struct {
	*rowScan
	unread []int64
}

func (r *rowReader) Open(piece int) error {
	r.unread = r.rows[piece*rowsPerPiece : min(len(r.rows), (piece+1)*rowsPerPiece)]
	return nil
}

func (r *rowReader) Next() (*vector.Batch, error) {
	rows := r.unread
	if r.unread = nil; len(rows) == 0 {
		return nil, nil
	}
	if r.table.disk == nil || slices.IsSorted(rows) {
		return r.fetch(rows)
	}
	// Going to and fro among more segments than the cache holds would read one for every row.
	sorted, places := slices.Sorted(slices.Values(rows)), make([]int32, len(rows))
	for i, row := range rows {
		place, _ := slices.BinarySearch(sorted, row)
		places[i] = int32(place)
	}
	inTableOrder, err := r.fetch(sorted)
	if err != nil {
		return nil, err
	}
	batch := new(vector.Batch)
	batch.Gather(inTableOrder, places)
	return batch, nil
}

func (s *rowScan) fetch(rows []int64) (_ *vector.Batch, err error) {
	batch := &vector.Batch{Columns: make([]*vector.Vector, len(s.columns)), Len: len(rows)}
	for i, column := range s.columns {
		if batch.Columns[i], err = s.table.fetch(column, rows); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

// fetch returns a column's values in the rows with the given numbers.
func (t *table) fetch(column int, rows []int64) (*vector.Vector, error) {
	if column == scan.RowID {
		return vector.FromSlice(vector.BigInt.Type(), rows), nil
	}
	out := new(vector.Vector)
	out.ResetCoded(t.fields[column].Type, t.dicts[column].codes(), len(rows))
	inWords := out.InWords()
	if !inWords {
		out.Reset(out.Type, 0)
	}
	for i := 0; i < len(rows); {
		at, _ := locate(rows[i])
		v, err := t.values(t.segment(at), column, nil)
		if err != nil {
			return nil, err
		}
		for ; i < len(rows) && rows[i]>>segmentShift == int64(at); i++ {
			_, row := locate(rows[i])
			if !inWords {
				out.Append(v, row, row+1)
			} else if out.Words[i] = v.Words[row]; v.IsNull(row) {
				out.SetNull(i)
			}
		}
	}
	return out, nil
}
