package analytic

import (
	"math"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func bindByTime(call Call, base offset, bound *Bound) (*Bound, error) {
	if len(call.Order) > 0 {
		return nil, sqlerr.New(sqlerr.Query, "%s by an INTERVAL takes no ORDER BY among its arguments", call.Name)
	}
	call.Name += " by an INTERVAL"
	key, err := call.key("a date or a timestamp", vector.Type.IsTemporal)
	bound.Params[1], bound.UsesKey = call.Args[1].Type, true
	bound.NewEvaluator = func() Evaluator { return &byTime{offset: base, descending: key.Descending} }
	return bound, err
}

// byTime is LAG or LEAD to the row exactly an interval along the order key.
type byTime struct {
	offset
	descending bool
	axis       order.Axis
}

func (e *byTime) Load(job Job) error {
	e.load(job)
	e.axis.Load(job.Key, e.descending)
	if e.ignoreNulls {
		e.loadPresent()
	}
	return nil
}

// target returns the key that a row seeks, if there can be such a key.
func (e *byTime) target(row int, amount int64) (key int64, ok bool) {
	if amount == math.MinInt64 {
		return 0, false
	}
	if e.direction < 0 != e.descending {
		amount = -amount
	}
	key, date := e.job.Key.Words[row], e.job.Key.Type.Kind == vector.Date
	switch {
	case e.job.Args[1].Type.CountsMonths():
		return AddMonths(key, date, amount)
	case date:
		return key + amount/vector.MicrosPerDay, amount%vector.MicrosPerDay == 0
	}
	return key + amount, key+amount < key == (amount < 0)
}

// AddMonths moves a date or a timestamp by months, and reports whether the result can be held.
func AddMonths(key int64, date bool, months int64) (int64, bool) {
	if date {
		return vector.AddMonths(key, months), true
	}
	return vector.AddMonthsToTimestamp(key, months)
}

// monthEnd returns the last day of the month of target, if the row's key is the last day of its own.
func (e *byTime) monthEnd(row int, target int64) (day int64, ok bool) {
	if e.job.Key.Type.Kind != vector.Date || !e.job.Args[1].Type.CountsMonths() {
		return 0, false
	}
	if _, _, next := vector.Civil(e.job.Key.Words[row] + 1); next != 1 {
		return 0, false
	}
	year, month, _ := vector.Civil(target)
	return vector.Days(year, month, vector.DaysInMonth(year, month)), true
}

func (e *byTime) Evaluate(r *Request, out *vector.Vector) error {
	r.rows = memory.Sized(r.rows, r.Hi-r.Lo)
	e.job.Partitions.Each(r.Lo, r.Hi, func(start, end, from, to int) {
		lo, hi := e.axis.NonNull(start, end)
		near := lo
		for row := from; row < to; row++ {
			found := int32(readDefault)
			if amount, ok := e.job.Args[1].At(row); !ok {
				found = readNull
			} else if target, ok := e.target(row, amount); ok && row >= lo && row < hi {
				if found, near = e.find(row, target, lo, hi, near); found == readDefault {
					if target, ok = e.monthEnd(row, target); ok {
						found, _ = e.find(row, target, lo, hi, near)
					}
				}
			}
			r.rows[row-r.Lo] = found
		}
	})
	e.read(r, out)
	return nil
}

// find returns the row with the key target that is nearest to row, and where the search ended.
func (e *byTime) find(row int, target int64, lo, hi, near int) (found int32, _ int) {
	point, own := e.axis.Point(target), e.axis.Points[row]
	if point == own {
		return int32(row), near
	}
	var at int
	if point < own {
		near = e.axis.Seek(lo, hi, near, point+1)
		if at = near - 1; e.ignoreNulls {
			at = e.presentRow(int(e.present.before[near]) - 1)
		}
	} else {
		near = e.axis.Seek(lo, hi, near, point)
		if at = near; e.ignoreNulls {
			at = e.presentRow(int(e.present.before[near]))
		}
	}
	if at < lo || at >= hi || e.axis.Points[at] != point {
		return readDefault, near
	}
	return int32(at), near
}

func (e *byTime) presentRow(number int) int {
	if number < 0 || number >= len(e.present.rows) {
		return -1
	}
	return int(e.present.rows[number])
}

// reach returns a distance on the axis that no row's search goes beyond.
func (e *byTime) reach() (distance float64, ok bool) {
	amount, _ := e.job.Args[1].At(0)
	distance = math.Abs(float64(amount))
	if e.job.Args[1].Type.CountsMonths() {
		distance = (distance + 1) * 31 * vector.MicrosPerDay
	}
	if e.job.Key.Type.Kind == vector.Date {
		distance /= vector.MicrosPerDay
	}
	return distance*1.01 + 1, e.job.Args[1].Constant
}

// seekFrom returns the first row within reach before a row, or that row if its key is null.
func (e *byTime) seekFrom(row int) int {
	reach, ok := e.reach()
	if ok && e.job.Key.IsNull(row) {
		return row
	}
	if point := float64(e.axis.Points[row]) - reach; ok && point > -1<<62 {
		lo, hi := e.axis.NonNull(0, e.job.Len)
		return e.axis.Seek(lo, hi, row, int64(point)-1<<10)
	}
	return 0
}

func (e *byTime) Settled() int      { return e.seekFrom(e.job.Len - 1) }
func (e *byTime) Needs(row int) int { return e.seekFrom(min(row, e.job.Len-1)) }
func (e *byTime) Drop(int)          {}
