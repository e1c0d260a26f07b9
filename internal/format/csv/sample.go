package csv

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/format/text"
)

// sampleRows is how many rows the layout of a file is judged by. Types are never judged by a sample.
const sampleRows = 128

// maxPreamble is how many rows of titles and notes may stand above a header.
const maxPreamble = 40

// row is a row of a sample that is not blank.
type row struct {
	fields      []field
	shapes      []text.Shape // made on demand
	line        string
	start, end  int
	beforeBlank bool
}

// sample is the first rows of a file, split by one syntax.
type sample struct {
	syntax
	rows     []row
	fault    *text.Fault // what ended the sample early
	complete bool        // it holds the whole file
	width    int         // the usual number of fields

	first     int // the row at which the table starts
	hasHeader bool
}

func takeSample(by syntax, data string, at int, final bool) *sample {
	s := &sample{syntax: by}
	scan := scanner{syntax: by, data: data, final: final, at: at}
	weights := map[int]int{}
	for scan.at < len(data) && len(s.rows) < sampleRows {
		start := scan.at
		if err := scan.record(); err != nil {
			s.fault, _ = errors.AsType[*text.Fault](err)
			break
		}
		if isBlank(scan.fields) || len(s.rows) == 0 && isEmpty(scan.fields) {
			if len(s.rows) > 0 {
				s.rows[len(s.rows)-1].beforeBlank = true
			}
			continue
		}
		n := len(scan.fields)
		s.rows = append(s.rows, row{fields: slices.Clone(scan.fields), line: data[start:scan.at], start: start, end: scan.at})
		if weights[n] += n - 1; weights[n] > weights[s.width] || s.width == 0 {
			s.width = n
		}
	}
	s.complete = final && scan.at == len(data)
	return s
}

func (r *row) shape(column int) text.Shape {
	if r.shapes == nil {
		r.shapes = make([]text.Shape, len(r.fields))
		for i, f := range r.fields {
			r.shapes[i] = text.ShapeOf(f.text)
		}
	}
	if column >= len(r.shapes) {
		return text.Nothing
	}
	return r.shapes[column]
}

// count returns how many cells of a row are filled, and how many of those are not words.
func (r *row) count() (filled, typed int) {
	for i, f := range r.fields {
		if f.text != "" {
			filled++
		}
		if r.shape(i) > text.Words {
			typed++
		}
	}
	return filled, typed
}

// below returns the few rows after row i that say what its columns hold.
func (s *sample) below(i int) []row { return s.rows[i+1 : min(len(s.rows), i+21)] }

// usualShape returns the shape of most of the values in a column of rows, and one of those values.
func usualShape(rows []row, column int) (usual text.Shape, example field) {
	var counts [text.Truth + 1]int
	for i := range rows {
		if shape := rows[i].shape(column); shape != text.Nothing {
			if counts[shape]++; counts[shape] > counts[usual] {
				usual, example = shape, rows[i].fields[column]
			}
		}
	}
	return usual, example
}

// headerVotes weighs whether row i names the rows below it: each column in which it is unlike them
// is a vote for, and each in which it is a value like theirs is a vote against.
func (s *sample) headerVotes(i int) (votes int) {
	r := &s.rows[i]
	for column, f := range r.fields {
		shape := r.shape(column)
		usual, example := usualShape(s.below(i), column)
		switch {
		case shape == text.Nothing || shape == text.Words && usual <= text.Words:
		case f.quoted && !example.quoted && !strings.Contains(f.text, ",") || usual > text.Words && shape != usual:
			votes++
		case usual != text.Nothing && year(example.text) == 0 && r.hasRunOfYears(column):
			votes++
		case usual != text.Words:
			votes--
		}
	}
	return votes
}

// hasRunOfYears reports whether a cell is a year, and the cell on either side of it a year close by.
func (r *row) hasRunOfYears(column int) bool {
	this := year(r.fields[column].text)
	return this != 0 && slices.ContainsFunc(r.fields[max(0, column-1):min(len(r.fields), column+2)], func(f field) bool {
		other := year(f.text)
		return other != this && max(other-this, this-other) <= 10
	})
}

// year returns the year that a cell may be, or 0.
func year(cell string) int {
	if n, err := strconv.Atoi(cell); err == nil && n >= 1900 && n < 2100 {
		return n
	}
	return 0
}

// isFull reports whether row i has a value above each column that is in use. The first may lack one,
// as the column of row labels does in a file from R or pandas.
func (s *sample) isFull(i int) bool {
	fields := s.rows[i].fields
	if filled, _ := s.rows[i].count(); len(fields) != s.width && (filled < 2 || filled != s.width-1 && filled != s.width) {
		return false
	}
	for column := 1; column < s.width; column++ {
		if usual, _ := usualShape(s.below(i), column); usual != text.Nothing && (column >= len(fields) || fields[column].text == "") {
			return false
		}
	}
	return true
}

// findTable looks for a header below titles and notes. Without one, the table starts at the top.
func (s *sample) findTable() {
	s.hasHeader = s.headerVotes(0) >= 0
	titles := true // every row so far is plainly not part of a table
	for i := range s.rows[:min(len(s.rows), maxPreamble)] {
		r := &s.rows[i]
		filled, typed := r.count()
		full, comment := s.isFull(i), strings.HasPrefix(r.fields[0].text, "# ") && !r.fields[0].quoted
		if i+1 < len(s.rows) && s.isTitle(i) && s.isPlainHeader(i+1) {
			s.first, s.hasHeader = i+1, true
			return
		}
		if full && i == 0 && !comment && (!r.beforeBlank || typed == 0) {
			return
		}
		if full && i > 0 && !comment {
			if votes := s.headerVotes(i); votes > 0 || votes == 0 && typed == 0 && titles {
				s.first, s.hasHeader = i, true
				return
			}
			if !r.beforeBlank && !s.blankFollows(i) {
				return
			}
		}
		titles = titles && (comment || r.beforeBlank || filled == 1)
	}
}

// isTitle reports whether row i is set apart from the next, though it may have the table's width: by
// a blank row, or by spaces after its delimiters that the next row lacks, as in "Sales, March".
func (s *sample) isTitle(i int) bool {
	r, spaced := &s.rows[i], s.delimiter+" "
	if len(r.fields) == 1 {
		return r.beforeBlank
	}
	return strings.Count(r.line, spaced) == len(r.fields)-1 && !strings.Contains(s.rows[i+1].line, spaced)
}

// isPlainHeader reports whether row i is all words, above some values that are not.
func (s *sample) isPlainHeader(i int) bool {
	_, typed := s.rows[i].count()
	return typed == 0 && len(s.below(i)) > 1 && s.isFull(i) && s.headerVotes(i) > 0 && !slices.ContainsFunc(s.below(i), func(r row) bool {
		_, typed := r.count()
		return typed == 0
	})
}

// blankFollows reports whether a blank row soon ends the block of notes that row i may be part of.
func (s *sample) blankFollows(i int) bool {
	const notes = 10
	return s.width == 2 && slices.ContainsFunc(s.rows[i:max(i, min(len(s.rows), notes))], func(r row) bool { return r.beforeBlank })
}

// score says how well a syntax explains the sample, or is 0 if it finds no table of several columns.
func (s *sample) score() float64 {
	if s.width < 2 {
		return 0
	}
	fits, misfits, cells, typed := 0.0, 0.0, 1, 0
	if s.fault != nil {
		misfits = 2
	}
	for i := s.first; i < len(s.rows); i++ {
		r := &s.rows[i]
		if len(r.fields) == s.width && !slices.ContainsFunc(r.fields, func(f field) bool { return f.stray }) {
			fits++
		} else {
			misfits++
		}
		if i < s.first+8 {
			_, n := r.count()
			cells, typed = cells+len(r.fields), typed+n
		}
	}
	if len(s.rows[s.first].fields) < 2 || s.first > 0 && (fits <= misfits || fits < 2) {
		return 0
	}
	return max(fits-misfits/2, 0.5) * (1 + float64(typed)/float64(cells))
}
