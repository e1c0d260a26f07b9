package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

// Mark is what a format knows of a cell besides its text.
type Mark uint8

// The marks of cells.
const (
	Plain   Mark = iota // missing, if it is a word such as NA in a column that is not text
	Literal             // never missing
	Null
)

// Cells is one column of a chunk, as text.
type Cells struct {
	Texts []string // "" under Null
	Marks []Mark
}

// Add appends a cell.
func (c *Cells) Add(text string, mark Mark) {
	c.Texts, c.Marks = append(c.Texts, text), append(c.Marks, mark)
}

// Truncate keeps the first n cells.
func (c *Cells) Truncate(n int) { c.Texts, c.Marks = c.Texts[:n], c.Marks[:n] }

// IsMissing reports whether a cell is one of the usual ways to write that there is no value.
func IsMissing(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "Null", "None", "NaT", `\N`:
		return true
	}
	return false
}

// Reading is one way to read the cells of a column. A column has a list of them, and takes the
// first that accepts all of its cells. With neither word nor wide, it takes them as text.
type Reading struct {
	Type vector.Type
	word func(cell string) (int64, bool)
	wide func(cell string) (vector.Wide, bool)

	// If rival also accepts all the cells, and reads one differently, the column cannot be used.
	rival func(cell string) (int64, bool)
	// With doubt and no rival, no column may be read this way.
	doubt *doubt
}

// doubt is why a column cannot be used: a format for the column's name and a cell, and the remedy.
type doubt struct{ message, hint string }

func (d *doubt) fault(column, cell string, offset int) *Fault {
	const shown = 60
	if len(cell) > shown {
		cell = wholeCharacters(cell, shown) + "..."
	}
	return &Fault{Offset: offset, Message: fmt.Sprintf(d.message, column, cell), Hint: d.hint}
}

var (
	unclearDate = &doubt{
		"in column %q, day and month cannot be told apart, as in %q",
		"add date_format => 'dd/MM/yyyy' or date_format => 'MM/dd/yyyy', as in read_csv('file', date_format => ...)",
	}
	unclearNumber = &doubt{
		"in column %q, a decimal mark cannot be told from a mark of thousands, as in %q",
		"add decimal => '.' or decimal => ',', as in read_csv('file', decimal => ...)",
	}
	otherDateFormat = &doubt{
		"the dates in column %q, such as %q, do not all fit date_format",
		"correct date_format, or keep the column as text with the option types",
	}
)

func wordReading(kind vector.Kind, word func(string) (int64, bool)) Reading {
	return Reading{Type: kind.Type(), word: word}
}

// The readings that need no settings.
var (
	AsText    = Reading{Type: vector.String.Type()}
	AsInteger = wordReading(vector.BigInt, readInteger)
	AsBoolean = wordReading(vector.Boolean, readBoolean)

	// AsNumbers reads numbers as SQL and JSON spell them.
	AsNumbers = []Reading{
		AsInteger,
		{Type: vector.DecimalOf(vector.MaxPrecision, 0), wide: readLongInteger},
		wordReading(vector.Double, readDouble),
	}
	isoDates = []Reading{wordReading(vector.Date, noOrder.readDate), wordReading(vector.Timestamp, noOrder.readTimestamp)}
)

func (r *Reading) isText() bool { return r.word == nil && r.wide == nil }

// convert reads cells into out, and returns the first row that it cannot read, or -1.
func (r *Reading) convert(cells *Cells, out *vector.Vector, missing func(string) bool) int {
	out.Reset(r.Type, len(cells.Texts))
	if r.wide != nil {
		return convert(cells, out, out.Wides, r.wide, missing)
	}
	return convert(cells, out, out.Words, r.word, missing)
}

func convert[T any](cells *Cells, out *vector.Vector, values []T, read func(string) (T, bool), missing func(string) bool) int {
	values, marks := values[:len(cells.Texts)], cells.Marks[:len(cells.Texts)]
	for i, cell := range cells.Texts {
		var ok bool
		if cell != "" {
			values[i], ok = read(cell)
		}
		if !ok {
			if marks[i] == Literal || marks[i] == Plain && !missing(cell) {
				return i
			}
			out.SetNull(i)
		}
	}
	return -1
}

// contest reports whether the rival is ruled out by cells that were converted into out. If not, it
// returns the first row that the two read differently, or -1.
func (r *Reading) contest(cells *Cells, out *vector.Vector) (won bool, row int) {
	row = -1
	for i, cell := range cells.Texts {
		if out.IsNull(i) {
			continue
		}
		if r.rival == nil {
			return false, i
		}
		word, ok := r.rival(cell)
		if !ok {
			return true, -1
		}
		if row < 0 && word != out.Words[i] {
			row = i
		}
	}
	return false, row
}

func markNulls(cells *Cells, out *vector.Vector) {
	if slices.Contains(cells.Marks, Null) {
		nulls := out.MakeNulls()
		for i, mark := range cells.Marks {
			nulls[i] = mark == Null
		}
	}
}

// Infer returns values that a program wrote as numbers, dates or else text. "" is null.
func Infer(values []string) *vector.Vector {
	var cells Cells
	for _, value := range values {
		cells.Add(value, Null*Mark(vector.Bit(value == "")))
	}
	out := new(vector.Vector)
	if slices.Contains(cells.Marks, Plain) {
		for _, reading := range slices.Concat(AsNumbers, isoDates, []Reading{AsBoolean}) {
			if reading.convert(&cells, out, isEmpty) < 0 {
				return out
			}
		}
	}
	dict := new(vector.Dictionary)
	out.ResetCoded(vector.String.Type(), dict, len(values))
	dict.Intern(values, out.Words)
	markNulls(&cells, out)
	return out
}

func isEmpty(cell string) bool { return cell == "" }

// Shape is what a cell looks like, for telling a header from data.
type Shape uint8

// The shapes of cells.
const (
	Nothing Shape = iota
	Words
	Number
	Moment
	Truth
)

// ShapeOf returns the shape of a cell.
func ShapeOf(cell string) Shape {
	accepts := func(read func(string) (int64, bool)) bool {
		_, ok := read(cell)
		return ok
	}
	switch {
	case IsMissing(cell):
		return Nothing
	case accepts(readBoolean):
		return Truth
	case len(cell) > 64 || !strings.ContainsAny(cell, "0123456789"):
		return Words
	case isWhole(cell) || accepts(readDouble) || accepts(readWithPoint) || accepts(readWithComma):
		return Number
	case accepts(dayFirst.readTimestamp) || accepts(monthFirst.readTimestamp):
		return Moment
	}
	return Words
}

// NumberIn returns the value of a cell of the shape Number, given the likely decimal mark.
func NumberIn(cell string, mark byte) float64 {
	read := readWithPoint
	if proved := DecimalMark(cell); proved == ',' || proved == 0 && mark == ',' {
		read = readWithComma
	}
	word, _ := read(cell)
	return vector.Value{Word: word}.Float()
}
