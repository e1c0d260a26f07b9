package function

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Encodings",
		define("hex(x)", "A number, or the bytes of text, in hexadecimal.", func(call Call) (*Bound, error) {
			if call.Args[0].Type.IsNumeric() {
				return inBase(16)(call)
			}
			return textToText(func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) })(call)
		}).alias("to_hex"),
		define("unhex(s)", "The bytes that hexadecimal text stands for, or NULL.", tolerant(toBinary("hex"))).alias("from_hex"),
		define("bin(n)", "A number in base 2.", inBase(2)),
		define("conv(s, from, to)", "Converts digits between bases from 2 to 36; a negative to gives a signed result.",
			takes(textType, intType).gives(textType, perRow(convertBase))),
		define("base64(s)", "Bytes in Base64, in lines of 76 characters.", takes(binaryType).gives(textType, perRowText(appendBase64))).alias("to_base64"),
		define("unbase64(s)", "The bytes that Base64 text stands for.", toBinary("base64")).alias("from_base64"),
		define("to_binary(s [, format])", "Reads text as 'hex', the default, 'base64' or 'utf-8'.", toBinary("hex")),
		define("try_to_binary(s [, format])", "The same, or NULL if s is malformed.", tolerant(toBinary("hex"))),
		define("encode(s, charset)", "The bytes of text in UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
			takes(textType).gives(binaryType, recoding(func(e encoding.Encoding, s string) (string, error) { return e.NewEncoder().String(s) }))),
		define("decode(x, a [, result, ...])", "The text of bytes in charset a; or the result that follows the first value equal to x, else a final default.",
			byCount(2, takes(binaryType, textType).gives(textType,
				recoding(func(e encoding.Encoding, s string) (string, error) { return e.NewDecoder().String(s) })), bindLookup)),
		define("is_valid_utf8(s)", "Whether the bytes of text are valid UTF-8.",
			takes(textType).gives(boolType, each1(func(s string) int64 { return vector.Bit(utf8.ValidString(s)) }))),
		define("make_valid_utf8(s)", "Replaces each byte that is not UTF-8 with U+FFFD.", textToText(func(s string) string { return string([]rune(s)) })),
	)
}

func inBase(base int) binder {
	return takes(longType).gives(textType, each1(func(n int64) string { return strings.ToUpper(strconv.FormatUint(uint64(n), base)) }))
}

// convertBase reads digits up to the first that is not of the base, as an unsigned 64-bit number.
func convertBase(r row) (string, error) {
	from, to := r.int(1), max(r.int(2), -r.int(2))
	digits, negative := strings.CutPrefix(strings.ToLower(strings.Trim(r.text(0), " ")), "-")
	if from < 2 || from > 36 || to < 2 || to > 36 || digits == "" && !negative {
		return "", errNull
	}
	rest := strings.TrimLeft(digits, "0123456789abcdefghijklmnopqrstuvwxyz"[:from])
	n, err := strconv.ParseUint("0"+digits[:len(digits)-len(rest)], from, 64)
	if errors.Is(err, strconv.ErrRange) {
		return "", invalid("overflow: %.80q does not fit in 64 bits", r.text(0))
	}
	sign := ""
	switch signed := r.int(2) < 0; {
	case signed && n > math.MaxInt64:
		sign, n = "-", -n
	case signed && negative:
		sign = "-"
	case negative && n > math.MaxInt64:
		n = math.MaxUint64
	case negative:
		n = -n
	}
	return sign + strings.ToUpper(strconv.FormatUint(n, to)), nil
}

func appendBase64(buf []byte, r row) ([]byte, error) {
	const bytesPerLine = 57
	data := []byte(r.text(0))
	for ; len(data) > bytesPerLine; data = data[bytesPerLine:] {
		buf = append(base64.StdEncoding.AppendEncode(buf, data[:bytesPerLine]), "\r\n"...)
	}
	return base64.StdEncoding.AppendEncode(buf, data), nil
}

func toBinary(usual string) binder {
	return takes(textType).gives(binaryType, perRowText(func(buf []byte, r row) (_ []byte, err error) {
		s, format := r.text(0), strings.ToLower(r.textOr(1, usual))
		switch format {
		case "hex":
			buf, err = hex.AppendDecode(buf, []byte("0"[:len(s)%2]+s))
		case "base64":
			buf, err = base64.RawStdEncoding.AppendDecode(buf, []byte(strings.TrimRight(strings.Join(strings.Fields(s), ""), "=")))
		case "utf-8", "utf8":
			buf = append(buf, s...)
		default:
			return buf, invalid("unknown format %.80q", format).WithHint("use 'hex', 'base64' or 'utf-8'")
		}
		if err != nil {
			return buf, invalid("%.80q is not valid %s", s, format)
		}
		return buf, nil
	}))
}

var charsets = map[string]encoding.Encoding{
	"UTF-8": unicode.UTF8, "US-ASCII": unicode.UTF8, "ISO-8859-1": charmap.ISO8859_1,
	"UTF-16":   unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-32":   utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

func recoding(convert func(encoding.Encoding, string) (string, error)) code {
	return perRow(func(r row) (string, error) {
		s, name := r.text(0), strings.ToUpper(r.text(1))
		if charsets[name] == nil {
			return "", invalid("unknown charset %.80q", r.text(1))
		}
		converted, err := convert(charsets[name], s)
		if err != nil || name == "US-ASCII" && !isASCII(s) || name == "UTF-8" && !utf8.ValidString(s) {
			return "", invalid("%.80q is not valid in the charset %s", s, name)
		}
		return converted, nil
	})
}

// bindLookup binds decode(x, search, result, ... [, default]), in which NULL matches NULL.
func bindLookup(call Call) (*Bound, error) {
	params := call.types()
	isResult := func(i int) bool { return i > 0 && (i%2 == 0 || i == len(params)-1) }
	common := map[bool]vector.Type{}
	for i, t := range params {
		var err error
		if common[isResult(i)], err = CommonType(common[isResult(i)], t); err != nil {
			return nil, err
		}
	}
	for i := range params {
		params[i] = common[isResult(i)]
	}
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		out.Reset(out.Type, 0)
		for i := range args[0].Len() {
			at := 1
			for at+1 < len(args) && vector.Compare(args[0], i, args[at], i) != 0 {
				at += 2
			}
			if at < len(args) {
				out.Append(args[min(at+1, len(args)-1)], i, i+1)
			} else {
				out.AppendNull()
			}
		}
	}).withNulls().bound(common[true], params...), nil
}
