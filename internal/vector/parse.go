package vector

import (
	"math"
	"strconv"
	"strings"
)

// Text to values, as Spark's ANSI casts read it. Spaces and control characters around a value are
// ignored. Nothing here keeps its argument or allocates for valid text.

func trimSpace(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// ParseInt reads a BIGINT. A fraction is not allowed.
func ParseInt(text string) (int64, bool) {
	digits, negative := cutSign(trimSpace(text))
	for len(digits) > 19 && digits[0] == '0' {
		digits = digits[1:]
	}
	var n uint64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	ok := digits != "" && len(digits) <= 19 && n <= math.MaxInt64+uint64(Bit(negative))
	if negative {
		n = -n
	}
	return int64(n), ok
}

// ParseFloat reads a DOUBLE: digits with a point or an exponent, NaN, Inf or Infinity.
func ParseFloat(text string) (float64, bool) {
	text = trimSpace(text)
	digits, negative := cutSign(text)
	if len(digits) > 16 {
		return parseLongFloat(text)
	}
	// Up to 15 digits and a power of ten are both exact, so their quotient is rounded rightly.
	var n int64
	point := -1
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			n = n*10 + int64(digit)
		} else if digits[i] == '.' && point < 0 {
			point = i
		} else {
			return parseLongFloat(text)
		}
	}
	f := float64(n)
	if point >= 0 {
		f /= float64(Pow10[len(digits)-1-point])
	}
	if negative {
		f = -f
	}
	return f, len(digits) > int(Bit(point >= 0))
}

func parseLongFloat(text string) (float64, bool) {
	for i := range len(text) {
		if c := text[i]; c-'0' > 9 && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return parseSpecialFloat(text)
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || math.IsInf(f, 0)
}

func parseSpecialFloat(text string) (float64, bool) {
	word, negative := cutSign(text)
	if strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") {
		return math.Inf(-int(Bit(negative))), true
	}
	return math.NaN(), strings.EqualFold(text, "nan") || word == "NaN"
}

// ParseBool reads true, t, yes, y or 1, or their opposites, in any case.
func ParseBool(text string) (value, ok bool) {
	text = trimSpace(text)
	for i, word := range [...]string{"true", "false", "t", "f", "yes", "no", "y", "n", "1", "0"} {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return i%2 == 0, true
		}
	}
	return false, false
}

// ParseDecimal reads a number, which may have an exponent, and rounds it half up to a scale. It
// fails if the number then has more than precision digits.
func ParseDecimal(text string, precision, scale int) (unscaled Wide, ok bool) {
	text, negative := cutSign(trimSpace(text))
	r := fieldReader{text: text}
	whole, fraction := r.digits(), ""
	if r.skip('.') {
		fraction = r.digits()
	}
	kept := len(whole) + scale // how many digits stand before the rounding
	if r.skip('e') || r.skip('E') {
		sign := r.sign()
		kept += sign * r.number(1, 9)
	}
	if !r.done() || whole == "" && fraction == "" {
		return Wide{}, false
	}
	digit := func(i int) int64 {
		if i < len(whole) {
			return int64(whole[i] - '0')
		}
		if i -= len(whole); i < len(fraction) {
			return int64(fraction[i] - '0')
		}
		return 0
	}
	first, count := 0, len(whole)+len(fraction)
	for first < count && digit(first) == 0 {
		first++
	}
	if first == count || kept < first {
		return Wide{}, true
	}
	if kept-first > precision {
		return Wide{}, false
	}
	for at := first; at < kept; at += MaxWordPrecision {
		var chunk int64
		size := min(kept-at, MaxWordPrecision)
		for i := range size {
			chunk = chunk*10 + digit(at+i)
		}
		unscaled, _ = Rescale(unscaled, 0, size) // no overflow: there are at most 38 digits
		unscaled = unscaled.Add(WideOf(chunk))
	}
	if unscaled = unscaled.Add(WideOf(Bit(digit(kept) >= 5))); negative {
		unscaled = unscaled.Negate()
	}
	return unscaled, FitsPrecision(unscaled, precision)
}

// fieldReader takes fields from the front of a text, and remembers whether one was missing.
type fieldReader struct {
	text   string
	failed bool
}

func (r *fieldReader) done() bool { return !r.failed && r.text == "" }

func (r *fieldReader) skip(c byte) bool {
	if r.text == "" || r.text[0] != c {
		return false
	}
	r.text = r.text[1:]
	return true
}

func (r *fieldReader) sign() int {
	if r.skip('-') {
		return -1
	}
	r.skip('+')
	return 1
}

func (r *fieldReader) digits() string {
	n := 0
	for n < len(r.text) && r.text[n]-'0' <= 9 {
		n++
	}
	digits := r.text[:n]
	r.text = r.text[n:]
	return digits
}

// number reads from least to most digits.
func (r *fieldReader) number(least, most int) (value int) {
	n := 0
	for ; n < most && n < len(r.text) && r.text[n]-'0' <= 9; n++ {
		value = value*10 + int(r.text[n]-'0')
	}
	r.text, r.failed = r.text[n:], r.failed || n < least
	return value
}

// micros reads the digits after the point of a second. Those past the sixth are dropped.
func (r *fieldReader) micros() int64 {
	before := len(r.text)
	micros := int64(r.number(0, 6)) * Pow10[6-before+len(r.text)]
	r.digits()
	return micros
}

// date reads yyyy, yyyy-m or yyyy-m-d. Only the last may have text after it.
func (r *fieldReader) date() int64 {
	year, month, day := 0, 1, 1
	if t := r.text; len(t) >= 10 && t[4] == '-' && t[7] == '-' &&
		max(t[0]-'0', t[1]-'0', t[2]-'0', t[3]-'0', t[5]-'0', t[6]-'0', t[8]-'0', t[9]-'0') <= 9 {
		year, month, day, r.text = digitPair(t[0], t[1])*100+digitPair(t[2], t[3]), digitPair(t[5], t[6]), digitPair(t[8], t[9]), t[10:]
	} else {
		sign := r.sign()
		if year = sign * r.number(4, 7); r.skip('-') {
			month = r.number(1, 2)
		}
		if r.skip('-') {
			day = r.number(1, 2)
		} else if r.text != "" {
			r.failed = true
		}
	}
	days, ok := MakeDate(year, month, day)
	r.failed = r.failed || !ok
	return days
}

func digitPair(tens, ones byte) int { return int(tens-'0')*10 + int(ones-'0') }

// ParseDate reads a DATE: yyyy[-m[-d]]. After a whole date, a space or T and all that follows is ignored.
func ParseDate(text string) (days int64, ok bool) {
	r := fieldReader{text: trimSpace(text)}
	days = r.date()
	return days, !r.failed && (r.text == "" || r.text[0] == ' ' || r.text[0] == 'T')
}

// ParseTimestamp reads a TIMESTAMP: a date, then optionally a space or T and h[:m[:s[.f][zone]]].
func ParseTimestamp(text string) (micros int64, ok bool) {
	r := fieldReader{text: trimSpace(text)}
	days := r.date()
	var hour, minute, second int
	var zone string
	if r.skip(' ') || r.skip('T') {
		if hour = r.number(1, 2); r.skip(':') {
			if minute = r.number(1, 2); r.skip(':') {
				if second = r.number(1, 2); r.skip('.') {
					micros = r.micros()
				}
				zone, r.text = r.text, ""
			}
		}
	}
	if !r.done() || hour > 23 || minute > 59 || second > 59 {
		return 0, false
	}
	micros, ok = MakeTimestamp(days, micros+int64(hour*3600+minute*60+second)*MicrosPerSecond)
	if zone == "" || zone == "Z" {
		return micros, ok
	}
	in, known := ParseZone(trimSpace(zone))
	return in.Instant(micros), ok && known
}

// ParseInterval reads an interval of type t, as '1 02:30' or as the literal that AppendInterval writes.
func ParseInterval(text string, t Type) (amount int64, ok bool) {
	text, sign := trimSpace(text), 1
	if head, rest, quoted := strings.Cut(text, "'"); quoted {
		body, units, _ := strings.Cut(rest, "'")
		head, negative := strings.CutSuffix(trimSpace(head), "-")
		if !strings.EqualFold(strings.Join(strings.Fields(strings.TrimSuffix(head, "+")+" "+units), " "), t.String()) {
			return 0, false
		}
		text, sign = body, 1-2*int(Bit(negative))
	}
	r := fieldReader{text: text}
	sign *= r.sign()
	var total Wide
	for unit := t.From; unit <= t.To; unit++ {
		if unit > t.From && !r.skip(unitSeparators[unit]) {
			return 0, false
		}
		part, _ := MultiplyWide(WideOf(int64(r.number(1, 18))), WideOf(unit.Length())) // two words always fit
		if unit > t.From && !part.Less(WideOf((unit - 1).Length())) {
			return 0, false
		}
		total = total.Add(part)
	}
	if t.To == Second && r.skip('.') {
		total = total.Add(WideOf(r.micros()))
	}
	if sign < 0 {
		total = total.Negate()
	}
	amount, ok = Narrow(total)
	return amount, ok && r.done() && (!t.CountsMonths() || amount == int64(int32(amount)))
}
