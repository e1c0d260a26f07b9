package function

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Formatting",
		define("format_number(x, digits)", "A number with commas and that many digits after the point, or by a pattern such as '#,##0.0#'.",
			bindFormatNumber),
		define("format_string(format [, x, ...])", "Fills a format as Java's printf does, with %s, %d, %f, %e, %x, %o and %b.",
			takes(textType, anyType).gives(textType, perRowText(formatString).withNulls())).alias("printf"),
	)
}

// maxFormatWidth bounds the widths and the digits that a format may ask for.
const maxFormatWidth = 1 << 12

// exact returns a finite number without loss.
func (r row) exact(arg int) *big.Rat {
	if r.args[arg].Type.Kind == vector.Double {
		return new(big.Rat).SetFloat64(r.float(arg))
	}
	return new(big.Rat).SetFrac(r.unscaled(arg).BigInt(), vector.BigPow10(r.scale(arg)))
}

// grouped puts a comma between groups of digits, counted from the right.
func grouped(digits string, size int) string {
	var out strings.Builder
	for i := range len(digits) {
		if i > 0 && size > 0 && (len(digits)-i)%size == 0 {
			out.WriteByte(',')
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

// numberLayout is how format_number writes a number.
type numberLayout struct {
	prefix, suffix                            string
	group, minWhole, minFraction, maxFraction int
}

func parseNumberLayout(pattern string) (numberLayout, error) {
	if pattern == "" {
		pattern = "#,##0"
	}
	start, end := strings.IndexAny(pattern, "#0,."), strings.LastIndexAny(pattern, "#0,.")+1
	if start < 0 || strings.Trim(pattern[start:end], "#0,.") != "" || len(pattern) > maxFormatWidth {
		return numberLayout{}, invalid("invalid number pattern %.80q", pattern).WithHint("write digits as # or 0, with text before or after them")
	}
	whole, fraction, _ := strings.Cut(pattern[start:end], ".")
	layout := numberLayout{
		prefix: pattern[:start], suffix: pattern[end:],
		minWhole: strings.Count(whole, "0"), minFraction: strings.Count(fraction, "0"), maxFraction: len(fraction),
	}
	if comma := strings.LastIndexByte(whole, ','); comma >= 0 {
		layout.group = len(whole) - 1 - comma
	}
	if whole != "" && layout.minFraction == 0 {
		layout.minWhole = max(layout.minWhole, 1)
	}
	return layout, nil
}

// append rounds half to even.
func (l numberLayout) append(buf []byte, x *big.Rat) []byte {
	if x.Sign() < 0 {
		buf = append(buf, '-')
	}
	shift := l.maxFraction + 2*int(vector.Bit(strings.Contains(l.prefix+l.suffix, "%")))
	n := vector.BigPow10(shift)
	n, rest := n.QuoRem(n.Abs(n.Mul(n, x.Num())), x.Denom(), new(big.Int))
	if rest.Lsh(rest, 1).Cmp(x.Denom())+int(n.Bit(0)) > 0 {
		n.Add(n, big.NewInt(1))
	}
	digits := strings.TrimLeft(n.String(), "0")
	digits = strings.Repeat("0", max(l.minWhole+l.maxFraction-len(digits), 0)) + digits
	whole, fraction := digits[:len(digits)-l.maxFraction], digits[len(digits)-l.maxFraction:]
	buf = append(append(buf, l.prefix...), grouped(whole, l.group)...)
	if fraction = fraction[:max(len(strings.TrimRight(fraction, "0")), l.minFraction)]; fraction != "" {
		buf = append(append(buf, '.'), fraction...)
	}
	return append(buf, l.suffix...)
}

func bindFormatNumber(call Call) (*Bound, error) {
	t, second := numberBeside(call.Args[0].Type, doubleType), intType
	if !t.IsNumeric() {
		return nil, call.wrongArgument(0, "a number")
	}
	if call.Args[1].Type.Kind == vector.String {
		second = textType
	}
	return takes(t, second).bind(call, textType, perRowText(func(buf []byte, r row) (_ []byte, err error) {
		var layout numberLayout
		if second.Kind == vector.String {
			layout, err = parseNumberLayout(r.text(1))
		} else {
			digits := min(r.int(1), maxFormatWidth)
			layout, err = orFail(numberLayout{group: 3, minWhole: 1, minFraction: digits, maxFraction: digits}, digits >= 0, errNull)
		}
		switch {
		case err != nil:
			return buf, err
		case t.Kind == vector.Double && !isFinite(r.float(0)):
			return append(buf, strings.Replace(string(vector.AppendFloat(nil, r.float(0))), "Infinity", "∞", 1)...), nil
		}
		return layout.append(buf, r.exact(0)), nil
	}))
}

// formatSpecifier captures the argument's number, the flags, the width, the precision and the verb.
var formatSpecifier = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:([1-9]\d{0,3})\$)?([-+ 0,]*)(\d{0,4})(?:\.(\d{1,3}))?([sSdfeExXobn%])`)
})

func formatString(buf []byte, r row) ([]byte, error) {
	if r.null(0) {
		return buf, errNull
	}
	for rest, next := r.text(0), 1; len(buf) <= maxTextBytes; {
		text, after, found := strings.Cut(rest, "%")
		if buf = append(buf, text...); !found {
			break
		}
		parts := formatSpecifier().FindStringSubmatch(after)
		if parts == nil {
			return buf, invalid("the format %.80q has an unknown specifier at %.8q", r.text(0), "%"+after)
		}
		number := func(part, absent int) int {
			if n, ok := vector.ParseInt(parts[part]); ok {
				return int(n)
			}
			return absent
		}
		rest = after[len(parts[0]):]
		flags, verb, arg := parts[2], parts[5][0], number(1, next)
		if at := strings.IndexByte("%n", verb); at >= 0 {
			buf = append(buf, "%\n"[at])
			continue
		}
		if next += int(vector.Bit(parts[1] == "")); !r.has(arg) {
			return buf, invalid("the format %.80q needs more arguments", r.text(0))
		}
		text, ok := formatArgument(r, arg, verb|0x20, flags, number(4, -1))
		if !ok {
			return buf, invalid("%%%s cannot format a value of type %s", parts[0], typeName(r.args[arg].Type))
		}
		if verb < 'a' {
			text = upper(text)
		}
		buf = appendAligned(buf, text, flags, number(3, 0))
	}
	return buf, nil
}

func appendAligned(buf []byte, text, flags string, width int) []byte {
	missing := max(width-characters.count(text), 0)
	switch {
	case strings.Contains(flags, "-"):
		return fmt.Appendf(buf, "%-*s", width, text)
	case strings.Contains(flags, "0"):
		digits := strings.TrimLeft(text, "+- ")
		return append(buf, text[:len(text)-len(digits)]+strings.Repeat("0", missing)+digits...)
	}
	return fmt.Appendf(buf, "%*s", width, text)
}

func formatArgument(r row, arg int, verb byte, flags string, precision int) (string, bool) {
	t, text := r.args[arg].Type, string(r.args[arg].AppendText(nil, r.i))
	switch {
	case verb == 'b':
		return strconv.FormatBool(!r.null(arg) && (t.Kind != vector.Boolean || r.word(arg) == 1)), true
	case verb == 's' && precision >= 0:
		return characters.substring(text, 1, precision), true
	case verb == 's' || r.null(arg) || t.Kind == vector.Double && !isFinite(r.float(arg)):
		return text, true
	case !t.IsNumeric() || !t.IsInteger() && verb != 'f' && verb != 'e':
		return "", false
	case verb == 'x' || verb == 'o':
		return fmt.Sprintf("%"+string(verb), unsigned(r.word(arg), wordBits(t))), true
	}
	if precision < 0 {
		precision = 6
	}
	sign, digits := "", strings.TrimPrefix(text, "-")
	if digits != text {
		sign = "-"
	} else if at := strings.IndexAny(flags, "+ "); at >= 0 {
		sign = flags[at : at+1]
	}
	switch verb {
	case 'f': // Java rounds the printed digits half up
		x, _ := new(big.Rat).SetString(digits)
		digits = x.FloatString(precision)
	case 'e':
		f, _ := vector.ParseFloat(digits)
		return sign + strconv.FormatFloat(math.Abs(f), 'e', precision, 64), true
	}
	if whole, _, _ := strings.Cut(digits, "."); strings.Contains(flags, ",") {
		digits = grouped(whole, 3) + digits[len(whole):]
	}
	return sign + digits, true
}
