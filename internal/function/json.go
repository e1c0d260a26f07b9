package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("JSON",
		define("get_json_object(json, path)", "The value at a path such as '$.a[0].b' or '$.a[*]', as text; NULL if there is none.",
			takes(textType).givesFresh(textType, getJSONObject)).alias("json_extract_string"),
		define("json_array_length(json)", "The number of elements, or NULL unless json is an array.",
			takes(textType).gives(intType, perRow(func(r row) (int64, error) {
				_, values, ok := jsonMembers(jsontext.Value(r.text(0)), '[')
				return orFail(int64(len(values)), ok, errNull)
			}).total())),
		define("json_object_keys(json)", "The array of keys, or NULL unless json is an object.",
			takes(textType).gives(textsType, perRowArray(func(elements *vector.Vector, r row) error {
				if names, _, ok := jsonMembers(jsontext.Value(r.text(0)), '{'); ok {
					return appendTexts(elements, names)
				}
				return errNull
			}))).alias("json_keys"),
		define("json_valid(json)", "Whether text is valid JSON.", takes(textType).gives(boolType, each1(func(text string) int64 {
			return vector.Bit(jsontext.Value(text).IsValid(lenientJSON))
		}))),
		define("from_json(json, schema)", "Reads a struct or an array of a constant type, such as 'a INT, b STRING'; what does not fit is NULL.", bindFromJSON),
		define("to_json(x)", "A value as JSON, leaving out fields that are NULL.", takes(anyType).gives(textType,
			perRowText(func(buf []byte, r row) ([]byte, error) { return appendJSON(buf, r.args[0], r.i), nil }))),
	)
}

var lenientJSON = jsontext.AllowDuplicateNames(true)

// jsonMembers returns what is in an object or an array, and false for anything but that kind.
// The values are parts of value.
func jsonMembers(value jsontext.Value, kind jsontext.Kind) (names []string, values []jsontext.Value, ok bool) {
	if value.Kind() != kind {
		return nil, nil, false
	}
	decoder := newJSONDecoder(value)
	defer decoders.Put(decoder)
	if _, err := decoder.ReadToken(); err != nil {
		return nil, nil, false
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		if kind == '{' {
			name, err := decoder.ReadToken()
			if err != nil {
				return nil, nil, false
			}
			names = append(names, name.String())
		}
		member, err := decoder.ReadValue()
		if err != nil {
			return nil, nil, false
		}
		end := int(decoder.InputOffset())
		values = append(values, value[end-len(member):end:end])
	}
	_, err := decoder.ReadToken()
	return names, values, err == nil
}

// jsonStep is a step of a path: to a member of an object, to an element, or to all elements.
type jsonStep struct {
	kind  jsontext.Kind
	name  string
	index int64
}

const everyElement = -1

func parseJSONPath(path string) (steps []jsonStep, err error) {
	rest, ok := strings.CutPrefix(path, "$")
	for ok && rest != "" {
		step := jsonStep{kind: '{'}
		switch {
		case rest[0] == '.':
			end := 1 + strings.IndexAny(rest[1:], ".[")
			if end == 0 {
				end = len(rest)
			}
			step.name, rest, ok = rest[1:end], rest[end:], end > 1
		case strings.HasPrefix(rest, "['"):
			step.name, rest, ok = strings.Cut(rest[2:], "']")
		case strings.HasPrefix(rest, "[*]"):
			step, rest = jsonStep{kind: '[', index: everyElement}, rest[3:]
		default:
			index, after, closed := strings.Cut(rest[1:], "]")
			step.kind = '['
			step.index, ok = vector.ParseInt(index)
			ok, rest = ok && closed && rest[0] == '[' && step.index >= 0, after
		}
		steps = append(steps, step)
	}
	return orFail(steps, ok, errNull)
}

// follow returns the values that one step leads to.
func (s jsonStep) follow(from []jsontext.Value) (found []jsontext.Value) {
	for _, value := range from {
		names, members, ok := jsonMembers(value, s.kind)
		for i, member := range members {
			if ok && (s.kind == '[' && (s.index == everyElement || s.index == int64(i)) || s.kind == '{' && names[i] == s.name && member.Kind() != 'n') {
				if found = append(found, member); s.kind == '{' {
					break
				}
			}
		}
	}
	return found
}

func getJSONObject() code {
	parse := remember(parseJSONPath)
	return perRowText(func(buf []byte, r row) ([]byte, error) {
		steps, err := parse(r.text(1))
		if err != nil {
			return buf, err
		}
		found, many := []jsontext.Value{jsontext.Value(r.text(0))}, false
		for _, step := range steps {
			found, many = step.follow(found), many || step.index == everyElement
		}
		switch {
		case len(found) == 0:
			return buf, errNull
		case len(found) == 1:
			return appendJSONText(buf, found[0], !many)
		}
		buf = append(buf, '[')
		for _, value := range found {
			if buf, err = appendJSONText(buf, value, false); err != nil {
				return buf, err
			}
			buf = append(buf, ',')
		}
		return append(buf[:len(buf)-1], ']'), nil
	})
}

// JSONTuple returns the function behind json_tuple. From an object and some keys, all as text, it
// makes a struct with the fields c0, c1 and so on, and so reads the object once for all of them.
func JSONTuple(keys int) *Bound {
	fields := make([]vector.Field, keys)
	for i := range fields {
		fields[i] = vector.Field{Name: "c" + strconv.Itoa(i), Type: textType}
	}
	bound := whole(func(args []*vector.Vector, out *vector.Vector) {
		for i := range out.Len() {
			r := row{args, i}
			names, members, ok := jsonMembers(jsontext.Value(r.text(0)), '{')
			for f, field := range out.Children {
				text, err := lastMember(names, members, r.text(f+1))
				if field.Texts[i] = string(text); !ok || err != nil || r.null(0) || r.null(f+1) {
					field.SetNull(i)
				}
			}
		}
	}).withNulls().bound(vector.StructOf(fields...), slices.Repeat([]vector.Type{textType}, keys+1)...)
	bound.Name = "json_tuple"
	return bound
}

// lastMember returns the text of the last member that has a name and is not null.
func lastMember(names []string, members []jsontext.Value, name string) ([]byte, error) {
	for i, member := range slices.Backward(members) {
		if names[i] == name && member.Kind() != 'n' {
			return appendJSONText(nil, member, true)
		}
	}
	return nil, errNull
}

// appendJSONText appends a value without spaces and, if it is a string and unquote is set, without quotes.
func appendJSONText(buf []byte, value jsontext.Value, unquote bool) ([]byte, error) {
	start := len(buf)
	buf, err := jsontext.AppendFormat(buf, value, lenientJSON)
	switch {
	case err != nil:
	case value.Kind() == '"' && unquote:
		buf, err = jsontext.AppendUnquote(buf[:start], string(buf[start:]))
	case value.Kind() == '0' && strings.ContainsAny(string(buf[start:]), ".eE"):
		f, _ := vector.ParseFloat(string(buf[start:]))
		buf = vector.AppendFloat(buf[:start], f)
	}
	return orFail(buf, err == nil, errNull)
}
