package csv

import (
	"encoding/binary"
	"strings"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/vector"
)

// Dialect is the delimiter that is written unless an option names another.
type Dialect string

// The dialects that have a file extension.
const (
	Commas Dialect = ","
	Tabs   Dialect = "\t"
)

// encoder writes rows so that reading gives them back: NULL is nothing, and text has quotes if it
// is empty or would be read as something else.
type encoder struct {
	delimiter string
	special   string // the bytes for which text gets quotes, besides quotes and line breaks
	unusual   bool   // a number or a date may hold the delimiter
	null      string
	raw       bool
}

// NewWriter returns a writer of delimited text with a header.
func (d Dialect) NewWriter(output file.Output) (file.Writer, error) {
	e, header := &encoder{delimiter: string(d)}, true
	err := output.Options.Apply(file.Setters{
		"delim delimiter sep": delimiterSetter(&e.delimiter),
		"header":              file.Flag(func(on bool) { header = on }),
		"raw":                 file.Flag(func(on bool) { e.raw = on }),
		"null nullstr": file.Text(func(null string) error {
			e.null = null
			return nil
		}),
	})
	if err != nil {
		return nil, err
	}
	e.unusual = !strings.Contains(delimiters, e.delimiter)
	if e.special = e.delimiter; len(output.Fields) == 1 {
		e.special += delimiters // no other column shows which is the delimiter
	}
	w := &writer{RowWriter: file.RowWriter{Output: output, Encode: e.row}}
	if header {
		w.header = e.header(output.Fields)
	}
	return w, nil
}

// writer holds the header back, so that a query that fails at once has written nothing.
type writer struct {
	file.RowWriter
	header []byte
}

func (w *writer) Write(batch *vector.Batch) error {
	w.Queue(w.header)
	w.header = nil
	return w.RowWriter.Write(batch)
}

func (w *writer) Close() error { return w.Put(w.header) }

func (e *encoder) header(fields []vector.Field) (out []byte) {
	for i, field := range fields {
		if i > 0 {
			out = append(out, e.delimiter...)
		}
		// Quotes tell a name such as 1 from a value.
		out = e.text(out, field.Name, text.ShapeOf(field.Name) > text.Words || strings.ContainsAny(field.Name, delimiters))
	}
	return append(out, '\n')
}

func (e *encoder) row(out []byte, columns []*vector.Vector, row int) ([]byte, error) {
	start := len(out)
	for i, column := range columns {
		if i > 0 && len(e.delimiter) == 1 {
			out = append(out, e.delimiter[0])
		} else if i > 0 {
			out = append(out, e.delimiter...)
		}
		switch kind := column.Type.Kind; {
		case column.IsNull(row):
			out = append(out, e.null...)
		case kind == vector.String || kind == vector.Binary:
			out = e.text(out, column.Texts[row], isTotal(column.Texts[row]))
		case kind > vector.Timestamp || e.unusual:
			out = e.text(out, text.View(column.AppendText(nil, row)), false)
		default:
			out = column.AppendText(out, row)
		}
	}
	if n := len(columns); n > 1 && !e.raw && len(out)-start <= n*(2+len(e.delimiter)) {
		if first := e.emptyRow(columns, row); first != "" {
			out = append(append(out[:start], first...), strings.Repeat(e.delimiter+`""`, n-1)...)
		}
	}
	return append(out, '\n'), nil
}

// emptyRow returns the first field of a row that has nothing in it, or "" for any other row. Bare
// delimiters are how spreadsheets save a blank row, so a row of only NULLs is written "","" instead,
// which other programs also read as missing values. The rare row of only empty text then gets the
// spreadsheets' guard: ',"".
func (e *encoder) emptyRow(columns []*vector.Vector, row int) string {
	nulls, empties := 0, 0
	for _, column := range columns {
		if column.IsNull(row) {
			nulls++
		} else if column.Type.Layout() == vector.TextLayout && column.Texts[row] == "" {
			empties++
		}
	}
	switch {
	case nulls == len(columns) && e.null == "":
		return `""`
	case empties == len(columns):
		return string(guard)
	}
	return ""
}

func (e *encoder) text(out []byte, cell string, quote bool) []byte {
	quote = quote || cell == e.null || needsQuotes(cell, e.special)
	if quote {
		out = append(out, '"')
	}
	if !e.raw && needsGuard(cell) {
		out = append(out, guard)
	}
	if quote {
		return append(append(out, strings.ReplaceAll(cell, `"`, `""`)...), '"')
	}
	return append(out, cell...)
}

// needsQuotes reports whether text would be read as something else without quotes.
func needsQuotes(cell, special string) bool {
	if text.IsMissing(cell) || isSpace(cell[0]) || isSpace(cell[len(cell)-1]) || cell == string(guard) ||
		strings.HasPrefix(cell, "\ufeff") || strings.HasPrefix(cell, "# ") {
		return true
	}
	rest := cell
	for len(rest) >= 8 {
		// Skips words in which no byte is the delimiter, or as low as a quote.
		const ones, highs = 0x0101010101010101, 0x8080808080808080
		word := binary.LittleEndian.Uint64([]byte(rest[:8]))
		if other := word ^ ones*uint64(special[0]); ((word-ones*('"'+1))&^word|(other-ones)&^other)&highs != 0 {
			break
		}
		if rest = rest[8:]; rest != "" && len(rest) < 8 {
			rest = cell[len(cell)-8:]
		}
	}
	for i := range len(rest) {
		if c := rest[i]; c == '"' || c == '\n' || c == '\r' || c == special[0] {
			return true
		}
	}
	return len(special) > 1 && strings.ContainsAny(cell, special)
}
