// Package timepattern prints and reads timestamps by Java's patterns, as Spark does, and by C's formats.
//
// The layouts of package time cannot stand in for them: they have no way to quote plain text, and
// no optional sections, quarters or variable widths.
package timepattern

import (
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
)

// Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct{ items []item }

// item is a field, named by its Java letter, or plain text, or an end of an optional section.
type item struct {
	letter byte // 0 for plain text
	count  int  // how often the letter is repeated
	loose  bool // reading accepts fewer digits than printing gives
	text   string
}

// maxCounts holds the longest run of each letter that Spark accepts.
var maxCounts = map[byte]int{
	'G': 4, 'y': 6, 'D': 3, 'M': 4, 'L': 4, 'd': 2, 'Q': 4, 'q': 4, 'E': 4, 'F': 1, 'a': 1, 'h': 2, 'K': 2,
	'k': 2, 'H': 2, 'm': 2, 's': 2, 'S': 9, 'V': 2, 'z': 4, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

// Java compiles a pattern such as yyyy-MM-dd'T'HH:mm[:ss].
func Java(source string) (*Pattern, error) {
	var p Pattern
	depth := 0
	for rest := source; rest != ""; {
		c, size := rest[0], 1
		switch {
		case c == '\'':
			text, after, ok := cutQuoted(rest[1:])
			if !ok {
				return nil, badPattern(source, "a quote is not closed")
			}
			p.items, size = append(p.items, item{text: text}), len(rest)-len(after)
		case c == '[':
			p.items, depth = append(p.items, item{letter: c}), depth+1
		case c == ']' && depth > 0:
			p.items, depth = append(p.items, item{letter: c}), depth-1
		case c|0x20-'a' < 26 || strings.IndexByte("]{}#", c) >= 0:
			if size = len(rest) - len(strings.TrimLeft(rest, rest[:1])); size > maxCounts[c] {
				return nil, badLetter(source, rest[:size])
			}
			p.items = append(p.items, item{letter: c, count: size})
		default:
			p.items = append(p.items, item{text: rest[:1]})
		}
		rest = rest[size:]
	}
	for range depth {
		p.items = append(p.items, item{letter: ']'})
	}
	return &p, nil
}

// cutQuoted reads up to the closing quote. Two quotes stand for one, inside quotes or not.
func cutQuoted(rest string) (text, after string, ok bool) {
	for end := 0; end < len(rest); end++ {
		switch {
		case strings.HasPrefix(rest[end:], "''"):
			end++
		case rest[end] == '\'' && end == 0:
			return "'", rest[1:], true
		case rest[end] == '\'':
			return strings.ReplaceAll(rest[:end], "''", "'"), rest[end+1:], true
		}
	}
	return "", "", false
}

func badPattern(source, cause string) *sqlerr.Error {
	return sqlerr.New(sqlerr.Query, "invalid datetime pattern %.80q: %s", source, cause)
}

func badLetter(source, letters string) error {
	err := badPattern(source, "there is no field "+letters)
	switch {
	case strings.Contains(source, "%"):
		return err.WithHint("strftime and strptime take formats with %%")
	case letters[0] == 'Y':
		return err.WithHint("the year is yyyy, and the day of the month dd")
	}
	return err.WithHint("put plain letters in single quotes")
}

// The fields that only C's formats have.
const (
	isoYear         = 'Y'
	isoWeek         = 'w'
	weekdayFromOne  = 'u'
	weekdayFromZero = 'e'
)

var specifiers = map[byte]item{
	'Y': {letter: 'y', count: 4}, 'y': {letter: 'y', count: 2}, 'm': {letter: 'M', count: 2}, 'd': {letter: 'd', count: 2},
	'b': {letter: 'M', count: 3}, 'h': {letter: 'M', count: 3}, 'B': {letter: 'M', count: 4}, 'j': {letter: 'D', count: 3},
	'a': {letter: 'E', count: 3}, 'A': {letter: 'E', count: 4}, 'H': {letter: 'H', count: 2}, 'I': {letter: 'h', count: 2},
	'M': {letter: 'm', count: 2}, 'S': {letter: 's', count: 2}, 'f': {letter: 'S', count: 6}, 'g': {letter: 'S', count: 3},
	'p': {letter: 'a', count: 1}, 'z': {letter: 'x', count: 1}, 'Z': {letter: 'z', count: 1}, 'e': {letter: 'd', count: 1},
	'G': {letter: isoYear, count: 4}, 'V': {letter: isoWeek, count: 2}, 'u': {letter: weekdayFromOne, count: 1},
	'w': {letter: weekdayFromZero, count: 1}, '%': {text: "%"},
}

var shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%x", "%Y-%m-%d", "%T", "%H:%M:%S", "%X", "%H:%M:%S", "%c", "%Y-%m-%d %H:%M:%S")

// C compiles a format such as %Y-%m-%d. As in %-d, a minus sign drops the padding.
func C(source string) (*Pattern, error) {
	var p Pattern
	for rest := shorthands.Replace(source); ; rest = rest[1:] {
		text, after, found := strings.Cut(rest, "%")
		if text != "" {
			p.items = append(p.items, item{text: text})
		}
		if !found {
			return &p, nil
		}
		var unpadded bool
		if rest, unpadded = strings.CutPrefix(after, "-"); rest == "" || specifiers[rest[0]] == (item{}) {
			return nil, badPattern(source, "there is no field %"+rest[:min(1, len(rest))])
		}
		field := specifiers[rest[0]]
		if field.loose = field.letter != 'y'; unpadded && field.loose && !field.isName() {
			field.count = 1
		}
		p.items = append(p.items, field)
	}
}

func (it item) isName() bool {
	return strings.IndexByte("GEa", it.letter) >= 0 || it.count >= 3 && strings.IndexByte("MLQq", it.letter) >= 0
}

func (it item) isZone() bool { return strings.IndexByte("VzOXxZ", it.letter) >= 0 }

func (it item) isNumber() bool { return it.count > 0 && !it.isName() && !it.isZone() }

var (
	months   = strings.Fields("January February March April May June July August September October November December")
	weekdays = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
)

// name returns how a field that is a name spells its nth value, counted from 0, or "" past the last.
func (it item) name(n int) string {
	var names []string
	short := 3
	switch it.letter {
	case 'M', 'L':
		names = months
	case 'E':
		names = weekdays
	case 'a':
		names, short = []string{"AM", "PM"}, 2
	case 'G':
		if names, short = []string{"BC", "AD"}, 2; it.count == 4 {
			names = []string{"Before Christ", "Anno Domini"}
		}
	default:
		if names, short = []string{"Q1", "Q2", "Q3", "Q4"}, 2; it.count == 4 {
			names = []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
		}
	}
	switch {
	case n >= len(names):
		return ""
	case it.count == 4:
		return names[n]
	}
	return names[n][:short]
}
