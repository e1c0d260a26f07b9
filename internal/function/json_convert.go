package function

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// newJSONDecoder returns a decoder that the caller puts back in decoders.
func newJSONDecoder(value jsontext.Value) *jsontext.Decoder {
	decoder := decoders.Get().(*jsontext.Decoder)
	decoder.Reset(bytes.NewBuffer(value), lenientJSON)
	return decoder
}

func appendJSONString[T string | []byte](buf []byte, text T) []byte {
	buf, _ = jsontext.AppendQuote(buf, text) // its only error says that it replaced invalid UTF-8
	return buf
}

func appendJSON(buf []byte, v *vector.Vector, i int) []byte {
	separate := func() {
		if last := buf[len(buf)-1]; last != '[' && last != '{' {
			buf = append(buf, ',')
		}
	}
	switch kind := v.Type.Kind; {
	case v.IsNull(i), kind < vector.Double, kind == vector.Double && isFinite(v.Floats()[i]):
		return v.AppendText(buf, i)
	case kind == vector.Binary:
		return appendJSONString(buf, base64.StdEncoding.EncodeToString([]byte(v.Text(i))))
	case kind == vector.Timestamp:
		return time.UnixMicro(v.Words[i]).UTC().AppendFormat(buf, `"2006-01-02T15:04:05.000Z"`)
	case kind == vector.Array:
		buf = append(buf, '[')
		for lo, hi := v.Span(i); lo < hi; lo++ {
			separate()
			buf = appendJSON(buf, v.Elements(), lo)
		}
		return append(buf, ']')
	case kind == vector.Struct:
		buf = append(buf, '{')
		for f, field := range v.Type.Fields() {
			if !v.Children[f].IsNull(i) {
				separate()
				buf = appendJSON(append(appendJSONString(buf, field.Name), ':'), v.Children[f], i)
			}
		}
		return append(buf, '}')
	}
	return appendJSONString(buf, v.AppendText(nil, i))
}

func bindFromJSON(call Call) (*Bound, error) {
	schema, err := call.name(1)
	if err != nil {
		return nil, err
	}
	t, err := call.ParseType(schema)
	if err != nil {
		t, err = call.ParseType("STRUCT<" + schema + ">")
	}
	if err != nil {
		return nil, sqlerr.Unplace(err)
	}
	if t.Kind < vector.Struct {
		return nil, sqlerr.New(sqlerr.Type, "the schema of from_json must be a struct or an array, not %s", typeName(t))
	}
	return takes(textType).bind(call, t, whole(func(args []*vector.Vector, out *vector.Vector) {
		out.Reset(t, 0)
		for i, text := range args[0].Texts {
			if args[0].IsNull(i) || strings.TrimSpace(text) == "" {
				out.AppendNull()
			} else {
				out.AppendValue(readJSONDocument(jsontext.Value(text), t))
			}
		}
	}).withNulls())
}

// readJSONDocument is readJSON for a whole text, of which Spark makes more: a lone object is an
// array of one struct, and what is not an object is a struct of nulls.
func readJSONDocument(value jsontext.Value, t vector.Type) vector.Value {
	if t.Kind == vector.Array && t.Element().Kind == vector.Struct && value.Kind() == '{' {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	result, ok := readJSON(value, t)
	if !ok && t.Kind == vector.Struct {
		result, _ = readJSON(jsontext.Value("{}"), t)
	}
	return result
}

// readJSON returns a value of type t; a null and false if the JSON is of another type.
func readJSON(value jsontext.Value, t vector.Type) (result vector.Value, ok bool) {
	result = vector.Value{Type: t}
	switch {
	case value.Kind() == 'n':
		result.Null, ok = true, true
	case t.Kind == vector.Struct:
		var names []string
		var members []jsontext.Value
		names, members, ok = jsonMembers(value, '{')
		for _, field := range t.Fields() {
			item := vector.NullValue(field.Type)
			if at := slices.Index(names, field.Name); ok && at >= 0 {
				item, _ = readJSON(members[at], field.Type)
			}
			result.Items = append(result.Items, item)
		}
	case t.Kind == vector.Array:
		var members []jsontext.Value
		_, members, ok = jsonMembers(value, '[')
		result.Items = make([]vector.Value, len(members))
		for i := 0; ok && i < len(members); i++ {
			result.Items[i], ok = readJSON(members[i], t.Element())
		}
	default:
		result, ok = readJSONScalar(value, t)
	}
	if !ok {
		return vector.NullValue(t), false
	}
	return result, true
}

func readJSONScalar(value jsontext.Value, t vector.Type) (vector.Value, bool) {
	text, err := []byte(value), error(nil)
	var fits bool
	switch value.Kind() {
	case '"':
		text, err = jsontext.AppendUnquote(nil, value)
		fits = t.Kind >= vector.String || t.Kind == vector.Decimal || t.Kind == vector.Double && bytes.ContainsAny(text, "nN")
	case '0':
		if seconds, ok := vector.ParseInt(string(text)); ok && t.Kind == vector.Timestamp {
			result, err := CastValue(vector.WordValue(longType, seconds), t)
			return result, err == nil
		}
		fits = t.IsNumeric()
	case 't', 'f':
		fits = t.Kind == vector.Boolean
	default:
		text, err = appendJSONText(nil, value, false)
	}
	if err == nil && t.Kind == vector.Binary {
		text, err = base64.StdEncoding.AppendDecode(nil, text)
	}
	if err != nil || !fits && t.Kind != vector.String {
		return vector.Value{}, false
	}
	result, err := CastValue(vector.StringValue(string(text)), t)
	return result, err == nil
}
