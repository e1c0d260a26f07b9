// Package render draws results as text: tables, Markdown and line charts. It is given values that
// are already text, and makes them safe to show.
package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Escape spells out whatever a terminal would obey instead of showing: control characters, marks
// that reverse the direction of text, and bytes that are not UTF-8.
func Escape(text string) string { return escapeExcept(text, "") }

// EscapeLines is Escape for text whose line breaks and tabs are meant.
func EscapeLines(text string) string { return escapeExcept(text, "\n\t") }

func escapeExcept(text, kept string) string {
	if isPlain(text) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&escaped, `\x%02x`, text[0])
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(kept, r):
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

// isPlain reports whether text is printable ASCII, where a byte is a column.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// widthOf returns the columns of a terminal that escaped text takes.
func widthOf(text string) int {
	if isPlain(text) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

const ellipsis = "…"

// truncate shortens escaped text to at most width columns, never inside a character.
func truncate(text string, width int) string {
	used, fits := 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if used += characters.Width(); used > width {
			return text[:fits] + ellipsis
		}
		if used < width {
			_, fits = characters.Positions()
		}
	}
	return text
}

// Style is a look that a terminal can give to text.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Red     Style = "1;31"
	Green   Style = "32"
	Yellow  Style = "33"
	Blue    Style = "1;34"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Paint returns text in the style if color is set, and else as it is.
func (s Style) Paint(text string, color bool) string {
	if !color || s == Plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Count spells a number of things, as in "1 row" and "12,000 rows".
func Count(n int64, thing string) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n != 1 {
		thing += "s"
	}
	return digits + " " + thing
}
