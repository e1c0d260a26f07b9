package function

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Making and moving dates and timestamps. Their fields are in date_part.go, whole units in
// date_unit.go, and their text in date_text.go.

func init() {
	register("Dates and times",
		define("current_timestamp()", "When the statement started.", now(timestampType)).alias("now", "localtimestamp"),
		define("current_date()", "The date, in UTC, on which the statement started.", now(dateType)).alias("curdate", "today"),
		define("current_timezone()", "The session's time zone, which is always UTC.", takes().gives(textType, constantCode(vector.StringValue("UTC")))),
		define("make_date(year, month, day)", "A date from its fields.", takes(intType).gives(dateType, perRow(makeDate))),
		define("make_timestamp(year, month, day, hour, minute, second [, zone])", "A timestamp from its fields.", bindMakeTimestamp).
			alias("make_timestamp_ltz", "make_timestamp_ntz"),
		define("try_make_timestamp(year, month, day, hour, minute, second [, zone])", "The same, or NULL if there is no such time.", tolerant(bindMakeTimestamp)),
		define("make_ym_interval([years, months])", "An interval of years and months.", makeInterval(monthsType, monthFields...)),
		define("make_dt_interval([days, hours, minutes, seconds])", "An interval of days and time.", makeInterval(durationType, timeFields...)),
		define("make_interval([years, months, weeks, days, hours, minutes, seconds])",
			"An interval of years and months, or of the other fields; those of the other kind must be the literal 0.", bindMakeInterval),
		define("to_years(n)", "An interval of n years.", intervalOf(vector.Year)),
		define("to_months(n)", "An interval of n months.", intervalOf(vector.Month)),
		define("to_days(n)", "An interval of n days.", intervalOf(vector.Day)),
		define("to_hours(n)", "An interval of n hours.", intervalOf(vector.Hour)),
		define("to_minutes(n)", "An interval of n minutes.", intervalOf(vector.Minute)),
		define("to_seconds(n)", "An interval of n seconds.", intervalOf(vector.Second)),
		define("date_add(date, days [, t])", "The date some days later, or date + an interval. With three arguments it is timestampadd.",
			byCount(2, byKind(1, vector.Interval, addition.bind, takes(dateType, intType).gives(dateType, addInRange)), bindTimestampAdd)).alias("dateadd"),
		define("date_sub(date, days)", "The date some days earlier, or date - an interval.",
			byKind(1, vector.Interval, subtraction.bind, takes(dateType, intType).gives(dateType, subtractInRange))),
		define("datediff(end, start [, t])", "The days from start to end. With three arguments it is timestampdiff.",
			byCount(2, takes(dateType).gives(intType, subtractInRange), bindTimestampDiff)).alias("date_diff"),
		define("add_months(date, n)", "The date n months later, or that month's last day.",
			takes(dateType, intType).gives(dateType, narrowed(each2(vector.AddMonths)))),
		define("months_between(end, start [, round])", "The months from start to end, with a fraction in 31sts, rounded to 8 digits.",
			takes(timestampType, timestampType, boolType).gives(doubleType, perRow(monthsBetween).total())),
		define("last_day(date)", "The last day of the month.", takes(dateType).gives(dateType, each1(func(days int64) int64 {
			year, month, day := vector.Civil(days)
			return days + int64(vector.DaysInMonth(year, month)-day)
		}))),
		define("next_day(date, weekday)", "The first later date that is a weekday such as 'Mon'.", takes(dateType, textType).gives(dateType, perRow(nextDay))),
		define("unix_date(date)", "The days since 1970-01-01.", takes(dateType).gives(intType, identity)),
		define("date_from_unix_date(days)", "The date that many days after 1970-01-01.", takes(intType).gives(dateType, identity)),
		define("unix_seconds(t)", "The whole seconds since 1970.", sinceEpoch(vector.MicrosPerSecond)),
		define("unix_millis(t)", "The whole milliseconds since 1970.", sinceEpoch(1000)),
		define("unix_micros(t)", "The microseconds since 1970.", sinceEpoch(1)).alias("epoch_us"),
		define("epoch(x)", "The seconds, with their fraction, since 1970 or in an interval.", bindEpoch),
		define("epoch_ms(x)", "unix_millis of a timestamp, or timestamp_millis of a number.", func(call Call) (*Bound, error) {
			if call.Args[0].Type.IsNumeric() {
				return afterEpoch(1000)(call)
			}
			return sinceEpoch(1000)(call)
		}),
		define("timestamp_seconds(n)", "The timestamp n seconds after 1970.", func(call Call) (*Bound, error) {
			if t := numberBeside(call.Args[0].Type, doubleType); t.IsNumeric() {
				return Cast(t, timestampType, false)
			}
			return nil, call.wrongArgument(0, "a number")
		}),
		define("timestamp_millis(n)", "The timestamp n milliseconds after 1970.", afterEpoch(1000)),
		define("timestamp_micros(n)", "The timestamp n microseconds after 1970.", afterEpoch(1)),
		define("from_utc_timestamp(t, zone)", "What the clocks of a zone show at the UTC time t.", inZone(toLocal)),
		define("to_utc_timestamp(t, zone)", "The UTC time at which the clocks of a zone show t.", inZone(vector.Zone.Instant)),
		define("convert_timezone(a, b [, t])", "(from, to, t) or (to, t): what one zone's clocks show when another's, or UTC's, show t.", byCount(2,
			takes(textType, timestampType).givesFresh(timestampType, convertZone),
			takes(textType, textType, timestampType).givesFresh(timestampType, convertZone))),
	)
}

// secondsType is how a number of seconds with a fraction is passed: its unscaled value is microseconds.
var secondsType = vector.DecimalOf(18, 6)

func now(t vector.Type) binder {
	return func(call Call) (*Bound, error) {
		value, err := CastValue(vector.WordValue(timestampType, call.Now().UnixMicro()), t)
		return constantCode(value).bound(t), err
	}
}

func makeDate(r row) (int64, error) {
	if days, ok := vector.MakeDate(r.int(0), r.int(1), r.int(2)); ok {
		return days, nil
	}
	return 0, invalid("invalid date: year %d has no month %d with a day %d", r.int(0), r.int(1), r.int(2))
}

var bindMakeTimestamp = takes(intType, intType, intType, intType, intType, secondsType, textType).gives(timestampType, perRow(func(r row) (int64, error) {
	days, err := makeDate(r)
	if err != nil {
		return 0, err
	}
	hour, minute, micros := r.word(3), r.word(4), r.word(5)
	if min(hour, minute, micros) < 0 || hour > 23 || minute > 59 || micros > vector.MicrosPerMinute {
		return 0, invalid("invalid time: there is no hour %d with minute %d and second %s", hour, minute, r.args[5].Value(r.i))
	}
	zone, err := zoneNamed(r.textOr(6, "Z"))
	local, ok := vector.MakeTimestamp(days, hour*vector.MicrosPerHour+minute*vector.MicrosPerMinute+micros)
	if err != nil {
		return 0, err
	}
	return orFail(zone.Instant(local), ok, errTimestampOverflow)
}))

// The amount that 1 stands for in each argument of a function that makes an interval.
var (
	monthFields = []int64{12, 1}
	timeFields  = []int64{vector.MicrosPerDay, vector.MicrosPerHour, vector.MicrosPerMinute, 1}
)

func bindMakeInterval(call Call) (*Bound, error) {
	counts := func(arg Arg) bool { return arg.Literal == nil || arg.Literal.String() != "0" }
	switch split := min(len(call.Args), 2); {
	case !slices.ContainsFunc(call.Args[:split], counts):
		t := durationType
		if len(call.Args) <= 4 {
			t = daysType // so that a date plus it stays a date
		}
		return makeInterval(t, append([]int64{0, 0, 7 * vector.MicrosPerDay}, timeFields...)...)(call)
	case !slices.ContainsFunc(call.Args[split:], counts):
		return makeInterval(monthsType, slices.Concat(monthFields, make([]int64, 5))...)(call)
	}
	return nil, sqlerr.New(sqlerr.Unsupported, "an interval cannot hold both months and days").
		WithHint("add make_ym_interval and make_dt_interval one after the other")
}

func makeInterval(t vector.Type, fields ...int64) binder {
	params := slices.Repeat(takes(intType), len(fields))
	if !t.CountsMonths() {
		params[len(params)-1] = secondsType
	}
	return params.gives(t, perRow(func(r row) (int64, error) {
		var total vector.Wide
		for arg := range r.args {
			part, _ := vector.MultiplyWide(r.unscaled(arg), vector.WideOf(fields[arg])) // two words always fit
			total = total.Add(part)
		}
		if amount, ok := vector.Narrow(total); ok && inRange(amount, t) {
			return amount, nil
		}
		return 0, overflow(t)
	}))
}

func intervalOf(unit vector.Unit) binder {
	return func(call Call) (*Bound, error) {
		t := call.Args[0].Type
		if t.Kind == vector.Double {
			t = secondsType
		}
		return Cast(t, vector.IntervalOf(unit, unit), false)
	}
}

func monthsBetween(r row) (float64, error) {
	endYear, endMonth, endDay := vector.Civil(dateOf(r.word(0)))
	year, month, day := vector.Civil(dateOf(r.word(1)))
	months := float64((endYear-year)*12 + endMonth - month)
	if day == endDay || day == vector.DaysInMonth(year, month) && endDay == vector.DaysInMonth(endYear, endMonth) {
		return months, nil
	}
	const secondsPerDay = vector.MicrosPerDay / vector.MicrosPerSecond
	seconds := int64(endDay-day)*secondsPerDay + timeOfDay(r.word(0))/vector.MicrosPerSecond - timeOfDay(r.word(1))/vector.MicrosPerSecond
	if months += float64(seconds) / (31 * secondsPerDay); r.intOr(2, 1) == 1 {
		months = math.Floor(months*1e8+0.5) / 1e8
	}
	return months, nil
}

func timeOfDay(micros int64) int64 { return vector.FloorMod(micros, vector.MicrosPerDay) }

// weekday counts from Monday as 0.
func weekday(days int64) int64 { return vector.FloorMod(days+3, 7) }

// weekdayName returns the name of a day, counting from Monday as 0.
func weekdayName(day int64) string { return time.Weekday((day + 1) % 7).String() }

func nextDay(r row) (int64, error) {
	for ahead := range int64(7) {
		name := weekdayName(weekday(r.word(0) + 1 + ahead))
		if slices.ContainsFunc([]string{name, name[:3], name[:2]}, func(name string) bool { return strings.EqualFold(name, r.text(1)) }) {
			return r.word(0) + 1 + ahead, nil
		}
	}
	return 0, invalid("%.80q is not a day of the week", r.text(1))
}

func sinceEpoch(unit int64) binder {
	return takes(timestampType).gives(longType, each1(func(micros int64) int64 { return vector.FloorDiv(micros, unit) }))
}

//go:noinline
func afterEpoch(unit int64) binder {
	return takes(longType).gives(timestampType, perRow(func(r row) (int64, error) {
		micros, excess := multiplyWord(r.word(0), unit)
		return orFail(micros, excess == 0, errTimestampOverflow)
	}))
}

var bindEpoch = byKind(0, vector.Interval,
	takes(durationType).gives(doubleType, each1(secondsOf)), takes(timestampType).gives(doubleType, each1(secondsOf)))

func zoneNamed(name string) (vector.Zone, error) {
	zone, ok := vector.ParseZone(name)
	if !ok {
		return zone, invalid("unknown time zone %.80q", name).WithHint("give a region such as 'Europe/Berlin' or an offset such as '+02:00'")
	}
	return zone, nil
}

func toLocal(zone vector.Zone, instant int64) int64 { return instant + zone.Offset(instant) }

//go:noinline
func inZone(f func(vector.Zone, int64) int64) binder {
	return takes(timestampType, textType).givesFresh(timestampType, func() code {
		lookup := remember(zoneNamed)
		return perRow(func(r row) (int64, error) {
			zone, err := lookup(r.text(1))
			return f(zone, r.word(0)), err
		})
	})
}

func convertZone() code {
	source, target := remember(zoneNamed), remember(zoneNamed)
	return perRow(func(r row) (_ int64, err error) {
		var from vector.Zone
		last := len(r.args) - 1
		if last == 2 {
			if from, err = source(r.text(0)); err != nil {
				return 0, err
			}
		}
		to, err := target(r.text(last - 1))
		return toLocal(to, from.Instant(r.word(last))), err
	})
}
