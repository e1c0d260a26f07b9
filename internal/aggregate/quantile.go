package aggregate

import (
	"fmt"
	"math"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("median(x)", "The middle value, or the mean of the middle two.", 1, 1, quantile{interpolate: true}.bind)
	declare("percentile(x, fraction)", "The interpolated quantile, or an array of them for an array of fractions.",
		2, 2, quantile{interpolate: true}.bind, "quantile_cont")
	declare("percentile_cont(fraction) WITHIN GROUP (ORDER BY x)", "The interpolated quantile.", 1, 2, quantile{interpolate: true, fractional: true}.bind)
	declare("percentile_disc(fraction) WITHIN GROUP (ORDER BY x)", "The first value that reaches the fraction; a number becomes a DOUBLE.",
		1, 2, quantile{fractional: true}.bind)
	declare("percentile_approx(x, fraction [, accuracy])", "The first value that reaches the fraction, in its own type; here it is exact.",
		2, 3, quantile{ownType: true}.bind, "approx_percentile", "quantile_disc", "quantile", "approx_quantile")
}

type quantile struct {
	interpolate bool
	fractional  bool // a single argument is the fraction
	ownType     bool // numbers do not become DOUBLE

	fractions []float64
	many      bool // the result is an array
	element   vector.Type
}

func (q quantile) bind(call Call) (*Bound, error) {
	params := call.types()
	h := holistic{sorted: true, byValue: call.Distinct, distinct: call.Distinct, subject: firstArgument}
	input, fraction := params[0], 1
	switch {
	case q.fractional && len(params) == 1 && len(call.Order) != 1:
		return nil, sqlerr.New(sqlerr.Query, "%s needs WITHIN GROUP (ORDER BY x) with one key", call.Name)
	case q.fractional && len(params) == 1:
		h.subject, h.order, input, fraction = orderKey, call.Order, call.Order[0].Type, 0
	case call.WithinGroup:
		return nil, sqlerr.New(sqlerr.Query, "%s takes no WITHIN GROUP", call.Name).WithHint("use percentile_cont or percentile_disc")
	case input.Kind == vector.String && !q.ownType:
		input, params[0] = vector.Double.Type(), vector.Double.Type()
	}
	if err := q.readFractions(call, fraction); err != nil {
		return nil, err
	}
	switch q.element = input; {
	case q.ownType:
	case input.IsNumeric() || input.Kind == vector.Null:
		q.element = vector.Double.Type()
	case !q.interpolate:
	case input.IsTemporal():
		q.element = vector.Timestamp.Type()
	case input.CountsMonths():
		q.element = vector.IntervalOf(vector.Year, vector.Month)
	case input.Kind == vector.Interval:
		q.element = vector.IntervalOf(vector.Day, vector.Second)
	default:
		return nil, call.wrongType("a number, a time or an interval", input)
	}
	bound := &Bound{Name: fmt.Sprint(q.fractions), Params: params, Result: q.element}
	if q.many {
		bound.Result = vector.ArrayOf(q.element)
	}
	h.newTally = func(e *holisticEvaluator) tally {
		return &quantileTally{quantile: &q, evaluator: e, marks: make([]mark, len(q.fractions))}
	}
	ranking := h.bind(bound).NewEvaluator
	if !call.Distinct && len(q.fractions) <= maxSelected {
		bound.NewEvaluator = func() Evaluator { return &selectingEvaluator{Evaluator: ranking(), quantile: &q, holistic: h} }
	}
	return bound, nil
}

// places returns the numbers, from zero, of the values around a quantile of size values.
func (q *quantile) places(fraction float64, size int32) between {
	if !q.interpolate {
		lower := max(0, int32(math.Ceil(fraction*float64(size)))-1)
		return between{lower, lower, 0}
	}
	position := fraction * float64(size-1)
	weight := position - float64(int32(position))
	return between{int32(position), int32(position) + int32(vector.Bit(weight > 0)), weight}
}

func (q *quantile) readFractions(call Call, arg int) error {
	if arg >= len(call.Args) {
		q.fractions = []float64{0.5}
		return nil
	}
	value, err := call.constant(arg, "fraction")
	if err != nil {
		return err
	}
	items := []vector.Value{value}
	if q.many = value.Type.Kind == vector.Array && !value.Null; q.many {
		items = value.Items
	}
	for _, item := range items {
		fraction := math.NaN()
		if !item.Null && readsAsNumber(item.Type) {
			converted, err := function.CastValue(item, vector.Double.Type())
			if err != nil {
				return err
			}
			fraction = converted.Float()
		}
		if !(fraction >= 0 && fraction <= 1) {
			return sqlerr.New(sqlerr.Type, "the fraction of %s must be a number from 0 to 1", call.Name)
		}
		q.fractions = append(q.fractions, fraction)
	}
	return nil
}

// mark is a place among the slots, with the number of present slots below it. A quantile moves by at
// most one member for each entry or exit, so keeping a mark at it costs O(1) a row.
type mark struct{ at, below int32 }

// seek moves the mark to the member with k below it, and returns that.
func (m *mark) seek(set *slotSet, k int32) int32 {
	at, below := m.at, m.below
	if below <= k {
		for at = set.next(at); below < k; below++ {
			at = set.next(at + 1)
		}
	}
	for ; below > k; below-- {
		at = set.previous(at)
	}
	m.at, m.below = at, below
	return at
}

// between is the slots around a quantile, which are -1 if there is none, and how far it is from the lower.
type between struct {
	lower, upper int32
	weight       float64
}

type quantileTally struct {
	*quantile
	evaluator *holisticEvaluator
	set       slotSet
	marks     []mark

	found        []between // for each result and fraction
	lower, upper []int32
	empty        []bool // for each result that is an array

	uppers, gathered, converted vector.Vector
}

func (t *quantileTally) reset() {
	t.set.reset(len(t.evaluator.rows))
	clear(t.marks)
}

func (t *quantileTally) add(slots []int32) {
	t.set.add(slots)
	t.shift(slots, 1)
}

func (t *quantileTally) remove(slots []int32) {
	t.set.remove(slots)
	t.shift(slots, -1)
}

func (t *quantileTally) shift(slots []int32, step int32) {
	for m := range t.marks {
		mark := &t.marks[m]
		for _, slot := range slots {
			mark.below += step & ((slot - mark.at) >> 31)
		}
	}
}

func (t *quantileTally) emit() error {
	size := t.set.size
	if t.many {
		t.empty = append(t.empty, size == 0)
	}
	for m, fraction := range t.fractions {
		found := between{-1, -1, 0}
		if size > 0 {
			places := t.places(fraction, size)
			slot := t.marks[m].seek(&t.set, places.lower)
			if found = (between{slot, slot, places.weight}); places.weight > 0 {
				found.upper = t.set.next(slot + 1)
			}
		}
		t.found = append(t.found, found)
	}
	return nil
}

func (t *quantileTally) flush(result vector.Type, out *vector.Vector) error {
	quantiles := out
	if t.many {
		out.Reset(result, len(t.empty))
		quantiles = out.Elements()
		for i, empty := range t.empty {
			if out.SetSpan(i, i*len(t.fractions), (i+1)*len(t.fractions)); empty {
				out.SetNull(i)
			}
		}
	}
	t.lower, t.upper = memory.Sized(t.lower, len(t.found)), memory.Sized(t.upper, len(t.found))
	for i, found := range t.found {
		if t.lower[i], t.upper[i] = -1, -1; found.lower >= 0 {
			t.lower[i], t.upper[i] = t.evaluator.rows[found.lower], t.evaluator.rows[found.upper]
		}
	}
	err := t.read(t.lower, quantiles)
	if t.interpolate && err == nil {
		if err = t.read(t.upper, &t.uppers); err == nil {
			interpolate(quantiles, &t.uppers, t.found)
		}
	}
	t.found, t.empty = t.found[:0], t.empty[:0]
	return err
}

// read sets out to the values of rows, as the type of the result.
func (t *quantileTally) read(rows []int32, out *vector.Vector) error {
	values := t.evaluator.arguments()[0]
	if values.Type.Equal(t.element) {
		out.Gather(values, rows)
		return nil
	}
	t.gathered.Gather(values, rows)
	converted, err := function.Convert(&t.gathered, t.element, &t.converted)
	if err == nil {
		out.Reset(t.element, 0)
		out.Append(converted, 0, len(rows))
	}
	return err
}

func interpolate(lower, upper *vector.Vector, found []between) {
	lows, highs := lower.Floats(), upper.Floats()
	for i := range found {
		switch weight := found[i].weight; {
		case weight == 0 || lower.Words[i] == upper.Words[i]:
		case lower.Type.Kind == vector.Double:
			lows[i] = float64((1-weight)*lows[i]) + float64(weight*highs[i])
		default:
			lower.Words[i] += int64(math.Round(weight * (float64(upper.Words[i]) - float64(lower.Words[i]))))
		}
	}
}
