package parser

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// unit is a word for a length of time: a number of months or microseconds, in a field of the type.
type unit struct {
	field ast.Unit
	size  int64
}

const (
	second = 1_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

var units = map[string]unit{
	"MILLENNIUM": {ast.Year, 12000}, "CENTURY": {ast.Year, 1200}, "DECADE": {ast.Year, 120},
	"YEAR": {ast.Year, 12}, "QUARTER": {ast.Month, 3}, "MONTH": {ast.Month, 1},
	"WEEK": {ast.Day, 7 * day}, "DAY": {ast.Day, day}, "HOUR": {ast.Hour, hour}, "MINUTE": {ast.Minute, minute},
	"SECOND": {ast.Second, second}, "MILLISECOND": {ast.Second, 1000}, "MICROSECOND": {ast.Second, 1},
}

// shortUnits are understood only inside quotes.
var shortUnits = map[string]string{
	"Y": "YEAR", "YR": "YEAR", "YRS": "YEAR", "MON": "MONTH", "MONS": "MONTH", "W": "WEEK", "D": "DAY",
	"H": "HOUR", "HR": "HOUR", "HRS": "HOUR", "M": "MINUTE", "MIN": "MINUTE", "MINS": "MINUTE",
	"S": "SECOND", "SEC": "SECOND", "SECS": "SECOND", "MS": "MILLISECOND", "MSEC": "MILLISECOND",
	"US": "MICROSECOND", "USEC": "MICROSECOND", "CENTURIES": "CENTURY", "MILLENNIA": "MILLENNIUM",
}

func unitNamed(key string) (unit, bool) {
	u, ok := units[strings.TrimSuffix(key, "S")]
	return u, ok
}

func unitOf(field ast.Unit) unit { return units[field.String()] }

func (p *parser) atUnit(n int) bool {
	_, ok := unitNamed(p.key(n))
	return ok
}

func (p *parser) unit() unit {
	u, ok := unitNamed(p.key(0))
	if !ok {
		p.expected("a unit of time, such as DAY", "YEAR", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND")
	}
	p.take()
	return u
}

// atQuantity reports whether a signed number or string and a unit start n places on.
func (p *parser) atQuantity(n int) bool {
	signed := p.key(n) == "-" || p.key(n) == "+"
	if signed {
		n++
	}
	kind := p.ahead(n).kind
	// Without a sign INTERVAL 1 can be nothing else, and the missing unit makes the better error.
	return (kind == number || kind == text) && p.atUnit(n+1) || kind == number && !signed && p.key(n-1) == "INTERVAL"
}

// atBareInterval reports whether the word before and INTERVAL with no unit start n places on.
// A string cast to that is read as a literal, since only the string tells the units.
func (p *parser) atBareInterval(n int, before string) bool {
	return p.key(n) == before && p.key(n+1) == "INTERVAL" && !p.atUnit(n+2) && p.key(n+2) != "["
}

// interval reads INTERVAL '1 day', INTERVAL 1 DAY 2 HOURS or INTERVAL '1 02:03' DAY TO MINUTE.
func (p *parser) interval() *ast.Interval {
	sum := intervalSum{token: p.take()}
	if !p.atQuantity(0) {
		node := p.intervalText()
		node.At = sum.at()
		return node
	}
	for p.atQuantity(0) {
		negative := p.acceptAny("-", "+") == "-"
		amount := p.key(0)
		if p.peek().kind == text {
			amount = strings.TrimSpace(p.text("an amount"))
		} else {
			p.take()
		}
		if u := p.unit(); p.accept("TO") {
			sum.addFields(negative, amount, u.field, p.lastField(u.field))
		} else {
			sum.add(negative, amount, u)
		}
	}
	return sum.result()
}

// lastField reads the unit after TO.
func (p *parser) lastField(first ast.Unit) ast.Unit {
	t, last := p.peek(), p.unit().field
	if last <= first || (first <= ast.Month) != (last <= ast.Month) {
		failAt(t, "there is no interval from %s to %s", first, last)
	}
	return last
}

var intervalPart = regexp.MustCompile(`^\s*(?:INTERVAL\b|@|,)?\s*([-+]?)\s*(?:(\d+:[\d:.]+)|([\d.]+)\s*([A-Z]+))`)

// intervalText reads a string such as '1 day 2 hours', '90min', '1 day 02:30:00' or '3 days ago'.
func (p *parser) intervalText() *ast.Interval {
	sum := intervalSum{token: p.peek()}
	rest, ago := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(p.text("an interval"))), " AGO")
	for more := true; more; more = rest != "" {
		match := intervalPart.FindStringSubmatch(rest[:min(len(rest), 256)])
		if match == nil {
			sum.malformed()
		}
		negative, clock, amount, name := (match[1] == "-") != ago, match[2], match[3], match[4]
		if long, ok := shortUnits[name]; ok {
			name = long
		}
		if u, ok := unitNamed(name); ok {
			sum.add(negative, amount, u)
		} else if fields := strings.Count(clock, ":"); fields == 1 || fields == 2 {
			sum.addFields(negative, clock, ast.Hour, ast.Hour+ast.Unit(fields))
		} else {
			sum.malformed()
		}
		rest = rest[len(match[0]):]
	}
	return sum.result()
}

// atComputedInterval reports whether INTERVAL (e) DAY or INTERVAL ? DAY comes next.
func (p *parser) atComputedInterval() bool {
	return p.at("INTERVAL") && (p.atParam(1) || p.key(1) == "(" && p.atUnit(p.past(1)))
}

func (p *parser) computedInterval() {
	node := &ast.Binary{At: p.take().at(), Op: ast.Mul}
	c := p.open(node)
	c.child((*parser).primary, func(e ast.Expr) { node.Left = e })
	c.close()
	u := p.unit()
	node.Right = &ast.Interval{At: node.At, From: u.field, To: u.field, Amount: u.size}
}

// intervalSum adds up the parts of an interval literal.
type intervalSum struct {
	token
	started  bool
	from, to ast.Unit
	total    big.Rat
}

var decimalAmount = regexp.MustCompile(`^[-+]?(\d{1,20}\.?\d{0,9}|\.\d{1,9})$`)

func (s *intervalSum) add(negative bool, amount string, u unit) {
	if !decimalAmount.MatchString(amount) {
		s.malformed()
	}
	part, _ := new(big.Rat).SetString(amount)
	if negative {
		part.Neg(part)
	}
	if !s.started {
		s.started, s.from, s.to = true, u.field, u.field
	}
	if (s.from <= ast.Month) != (u.field <= ast.Month) {
		fail(unsupported(s.token, "an interval that mixes years or months with days or time").
			WithHint("add two intervals, as in d + INTERVAL 1 MONTH + INTERVAL 2 DAYS"))
	}
	s.from, s.to = min(s.from, u.field), max(s.to, u.field)
	if !part.IsInt() { // 1.5 HOURS needs a finer field
		if s.to = ast.Second; u.field <= ast.Month {
			s.to = ast.Month
		}
	}
	s.total.Add(&s.total, part.Mul(part, big.NewRat(u.size, 1)))
}

// laterFields gives the separator before a field that is not the first, and the bound of its value.
var laterFields = map[ast.Unit]struct {
	separator string
	bound     int64
}{ast.Month: {"-", 12}, ast.Hour: {" ", 24}, ast.Minute: {":", 60}, ast.Second: {":", 60}}

// addFields adds a string in the standard's layout: '1-2' or a part of '1 02:03:04.5'.
func (s *intervalSum) addFields(negative bool, layout string, from, to ast.Unit) {
	rest, minus := strings.CutPrefix(strings.TrimPrefix(layout, "+"), "-")
	for field := from; field <= to; field++ {
		amount := rest
		if field < to {
			amount, rest, _ = strings.Cut(rest, laterFields[field+1].separator)
		}
		if strings.ContainsAny(amount, "+-") || field != ast.Second && strings.Contains(amount, ".") {
			s.malformed()
		}
		s.add(negative != minus, amount, unitOf(field))
		if value, _ := new(big.Rat).SetString(amount); field > from && value.Cmp(big.NewRat(laterFields[field].bound, 1)) >= 0 {
			failAt(s.token, "the %s field of an interval must be below %d", field, laterFields[field].bound)
		}
	}
}

func (s *intervalSum) result() *ast.Interval {
	amount, bits := new(big.Int).Quo(s.total.Num(), s.total.Denom()), 63
	if s.from <= ast.Month {
		if bits = 31; !s.total.IsInt() {
			failAt(s.token, "an interval cannot hold a fraction of a month")
		}
	}
	if amount.BitLen() > bits {
		fail(sqlerr.At(s.at().Pos(), sqlerr.Data, "interval overflow: the amount is out of range"))
	}
	return &ast.Interval{At: s.at(), From: s.from, To: s.to, Amount: amount.Int64()}
}

func (s *intervalSum) malformed() {
	fail(syntaxError(s.token, "the interval cannot be read").
		WithHint("write it like INTERVAL 2 DAYS, INTERVAL '1 day 2 hours' or INTERVAL '1 02:30' DAY TO MINUTE"))
}
