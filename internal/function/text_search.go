package function

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Text",
		define("contains(s, part)", "Whether s holds part. Of an array, the same as array_contains.",
			byKind(0, vector.Array, bindArrayContains, textTest(strings.Contains))),
		define("startswith(s, prefix)", "Whether s begins with prefix.", textTest(strings.HasPrefix)).alias("starts_with"),
		define("endswith(s, suffix)", "Whether s ends with suffix.", textTest(strings.HasSuffix)).alias("ends_with"),
		define("instr(s, part)", "The position of part in s, from 1, or 0.",
			takes(textType).gives(intType, each2(func(s, part string) int64 { return locate(part, s, 1) }))).alias("strpos"),
		define("locate(part, s [, start])", "The position of part in s at or after start, or 0; also position(part IN s).",
			takes(textType, textType, intType).gives(intType, perRow(func(r row) (int64, error) {
				if r.has(2) && r.null(2) {
					return 0, nil
				}
				if r.null(0) || r.null(1) {
					return 0, errNull
				}
				return locate(r.text(0), r.text(1), r.intOr(2, 1)), nil
			}).total().withNulls())).alias("position"),
		define("find_in_set(s, list)", "The position of s in a comma-separated list, or 0.", takes(textType).gives(intType,
			each2(func(s, list string) int64 { return int64(slices.Index(strings.Split(list, ","), s) + 1) }))),
		define("split_part(s, delimiter, n)", "The nth part, counted from the end if n is negative, or empty text.",
			takes(textType, textType, intType).gives(textType, perRow(splitPart))),
		define("substring_index(s, delimiter, n)", "What is before the nth delimiter, or after it from the end if n is negative.",
			takes(textType, textType, intType).gives(textType, perRow(substringIndex).total())),
		define("string_split(s, delimiter)", "The parts between delimiters, where the delimiter is plain text.",
			takes(textType).gives(textsType, perRowArray(func(elements *vector.Vector, r row) error {
				return appendTexts(elements, strings.Split(r.text(0), r.text(1)))
			}))).alias("str_split", "string_to_array"),
		define("levenshtein(a, b [, limit])", "The edit distance, or -1 if it is above limit.",
			takes(textType, textType, intType).gives(intType, perRow(levenshtein))),
		define("soundex(s)", "The Soundex code of an English name.", textToText(soundex)),
		define("luhn_check(s)", "Whether s is digits with a valid Luhn check digit.", takes(textType).gives(boolType, each1(luhn))),
	)
}

func textTest(test func(s, part string) bool) binder {
	return takes(textType).gives(boolType, each2(func(s, part string) int64 { return vector.Bit(test(s, part)) }))
}

func appendTexts(elements *vector.Vector, texts []string) error {
	elements.Append(vector.FromSlice(textType, texts), 0, len(texts))
	return nil
}

func locate(part, s string, start int) int64 {
	if start < 1 || part == "" {
		return vector.Bit(start >= 1)
	}
	s = s[characters.offset(s, start-1):]
	if at := strings.Index(s, part); at >= 0 {
		return int64(start + characters.count(s[:at]))
	}
	return 0
}

func splitPart(r row) (string, error) {
	s, delimiter, n := r.text(0), r.text(1), r.int(2)
	switch {
	case n == 0:
		return "", invalid("split_part counts parts from 1 or from -1, so index 0 is invalid")
	case delimiter == "":
		return strings.Repeat(s, int(vector.Bit(n == 1 || n == -1))), nil
	case n < 0:
		n += strings.Count(s, delimiter) + 2
	}
	for part := range strings.SplitSeq(s, delimiter) {
		if n--; n == 0 {
			return part, nil
		}
	}
	return "", nil
}

func substringIndex(r row) (string, error) {
	s, delimiter, n := r.text(0), r.text(1), r.int(2)
	if delimiter == "" || n == 0 {
		return "", nil
	}
	if n > 0 {
		at := -1
		for range n {
			next := strings.Index(s[at+1:], delimiter)
			if next < 0 {
				return s, nil
			}
			at += 1 + next
		}
		return s[:at], nil
	}
	end := len(s) + 1
	for range -n {
		at := strings.LastIndex(s[:end-1], delimiter)
		if at < 0 {
			return s, nil
		}
		end = at + len(delimiter)
	}
	return s[end:], nil
}

// maxEditCells bounds the table of levenshtein, whose cost is the product of the lengths.
const maxEditCells = 1 << 28

func levenshtein(r row) (int64, error) {
	a, b := []rune(r.text(0)), []rune(r.text(1))
	if len(a)*len(b) > maxEditCells {
		return 0, sqlerr.New(sqlerr.Limit, "the lengths given to levenshtein multiply to more than the limit of %d", maxEditCells)
	}
	distances := make([]int, len(b)+1)
	for j := range distances {
		distances[j] = j
	}
	for i, x := range a {
		diagonal := distances[0]
		distances[0] = i + 1
		for j, y := range b {
			diagonal, distances[j+1] = distances[j+1], min(diagonal+int(vector.Bit(x != y)), distances[j]+1, distances[j+1]+1)
		}
	}
	if distance := distances[len(b)]; distance <= r.intOr(2, distance) {
		return int64(distance), nil
	}
	return -1, nil
}

func soundex(s string) string {
	const codes = "01230127022455012623017202" // by letter: 0 parts equal codes, and 7 does not
	letter := func(c byte) byte { return c&^0x20 - 'A' }
	if s == "" || letter(s[0]) >= 26 {
		return s
	}
	result, last := []byte{'A' + letter(s[0])}, codes[letter(s[0])]
	for i := 1; i < len(s); i++ {
		if letter(s[i]) >= 26 {
			last = '0'
		} else if code := codes[letter(s[i])]; code != '7' {
			if code != '0' && code != last {
				result = append(result, code)
			}
			last = code
		}
	}
	return string(append(result, "000"...)[:4])
}

func luhn(s string) int64 {
	sum := 0
	for i := range len(s) {
		digit := int(s[len(s)-1-i] - '0')
		if digit > 9 {
			return 0
		}
		digit <<= i & 1
		sum += digit/10 + digit%10
	}
	return vector.Bit(s != "" && sum%10 == 0)
}
