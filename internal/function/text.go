package function

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Text",
		define("length(s)", "The number of characters in text, or of bytes in a BINARY.", bindLength).alias("char_length", "character_length"),
		define("len(x)", "The length of text, or the size of an array.", byKind(0, vector.Array, bindSize, bindLength)),
		define("octet_length(s)", "The number of bytes.", takes(textType).gives(intType, byteLength)).alias("strlen"),
		define("bit_length(s)", "The number of bits.", takes(textType).gives(intType, each1(func(s string) int64 { return 8 * int64(len(s)) }))),
		define("upper(s)", "Converts to upper case.", changingCase('a', upper)).alias("ucase"),
		define("lower(s)", "Converts to lower case.", changingCase('A', lower)).alias("lcase"),
		define("initcap(s)", "Makes the first letter of each word upper case and the others lower case.", textToText(initcap)),
		define("concat([x, ...])", "Joins texts, or arrays; NULL if any is NULL.", bindConcat),
		define("concat_ws(separator [, s, ...])", "Joins texts and arrays of text with a separator, skipping NULLs.", bindConcatWith),
		define("substring(s, start [, length])", "The part from a position, counted from 1, or from the end if negative.",
			slicing(func(r row, units measure) string { return units.substring(r.text(0), r.int(1), r.intOr(2, 1<<31-1)) })).alias("substr"),
		define("left(s, n)", "The first n characters.",
			slicing(func(r row, units measure) string { return units.substring(r.text(0), 1, r.int(1)) })),
		define("right(s, n)", "The last n characters.",
			slicing(func(r row, units measure) string { return units.last(r.text(0), r.int(1)) })),
		define("overlay(s, replacement, start [, length])", "Writes replacement over a part of s; also overlay(s PLACING r FROM i FOR n).", bindOverlay),
		define("trim(a [, s])", "Removes spaces from both ends of a, or the characters of a from both ends of s.", trimming(strings.Trim)),
		define("ltrim(a [, s])", "Trims as trim does, at the start only.", trimming(strings.TrimLeft)),
		define("rtrim(a [, s])", "Trims as trim does, at the end only.", trimming(strings.TrimRight)),
		define("btrim(s [, characters])", "Removes spaces, or the given characters, from both ends.", takes(textType).gives(textType,
			perRow(func(r row) (string, error) { return strings.Trim(r.text(0), r.textOr(1, " ")), nil }).total())),
		define("lpad(s, length [, pad])", "Fills on the left up to a length, or cuts to it.", padding(true)),
		define("rpad(s, length [, pad])", "Fills on the right up to a length, or cuts to it.", padding(false)),
		define("repeat(s, n)", "s, n times over.", takes(textType, intType).gives(textType,
			perRowText(func(buf []byte, r row) ([]byte, error) { return appendRepeated(buf, r.text(0), r.int(1)) }))),
		define("space(n)", "n spaces.", takes(intType).gives(textType,
			perRowText(func(buf []byte, r row) ([]byte, error) { return appendRepeated(buf, " ", r.int(0)) }))),
		define("reverse(x)", "Text or an array, back to front.", byKind(0, vector.Array, bindArrayReverse, textToText(func(s string) string {
			runes := []rune(s)
			slices.Reverse(runes)
			return string(runes)
		}))),
		define("replace(s, old [, new])", "Replaces every old with new, or removes it.", takes(textType).gives(textType, perRowText(replace))),
		define("translate(s, from, to)", "Replaces each character of from with the one at its place in to, or removes it.",
			takes(textType).gives(textType, perRowText(translate))),
		define("mask(s [, upper, lower, digit, other])", "Replaces each class of character, by default with X, x and n; NULL keeps a class.",
			takes(textType).gives(textType, perRowText(mask).withNulls())),
		define("elt(n, s, ...)", "The nth of the texts.", takes(intType, textType).gives(textType, perRow(elt).withNulls())),
		define("quote(s)", "s in single quotes, with a backslash before each quote inside.",
			textToText(func(s string) string { return "'" + strings.ReplaceAll(s, "'", `\'`) + "'" })),
		define("ascii(s)", "The code point of the first character, or 0.", takes(textType).gives(intType, each1(func(s string) int64 {
			first, size := utf8.DecodeRuneInString(s)
			return int64(first) * vector.Bit(size > 0)
		}))).alias("unicode", "ord"),
		define("chr(n)", "The character with code point n modulo 256.", takes(longType).gives(textType, each1(func(n int64) string {
			return strings.Repeat(string(rune(n&0xFF)), int(vector.Bit(n >= 0)))
		}))).alias("char"),
	)
	register("Operators", operator("||", 2, "a || b", "The same as concat(a, b).", bindConcat))
}

var (
	byteLength = each1(func(s string) int64 { return int64(len(s)) })
	bindLength = byKind(0, vector.Binary, takes(binaryType).gives(intType, byteLength),
		takes(textType).gives(intType, each1(func(s string) int64 { return int64(characters.count(s)) })))
)

func textToText(f func(string) string) binder { return takes(textType).gives(textType, each1(f)) }

func isASCII(s string) bool {
	var all uint64
	if len(s) < 8 {
		for i := range len(s) {
			all |= uint64(s[i])
		}
		return all < utf8.RuneSelf
	}
	for all = binary.LittleEndian.Uint64([]byte(s[len(s)-8:])); len(s) > 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64([]byte(s[:8]))
	}
	return all&0x8080808080808080 == 0
}

// changingCase binds convert, which changes the case of the 26 ASCII letters from first on, and of others.
//
//go:noinline
func changingCase(first byte, convert func(string) string) binder {
	return takes(textType).gives(textType, whole(func(args []*vector.Vector, out *vector.Vector) {
		var arena vector.Arena
		for i, s := range args[0].Texts {
			if out.IsNull(i) {
				continue
			}
			if !isASCII(s) {
				out.Texts[i] = convert(s)
				continue
			}
			changed := append(arena.Spare(), s...)
			for at, c := range changed {
				changed[at] = c ^ byte(vector.Bit(c-first < 26))<<5
			}
			out.Texts[i] = arena.String(changed)
		}
	}))
}

// upper and lower use the full Unicode mappings, in which one letter may become two.
func upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

func lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func initcap(s string) string {
	previous := ' '
	return strings.Map(func(r rune) rune {
		if previous == ' ' {
			r = unicode.ToTitle(r)
		}
		previous = r
		return r
	}, lower(s))
}

// measure is what the positions in a value count: the characters of text or the bytes of a BINARY.
type measure vector.Kind

const characters = measure(vector.String)

func measureOf(call Call) measure {
	if call.Args[0].Type.Kind == vector.Binary {
		return measure(vector.Binary)
	}
	return characters
}

func (m measure) valueType() vector.Type { return vector.Kind(m).Type() }

func (m measure) count(s string) int {
	if m == characters && !isASCII(s) {
		return utf8.RuneCountInString(s)
	}
	return len(s)
}

// offset returns the number of bytes in the first n units of s.
func (m measure) offset(s string, n int) int {
	if n = max(n, 0); m != characters || n >= len(s) || isASCII(s[:n]) {
		return min(n, len(s))
	}
	for at := range s {
		if n == 0 {
			return at
		}
		n--
	}
	return len(s)
}

func (m measure) substring(s string, position, length int) string {
	start := max(position-1, 0)
	if position < 0 {
		start = m.count(s) + position
	}
	s = s[m.offset(s, start):]
	return s[:m.offset(s, length+min(start, 0))]
}

func (m measure) last(s string, n int) string { return s[m.offset(s, m.count(s)-n):] }

//go:noinline
func slicing(f func(row, measure) string) binder {
	return func(call Call) (*Bound, error) {
		units := measureOf(call)
		return takes(units.valueType(), intType).bind(call, units.valueType(), perRow(func(r row) (string, error) { return f(r, units), nil }).total())
	}
}

func bindOverlay(call Call) (*Bound, error) {
	units := measureOf(call)
	t := units.valueType()
	return takes(t, t, intType).bind(call, t, perRowText(func(buf []byte, r row) ([]byte, error) {
		length := r.intOr(3, -1)
		if length < 0 {
			length = units.count(r.text(1))
		}
		buf = append(append(buf, units.substring(r.text(0), 1, r.int(2)-1)...), r.text(1)...)
		return append(buf, units.substring(r.text(0), r.int(2)+length, 1<<31-1)...), nil
	}))
}

func trimming(trim func(s, cutset string) string) binder {
	return byCount(1, textToText(func(s string) string { return trim(s, " ") }),
		takes(textType).gives(textType, each2(func(cutset, s string) string { return trim(s, cutset) })))
}

//go:noinline
func padding(left bool) binder {
	return func(call Call) (*Bound, error) {
		units, blank := measureOf(call), " "
		if len(call.Args) == 3 && call.Args[2].Type.Kind != vector.Binary {
			units = characters
		} else if units != characters {
			blank = "\x00"
		}
		t := units.valueType()
		return takes(t, intType, t).bind(call, t, perRowText(func(buf []byte, r row) ([]byte, error) {
			s, pad := units.substring(r.text(0), 1, r.int(1)), r.textOr(2, blank)
			missing, size := r.int(1)-units.count(s), units.count(pad)
			if missing <= 0 || size == 0 {
				return append(buf, s...), nil
			}
			if !left {
				buf, s = append(buf, s...), ""
			}
			buf, err := appendRepeated(buf, pad, missing/size)
			return append(append(buf, pad[:units.offset(pad, missing%size)]...), s...), err
		}))
	}
}

func appendRepeated(buf []byte, s string, n int) ([]byte, error) {
	switch {
	case n <= 0 || s == "":
		return buf, nil
	case n > maxTextBytes/len(s):
		return buf, errTextTooLong
	}
	return append(buf, bytes.Repeat([]byte(s), n)...), nil
}

func bindConcat(call Call) (*Bound, error) {
	types := call.types()
	if slices.ContainsFunc(types, func(t vector.Type) bool { return t.Kind == vector.Array }) {
		return bindArrayConcat(call)
	}
	t := binaryType
	if len(types) == 0 || slices.ContainsFunc(types, func(t vector.Type) bool { return t.Kind != vector.Binary }) {
		t = textType
	}
	return takes(t).bind(call, t, perRowText(func(buf []byte, r row) ([]byte, error) {
		for _, arg := range r.args {
			if buf = append(buf, arg.Texts[r.i]...); len(buf) > maxTextBytes {
				break
			}
		}
		return buf, nil
	}))
}

// joiner appends texts with a separator between them, until they are too long.
type joiner struct {
	buf       []byte
	separator string
	started   bool
}

func (j *joiner) add(text string) {
	if len(j.buf) > maxTextBytes {
		return
	}
	if j.started {
		j.buf = append(j.buf, j.separator...)
	}
	j.buf, j.started = append(j.buf, text...), true
}

func bindConcatWith(call Call) (*Bound, error) {
	params := slices.Repeat(takes(textType), len(call.Args))
	for i, arg := range call.Args[1:] {
		if arg.Type.Kind == vector.Array {
			params[i+1] = textsType
		}
	}
	return params.bind(call, textType, perRowText(func(buf []byte, r row) ([]byte, error) {
		if r.null(0) {
			return buf, errNull
		}
		joined := joiner{buf: buf, separator: r.text(0)}
		for _, texts := range r.args[1:] {
			lo, hi := r.i, r.i+1
			if texts.Type.Kind == vector.Array && !texts.IsNull(r.i) {
				lo, hi = texts.Span(r.i)
				texts = texts.Elements()
			}
			for i := lo; i < hi; i++ {
				if !texts.IsNull(i) {
					joined.add(texts.Text(i))
				}
			}
		}
		return joined.buf, nil
	}).withNulls())
}

func replace(buf []byte, r row) ([]byte, error) {
	if r.text(1) == "" {
		return append(buf, r.text(0)...), nil
	}
	joined := joiner{buf: buf, separator: r.textOr(2, "")}
	for part := range strings.SplitSeq(r.text(0), r.text(1)) {
		joined.add(part)
	}
	return joined.buf, nil
}

func translate(buf []byte, r row) ([]byte, error) {
	replacements, to := map[rune]string{}, r.text(2)
	for _, c := range r.text(1) {
		size := characters.offset(to, 1)
		if _, ok := replacements[c]; !ok {
			replacements[c] = to[:size]
		}
		to = to[size:]
	}
	for _, c := range r.text(0) {
		if replacement, ok := replacements[c]; ok {
			buf = append(buf, replacement...)
		} else {
			buf = utf8.AppendRune(buf, c)
		}
	}
	return buf, nil
}

func mask(buf []byte, r row) ([]byte, error) {
	if r.null(0) {
		return buf, errNull
	}
	masks := [...]string{"X", "x", "n", ""}
	for class := range r.args[1:] {
		if masks[class] = ""; !r.null(class + 1) {
			if masks[class] = r.text(class + 1); characters.count(masks[class]) != 1 {
				return buf, invalid("argument %d of mask must be one character", class+2)
			}
		}
	}
	for _, c := range r.text(0) {
		class := slices.Index([]bool{unicode.IsUpper(c), unicode.IsLower(c), unicode.IsDigit(c), true}, true)
		if buf = append(buf, masks[class]...); masks[class] == "" {
			buf = utf8.AppendRune(buf, c)
		}
	}
	return buf, nil
}

func elt(r row) (string, error) {
	switch n := r.int(0); {
	case r.null(0):
	case n < 1 || n >= len(r.args):
		return "", invalid("elt was asked for text %d of %d", n, len(r.args)-1)
	case !r.null(n):
		return r.text(n), nil
	}
	return "", errNull
}
