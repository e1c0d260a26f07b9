package function

import (
	"math"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Dates and times",
		define("date_trunc(unit, t)", "The start of the year, quarter, month, week, day, hour, minute or second; NULL for another unit.",
			takes(textType, timestampType).gives(timestampType, truncating(0, 1, func(p period, micros int64) (int64, bool) {
				return p.floor(micros), true
			}))).alias("datetrunc"),
		define("trunc(x [, unit])", "The first day of a date's year, quarter, month or week; or a number cut to some digits.", bindTrunc),
		define("time_bucket(width, t)", "The start of the interval-wide bucket that holds t; weeks start on Monday.", bindTimeBucket),
		define("timestampadd(unit, n, t)", "The timestamp n units, such as MONTH or HOUR, later.", bindTimestampAdd),
		define("timestampdiff(unit, start, end)", "The whole units from start to end.", bindTimestampDiff).alias("timediff"),
	)
}

// period is a length of time: a number of months, or else of microseconds.
type period struct{ months, micros int64 }

var periods = map[string]period{
	"year": {months: 12}, "yyyy": {months: 12}, "yy": {months: 12}, "quarter": {months: 3},
	"month": {months: 1}, "mm": {months: 1}, "mon": {months: 1}, "week": {micros: 7 * vector.MicrosPerDay},
	"day": {micros: vector.MicrosPerDay}, "dd": {micros: vector.MicrosPerDay}, "dayofyear": {micros: vector.MicrosPerDay},
	"hour": {micros: vector.MicrosPerHour}, "minute": {micros: vector.MicrosPerMinute},
	"second": {micros: vector.MicrosPerSecond}, "millisecond": {micros: 1000}, "microsecond": {micros: 1},
}

func periodNamed(name string) (period, bool) {
	p, ok := periods[strings.TrimSuffix(strings.ToLower(name), "s")]
	return p, ok
}

// floor returns the start of the period that holds a timestamp. Periods are counted from
// January 2000, or from its first Monday.
func (p period) floor(micros int64) int64 {
	if p.months == 0 {
		const monday = 10959 * vector.MicrosPerDay
		return micros - vector.FloorMod(micros-monday, p.micros)
	}
	days := dateOf(micros)
	year, month, day := vector.Civil(days)
	if p.months == 1 {
		return (days - int64(day) + 1) * vector.MicrosPerDay
	}
	months := int64(year*12 + month - 1)
	months -= vector.FloorMod(months-2000*12, p.months)
	return vector.Days(int(vector.FloorDiv(months, 12)), int(vector.FloorMod(months, 12))+1, 1) * vector.MicrosPerDay
}

// truncating is the code for a function of a unit's name and a time.
//
//go:noinline
func truncating(unit, time int, f func(period, int64) (int64, bool)) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		var name string
		var p period
		var known bool
		for i, word := range args[time].Words {
			if out.IsNull(i) {
				continue
			}
			if args[unit].Texts[i] != name {
				name = args[unit].Texts[i]
				p, known = periodNamed(name)
			}
			ok := known
			if ok {
				out.Words[i], ok = f(p, word)
			}
			if !ok {
				out.SetNull(i)
			}
		}
	})
}

func bindTrunc(call Call) (*Bound, error) {
	if call.Args[0].Type.IsNumeric() {
		return bindRound(towardZero)(call)
	}
	if len(call.Args) == 1 {
		return nil, call.wrongArgument(0, "a number, unless a unit follows")
	}
	return takes(dateType, textType).bind(call, dateType, truncating(1, 0, func(p period, days int64) (int64, bool) {
		micros, ok := vector.MakeTimestamp(days, 0)
		return dateOf(p.floor(micros)), ok && (p.months > 0 || p.micros > vector.MicrosPerDay)
	}))
}

func bindTimeBucket(call Call) (*Bound, error) {
	width, result := call.Args[0].Type, timestampType
	if width.Kind != vector.Interval {
		return nil, call.wrongArgument(0, "an interval")
	}
	if call.Args[1].Type.Kind == vector.Date {
		result = dateType
	}
	return takes(width, timestampType).bind(call, result, perRow(func(r row) (int64, error) {
		p := period{micros: r.word(0)}
		if r.word(0) <= 0 {
			return 0, invalid("the width of a time bucket must be positive")
		} else if width.CountsMonths() {
			p = period{months: r.word(0)}
		}
		if result.Kind == vector.Date {
			return dateOf(p.floor(r.word(1))), nil
		}
		return p.floor(r.word(1)), nil
	}))
}

// withPeriod binds a function whose first argument is the constant name of a unit.
func withPeriod(params parameters, result vector.Type, f func(period, row) (int64, error)) binder {
	return func(call Call) (*Bound, error) {
		name, err := call.name(0)
		if err != nil {
			return nil, err
		}
		p, ok := periodNamed(name)
		if !ok {
			return nil, sqlerr.New(sqlerr.Type, "%s has no unit %q", call.Name, name).
				WithHint("use YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND")
		}
		return params.bind(call, result, perRow(func(r row) (int64, error) { return f(p, r) }))
	}
}

var bindTimestampAdd = withPeriod(takes(textType, longType, timestampType), timestampType, func(p period, r row) (int64, error) {
	amount, excess := multiplyWord(r.word(1), p.months+p.micros)
	if excess == 0 && p.months > 0 {
		return addMonths(r.word(2), amount)
	}
	sum := r.word(2) + amount
	return orFail(sum, excess == 0 && sum > r.word(2) == (amount > 0), errTimestampOverflow)
})

var bindTimestampDiff = withPeriod(takes(textType, timestampType), longType, func(p period, r row) (int64, error) {
	start, end := r.word(1), r.word(2)
	if p.months > 0 {
		return wholeMonths(start, end) / p.months, nil
	}
	return orFail((end-start)/p.micros, end-start > 0 == (end > start) && end-start != math.MinInt64, errLongOverflow)
})

// wholeMonths counts the complete months from start to end.
func wholeMonths(start, end int64) int64 {
	split := func(micros int64) (months, within int64) {
		year, month, day := vector.Civil(dateOf(micros))
		return int64(year*12 + month), int64(day)*vector.MicrosPerDay + timeOfDay(micros)
	}
	startMonths, startWithin := split(start)
	endMonths, endWithin := split(end)
	months := endMonths - startMonths
	return months - vector.Bit(months > 0 && endWithin < startWithin) + vector.Bit(months < 0 && endWithin > startWithin)
}
