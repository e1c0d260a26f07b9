// Package parquet reads and writes Parquet files.
//
// It takes the file's structures and the delta encodings from parquet-go, and moves pages to and
// from vectors itself, in bulk. A flat column is a view of its decoded page. A struct or an array is
// assembled from the levels of its leaves. The pieces of a scan are row groups.
package parquet

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

type table struct {
	sources  []*source
	fields   []vector.Field
	problems []error // by column: why it cannot be scanned
	rows     int64

	account *memory.Account
	mu      sync.Mutex
	coders  map[[2]int]*file.Coder // by column and leaf
}

// Read returns the rows of Parquet files, whose columns are matched by name.
func Read(input file.Input) (file.Table, error) {
	if err := input.Options.Apply(nil); err != nil {
		return nil, err
	}
	t := &table{sources: make([]*source, len(input.Files)), account: input.Memory.Open(), coders: map[[2]int]*file.Coder{}}
	err := input.For(len(input.Files), func(_, i int) (err error) {
		t.sources[i], err = openSource(input.Files[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var names file.Names
	for _, s := range t.sources {
		own := make([]string, len(s.root.children))
		for i, child := range s.root.children {
			own[i] = strings.Clone(child.Name)
		}
		places := names.Place(own)
		s.columns = make([]*node, len(names.List))
		for i, place := range places {
			if s.columns[place] = s.root.children[i]; place == len(t.fields) {
				t.fields, t.problems = append(t.fields, vector.Field{Name: names.List[place]}), append(t.problems, nil)
			}
			field, own := &t.fields[place], s.columns[place].Type
			if common, ok := commonType(field.Type, own); ok {
				field.Type = common
			} else if t.problems[place] == nil {
				t.problems[place] = s.Errorf(0, "column %q is %v, but %v in the files before it", field.Name, own, field.Type).
					WithHint("read the files apart, and join them with UNION ALL")
			}
		}
		t.rows += s.meta.NumRows
	}
	return t, nil
}

// commonType returns the type that holds every value of two files' columns.
func commonType(a, b vector.Type) (vector.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	return b, a.Kind == vector.Null || a.Equal(b) || a.IsInteger() && (b.IsInteger() || b.Kind == vector.Double)
}

func (s *source) column(index int) *node {
	if index >= len(s.columns) || s.columns[index] == nil || s.columns[index].Type.Kind == vector.Null {
		return nil
	}
	return s.columns[index]
}

func (t *table) Fields() []vector.Field { return t.fields }
func (t *table) Rows() int64            { return t.rows }
func (t *table) Ascending(int) bool     { return false }
func (t *table) Close()                 { t.account.Close() }

func (t *table) coder(column, leaf int) *file.Coder {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := [2]int{column, leaf}
	if t.coders[key] == nil {
		t.coders[key] = &file.Coder{Account: t.account}
	}
	return t.coders[key]
}

func (t *table) Scan(resources scan.Resources, request scan.Request, include func(int) bool) (file.Scan, error) {
	for _, column := range request.Columns {
		if t.problems[column] != nil {
			return nil, t.problems[column]
		}
	}
	s := &tableScan{table: t, resources: resources, columns: request.Columns}
	for i, source := range t.sources {
		if !include(i) {
			continue
		}
		for g := range source.meta.RowGroups {
			group := &source.meta.RowGroups[g]
			excludes := func(bound scan.Bound) bool { return source.excludes(group, bound, t.fields[bound.Column].Type) }
			if group.NumRows > 0 && !slices.ContainsFunc(request.Bounds, excludes) {
				s.pieces = append(s.pieces, piece{i, group})
			}
		}
	}
	return s, nil
}

// excludes reports whether the statistics of a row group put all of its rows outside a bound.
func (s *source) excludes(group *format.RowGroup, bound scan.Bound, t vector.Type) bool {
	n := s.column(bound.Column)
	if n == nil {
		return true
	}
	// INT96 and INTERVAL are stored in an order that means nothing.
	if n.element == nil || n.Type.Layout() != t.Layout() || n.element.Type.V == format.Int96 || t.Kind == vector.Interval {
		return false
	}
	stats := &group.Columns[n.chunk].MetaData.Statistics
	if stats.NullCount == group.NumRows {
		return true
	}
	if stats.MinValue == nil || stats.MaxValue == nil {
		return false
	}
	least, err1 := s.statistic(n, stats.MinValue)
	most, err2 := s.statistic(n, stats.MaxValue)
	if err1 != nil || err2 != nil {
		return false // the rows themselves will be read, and any damage reported then
	}
	if t.Kind == vector.Double && (bound.High.Null || math.IsNaN(bound.High.Float()+least.Floats()[0]+most.Floats()[0])) {
		return false // statistics leave out NaN, which is above every number
	}
	return file.Outside(bound, least, most)
}

func (s *source) statistic(leaf *node, data []byte) (_ *vector.Vector, err error) {
	defer s.guard(&err)
	var decoder valueDecoder
	if leaf.element.Type.V == format.ByteArray {
		decoder.bytes = []string{text.View(data)}
	} else if err := decoder.plain(leaf.element, data, 1); err != nil {
		return nil, err
	}
	return leaf.convert(&decoder.physical, leaf.Type)
}

type piece struct {
	file  int
	group *format.RowGroup
}

type tableScan struct {
	table     *table
	resources scan.Resources
	columns   []int
	pieces    []piece
}

func (s *tableScan) Pieces() int        { return len(s.pieces) }
func (s *tableScan) File(piece int) int { return s.pieces[piece].file }
func (s *tableScan) Close()             {}

func (s *tableScan) NewReader() scan.Reader {
	return &reader{
		scan: s, account: s.resources.Memory.Open(),
		columns: make([]columnReader, len(s.columns)), batch: vector.Batch{Columns: make([]*vector.Vector, len(s.columns))},
	}
}

// batchRows is the most rows in a batch.
const batchRows = 32 << 10

type reader struct {
	scan    *tableScan
	account *memory.Account
	source  *source
	left    int64 // rows of the piece
	columns []columnReader
	batch   vector.Batch
}

type columnReader struct {
	vector.Field
	node   *node // nil if the file lacks the column
	leaves []*pageReader
	values vector.Vector
}

func (r *reader) Open(index int) error {
	piece := r.scan.pieces[index]
	r.source, r.left = r.scan.table.sources[piece.file], piece.group.NumRows
	return r.each(func(i int, c *columnReader) error {
		column := r.scan.columns[i]
		if c.Field, c.node = r.scan.table.fields[column], r.source.column(column); c.node == nil {
			return nil
		}
		for l, leaf := range c.node.leaves(nil) {
			if l == len(c.leaves) {
				c.leaves = append(c.leaves, &pageReader{nested: leaf != c.node, coder: r.scan.table.coder(column, l), account: r.account})
			}
			if err := c.leaves[l].open(r.source, leaf, piece.group); err != nil {
				return err
			}
		}
		return nil
	})
}

// each does something with every column, and says in which one it failed.
func (r *reader) each(do func(i int, c *columnReader) error) (err error) {
	defer r.source.guard(&err)
	for i := range r.columns {
		if err := r.scan.resources.Err(); err != nil {
			return err
		}
		if err := do(i, &r.columns[i]); err != nil {
			if why, ok := errors.AsType[unreadable](err); ok {
				return r.source.Errorf(0, "column %q %w", r.columns[i].Name, why).WithHint("leave it out of the query")
			}
			return err
		}
	}
	return nil
}

func (r *reader) Next() (*vector.Batch, error) {
	if r.left == 0 {
		return nil, nil
	}
	// A batch ends where a page of any flat column does, so that each is a view of one page.
	n := int(min(r.left, batchRows))
	err := r.each(func(_ int, c *columnReader) error {
		if c.node == nil || c.node.element == nil {
			return nil
		}
		available, err := c.leaves[0].available()
		if n = min(n, available); n == 0 && err == nil {
			return errShortPage
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.left, r.batch.Len = r.left-int64(n), n
	return &r.batch, r.each(func(i int, c *columnReader) (err error) {
		r.batch.Columns[i], err = c.next(n)
		return err
	})
}

func (c *columnReader) next(n int) (_ *vector.Vector, err error) {
	if c.node == nil {
		c.values.Fill(vector.NullValue(c.Type), n)
		return &c.values, nil
	}
	if c.node.element == nil {
		taken := make([]entries, len(c.leaves))
		for i, leaf := range c.leaves {
			if taken[i], err = leaf.take(n); err != nil {
				return nil, err
			}
		}
		values, _, err := assemble(c.node, c.Type, taken)
		return values, err
	}
	leaf := c.leaves[0]
	c.values.View(leaf.page.values, leaf.used, leaf.used+n)
	c.values.Type, leaf.used = c.Type, leaf.used+n
	if c.Type.Kind == vector.Double && c.node.Type.IsInteger() {
		for i, word := range c.values.Words {
			if c.values.Floats()[i] = float64(word); int64(float64(word)) != word && !c.values.IsNull(i) {
				return nil, unreadable("is DOUBLE in another file, and has a whole number here that is too long for that")
			}
		}
	}
	return &c.values, nil
}

func (r *reader) Close() { r.account.Close() }
