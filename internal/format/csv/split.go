package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format/text"
)

// splitter cuts the text of a table's files into cells.
type splitter struct {
	layouts []*layout // by part
	fields  []int
	starts  []int32
	scanner scanner
}

// Guess returns the first start of a line from which a few rows of the right width follow.
func (s *splitter) Guess(part int, data string) int {
	const tries, rows, reach = 64, 2, 16 << 10
	l, first := s.layouts[part], -1
	for at, try := 0, 0; try < tries; try++ {
		n := strings.IndexAny(data[at:], "\r\n")
		if n < 0 {
			break
		}
		if at = lineAfter(data, at+n); first < 0 {
			first = at
		}
		scan := s.scan(l, data[at:min(len(data), at+reach)], false)
		fits := 0
		for fits < rows && scan.record() == nil && (len(scan.fields) == l.width || isBlank(scan.fields)) {
			fits++
		}
		if fits == rows {
			return at
		}
	}
	if first < 0 {
		return len(data)
	}
	return first
}

func (s *splitter) scan(l *layout, data string, final bool) *scanner {
	s.scanner = scanner{syntax: l.syntax, data: data, final: final, fields: s.scanner.fields}
	return &s.scanner
}

func (s *splitter) Split(window text.Window, columns []int, cells []text.Cells) (rows, used int, err error) {
	l := s.layouts[window.Part]
	s.fields = s.fields[:0]
	for _, column := range columns {
		s.fields = append(s.fields, l.fieldOf(column))
	}
	if rows, used, ok := s.splitGrid(l, window, s.fields, cells); ok {
		return rows, used, nil
	}
	return s.splitRecords(l, window, s.fields, cells)
}

// splitRecords is the way to split any window. A negative field is one that the file lacks.
func (s *splitter) splitRecords(l *layout, window text.Window, fields []int, cells []text.Cells) (rows, used int, err error) {
	scan := s.scan(l, window.Text, window.Final)
	for scan.at < window.Stop {
		start := scan.at
		if err := scan.record(); err != nil {
			return 0, start, err
		}
		record := scan.fields
		if len(record) != l.width || len(l.names) != l.width || len(record[0].text) <= 1 {
			if l.isSkipped(record) {
				continue
			}
			for l.pad && len(record) < l.width {
				record = append(record, field{})
			}
			if len(record) != l.width || !isEmpty(record[len(l.names):]) {
				return 0, start, l.ragged(start, len(record))
			}
			l.readEmptyRow(record)
		}
		for i, field := range fields {
			if field < 0 {
				cells[i].Add("", text.Null)
			} else {
				cells[i].Add(l.cell(record[field]))
			}
		}
		rows++
	}
	return rows, scan.at, nil
}

// isSkipped reports whether a record is a blank row, which holds nothing but spaces and delimiters.
func (l *layout) isSkipped(record []field) bool {
	if !l.skipsBlanks {
		return len(record) != l.width && isBlank(record)
	}
	return isBlank(record) || l.quoting == always && isEmpty(record)
}

func isBlank(record []field) bool {
	return !slices.ContainsFunc(record, func(f field) bool { return f.text != "" || f.quoted })
}

func isEmpty(record []field) bool {
	return !slices.ContainsFunc(record, func(f field) bool { return f.text != "" })
}

// readEmptyRow undoes how encoder.emptyRow spells rows of only NULLs and of only empty text.
func (l *layout) readEmptyRow(record []field) {
	if l.raw || len(record) < 2 || slices.ContainsFunc(record[1:], func(f field) bool { return f != field{quoted: true} }) {
		return
	}
	switch record[0] {
	case field{quoted: true}:
		clear(record)
	case field{text: string(guard)}:
		record[0] = field{quoted: true}
	}
}

func (l *layout) ragged(offset, fields int) *text.Fault {
	expected := l.width
	if fields == l.width {
		expected = len(l.names)
	}
	plural := "s"
	if fields == 1 {
		plural = ""
	}
	fault := &text.Fault{
		Offset: offset, Message: fmt.Sprintf("the row has %d field%s, but the table has %d columns", fields, plural, expected),
		Hint: "correct the row, fill short rows with NULLs by pad => true, or leave out lines around the table with skip => N or footer => N",
	}
	if fields > expected {
		fault.Hint = fmt.Sprintf("put quotes around a value that holds %q, or set delim or skip if the table was misjudged", l.delimiter)
	}
	return fault
}

func (l *layout) cell(f field) (string, text.Mark) {
	if !f.quoted {
		return l.bareCell(f.text)
	}
	cell := l.value(f)
	switch {
	case l.quoting == always || l.quoting == habitual && cell != "":
		return l.bareCell(cell)
	case l.quoting == habitual:
		return cell, text.Plain
	case !l.raw && isGuarded(cell):
		cell = cell[1:]
	}
	return cell, text.Literal
}

func (l *layout) bareCell(cell string) (string, text.Mark) {
	switch {
	case cell == "" || slices.Contains(l.nulls, cell):
		return "", text.Null
	case cell[0] == guard && !l.raw && isGuarded(cell):
		return cell[1:], text.Literal
	}
	return cell, text.Plain
}
