package jsonl

import (
	"slices"
	"strconv"

	"github.com/winsql/winsql/internal/format/text"
)

// splitter is the second pass over the records. It gives each shape a column of cells: a struct has
// a 1 where it is not null, an array has its length, and any other value has its text.
type splitter struct {
	records
	root   *shape
	shapes []*shape      // by column
	cells  []*text.Cells // by column; nil if nothing at or below it is asked for
	own    []text.Cells  // for the structs and arrays that are needed only to reach a column
}

func (p *splitter) Split(window text.Window, columns []int, cells []text.Cells) (rows, used int, err error) {
	p.cells = slices.Grow(p.cells[:0], len(p.shapes))[:len(p.shapes)]
	p.own = slices.Grow(p.own[:0], len(p.shapes))[:len(p.shapes)]
	clear(p.cells)
	for i, column := range columns {
		p.cells[column] = &cells[i]
	}
	p.reach(p.root)
	rows, used, err = p.each(window, func() error { return p.split(p.root) })
	if err == nil {
		p.pad(p.root, rows)
	}
	return rows, used, err
}

// reach gives cells to every shape above one that has them, and reports whether s has.
func (p *splitter) reach(s *shape) bool {
	below := s.isArray() && p.reach(s.element)
	if s.isStruct() {
		for _, field := range s.fields {
			below = p.reach(field) || below
		}
	}
	if below && p.cells[s.column] == nil {
		p.cells[s.column] = &p.own[s.column]
		p.cells[s.column].Truncate(0)
	}
	return p.cells[s.column] != nil
}

func (p *splitter) split(s *shape) error {
	cells, kind := p.cells[s.column], p.decoder.PeekKind()
	switch {
	case cells == nil || kind == 'n':
		if cells != nil {
			cells.Add("", text.Null)
		}
		_, err := p.decoder.ReadValue()
		return err
	case s.isStruct():
		row, next := len(cells.Texts), 0
		cells.Add("1", text.Plain)
		return p.members('}', func() error {
			key, err := p.scalar()
			at := s.field(key, next)
			if next = at + 1; err != nil {
				return err
			}
			if at < 0 {
				return &text.Fault{Offset: p.offset(), Message: "the file changed while it was being read"}
			}
			p.fill(s.fields[at], row)
			return p.split(s.fields[at])
		})
	case s.isArray():
		length := 0
		err := p.members(']', func() error {
			length++
			return p.split(s.element)
		})
		cells.Add(strconv.Itoa(length), text.Plain)
		return err
	}
	cell, err := p.scalar()
	if cell == "" || s.kinds == texts {
		cells.Add(cell, text.Literal)
	} else {
		cells.Add(cell, text.Plain)
	}
	return err
}

// fill gives a shape nulls for the objects that lacked its key, until it has n cells.
func (p *splitter) fill(s *shape, n int) {
	for cells := p.cells[s.column]; cells != nil && len(cells.Texts) < n; {
		cells.Add("", text.Null)
	}
}

// pad fills a shape and all those below it.
func (p *splitter) pad(s *shape, n int) {
	p.fill(s, n)
	switch {
	case p.cells[s.column] == nil:
	case s.isStruct():
		for _, field := range s.fields {
			p.pad(field, n)
		}
	case s.isArray() && p.cells[s.element.column] != nil:
		p.pad(s.element, len(p.cells[s.element.column].Texts))
	}
}
