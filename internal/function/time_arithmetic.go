package function

import (
	"math"

	"github.com/winsql/winsql/internal/vector"
)

// The arithmetic operators on dates, timestamps and intervals. Each returns nil for other types.

var (
	addInRange      = narrowed(checked(addWords, outOfRange))
	subtractInRange = narrowed(checked(subtractWords, outOfRange))
	daysType        = vector.IntervalOf(vector.Day, vector.Day)
)

func addTimes(a, b vector.Type) *Bound {
	if a.Kind == vector.Interval && b.Kind != vector.Interval && b.Kind != vector.Null || b.IsTemporal() && !a.IsTemporal() {
		return swapped(shift(b, a, 1))
	}
	return shift(a, b, 1)
}

func subtractTimes(a, b vector.Type) *Bound {
	loose := func(t vector.Type) bool { return t.Kind == vector.String || t.Kind == vector.Null }
	switch {
	case a.Kind == vector.Date && (b.Kind == vector.Date || loose(b)), loose(a) && b.Kind == vector.Date:
		return checked(subtractDates, outOfRange).bound(daysType, dateType, dateType)
	case (a.IsTemporal() || loose(a)) && b.IsTemporal(), a.Kind == vector.Timestamp && loose(b):
		return subtractInRange.bound(durationType, timestampType, timestampType)
	}
	return shift(a, b, -1)
}

func subtractDates(a, b, out []int64) bool {
	var lost int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		micros, excess := multiplyWord(a[i]-b[i], vector.MicrosPerDay)
		out[i], lost = micros, lost|excess
	}
	return lost != 0
}

// shift binds a + b or a - b, where b is an interval or a number of days.
func shift(a, b vector.Type, sign int64) *Bound {
	words := addInRange
	if sign < 0 {
		words = subtractInRange
	}
	switch {
	case a.Kind == vector.Date && (b.IsInteger() || b.Kind == vector.Null):
		return words.bound(dateType, dateType, intType)
	case a.Kind == vector.Timestamp && b.Kind == vector.Null:
		return words.bound(a, a, durationType)
	case a.Kind == vector.Interval || a.Kind == vector.Null:
		if common, ok := widen(a, b); ok && common.Kind == vector.Interval {
			return words.bound(common, common, common)
		}
		return nil
	case b.Kind != vector.Interval || !a.IsTemporal() && a.Kind != vector.String:
		return nil
	case a.Kind == vector.Date && b.CountsMonths():
		return narrowed(each2(func(days, months int64) int64 { return vector.AddMonths(days, sign*months) })).bound(a, a, b)
	case a.Kind == vector.Date && b.To == vector.Day:
		return narrowed(each2(func(days, micros int64) int64 { return days + sign*(micros/vector.MicrosPerDay) })).bound(a, a, b)
	case b.CountsMonths():
		return perRow(func(r row) (int64, error) { return addMonths(r.word(0), sign*r.word(1)) }).bound(timestampType, timestampType, b)
	}
	return words.bound(timestampType, timestampType, b)
}

var errTimestampOverflow = overflow(timestampType)

func addMonths(micros, months int64) (int64, error) {
	micros, ok := vector.AddMonthsToTimestamp(micros, months)
	return orFail(micros, ok && months == int64(int32(months)), errTimestampOverflow)
}

// swapped returns a function of two arguments with their order reversed.
func swapped(bound *Bound) *Bound {
	if bound != nil {
		kernel := bound.Kernel
		bound.Params[0], bound.Params[1] = bound.Params[1], bound.Params[0]
		bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
			return kernel([]*vector.Vector{args[1], args[0]}, out)
		}
	}
	return bound
}

func multiplyInterval(a, b vector.Type) *Bound {
	if b.Kind == vector.Interval {
		return swapped(scaleInterval(b, a, false))
	}
	return scaleInterval(a, b, false)
}

func divideInterval(a, b vector.Type) *Bound { return scaleInterval(a, b, true) }

// scaleInterval multiplies or divides an interval by a number, rounding half up.
func scaleInterval(interval, number vector.Type, divide bool) *Bound {
	if number = numberBeside(number, doubleType); interval.Kind != vector.Interval || !number.IsNumeric() {
		return nil
	}
	result := durationType
	if interval.CountsMonths() {
		result = monthsType
	}
	if number.IsInteger() && !divide {
		return narrowed(checked(multiplyWords, outOfRange)).bound(result, interval, number)
	}
	scale := func(r row) (vector.Wide, bool) {
		if divide {
			return vector.DivideHalfUp(r.unscaled(0), r.scale(1), r.unscaled(1))
		}
		if product, ok := vector.MultiplyWide(r.unscaled(0), r.unscaled(1)); ok {
			return vector.Rescale(product, r.scale(1), 0)
		}
		product := r.unscaled(0).BigInt()
		return vector.DivideBig(product.Mul(product, r.unscaled(1).BigInt()), 0, vector.BigPow10(r.scale(1)))
	}
	isZero := func(r row) bool { return r.unscaled(1) == vector.Wide{} }
	if number.Kind == vector.Double {
		isZero = func(r row) bool { return r.float(1) == 0 }
		scale = func(r row) (vector.Wide, bool) {
			scaled := float64(r.word(0)) * r.float(1)
			if divide {
				scaled = float64(r.word(0)) / r.float(1)
			}
			word, ok := floatWord(math.Round(scaled))
			return vector.WideOf(word), ok
		}
	}
	return perRow(func(r row) (int64, error) {
		if divide && isZero(r) {
			return 0, errDivideByZero
		}
		scaled, fits := scale(r)
		if amount, ok := vector.Narrow(scaled); fits && ok && inRange(amount, result) {
			return amount, nil
		}
		return 0, overflow(result)
	}).bound(result, interval, number)
}

func intervalQuotient(a, b vector.Type) *Bound {
	if common, ok := widen(a, b); ok && common.Kind == vector.Interval {
		return checked(divideWords, badDivisor).bound(longType, common, common)
	}
	return nil
}
