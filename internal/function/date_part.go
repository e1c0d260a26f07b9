package function

import (
	"strings"
	"sync"
	"time"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Dates and times",
		define("extract(field, x)", "A field, such as YEAR, DOW or SECOND, of a date, timestamp or interval; also extract(field FROM x).",
			bindExtract).alias("date_part", "datepart"),
		define("year(date)", "The year.", bindYear),
		define("quarter(date)", "The quarter, from 1 to 4.", bindQuarter),
		define("month(date)", "The month, from 1 to 12.", bindMonth),
		define("day(date)", "The day of the month.", bindDay).alias("dayofmonth"),
		define("dayofyear(date)", "The day of the year, from 1.", bindDayOfYear),
		define("dayofweek(date)", "The day of the week, from Sunday as 1.", bindDayOfWeek),
		define("weekday(date)", "The day of the week, from Monday as 0.", ofDate(weekday)),
		define("isodow(date)", "The day of the week, from Monday as 1.", bindISOWeekday),
		define("weekofyear(date)", "The ISO week, from 1 to 53.", bindISOWeek).alias("week"),
		define("isoyear(date)", "The year to which the ISO week belongs.", bindISOYear),
		define("hour(t)", "The hour, from 0 to 23.", ofTime(hourOf)),
		define("minute(t)", "The minute, from 0 to 59.", ofTime(minuteOf)),
		define("second(t)", "The whole second, from 0 to 59.", ofTime(secondOf)),
		define("dayname(date)", "The day of the week in three letters.",
			takes(dateType).gives(textType, each1(func(days int64) string { return weekdayName(weekday(days))[:3] }))),
		define("monthname(date)", "The month in three letters.",
			takes(dateType).gives(textType, each1(func(days int64) string { return time.Month(monthOf(days)).String()[:3] }))),
	)
}

// A function and its field of extract share a table.
var (
	bindYear       = ofDate(yearOf)
	bindQuarter    = ofDate(quarterOf)
	bindMonth      = ofDate(monthOf)
	bindDay        = ofDate(dayOf)
	bindDayOfYear  = ofDate(dayOfYear)
	bindDayOfWeek  = ofDate(dayOfWeek)
	bindISOWeekday = ofDate(isoWeekday)
	bindISOWeek    = ofDate(isoWeek)
	bindISOYear    = ofDate(isoYear)
)

func ofDate(f func(days int64) int64) binder   { return takes(dateType).gives(intType, byDay(f)) }
func ofTime(f func(micros int64) int64) binder { return takes(timestampType).gives(intType, each1(f)) }

// byDay is each1 for a function of a DATE. A large batch looks the days of 1970 to 2059 up in a table.
//
//go:noinline
func byDay(f func(days int64) int64) code {
	const tableDays, tableFrom = 1 << 15, 1024
	table := sync.OnceValue(func() []int16 {
		results := make([]int16, tableDays)
		for days := range results {
			results[days] = int16(f(int64(days)))
		}
		return results
	})
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		var known []int16
		if out.Len() >= tableFrom {
			known = table()
		}
		results := out.Words
		for i, days := range args[0].Words[:len(results)] {
			if uint64(days) < uint64(len(known)) {
				results[i] = int64(known[days])
			} else {
				results[i] = f(days)
			}
		}
	})
}

func yearOf(days int64) int64 {
	year, _, _ := vector.Civil(days)
	return int64(year)
}

func monthOf(days int64) int64 {
	_, month, _ := vector.Civil(days)
	return int64(month)
}

func dayOf(days int64) int64 {
	_, _, day := vector.Civil(days)
	return int64(day)
}

func quarterOf(days int64) int64  { return (monthOf(days) + 2) / 3 }
func dayOfYear(days int64) int64  { return days - vector.Days(int(yearOf(days)), 1, 1) + 1 }
func dayOfWeek(days int64) int64  { return weekday(days+1) + 1 }
func isoWeekday(days int64) int64 { return weekday(days) + 1 }

// An ISO week belongs to the year of its Thursday.
func isoYear(days int64) int64 { return yearOf(days - weekday(days) + 3) }
func isoWeek(days int64) int64 { return (dayOfYear(days-weekday(days)+3) + 6) / 7 }

func hourOf(micros int64) int64         { return timeOfDay(micros) / vector.MicrosPerHour }
func minuteOf(micros int64) int64       { return timeOfDay(micros) / vector.MicrosPerMinute % 60 }
func secondOf(micros int64) int64       { return microsOfMinute(micros) / vector.MicrosPerSecond }
func microsOfMinute(micros int64) int64 { return vector.FloorMod(micros, vector.MicrosPerMinute) }

var exactSecondType = vector.DecimalOf(8, 6)

func bindExtract(call Call) (*Bound, error) {
	name, err := call.name(0)
	if err != nil {
		return nil, err
	}
	t := call.Args[1].Type
	bind := timeField(strings.ToLower(name))
	if t.Kind == vector.Interval && !strings.EqualFold(name, "epoch") {
		bind = intervalField(strings.ToLower(name), t)
	}
	if bind == nil {
		return nil, sqlerr.New(sqlerr.Type, "a value of type %s has no field %q", typeName(t), name)
	}
	bound, err := bind(Call{Name: call.Name, Args: call.Args[1:]})
	if err != nil {
		return nil, call.wrongArgument(1, "a date, a timestamp or an interval")
	}
	kernel := bound.Kernel
	bound.Params = append(takes(textType), bound.Params...)
	bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error { return kernel(args[1:], out) }
	return bound, nil
}

// unitNamed returns the interval unit that a field's name stands for.
func unitNamed(name string) (vector.Unit, bool) {
	switch name {
	case "year", "y", "years", "yr", "yrs":
		return vector.Year, true
	case "month", "mon", "mons", "months":
		return vector.Month, true
	case "day", "d", "days", "dayofmonth":
		return vector.Day, true
	case "hour", "h", "hours", "hr", "hrs":
		return vector.Hour, true
	case "minute", "m", "min", "mins", "minutes":
		return vector.Minute, true
	case "second", "s", "sec", "seconds", "secs":
		return vector.Second, true
	}
	return 0, false
}

func timeField(name string) binder {
	if unit, ok := unitNamed(name); ok {
		return [...]binder{
			bindYear, bindMonth, bindDay, ofTime(hourOf), ofTime(minuteOf),
			takes(timestampType).gives(exactSecondType, each1(microsOfMinute)),
		}[unit]
	}
	switch name {
	case "yearofweek", "isoyear":
		return bindISOYear
	case "quarter", "qtr":
		return bindQuarter
	case "week", "w", "weeks":
		return bindISOWeek
	case "dayofweek", "dow":
		return bindDayOfWeek
	case "dayofweek_iso", "dow_iso", "isodow":
		return bindISOWeekday
	case "doy", "dayofyear":
		return bindDayOfYear
	case "millisecond", "milliseconds":
		return ofTime(func(micros int64) int64 { return microsOfMinute(micros) / 1000 })
	case "microsecond", "microseconds":
		return ofTime(microsOfMinute)
	case "epoch":
		return bindEpoch
	}
	return nil
}

func intervalField(name string, t vector.Type) binder {
	unit, ok := unitNamed(name)
	switch {
	case !ok || unit < t.From || unit > t.To:
		return nil
	case unit == vector.Year || unit == vector.Day:
		return takes(t).gives(intType, each1(func(amount int64) int64 { return amount / unit.Length() }))
	case unit == vector.Second:
		return takes(t).gives(exactSecondType, each1(func(amount int64) int64 { return amount % vector.MicrosPerMinute }))
	}
	return takes(t).gives(vector.TinyInt.Type(), each1(func(amount int64) int64 { return amount % (unit - 1).Length() / unit.Length() }))
}
