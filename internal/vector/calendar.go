package vector

import (
	"math"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zone names must work on hosts that have no zone files
)

// The proleptic Gregorian calendar. The conversions count years from March, so that a leap day is
// the last day of its year, in eras of 400 years.
const (
	daysPerEra  = 146_097
	epochInEras = 719_468 // days from 0000-03-01 to 1970-01-01
)

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return int64(uint64(a^a>>63)/uint64(b)) ^ a>>63 }

// FloorMod returns the remainder of FloorDiv, which is never negative.
func FloorMod(a, b int64) int64 { return a - FloorDiv(a, b)*b }

// Civil returns the year, month and day of a DATE.
func Civil(days int64) (year, month, day int) {
	// The method of Neri and Schneider. Counting from far in the past makes every division unsigned.
	const pastEras = 1 << 24
	quarterDays := 4*uint64(days+epochInEras+pastEras*daysPerEra) + 3
	century := quarterDays / daysPerEra
	years := ((quarterDays - century*daysPerEra) | 3) * 2939745 // of the century, with 32 bits of fraction
	dayOfYear := uint32(years) / (4 * 2939745)
	months := 2141*dayOfYear + 197913 // from March as 3, with 16 bits of fraction
	early := int(Bit(dayOfYear >= 306))
	return int(100*century+years>>32) - 400*pastEras + early, int(months>>16) - 12*early, int(months&0xFFFF/2141) + 1
}

// Days returns the DATE of a year, a month from 1 to 12 and a day. It does not check the day.
func Days(year, month, day int) int64 {
	early := Bit(month <= 2)
	era := FloorDiv(int64(year)-early, 400)
	yearOfEra := uint32(int64(year) - early - era*400)
	dayOfYear := (153*uint32(int64(month)-3+12*early) + 2) / 5
	return era*daysPerEra + int64(yearOfEra*365+yearOfEra/4-yearOfEra/100+dayOfYear) + int64(day) - 1 - epochInEras
}

// MakeDate is Days for fields that may name no date.
func MakeDate(year, month, day int) (days int64, ok bool) {
	if month < 1 || month > 12 || day < 1 || day > 28 && day > DaysInMonth(year, month) || year != int(int32(year)) {
		return 0, false
	}
	days = Days(year, month, day)
	return days, days == int64(int32(days))
}

// MakeTimestamp returns the TIMESTAMP that is micros after the start of a DATE, unless it overflows.
func MakeTimestamp(days, micros int64) (timestamp int64, ok bool) {
	const maxDays = math.MaxInt64 / MicrosPerDay
	start := days * MicrosPerDay
	timestamp = start + micros
	return timestamp, days >= -maxDays && days <= maxDays && (start^timestamp)&(micros^timestamp) >= 0
}

// DaysInMonth returns the length of a month.
func DaysInMonth(year, month int) int {
	if month != 2 {
		return 30 + (month+month>>3)&1
	}
	return 28 + int(Bit(year%4 == 0 && (year%100 != 0 || year%400 == 0)))
}

// AddMonths moves a DATE by months. A day that the new month lacks becomes its last day.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += int64(year)*12 + int64(month) - 1
	year, month = int(FloorDiv(months, 12)), int(FloorMod(months, 12))+1
	return Days(year, month, min(day, DaysInMonth(year, month)))
}

// AddMonthsToTimestamp is AddMonths for a TIMESTAMP, which may overflow.
func AddMonthsToTimestamp(micros, months int64) (timestamp int64, ok bool) {
	return MakeTimestamp(AddMonths(FloorDiv(micros, MicrosPerDay), months), FloorMod(micros, MicrosPerDay))
}

// Length returns the size of a unit in months, for Year and Month, or else in microseconds.
func (u Unit) Length() int64 {
	return [...]int64{12, 1, MicrosPerDay, MicrosPerHour, MicrosPerMinute, MicrosPerSecond}[u]
}

// Zone is a time zone: a region or a fixed offset. Its zero value is UTC.
type Zone struct {
	region *time.Location
	offset int64
}

var regions sync.Map // by name, since time.LoadLocation parses a file each time

// zoneAbbreviations are the short names that Java knows and the zone database does not.
var zoneAbbreviations = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", //nolint:misspell // the name of a zone
	"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}

// ParseZone reads Z, an offset such as +02:00 or UTC-5, or a region such as Europe/Berlin.
func ParseZone(name string) (Zone, bool) {
	for _, prefix := range [...]string{"", "UTC", "GMT", "UT"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" && (rest[0] == '+' || rest[0] == '-') {
			offset, ok := parseOffset(rest)
			return Zone{offset: offset}, ok
		}
	}
	switch name {
	case "Z", "UTC", "GMT", "UT":
		return Zone{}, true
	case "", "Local":
		return Zone{}, false
	}
	if region, ok := regions.Load(name); ok {
		return Zone{region: region.(*time.Location)}, true
	}
	if full, ok := zoneAbbreviations[name]; ok {
		return ParseZone(full)
	}
	if name[0] < 'A' || name[0] > 'Z' || strings.ContainsAny(name, ". ") || strings.Contains(name, "//") {
		return Zone{}, false
	}
	region, err := time.LoadLocation(name)
	if err != nil {
		return Zone{}, false
	}
	regions.Store(strings.Clone(name), region)
	return Zone{region: region}, true
}

// parseOffset reads a sign and h, hh, h:m, hh:mm, hh:mm:ss, hhmm or hhmmss.
func parseOffset(text string) (micros int64, ok bool) {
	r := fieldReader{text: text[1:]}
	hours, minutes, seconds := r.number(1, 2), 0, 0
	if r.skip(':') {
		if minutes = r.number(1, 2); r.skip(':') {
			seconds = r.number(2, 2)
		}
	} else if r.text != "" {
		if minutes = r.number(2, 2); r.text != "" {
			seconds = r.number(2, 2)
		}
	}
	micros = int64(hours*3600+minutes*60+seconds) * MicrosPerSecond
	ok = r.done() && minutes < 60 && seconds < 60 && micros <= 18*MicrosPerHour
	if text[0] == '-' {
		micros = -micros
	}
	return micros, ok
}

// Offset returns how far the zone's clocks are ahead of UTC at an instant.
func (z Zone) Offset(instant int64) int64 {
	if z.region == nil {
		return z.offset
	}
	_, seconds := time.UnixMicro(instant).In(z.region).Zone()
	return int64(seconds) * MicrosPerSecond
}

// Instant returns when the zone's clocks show local. A time that they skip or show twice is read
// with the offset from before the change.
func (z Zone) Instant(local int64) int64 {
	before, after := z.Offset(local-MicrosPerDay), z.Offset(local+MicrosPerDay)
	if before != after && z.Offset(local-before) != before && z.Offset(local-after) == after {
		return local - after
	}
	return local - before
}
