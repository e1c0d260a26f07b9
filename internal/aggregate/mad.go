package aggregate

import (
	"math"
	"math/bits"
	"sort"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("mad(x)", "The median distance from the median: a DOUBLE for numbers, an interval for times.", 1, 1, bindMAD)
}

func bindMAD(call Call) (*Bound, error) {
	input, result := vector.Double.Type(), vector.Double.Type()
	if t := call.Args[0].Type; t.IsTemporal() {
		input, result = vector.Timestamp.Type(), vector.IntervalOf(vector.Day, vector.Second)
	} else if !readsAsNumber(t) {
		return nil, call.wrongType("a number or a time", t)
	}
	return holistic{
		byValue: true, distinct: call.Distinct,
		newTally: func(e *holisticEvaluator) tally { return &madTally{evaluator: e} },
	}.bind(&Bound{Params: []vector.Type{input}, Result: result}), nil
}

// madTally counts the slots in a Fenwick tree, which finds the value of any rank in O(log n). The
// values nearest to the median have consecutive ranks, so a binary search finds them, and no distances
// need sorting when the median moves.
type madTally struct {
	evaluator *holisticEvaluator
	counts    []int32 // node i counts the i&-i slots below i
	size      int
	results   []float64
	empty     []int // places in results
}

func (t *madTally) reset() {
	t.counts, t.size = memory.Sized(t.counts, len(t.evaluator.rows)+1), 0
	clear(t.counts)
}

func (t *madTally) add(slots []int32)    { t.count(slots, 1) }
func (t *madTally) remove(slots []int32) { t.count(slots, -1) }

func (t *madTally) count(slots []int32, step int32) {
	t.size += len(slots) * int(step)
	for _, slot := range slots {
		for node := int(slot) + 1; node < len(t.counts); node += node & -node {
			t.counts[node] += step
		}
	}
}

// value returns the value that has k others below it.
func (t *madTally) value(k int) float64 {
	slot := 0
	for step := 1 << (bits.Len(uint(len(t.counts))) - 1); step > 0; step /= 2 {
		if node := slot + step; node < len(t.counts) && int(t.counts[node]) <= k {
			slot, k = node, k-int(t.counts[node])
		}
	}
	values, row := t.evaluator.job.Args[0], t.evaluator.rows[slot]
	if values.Type.Kind == vector.Double {
		return values.Floats()[row]
	}
	return float64(values.Words[row])
}

// distance returns the distance from centre that has k others below it. NaN is the greatest.
func (t *madTally) distance(centre float64, k int) float64 {
	starts := t.size - k
	start := sort.Search(starts, func(i int) bool { return !(t.value(i+k)-centre < centre-t.value(i)) })
	above := math.NaN()
	if start < starts {
		above = t.value(start+k) - centre
	}
	if start > 0 {
		if below := centre - t.value(start-1); !(above <= below) {
			return below
		}
	}
	return above
}

// middle returns the median of size values, given the value of each rank.
func middle(size int, ranked func(int) float64) float64 {
	if size%2 == 1 {
		return ranked(size / 2)
	}
	return ranked(size/2-1)/2 + ranked(size/2)/2
}

func (t *madTally) emit() error {
	if t.size == 0 {
		t.empty, t.results = append(t.empty, len(t.results)), append(t.results, 0)
		return nil
	}
	result := math.NaN()
	if centre := middle(t.size, t.value); !math.IsInf(centre, 0) {
		result = middle(t.size, func(k int) float64 { return t.distance(centre, k) })
	}
	t.results = append(t.results, result)
	return nil
}

func (t *madTally) flush(result vector.Type, out *vector.Vector) error {
	if out.Reset(result, len(t.results)); result.Kind == vector.Double {
		copy(out.Floats(), t.results)
	} else {
		for i, micros := range t.results {
			out.Words[i] = int64(math.Round(micros))
		}
	}
	for _, i := range t.empty {
		out.SetNull(i)
	}
	t.results, t.empty = t.results[:0], t.empty[:0]
	return nil
}
