package sqllogictest

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/vector"
)

// printValue spells a driver's value for a column whose letter is I, R or T.
func printValue(value any, letter byte, typeName string) string {
	if value == nil {
		return "NULL"
	}
	if truth, ok := value.(bool); ok && letter != 'T' {
		value = vector.Bit(truth)
	}
	text := gotype.Text(value, typeName)
	switch {
	case letter == 'I':
		return printInteger(text)
	case letter == 'R':
		return printReal(text)
	case text == "":
		return "(empty)"
	}
	return text
}

// leadingNumber matches the number that text starts with. As in C's atoi and atof, which the classic
// runner uses, the rest is ignored, and text without one counts as zero.
var leadingNumber = regexp.MustCompile(`^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|Infinity|NaN)`)

func printInteger(text string) string {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	number := leadingNumber.FindString(text)
	if strings.ContainsAny(number, "eEIN") {
		number = fixed(math.Trunc(parseReal(number)), 0)
	}
	// Cutting the text keeps every digit of a wide decimal.
	whole, _, _ := strings.Cut(number, ".")
	digits := strings.TrimLeft(whole, "+-0")
	switch {
	case digits == "":
		return "0"
	case whole[0] == '-':
		return "-" + digits
	}
	return digits
}

func printReal(text string) string {
	if printed := fixed(parseReal(leadingNumber.FindString(text)), 3); printed != "-0.000" {
		return printed
	}
	return "0.000"
}

func parseReal(number string) float64 {
	f, _ := strconv.ParseFloat(number, 64) // it fails with zero for no number and infinity for a huge one
	return f
}

func fixed(f float64, decimals int) string {
	if math.IsInf(f, 0) {
		return vector.FloatValue(f).String()
	}
	return strconv.FormatFloat(f, 'f', decimals, 64)
}
