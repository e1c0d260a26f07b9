package exec

import (
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// byCodeEvaluator computes a call on coded text, such as upper(symbol) or to_date(day, 'M/d/y'), once
// for each code that rows have. Text that it gives is coded too, so it sorts and hashes as integers.
type byCodeEvaluator struct {
	text     evaluator
	call     *callEvaluator // reads the text from its batch's only column
	computed *vector.Dictionary

	source  *vector.Dictionary
	places  []int32 // for each code of source, where results has its result; negative if not yet
	results vector.Vector

	fresh         []int64
	rows          []int32
	batch         vector.Batch
	interned, out vector.Vector
}

const (
	maxRememberedCodes = 1 << 16
	maxComputedBytes   = 16 << 20
)

// byCode returns an evaluator that remembers the results of call, if they depend on one text alone.
func (c *compiler) byCode(call *callEvaluator) evaluator {
	function := call.call.Function
	varies := func(arg argument) bool {
		_, constant := arg.evaluator.(*constantEvaluator)
		return !constant
	}
	if len(call.args) == 0 || function.Params[0].Kind != vector.String || function.Volatile || function.SeesNulls || function.SeesCodes ||
		!varies(call.args[0]) || slices.ContainsFunc(call.args[1:], varies) {
		return call
	}
	e := &byCodeEvaluator{text: call.args[0].evaluator, call: call, computed: c.query.computed}
	call.args[0].evaluator, e.batch.Columns = columnEvaluator(0), make([]*vector.Vector, 1)
	return e
}

func (e *byCodeEvaluator) apply(text *vector.Vector) (*vector.Vector, error) {
	e.batch.Columns[0], e.batch.Len = text, text.Len()
	return e.call.evaluate(&e.batch)
}

func (e *byCodeEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	text, err := e.text.evaluate(batch)
	if err != nil {
		return nil, err
	}
	if text.Dict == nil || len(text.Dict.Values()) > min(maxRememberedCodes, 32*batch.Len) || e.computed.Bytes() > maxComputedBytes {
		return e.apply(text)
	}
	if e.source != text.Dict {
		e.source, e.places = text.Dict, e.places[:0]
		e.results.Reset(e.call.call.Function.Result, 0)
	}
	for range len(e.source.Values()) - len(e.places) {
		e.places = append(e.places, -1)
	}
	e.rows, e.fresh = memory.Sized(e.rows, batch.Len), e.fresh[:0]
	for i, code := range text.Words {
		if e.rows[i] = -1; text.IsNull(i) {
			continue
		}
		if e.places[code] < 0 {
			e.places[code], e.fresh = int32(e.results.Len()+len(e.fresh)), append(e.fresh, code)
		}
		e.rows[i] = e.places[code]
	}
	if len(e.fresh) > 0 {
		if err := e.learn(vector.FromCodes(text.Type, e.source, e.fresh)); err != nil {
			e.source = nil
			return nil, err
		}
	}
	e.out.Gather(&e.results, e.rows)
	return &e.out, nil
}

func (e *byCodeEvaluator) learn(text *vector.Vector) error {
	results, err := e.apply(text)
	if err != nil {
		return err
	}
	if results.Type.Kind == vector.String {
		flat := results.Flat(new(vector.Vector))
		e.interned.ResetCoded(results.Type, e.computed, results.Len())
		e.interned.AddNulls(results)
		e.computed.Intern(flat.Texts, e.interned.Words)
		results = &e.interned
	}
	e.results.Append(results, 0, results.Len())
	return nil
}
