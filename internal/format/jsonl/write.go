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
func NewLinesWriter(output file.Output) (file.Writer, error) { return newWriter(output, false) }

// NewArrayWriter returns a writer of one JSON array.
func NewArrayWriter(output file.Output) (file.Writer, error) { return newWriter(output, true) }

func newWriter(output file.Output, inArray bool) (file.Writer, error) {
	if err := output.Options.Apply(file.Setters{"array": file.Flag(func(on bool) { inArray = on })}); err != nil {
		return nil, err
	}
	before, after, keys := "", "\n", keysOf(output.Fields)
	if inArray {
		before, after = ",\n", ""
	}
	rows := file.RowWriter{Output: output, Encode: func(out []byte, columns []*vector.Vector, row int) ([]byte, error) {
		out, err := keys.object(append(out, before...), columns, row)
		return append(out, after...), err
	}}
	if !inArray {
		return &rows, nil
	}
	target := &opener{Writer: output.Target}
	rows.Target = target
	return &arrayWriter{rows, target}, nil
}

// opener turns the comma before the first row into the bracket of the array.
type opener struct {
	io.Writer
	opened bool
}

func (o *opener) Write(data []byte) (int, error) {
	if !o.opened {
		data, o.opened = append([]byte("["), data[1:]...), true
	}
	return o.Writer.Write(data)
}

type arrayWriter struct {
	file.RowWriter
	target *opener
}

func (w *arrayWriter) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	if w.target.opened {
		return w.Put([]byte("\n]\n"))
	}
	return w.Put([]byte("[]\n"))
}

func (k *keys) object(out []byte, columns []*vector.Vector, row int) (_ []byte, err error) {
	out = append(out, '{')
	for i := 0; i < len(columns) && err == nil; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		out, err = k.children[i].value(append(out, k.children[i].quoted...), columns[i], row)
	}
	return append(out, '}'), err
}

func (k *keys) value(out []byte, v *vector.Vector, row int) (_ []byte, err error) {
	if v.IsNull(row) {
		return append(out, "null"...), nil
	}
	switch v.Type.Kind {
	case vector.Struct:
		return k.object(out, v.Children, row)
	case vector.Array:
		out = append(out, '[')
		lo, hi := v.Span(row)
		for i := lo; i < hi && err == nil; i++ {
			if i > lo {
				out = append(out, ',')
			}
			out, err = k.children[0].value(out, v.Elements(), i)
		}
		return append(out, ']'), err
	case vector.String:
		if out, err = jsontext.AppendQuote(out, v.Text(row)); err != nil {
			return out, sqlerr.New(sqlerr.Data, "JSON cannot hold text that is not UTF-8").WithHint("cast it to BINARY")
		}
		return out, nil
	case vector.Binary:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), text.Bytes(v.Text(row))), '"'), nil
	case vector.Double:
		if f := v.Floats()[row]; !math.IsNaN(f) && !math.IsInf(f, 0) {
			break
		}
		fallthrough // JSON has no such numbers
	case vector.Date, vector.Timestamp, vector.Interval:
		return append(v.AppendText(append(out, '"'), row), '"'), nil
	}
	return v.AppendText(out, row), nil
}
