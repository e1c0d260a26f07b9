package aggregate

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("entropy(x)", "The Shannon entropy of the values, in bits; 0 if there are none.", 1, 1, func(call Call) (*Bound, error) {
		return holistic{
			byValue: true, distinct: call.Distinct,
			newTally: func(e *holisticEvaluator) tally { return &entropyTally{evaluator: e} },
		}.bind(&Bound{Params: call.types(), Result: vector.Double.Type()}), nil
	})
}

// entropyTally uses that n values have the entropy (n log n - sum of c log c) / n, where c is the count
// of each. The sum is in fixed point, so rows that have left the frame leave no rounding behind.
type entropyTally struct {
	evaluator *holisticEvaluator
	counts    []int32
	size      int32
	sum       vector.Wide
	results   []float64
}

// countLog returns c log c with 64 bits after the point, which hold every bit of the float.
func countLog(c int32) vector.Wide {
	if c < 2 {
		return vector.Wide{}
	}
	whole, fraction := math.Modf(float64(c) * math.Log2(float64(c)))
	return decimal128.New(int64(whole), uint64(fraction*0x1p64))
}

func (t *entropyTally) reset() {
	t.counts, t.size, t.sum = memory.Sized(t.counts, len(t.evaluator.rows)), 0, vector.Wide{}
	clear(t.counts)
}

func (t *entropyTally) add(slots []int32)    { t.count(slots, 1) }
func (t *entropyTally) remove(slots []int32) { t.count(slots, -1) }

func (t *entropyTally) count(slots []int32, step int32) {
	t.size += int32(len(slots)) * step
	for _, slot := range slots {
		t.sum = t.sum.Sub(countLog(t.counts[slot])).Add(countLog(t.counts[slot] + step))
		t.counts[slot] += step
	}
}

func (t *entropyTally) emit() error {
	total := countLog(t.size).Sub(t.sum)
	t.results = append(t.results, (float64(total.HighBits())+float64(total.LowBits())/0x1p64)/float64(max(t.size, 1)))
	return nil
}

func (t *entropyTally) flush(result vector.Type, out *vector.Vector) error {
	out.Reset(result, len(t.results))
	copy(out.Floats(), t.results)
	t.results = t.results[:0]
	return nil
}
