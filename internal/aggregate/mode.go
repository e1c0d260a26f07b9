package aggregate

import (
	"math"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("mode(x)", "The most frequent value; of several, the least, or the first in the order of WITHIN GROUP.", 0, 2, bindMode)
}

func bindMode(call Call) (*Bound, error) {
	h := holistic{byValue: true, distinct: call.Distinct, subject: firstArgument, newTally: func(e *holisticEvaluator) tally { return &modeTally{evaluator: e} }}
	bound := &Bound{Params: call.types()}
	switch {
	case len(call.Args) > 0 && len(call.Order) == 0:
		bound.Result = call.Args[0].Type
	case len(call.Args) == 0 && len(call.Order) == 1:
		h.subject, h.order, bound.Result = orderKey, call.Order, call.Order[0].Type
	default:
		return nil, sqlerr.New(sqlerr.Query, "mode takes either an argument or WITHIN GROUP (ORDER BY x) with one key")
	}
	return h.bind(bound), nil
}

// modeTally keeps a tournament of the slots. A score is a count above the inverted slot, so that the
// greatest score is the most frequent and then the first value.
type modeTally struct {
	evaluator *holisticEvaluator
	scores    []int64 // node i has children 2i and 2i+1; the second half are the slots
	rows      []int32
}

func (t *modeTally) reset() {
	t.scores = memory.Sized(t.scores, 2*len(t.evaluator.rows)+2)
	clear(t.scores)
}

func (t *modeTally) add(slots []int32)    { t.count(slots, 1<<32) }
func (t *modeTally) remove(slots []int32) { t.count(slots, -1<<32) }

func (t *modeTally) count(slots []int32, step int64) {
	for _, slot := range slots {
		node := len(t.scores)/2 + int(slot)
		t.scores[node] = (t.scores[node] + step) | int64(math.MaxInt32-slot)
		for ; node > 1; node /= 2 {
			best := max(t.scores[node], t.scores[node^1])
			if t.scores[node/2] == best {
				break
			}
			t.scores[node/2] = best
		}
	}
}

func (t *modeTally) emit() error {
	row := int32(-1)
	if best := t.scores[1]; best>>32 > 0 {
		row = t.evaluator.rows[math.MaxInt32-int32(best)]
	}
	t.rows = append(t.rows, row)
	return nil
}

func (t *modeTally) flush(_ vector.Type, out *vector.Vector) error {
	out.Gather(t.evaluator.arguments()[0], t.rows)
	t.rows = t.rows[:0]
	return nil
}
