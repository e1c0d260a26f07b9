package timepattern

import (
	"strings"
	"time"

	"github.com/winsql/winsql/internal/vector"
)

// reading is the state of a parse: the text that is left and the fields met so far.
type reading struct {
	rest                             string
	year, month, day, dayOfYear      int
	hour, minute, second, nanosecond int
	clockHour, afternoon             bool
	zone                             vector.Zone
}

// Parse reads the whole of text. Fields that the pattern lacks are those of 1970-01-01 00:00:00 UTC.
func (p *Pattern) Parse(text string) (micros int64, ok bool) {
	r := reading{rest: text, year: 1970, month: 1, day: 1, dayOfYear: -1}
	var sections []reading // the state at the start of each open optional section
	for i := 0; i < len(p.items); i++ {
		switch p.items[i].letter {
		case '[':
			sections = append(sections, r)
		case ']':
			sections = sections[:len(sections)-1]
		default:
			if r.read(p.items[i], p.items[i+1:]) {
				continue
			}
			if len(sections) == 0 {
				return 0, false
			}
			r, i = sections[len(sections)-1], p.sectionEnd(i)-1
		}
	}
	return r.finish()
}

// sectionEnd returns the index of the bracket that closes the section which holds item i.
func (p *Pattern) sectionEnd(i int) int {
	for depth := 1; ; i++ {
		depth += int(vector.Bit(p.items[i].letter == '[') - vector.Bit(p.items[i].letter == ']'))
		if depth == 0 {
			return i
		}
	}
}

func (r *reading) skip(text string) bool {
	if len(text) > len(r.rest) || !strings.EqualFold(r.rest[:len(text)], text) {
		return false
	}
	r.rest = r.rest[len(text):]
	return true
}

func (r *reading) read(it item, following []item) bool {
	switch {
	case it.count == 0:
		return r.skip(it.text)
	case it.isZone():
		return r.readZone(it)
	case it.isName():
		for n := 0; it.name(n) != ""; n++ {
			if r.skip(it.name(n)) {
				return r.set(it, n+1)
			}
		}
		return false
	}
	least, most := it.digits()
	available := 0
	for available < min(len(r.rest), 32) && r.rest[available]-'0' <= 9 {
		available++
	}
	// A field of varying width leaves the digits that the fixed fields right after it need.
	for ; least < most && len(following) > 0 && following[0].isNumber() && !it.loose; following = following[1:] {
		needed, _ := following[0].digits()
		available -= needed
	}
	size := min(available, most)
	if size < least {
		return false
	}
	value, _ := vector.ParseInt(r.rest[:size])
	if r.rest = r.rest[size:]; it.letter == 'S' {
		value *= vector.Pow10[9-size]
	}
	return r.set(it, int(value))
}

// digits returns how many digits a number may have.
func (it item) digits() (least, most int) {
	switch {
	case it.letter == 'S':
		return 1, it.count
	case it.letter == 'y' && (it.count == 1 || it.count == 3):
		return it.count, 9
	case it.letter == 'D':
		least, most = it.count, 3
	default:
		least, most = it.count, max(it.count, 2)
	}
	if it.loose {
		least = 1
	}
	return least, most
}

func (r *reading) readZone(it item) (ok bool) {
	end := strings.IndexFunc(r.rest, func(c rune) bool {
		return (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') && !strings.ContainsRune("+-:/_", c)
	})
	if end < 0 {
		end = len(r.rest)
	}
	name := r.rest[:end]
	r.zone, ok = vector.ParseZone(name)
	r.rest = r.rest[end:]
	return ok && (strings.IndexByte("VzO", it.letter) >= 0 || name == "Z" || name[0] == '+' || name[0] == '-')
}

func (r *reading) set(it item, value int) bool {
	switch it.letter {
	case 'y':
		if r.year = value; it.count == 2 {
			r.year += 2000
		}
	case 'M', 'L':
		r.month = value
	case 'd':
		r.day = value
	case 'D':
		r.dayOfYear = value
	case 'H':
		r.hour = value
	case 'k':
		r.hour = value % 24
		return value >= 1 && value <= 24
	case 'K':
		r.hour, r.clockHour = value, true
		return value < 12
	case 'h':
		r.hour, r.clockHour = value%12, true
		return value >= 1 && value <= 12
	case 'a':
		r.afternoon = value == 2
	case 'm':
		r.minute = value
	case 's':
		r.second = value
	case 'S':
		r.nanosecond = value
	case 'G':
		return value == 2
	case 'E': // the date decides the day of the week
	default:
		return false
	}
	return true
}

func (r *reading) finish() (micros int64, ok bool) {
	days, ok := vector.MakeDate(r.year, r.month, r.day)
	if r.dayOfYear >= 0 {
		days = vector.Days(r.year, 1, 1) + int64(r.dayOfYear) - 1
		ok = ok && r.dayOfYear > 0 && days < vector.Days(r.year+1, 1, 1)
	}
	if r.afternoon && r.hour < 12 {
		ok = ok && (r.clockHour || r.hour == 0)
		r.hour += 12
	}
	clock := time.Duration(r.hour*3600+r.minute*60+r.second)*time.Second + time.Duration(r.nanosecond)
	local, fits := vector.MakeTimestamp(days, clock.Microseconds())
	return r.zone.Instant(local), ok && fits && r.rest == "" && r.hour < 24 && r.minute < 60 && r.second < 60
}
