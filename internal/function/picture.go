package function

import (
	"regexp"
	"strings"
	"sync"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/timepattern"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Formatting",
		define("to_char(x, format)", "Prints a number by a picture such as 'S$9,990.00', or a time as date_format does.", bindToChar).alias("to_varchar"),
		define("to_number(s, picture)", "Reads a DECIMAL by a constant picture.", bindToNumber),
		define("try_to_number(s, picture)", "The same, or NULL if s does not fit.", tolerant(bindToNumber)),
	)
}

// picture is a number format: 9 is a digit, 0 a digit that is never blank, and S, MI or PR the sign.
type picture struct {
	signBefore, dollarBefore, whole, point, fraction, dollarAfter, signAfter string
}

var pictureSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(S|MI)?(\$?)((?:[09]+(?:,[09]+)*)?)(\.?)([09]*)(\$?)(S|MI|PR)?$`)
})

func (c Call) picture() (p picture, t vector.Type, err error) {
	format, err := c.name(1)
	if err != nil {
		return p, t, err
	}
	parts := pictureSyntax().FindStringSubmatch(strings.ReplaceAll(strings.ReplaceAll(strings.ToUpper(format), "G", ","), "D", "."))
	digits := strings.Count(format, "0") + strings.Count(format, "9")
	if parts == nil || digits == 0 || digits > vector.MaxPrecision {
		return p, t, sqlerr.New(sqlerr.Type, "invalid number picture %.80q", format).WithHint("write it as 'S$9,990.00', with up to 38 digits")
	}
	p = picture{parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]}
	return p, vector.DecimalOf(digits, len(p.fraction)), nil
}

func bindToChar(call Call) (*Bound, error) {
	from := call.Args[0].Type
	if from.IsTemporal() {
		return formatting(timepattern.Java)(call)
	}
	p, t, err := call.picture()
	if err != nil {
		return nil, err
	}
	if from.Kind == vector.Double {
		from = vector.DecimalOf(30, 15)
	} else if !from.IsNumeric() {
		from = vector.DecimalOf(vector.MaxPrecision, 18)
	}
	return takes(from, textType).bind(call, textType, perRow(func(r row) (string, error) {
		return p.print(string(vector.AppendDecimal(nil, r.unscaled(0), r.scale(0))), wholeDigits(t)), nil
	}).total())
}

// print fills the picture with the text of a decimal, or with # where that does not fit.
func (p picture) print(number string, wholeDigits int) string {
	number, negative := strings.CutPrefix(number, "-")
	whole, fraction, _ := strings.Cut(number, ".")
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(whole) > wholeDigits || len(fraction) > len(p.fraction) {
		whole, fraction = strings.Repeat("#", wholeDigits), strings.Repeat("#", len(p.fraction))
	}
	if whole == "" && p.point != "" {
		whole = "0"
	}
	filled := []byte(p.whole)
	for i := len(filled) - 1; i >= 0; i-- {
		switch {
		case whole != "" && filled[i] != ',':
			filled[i], whole = whole[len(whole)-1], whole[:len(whole)-1]
		case whole != "":
		case p.whole[0] != '0':
			filled[i] = ' '
		case filled[i] != ',':
			filled[i] = '0'
		}
	}
	digits := string(filled)
	if p.dollarBefore == "" { // a sign moves up to the digits, but a dollar keeps its place
		digits = strings.TrimLeft(digits, " ")
	}
	signs := map[string][2]string{"S": {"+", "-"}, "MI": {" ", "-"}, "PR": {"  ", ">"}}
	before, after := signs[p.signBefore][vector.Bit(negative)], signs[p.signAfter][vector.Bit(negative)]
	if after == ">" {
		before = "<"
	}
	blanks := strings.Repeat(" ", len(filled)-len(digits))
	return blanks + before + p.dollarBefore + digits + p.point + fraction + strings.Repeat("0", len(p.fraction)-len(fraction)) + p.dollarAfter + after
}

func bindToNumber(call Call) (*Bound, error) {
	p, t, err := call.picture()
	if err != nil {
		return nil, err
	}
	return takes(textType).bind(call, t, perRowDecimal(func(r row) (vector.Wide, error) {
		if unscaled, ok := p.read(r.text(0), t); ok {
			return unscaled, nil
		}
		return vector.Wide{}, invalid("%.80q does not fit the picture %q", r.text(0), r.text(1)).WithHint("try_to_number gives NULL instead")
	}))
}

func (p picture) read(text string, t vector.Type) (vector.Wide, bool) {
	text, sign := strings.TrimSpace(text), ""
	switch {
	case text == "":
		return vector.Wide{}, false
	case p.signAfter == "PR" && text[0] == '<' && strings.HasSuffix(text, ">"):
		sign, text = "-", text[1:len(text)-1]
	case p.signBefore != "" && strings.ContainsAny(text[:1], "+-"):
		sign, text = text[:1], text[1:]
	case p.signAfter != "" && p.signAfter != "PR" && strings.ContainsAny(text[len(text)-1:], "+-"):
		sign, text = text[len(text)-1:], text[:len(text)-1]
	}
	text, before := strings.CutPrefix(text, p.dollarBefore)
	text, after := strings.CutSuffix(text, p.dollarAfter)
	whole, fraction, point := strings.Cut(strings.TrimSpace(text), ".")
	fits := before && after && (!point || p.point != "") && len(fraction) <= len(p.fraction) && len(whole) <= len(p.whole) &&
		(len(whole) == len(p.whole) || p.whole[0] != '0') && strings.Trim(fraction, "0123456789") == ""
	for i := 1; fits && i <= len(whole); i++ {
		c, comma := whole[len(whole)-i], p.whole[len(p.whole)-i] == ','
		fits = comma && c == ',' || !comma && c-'0' <= 9
	}
	unscaled, ok := vector.ParseDecimal(sign+strings.ReplaceAll(whole, ",", "")+"."+fraction, int(t.Precision), int(t.Scale))
	return unscaled, fits && ok
}
