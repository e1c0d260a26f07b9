package csv

import (
	"io"
	"slices"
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

// writer writes rows so that reading gives them back: NULL is nothing, and text has quotes if it
// is empty or would be read as something else.
type writer struct {
	out       file.Buffer
	delimiter string
	special   string // the bytes for which text gets quotes, besides quotes and line breaks
	null      string
	raw       bool
	scratch   []byte
}

// NewWriter returns a writer of delimited text with a header.
func (d Dialect) NewWriter(target io.Writer, fields []vector.Field, options file.Options) (file.Writer, error) {
	w, header := &writer{out: file.Buffer{Target: target}, delimiter: string(d)}, true
	err := options.Apply(file.Setters{
		"delim delimiter sep": delimiterSetter(&w.delimiter),
		"header":              file.Flag(func(on bool) { header = on }),
		"raw":                 file.Flag(func(on bool) { w.raw = on }),
		"null nullstr": file.Text(func(null string) error {
			w.null = null
			return nil
		}),
	})
	if err != nil {
		return nil, err
	}
	if w.special = w.delimiter; len(fields) == 1 {
		w.special += delimiters // no other column shows which is the delimiter
	}
	if header {
		w.header(fields)
	}
	return w, nil
}

func (w *writer) header(fields []vector.Field) {
	for i, field := range fields {
		if i > 0 {
			w.out.Bytes = append(w.out.Bytes, w.delimiter...)
		}
		// Quotes tell a name such as 1 from a value.
		w.text(field.Name, text.ShapeOf(field.Name) > text.Words || strings.ContainsAny(field.Name, delimiters))
	}
	w.out.Bytes = append(w.out.Bytes, '\n')
}

func (w *writer) Write(batch *vector.Batch) error {
	unusual := !strings.Contains(delimiters, w.delimiter) // so a number or a date may hold it
	for row := range batch.Len {
		start := len(w.out.Bytes)
		for i, column := range batch.Columns {
			if i > 0 {
				w.out.Bytes = append(w.out.Bytes, w.delimiter...)
			}
			switch kind := column.Type.Kind; {
			case column.IsNull(row):
				w.out.Bytes = append(w.out.Bytes, w.null...)
			case kind == vector.String || kind == vector.Binary:
				w.text(column.Text(row), isTotal(column.Text(row)))
			case kind > vector.Timestamp || unusual:
				w.scratch = column.AppendText(w.scratch[:0], row)
				w.text(text.View(w.scratch), false)
			default:
				w.out.Bytes = column.AppendText(w.out.Bytes, row)
			}
		}
		if n := len(batch.Columns); n > 1 && !w.raw && len(w.out.Bytes)-start <= n*(2+len(w.delimiter)) {
			w.emptyRow(batch, row, start)
		}
		w.out.Bytes = append(w.out.Bytes, '\n')
		if err := w.out.FlushIfFull(); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

// emptyRow respells the rows that have nothing in them. Bare delimiters are how spreadsheets save a
// blank row, so a row of only NULLs is written "","" instead, which other programs also read as
// missing values. The rare row of only empty text then gets the spreadsheets' guard: ',"".
func (w *writer) emptyRow(batch *vector.Batch, row, start int) {
	all := func(columns []*vector.Vector, value string) bool {
		return !slices.ContainsFunc(columns, func(v *vector.Vector) bool {
			return v.IsNull(row) || v.Type.Layout() != vector.TextLayout || v.Text(row) != value
		})
	}
	var first string
	switch {
	case w.null == "" && !slices.ContainsFunc(batch.Columns, func(v *vector.Vector) bool { return !v.IsNull(row) }):
		first = `""`
	case all(batch.Columns, ""):
		first = string(guard)
	default:
		return
	}
	w.out.Bytes = append(append(w.out.Bytes[:start], first...), strings.Repeat(w.delimiter+`""`, len(batch.Columns)-1)...)
}

func (w *writer) text(cell string, quote bool) {
	quote = quote || cell == w.null || needsQuotes(cell, w.special)
	if quote {
		w.out.Bytes = append(w.out.Bytes, '"')
	}
	if !w.raw && needsGuard(cell) {
		w.out.Bytes = append(w.out.Bytes, guard)
	}
	if quote {
		w.out.Bytes = append(append(w.out.Bytes, strings.ReplaceAll(cell, `"`, `""`)...), '"')
	} else {
		w.out.Bytes = append(w.out.Bytes, cell...)
	}
}

// needsQuotes reports whether text would be read as something else without quotes.
func needsQuotes(cell, special string) bool {
	if text.IsMissing(cell) || isSpace(cell[0]) || isSpace(cell[len(cell)-1]) || cell == string(guard) ||
		strings.HasPrefix(cell, "\ufeff") || strings.HasPrefix(cell, "# ") {
		return true
	}
	for i := range len(cell) {
		if c := cell[i]; c == '"' || c == '\n' || c == '\r' || c == special[0] {
			return true
		}
	}
	return len(special) > 1 && strings.ContainsAny(cell, special)
}

func (w *writer) Close() error { return w.out.Flush() }
