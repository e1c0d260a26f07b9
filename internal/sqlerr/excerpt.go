package sqlerr

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// excerptReach is how many characters are shown on each side of the caret.
const excerptReach = 60

func excerpt(before, after string) string {
	if runes := []rune(before); len(runes) > excerptReach {
		before = "..." + string(runes[len(runes)-excerptReach:])
	}
	if runes := []rune(after); len(runes) > excerptReach {
		after = string(runes[:excerptReach]) + "..."
	}
	before, after = printable(before), strings.TrimRight(printable(after), " ")
	return before + after + "\n" + strings.Repeat(" ", uniseg.StringWidth(before)) + "^"
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
