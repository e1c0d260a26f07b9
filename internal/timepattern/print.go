package timepattern

import (
	"time"

	"github.com/winsql/winsql/internal/vector"
)

// Append appends a timestamp, in UTC.
func (p *Pattern) Append(buf []byte, micros int64) []byte {
	t := time.UnixMicro(micros).UTC()
	for _, it := range p.items {
		switch {
		case it.count == 0:
			buf = append(buf, it.text...)
		case it.isZone():
			buf = append(buf, it.utc()...)
		case it.isName():
			buf = append(buf, it.name(it.value(t)-1)...)
		default:
			value := it.value(t)
			if value < 0 {
				buf, value = append(buf, '-'), -value
			} else if it.letter == 'y' && it.count >= 4 && int64(value) >= vector.Pow10[it.count] {
				buf = append(buf, '+')
			}
			buf = vector.AppendPadded(buf, uint64(value), it.count)
		}
	}
	return buf
}

// value returns a field of t. Fields that are names count from 1.
func (it item) value(t time.Time) int {
	switch it.letter {
	case 'G':
		return 1 + int(vector.Bit(t.Year() > 0))
	case 'y':
		if it.count == 2 {
			return int(vector.FloorMod(int64(t.Year()), 100))
		}
		return t.Year()
	case 'Q', 'q':
		return (int(t.Month()) + 2) / 3
	case 'M', 'L':
		return int(t.Month())
	case 'D':
		return t.YearDay()
	case 'd':
		return t.Day()
	case 'F':
		return (t.Day()-1)%7 + 1
	case 'E', weekdayFromOne:
		return (int(t.Weekday())+6)%7 + 1
	case weekdayFromZero:
		return int(t.Weekday())
	case isoYear:
		year, _ := t.ISOWeek()
		return year
	case isoWeek:
		_, week := t.ISOWeek()
		return week
	case 'a':
		return t.Hour()/12 + 1
	case 'H':
		return t.Hour()
	case 'k':
		return (t.Hour()+23)%24 + 1
	case 'K':
		return t.Hour() % 12
	case 'h':
		return (t.Hour()+11)%12 + 1
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	}
	return t.Nanosecond() / int(vector.Pow10[9-it.count])
}

// utc returns how a zone field spells UTC.
func (it item) utc() string {
	switch it.letter {
	case 'X':
		return "Z"
	case 'x':
		return [...]string{"+00", "+0000", "+00:00", "+0000", "+00:00"}[it.count-1]
	case 'Z':
		return [...]string{"+0000", "+0000", "+0000", "GMT", "Z"}[it.count-1]
	case 'O':
		return "GMT"
	case 'z':
		if it.count == 4 {
			return "Coordinated Universal Time"
		}
	}
	return "UTC"
}
