package aggregate

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("count(* | x, ...)", "The number of rows, or of rows where no argument is null.", 0, function.Variadic, bindCount)
	declare("count_if(condition)", "The number of rows where the condition is true.", 1, 1, bindCountIf, "countif")
	declare("regr_count(y, x)", "The number of rows where neither is null.", 2, 2, bindCount)
	declare("approx_count_distinct(x [, error])", "The number of distinct values; here it is exact.", 1, 2,
		func(call Call) (*Bound, error) { return countDistinct(call, firstArgument), nil })
}

func addCounts(a, b int64) int64 { return a + b }

var counting = Merger[int64]{
	addCounts,
	func(total int64, states []int64) int64 { return folding(addCounts)(total, states) },
	func(totals []int64, groups []int32, states []int64) { scattering(addCounts)(totals, groups, states) },
	func(w *slider[int64], starts, ends []int32, out []int64) { sliding(addCounts)(w, starts, ends, out) },
}

func finishWords(states []int64, out *vector.Vector) error {
	copy(out.Words, states)
	return nil
}

func bindCount(call Call) (*Bound, error) {
	if call.Distinct {
		return countDistinct(call, allArguments), nil
	}
	return Monoid[int64]{
		Lift: func(_ Rows, _ int, states []int64) {
			states[0] = 1
			for filled := 1; filled < len(states); filled *= 2 {
				copy(states[filled:], states[:filled])
			}
		},
		Merge: counting, Total: func(rows Rows) int64 { return int64(rows.Len) }, Finish: finishWords,
	}.Bind(call, call.types(), vector.BigInt.Type()), nil
}

func bindCountIf(call Call) (*Bound, error) {
	params, err := call.boolean()
	return Monoid[int64]{
		Lift:  func(rows Rows, lo int, states []int64) { copy(states, rows.Args[0].Words[lo:]) },
		Merge: counting, Finish: finishWords,
	}.Bind(call, params, vector.BigInt.Type()), err
}

func (c Call) boolean() ([]vector.Type, error) {
	if t := c.Args[0].Type; t.Kind != vector.Boolean && t.Kind != vector.Null && t.Kind != vector.String {
		return nil, c.wrongType("a boolean", t)
	}
	return []vector.Type{vector.Boolean.Type()}, nil
}

func countDistinct(call Call, of subject) *Bound {
	return holistic{
		byValue: true, distinct: true, subject: of,
		newTally: func(*holisticEvaluator) tally { return new(countTally) },
	}.bind(&Bound{Params: call.types(), Result: vector.BigInt.Type()})
}

type countTally struct {
	count   int64
	results []int64
}

func (t *countTally) reset()               { t.count = 0 }
func (t *countTally) add(slots []int32)    { t.count += int64(len(slots)) }
func (t *countTally) remove(slots []int32) { t.count -= int64(len(slots)) }

func (t *countTally) emit() error {
	t.results = append(t.results, t.count)
	return nil
}

func (t *countTally) flush(result vector.Type, out *vector.Vector) error {
	out.Reset(result, len(t.results))
	copy(out.Words, t.results)
	t.results = t.results[:0]
	return nil
}
