package jsonl

import (
	"encoding/base64"
	"io"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// writer writes each row as an object on a line of its own.
type writer struct {
	out     file.Buffer
	keys    keys
	inArray bool
	started bool
	err     error
}

// keys is the names of the fields of a type, quoted once for all rows.
type keys struct {
	quoted   string
	children []keys
}

func keysOf(fields []vector.Field) keys {
	var all keys
	for i, name := range file.DistinctNames(fields) {
		child := keysOf(fields[i].Type.Fields())
		quoted, _ := jsontext.AppendQuote(nil, name) // bytes that are not UTF-8 become U+FFFD
		child.quoted = string(quoted) + ":"
		all.children = append(all.children, child)
	}
	return all
}

// NewLinesWriter returns a writer of JSON Lines.
func NewLinesWriter(target io.Writer, fields []vector.Field, options file.Options) (file.Writer, error) {
	return newWriter(target, fields, options, false)
}

// NewArrayWriter returns a writer of one JSON array.
func NewArrayWriter(target io.Writer, fields []vector.Field, options file.Options) (file.Writer, error) {
	return newWriter(target, fields, options, true)
}

func newWriter(target io.Writer, fields []vector.Field, options file.Options, inArray bool) (file.Writer, error) {
	w := &writer{out: file.Buffer{Target: target}, keys: keysOf(fields), inArray: inArray}
	return w, options.Apply(file.Setters{"array": file.Flag(func(on bool) { w.inArray = on })})
}

func (w *writer) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		out := w.out.Bytes
		if w.inArray && w.started {
			out = append(out, ",\n"...)
		} else if w.inArray {
			out = append(out, "[\n"...)
		}
		if out, w.started = w.object(out, w.keys, batch.Columns, row), true; !w.inArray {
			out = append(out, '\n')
		}
		if w.out.Bytes = out; w.err != nil {
			return w.err
		}
		if err := w.out.FlushIfFull(); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

func (w *writer) object(out []byte, keys keys, columns []*vector.Vector, row int) []byte {
	out = append(out, '{')
	for i, column := range columns {
		if i > 0 {
			out = append(out, ',')
		}
		out = w.value(append(out, keys.children[i].quoted...), keys.children[i], column, row)
	}
	return append(out, '}')
}

func (w *writer) value(out []byte, keys keys, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(out, "null"...)
	}
	switch v.Type.Kind {
	case vector.Struct:
		return w.object(out, keys, v.Children, row)
	case vector.Array:
		out = append(out, '[')
		lo, hi := v.Span(row)
		for i := lo; i < hi; i++ {
			if i > lo {
				out = append(out, ',')
			}
			out = w.value(out, keys.children[0], v.Elements(), i)
		}
		return append(out, ']')
	case vector.String:
		out, err := jsontext.AppendQuote(out, v.Text(row))
		if err != nil {
			w.err = sqlerr.New(sqlerr.Data, "JSON cannot hold text that is not UTF-8").WithHint("cast it to BINARY")
		}
		return out
	case vector.Binary:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), text.Bytes(v.Text(row))), '"')
	case vector.Double:
		if f := v.Floats()[row]; !math.IsNaN(f) && !math.IsInf(f, 0) {
			break
		}
		fallthrough // JSON has no such numbers
	case vector.Date, vector.Timestamp, vector.Interval:
		return append(v.AppendText(append(out, '"'), row), '"')
	}
	return v.AppendText(out, row)
}

func (w *writer) Close() error {
	if w.inArray && w.started {
		w.out.Bytes = append(w.out.Bytes, "\n]\n"...)
	} else if w.inArray {
		w.out.Bytes = append(w.out.Bytes, "[]\n"...)
	}
	return w.out.Flush()
}
