package text

import (
	"slices"
	"sync/atomic"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// Splitter cuts text into cells, for one goroutine.
type Splitter interface {
	// Guess is Walk.Guess.
	Guess(part int, text string) int
	// Split appends to cells[i], which is empty, the cells of columns[i] in the records of a window.
	// It returns where the next record starts or, with ErrShort, where the unfinished one does.
	Split(window Window, columns []int, cells []Cells) (rows, used int, err error)
}

// Column is a column of cells.
type Column struct {
	Name     string
	Readings []Reading // nil if the column is not wanted

	reading int // the first that no confirmed chunk has refused
	coder   file.Coder
	sorted  bool
	problem func() error // why the column cannot be scanned, if it cannot
}

// Table is the typed columns of some text.
//
// Settle reads each chunk once, with the reading that the chunks before it have left each column,
// and moves a column on to a later reading where a cell demands it. It then reads again only the
// chunks that used an earlier reading, until all agree. What it converts is kept if it all fits in
// memory. Otherwise a scan converts again.
type Table struct {
	Parts       []Part
	ChunkSize   int64
	Columns     []Column
	NewSplitter func() Splitter
	OnlyEmpty   bool // words such as NA are not missing values

	wanted  []int // indexes of Columns
	chunks  []chunk
	rows    int64
	cache   *memory.Account
	dicts   *memory.Account
	keeping atomic.Bool
}

type chunk struct {
	Chunk
	rows    int
	columns []converted // like Table.wanted
}

// converted is what one reading made of one column of a chunk.
type converted struct {
	values      *vector.Vector // nil if it was not kept
	bytes       int64
	fault       *Fault // no reading accepts the cells, or one is in doubt
	first, last int64
	reading     uint8
	failed      bool
	filled      bool // some cell has a value
	won         bool // some cell rules out the reading's rival
	sorted      bool
}

// converter is one goroutine's means to turn chunks into vectors.
type converter struct {
	table    *Table
	splitter Splitter
	cells    []Cells
	scratch  vector.Vector
	arena    vector.Arena
}

// Settle gives every wanted column its type. The caller closes the table, whatever the outcome.
func (t *Table) Settle(resources scan.Resources) error {
	t.cache, t.dicts = resources.Memory.Open(), resources.Memory.Open()
	t.keeping.Store(true)
	for i := range t.Columns {
		if t.Columns[i].coder.Account = t.dicts; t.Columns[i].Readings != nil {
			t.wanted = append(t.wanted, i)
		}
	}
	workers := make([]*converter, max(1, resources.Threads))
	worker := func(i int) *converter {
		if workers[i] == nil {
			workers[i] = &converter{table: t, splitter: t.NewSplitter()}
		}
		return workers[i]
	}
	walk := Walk[chunk]{
		Parts: t.Parts, ChunkSize: t.ChunkSize,
		Guess: func(w, part int, text string) int { return worker(w).splitter.Guess(part, text) },
		Read: func(w int, window Window) (c chunk, used int, err error) {
			if c.rows, used, err = worker(w).split(window, t.wanted); err == nil {
				c.columns = make([]converted, len(t.wanted))
				for i, column := range t.wanted {
					c.columns[i] = worker(w).settle(&t.Columns[column], &worker(w).cells[i], window.Text)
				}
			}
			return c, used, err
		},
		Accept: func(place Chunk, c chunk) error {
			c.Chunk = place
			t.chunks, t.rows = append(t.chunks, c), t.rows+int64(c.rows)
			t.accept(&c)
			return nil
		},
	}
	if err := walk.Run(resources); err != nil {
		return err
	}
	for stale := t.stale(); len(stale) > 0; stale = t.stale() {
		resources.Progress.Expect(len(stale))
		err := resources.For(len(stale), func(w, i int) error {
			defer resources.Progress.Advance()
			return worker(w).revise(stale[i])
		})
		if err != nil {
			return err
		}
		for _, c := range stale {
			t.accept(c)
		}
	}
	for i, column := range t.wanted {
		t.conclude(&t.Columns[column], i)
	}
	return nil
}

// accept moves the columns on to the readings that a chunk needed.
func (t *Table) accept(c *chunk) {
	for i, column := range t.wanted {
		t.Columns[column].reading = max(t.Columns[column].reading, int(c.columns[i].reading))
	}
	if !t.keeping.Load() && t.cache.Held() > 0 {
		// Part of a file saves little, and the query needs the memory more.
		for _, c := range t.chunks {
			for i := range c.columns {
				c.columns[i].values, c.columns[i].bytes = nil, 0
			}
		}
		t.cache.Close()
	}
}

// stale returns the chunks in which a column has another reading than it has now. A column that has
// no value at all becomes text first.
func (t *Table) stale() (stale []*chunk) {
	for i, index := range t.wanted {
		column := &t.Columns[index]
		last := len(column.Readings) - 1
		if column.Readings[last].isText() && !slices.ContainsFunc(t.chunks, func(c chunk) bool { return c.columns[i].filled }) {
			column.reading = last
		}
	}
	for c := range t.chunks {
		if len(t.behind(&t.chunks[c])) > 0 {
			stale = append(stale, &t.chunks[c])
		}
	}
	return stale
}

func (t *Table) behind(c *chunk) (slots []int) {
	for i, column := range t.wanted {
		if int(c.columns[i].reading) < t.Columns[column].reading && !c.columns[i].failed {
			slots = append(slots, i)
		}
	}
	return slots
}

// conclude draws what holds for a whole column from what holds for its chunks.
func (t *Table) conclude(column *Column, slot int) {
	won := slices.ContainsFunc(t.chunks, func(c chunk) bool { return c.columns[slot].won })
	at := slices.IndexFunc(t.chunks, func(c chunk) bool { return c.columns[slot].failed })
	if at < 0 && !won {
		at = slices.IndexFunc(t.chunks, func(c chunk) bool { return c.columns[slot].fault != nil })
	}
	if at >= 0 {
		c := t.chunks[at]
		column.problem = func() error { return c.columns[slot].fault.In(t.Parts[c.Part].File, c.Start) }
	}
	column.sorted = true
	var previous *converted
	for _, c := range t.chunks {
		if this := &c.columns[slot]; c.rows > 0 {
			column.sorted = column.sorted && this.sorted && (previous == nil || previous.last <= this.first)
			previous = this
		}
	}
}

func (c *converter) split(window Window, columns []int) (rows, used int, err error) {
	for len(c.cells) < len(columns) {
		c.cells = append(c.cells, Cells{})
	}
	for i := range c.cells {
		c.cells[i].Truncate(0)
	}
	return c.splitter.Split(window, columns, c.cells[:len(columns)])
}

// reread splits a confirmed chunk again, and calls use while the cells are valid.
func (c *converter) reread(place *chunk, columns []int, use func(text string) error) (err error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	part := c.table.Parts[place.Part]
	if *buffer, err = part.File.Read(place.Start, place.End-place.Start, *buffer); err != nil {
		return err
	}
	text := View(*buffer)
	if rows, _, err := c.split(Window{place.Part, text, len(text), true}, columns); err != nil || rows != place.rows {
		return changed(part)
	}
	return use(text)
}

func changed(part Part) error { return part.File.Errorf(0, "the file changed while it was being read") }

// revise converts again the columns of a chunk that are behind.
func (c *converter) revise(place *chunk) error {
	t := c.table
	slots := t.behind(place)
	columns := make([]int, len(slots))
	for i, slot := range slots {
		columns[i] = t.wanted[slot]
	}
	return c.reread(place, columns, func(text string) error {
		for i, slot := range slots {
			t.cache.Release(place.columns[slot].bytes)
			place.columns[slot] = c.settle(&t.Columns[columns[i]], &c.cells[i], text)
		}
		return nil
	})
}

// settle converts cells, which stand in text, with the first reading that accepts them all.
func (c *converter) settle(column *Column, cells *Cells, text string) (result converted) {
	keep := c.table.keeping.Load()
	out := &c.scratch
	if keep {
		out = new(vector.Vector)
	}
	reading, furthest := column.reading, 0
	for ; keep || !column.Readings[reading].isText(); reading++ {
		row := c.convert(column, reading, cells, out)
		if row < 0 {
			break
		}
		if furthest = max(furthest, row); reading == len(column.Readings)-1 {
			unfit := doubt{"column %q has the value %q, which is not of the type " + column.Type().String(), "correct the value, or change the option types"}
			fault := unfit.fault(column.Name, cells.Texts[furthest], offsetIn(text, cells.Texts[furthest]))
			return converted{failed: true, fault: fault}
		}
	}
	result.reading = uint8(reading)
	if r := &column.Readings[reading]; !r.isText() {
		result.filled = out.Len() > 0 && (out.Nulls == nil || slices.Contains(out.Nulls, false))
		if out.Len() > 0 && out.Nulls == nil && r.Type.Layout() == vector.WordLayout && slices.IsSorted(out.Words) {
			result.sorted, result.first, result.last = true, out.Words[0], out.Words[out.Len()-1]
		}
		if r.doubt != nil {
			var row int
			if result.won, row = r.contest(cells, out); row >= 0 {
				result.fault = r.doubt.fault(column.Name, cells.Texts[row], offsetIn(text, cells.Texts[row]))
			}
		}
	}
	if !keep {
		return result
	}
	const overhead = 200 // of a vector
	if size := out.Bytes() + overhead; file.Cache(c.table.cache, size) {
		out.Stable, result.values, result.bytes = true, out, size
	} else {
		c.table.keeping.Store(false)
	}
	return result
}

// convert reads cells into out, and returns the first row that it cannot read, or -1.
func (c *converter) convert(column *Column, reading int, cells *Cells, out *vector.Vector) int {
	r := &column.Readings[reading]
	switch {
	case r.isText():
		column.coder.Store(out, r.Type, cells.Texts, len(cells.Texts), &c.arena)
		markNulls(cells, out)
		return -1
	case c.table.OnlyEmpty:
		return r.convert(cells, out, isEmpty)
	}
	return r.convert(cells, out, IsMissing)
}

// Type returns the type of a column after Settle. One that is not wanted is text.
func (c *Column) Type() vector.Type {
	if c.Readings == nil {
		return vector.String.Type()
	}
	return c.Readings[c.reading].Type
}

// Rows returns the number of records.
func (t *Table) Rows() int64 { return t.rows }

// Ascending reports whether a column has no nulls and never decreases.
func (t *Table) Ascending(column int) bool { return t.Columns[column].sorted }

// Close gives back the table's memory.
func (t *Table) Close() {
	t.cache.Close()
	t.dicts.Close()
}
