package text

import (
	"strings"
	"time"

	"github.com/winsql/winsql/internal/vector"
)

// order says how to read a date of numbers that ends in its year, such as 3/4/2025.
type order uint8

const (
	noOrder order = iota // such dates are refused
	dayFirst
	monthFirst
)

func (o order) readDate(cell string) (int64, bool) {
	if len(cell) == len("2006-01-02") {
		if days, ok := readISODate(Bytes(cell)); ok {
			return days, true
		}
	}
	days, rest, ok := o.cutDate(cell)
	return days, ok && rest == ""
}

func (o order) readTimestamp(cell string) (int64, bool) {
	if micros, ok := readISOTimestamp(cell); ok {
		return micros, true
	}
	days, rest, ok := o.cutDate(cell)
	if !ok || rest == "" {
		return days * vector.MicrosPerDay, ok
	}
	clock := strings.TrimLeft(rest, "T, ")
	micros, ok := readClock(clock)
	return days*vector.MicrosPerDay + micros, ok && clock != rest
}

// dateField is a run of digits or the name of a month, and the marks after it.
type dateField struct {
	value, digits int // digits is 0 for a name
	after         string
}

// cutDate reads 2025-03-19, 2025/3/19, 19.03.2025, 3/19/25, 19 Mar 2025, 19-Mar-25 or March 19, 2025.
func (o order) cutDate(cell string) (days int64, rest string, ok bool) {
	var fields [3]dateField
	rest = cell
	for i := range fields {
		field := &fields[i]
		if field.digits = countDigits(rest); field.digits > 0 && field.digits <= 4 {
			field.value, rest = number(rest[:field.digits]), rest[field.digits:]
		} else if field.value, rest = cutMonthName(rest); field.value == 0 {
			return 0, "", false
		}
		if i < 2 {
			n := 0
			for n < min(2, len(rest)) && strings.IndexByte("-/., ", rest[n]) >= 0 {
				n++
			}
			field.after, rest = rest[:n], rest[n:]
		}
	}
	a, b, c := fields[0], fields[1], fields[2]
	numeric := a.after == b.after && (a.after == "-" || a.after == "/" || a.after == "." || a.after == ". ")
	var year, month, day dateField
	switch {
	case a.digits == 4:
		year, month, day, ok = a, b, c, numeric && (a.after != "." || b.digits+c.digits == 4)
	case b.digits == 0:
		day, month, year, ok = a, b, c, true
	case a.digits == 0:
		month, day, year, ok = a, b, c, true
	default:
		if day, month, year = a, b, c; o == monthFirst {
			day, month = b, a
		}
		// With a short year, 1.2.10 is more likely a version, and 12-03-19 a code.
		ok = o != noOrder && numeric && (c.digits == 4 || a.after == "/" || a.after == "." && a.digits+b.digits == 4)
	}
	if year.digits == 2 {
		year.value = 1969 + (year.value+31)%100 // as strptime has it
	}
	days, valid := vector.MakeDate(year.value, month.value, day.value)
	return days, rest, ok && valid && (year.digits == 2 || year.digits == 4) && day.digits > 0 && max(day.digits, month.digits) <= 2
}

func number(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// cutMonthName reads an English name of a month, whole or cut to three letters or more.
func cutMonthName(text string) (month int, rest string) {
	n := 0
	for n < len(text) && text[n]|0x20-'a' < 26 {
		n++
	}
	for m := time.January; m <= time.December && n >= 3; m++ {
		if name := m.String(); n <= len(name) && strings.EqualFold(text[:n], name[:n]) {
			return int(m), text[n:]
		}
	}
	return 0, text
}

// readClock reads 9:30, 09:30:15.25, 9:30 PM or 09:30:15+02:00 as microseconds after midnight in UTC.
// Names of zones such as CST mean different things in different places, so they are not read.
func readClock(text string) (micros int64, ok bool) {
	n := countDigits(text)
	if n == 0 || n > 2 {
		return 0, false
	}
	hour, rest := number(text[:n]), text[n:]
	minute, rest, ok := cutSixtieths(rest)
	second, rest, hasSeconds := cutSixtieths(rest)
	if hasSeconds && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		n = countDigits(rest[1:])
		kept := min(n, 6)
		micros, rest = int64(number(rest[1:1+kept]))*vector.Pow10[6-kept], rest[1+n:]
	}
	rest = strings.TrimLeft(rest, " \u00a0\u202f")
	if len(rest) >= 2 && (strings.EqualFold(rest[:2], "AM") || strings.EqualFold(rest[:2], "PM")) {
		ok = ok && hour <= 12
		hour, rest = hour%12+12*int(vector.Bit(rest[0]|0x20 == 'p')), strings.TrimLeft(rest[2:], " ")
	}
	micros += int64(hour*3600+minute*60+second) * vector.MicrosPerSecond
	if ok = ok && hour < 24; rest == "" {
		return micros, ok
	}
	if offset := strings.TrimLeft(rest, "ZUTCGM"); !ok || offset != "" && offset[0] != '+' && offset[0] != '-' {
		return 0, false
	}
	zone, ok := vector.ParseZone(rest)
	return zone.Instant(micros), ok
}

func cutSixtieths(text string) (value int, rest string, ok bool) {
	if len(text) < 3 || text[0] != ':' || text[1] > '5' || countDigits(text[1:]) != 2 {
		return 0, text, false
	}
	return number(text[1:3]), text[3:], true
}

// datePattern is the value of the option date_format, as a layout of package time.
type datePattern struct {
	layout  string
	order   order
	hasTime bool
}

// patternFields pairs the fields of strftime and of Spark's patterns, longest first, with a layout's.
// A fraction is read after any seconds, so it needs no field.
var patternFields = strings.NewReplacer(
	"%Y", "2006", "%y", "06", "%m", "1", "%-m", "1", "%d", "2", "%-d", "2", "%e", "_2", "%j", "002", "%b", "Jan", "%B", "January",
	"%a", "Mon", "%A", "Monday", "%H", "15", "%I", "3", "%M", "04", "%S", "05", ".%f", "", "%p", "PM", "%z", "Z0700",
	"%F", "2006-1-2", "%T", "15:04:05",
	"yyyy", "2006", "YYYY", "2006", "yy", "06", "YY", "06", "MMMM", "January", "MMM", "Jan", "MM", "1", "M", "1",
	"dd", "2", "DD", "2", "d", "2", "D", "2", "EEEE", "Monday", "EEE", "Mon", "HH", "15", "H", "15", "hh", "3", "h", "3",
	"mm", "04", "ss", "05", ".SSSSSS", "", ".SSS", "", "a", "PM", "XXX", "Z07:00", "Z", "Z0700", "'T'", "T", "'Z'", "Z",
)

func parsePattern(pattern string) (datePattern, bool) {
	if !strings.ContainsAny(pattern, "%Mh:H") {
		pattern = strings.ReplaceAll(pattern, "m", "M") // dd/mm/yyyy, as spreadsheets spell it
	}
	p := datePattern{layout: patternFields.Replace(pattern)}
	probe := time.Date(2033, time.November, 25, 16, 47, 58, 0, time.UTC)
	sample := probe.Format(p.layout)
	back, err := time.Parse(p.layout, sample)
	p.hasTime = back.Hour() != 0
	if day, month := strings.Index(sample, "25"), strings.Index(sample, "11"); day >= 0 && month >= 0 && strings.Index(sample, "33") > day {
		if p.order = dayFirst; month < day {
			p.order = monthFirst
		}
	}
	return p, err == nil && back.Year() == probe.Year() && back.Month() == probe.Month() && !strings.Contains(sample, "%")
}

func (p datePattern) readTimestamp(cell string) (int64, bool) {
	moment, err := time.ParseInLocation(p.layout, cell, time.UTC)
	return moment.UnixMicro(), err == nil
}

func (p datePattern) readDate(cell string) (int64, bool) {
	micros, ok := p.readTimestamp(cell)
	return vector.FloorDiv(micros, vector.MicrosPerDay), ok
}
