package text

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/winsql/winsql/internal/vector"
)

// isCode reports whether a cell has digits that a number would lose, as 007 and +4917012345 have.
func isCode(cell string) bool {
	const phoneLength = len("+1234567")
	if len(cell) < 2 || cell[0] > '0' {
		return false
	}
	if cell[0] == '+' && len(cell) >= phoneLength && allDigits(cell[1:]) {
		return true
	}
	if cell[0] == '-' || cell[0] == '+' {
		cell = cell[1:]
	}
	return len(cell) > 1 && cell[0] == '0' && isDigit(cell[1])
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func allDigits(text string) bool { return countDigits(text) == len(text) }

func countDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func isWhole(cell string) bool {
	digits := strings.TrimLeft(cell, "+-")
	return digits != "" && allDigits(digits)
}

func readInteger(cell string) (int64, bool) {
	n, ok := vector.ParseInt(cell)
	return n, ok && !isCode(cell)
}

func readLongInteger(cell string) (vector.Wide, bool) {
	if !isWhole(cell) || isCode(cell) {
		return vector.Wide{}, false
	}
	return vector.ParseDecimal(cell, vector.MaxPrecision, 0)
}

// readDouble refuses a whole number that would not keep every digit, and one that overflows.
func readDouble(cell string) (int64, bool) {
	f, ok := vector.ParseFloat(cell)
	if math.Abs(f) >= 1<<53 {
		if isWhole(cell) {
			ok = ok && strconv.FormatFloat(f, 'f', -1, 64) == cell
		} else if math.IsInf(f, 0) {
			ok = ok && !isDigit(cell[len(cell)-1])
		}
	}
	return int64(math.Float64bits(f)), ok && !isCode(cell)
}

func readBoolean(cell string) (int64, bool) {
	value := strings.EqualFold(cell, "true")
	return vector.Bit(value), value || strings.EqualFold(cell, "false")
}

// notation is a way in which people write numbers. Both allow spaces or apostrophes between
// thousands, and the ways of writing a negative number that accounts use.
type notation struct{ decimal, thousands rune }

var (
	pointNotation = notation{'.', ','}
	commaNotation = notation{',', '.'}
)

// plain rewrites a number as SQL spells it. What it returns may still be no number.
func (n notation) plain(cell string) (plain string, ok bool) {
	out := make([]byte, 0, 40)
	cell, negative := cutMinus(cell)
	if negative {
		out = append(out, '-')
	}
	lead := countDigits(cell)
	out, rest := append(out, cell[:lead]...), cell[lead:]
	mark, size := utf8.DecodeRuneInString(rest)
	// Ordinary spaces also stand in phone numbers, so they need a fraction after them.
	if mark == n.thousands || strings.ContainsRune("\u00a0\u202f\u2009'’", mark) || mark == ' ' && strings.ContainsRune(rest, n.decimal) {
		if lead == 0 || lead > 3 || cell[0] == '0' {
			return "", false
		}
		for separator := rest[:size]; strings.HasPrefix(rest, separator); rest = rest[size+3:] {
			if countDigits(rest[size:]) != 3 {
				return "", false
			}
			out = append(out, rest[size:size+3]...)
		}
	}
	if strings.ContainsRune(rest, n.thousands) {
		return "", false
	}
	if fraction, found := strings.CutPrefix(rest, string(n.decimal)); found {
		if countDigits(fraction) == 0 {
			return "", false
		}
		out, rest = append(out, '.'), fraction
	}
	return string(append(out, rest...)), true
}

// cutMinus takes the sign off -5, −5, 5.00- and (5.00). The last two need a fraction or thousands,
// since (5) and 5- are as likely to be labels.
func cutMinus(cell string) (rest string, negative bool) {
	for _, sign := range [...]string{"-", "−"} {
		if rest, ok := strings.CutPrefix(cell, sign); ok {
			return rest, true
		}
	}
	if last := len(cell) - 1; last > 0 && !isDigit(cell[last]) && strings.ContainsAny(cell, ".,") {
		if cell[last] == '-' {
			return cell[:last], true
		}
		if cell[0] == '(' && cell[last] == ')' {
			return cell[1:last], true
		}
	}
	return cell, false
}

// in returns read for numbers written in a notation.
func in[T any](n notation, read func(string) (T, bool)) func(string) (T, bool) {
	return func(cell string) (value T, ok bool) {
		if plain, ok := n.plain(cell); ok {
			return read(plain)
		}
		return value, false
	}
}

var (
	readWithPoint = in(pointNotation, readDouble)
	readWithComma = in(commaNotation, readDouble)
)

// DecimalMark returns the decimal mark that a cell proves, as 1,5 and 1,234.5 do, or else 0.
func DecimalMark(cell string) byte {
	_, point := readWithPoint(cell)
	_, comma := readWithComma(cell)
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}
