package text

import (
	"slices"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// pieceRows is about how many rows make a piece of a scan.
const pieceRows = 64 << 10

// Scan starts a read of some columns in the files for which include is true. A batch is a chunk.
func (t *Table) Scan(columns []int, include func(file int) bool) (file.Scan, error) {
	s := &tableScan{table: t}
	for _, index := range columns {
		column := &t.Columns[index]
		slot, wanted := slices.BinarySearch(t.wanted, index)
		if !wanted {
			return nil, sqlerr.New(sqlerr.Internal, "column %q is scanned, but was not asked for", column.Name)
		}
		if column.problem != nil {
			return nil, column.problem()
		}
		s.slots = append(s.slots, slot)
	}
	for lo, hi := 0, 0; lo < len(t.chunks); lo = hi {
		part := t.chunks[lo].Part
		for rows := 0; hi < len(t.chunks) && t.chunks[hi].Part == part && rows < pieceRows; hi++ {
			rows += t.chunks[hi].rows
		}
		if include(t.Parts[part].Index) {
			s.pieces = append(s.pieces, t.chunks[lo:hi])
		}
	}
	return s, nil
}

type tableScan struct {
	table  *Table
	slots  []int // indexes of Table.wanted
	pieces [][]chunk
}

func (s *tableScan) Pieces() int        { return len(s.pieces) }
func (s *tableScan) File(piece int) int { return s.table.Parts[s.pieces[piece][0].Part].Index }
func (s *tableScan) Close()             {}

func (s *tableScan) NewReader() scan.Reader {
	return &reader{
		scan: s, converter: converter{table: s.table},
		vectors: make([]vector.Vector, len(s.slots)),
		batch:   vector.Batch{Columns: make([]*vector.Vector, len(s.slots))},
	}
}

type reader struct {
	converter
	scan    *tableScan
	unread  []chunk
	vectors []vector.Vector
	batch   vector.Batch
}

func (r *reader) Open(piece int) error {
	r.unread = r.scan.pieces[piece]
	return nil
}

func (r *reader) Next() (*vector.Batch, error) {
	if len(r.unread) == 0 {
		return nil, nil
	}
	c, kept := &r.unread[0], true
	r.unread, r.batch.Len = r.unread[1:], c.rows
	for i, slot := range r.scan.slots {
		r.batch.Columns[i] = c.columns[slot].values
		if kept = kept && r.batch.Columns[i] != nil; kept && r.table.Columns[r.table.wanted[slot]].coder.Stopped() {
			r.batch.Columns[i] = r.batch.Columns[i].Flat(&r.vectors[i]) // so that all the chunks are alike
		}
	}
	if kept {
		return &r.batch, nil
	}
	return &r.batch, r.convertAgain(c)
}

func (r *reader) convertAgain(c *chunk) error {
	if r.splitter == nil {
		r.splitter = r.table.NewSplitter()
	}
	columns := make([]int, len(r.scan.slots))
	for i, slot := range r.scan.slots {
		columns[i] = r.table.wanted[slot]
	}
	return r.reread(c, columns, func(string) error {
		for i, index := range columns {
			column := &r.table.Columns[index]
			if r.batch.Columns[i] = &r.vectors[i]; r.convert(column, column.reading, &r.cells[i], &r.vectors[i]) >= 0 {
				return changed(r.table.Parts[c.Part])
			}
		}
		return nil
	})
}

func (r *reader) Close() {}
