package aggregate

import (
	"math"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("min(x)", "The least value.", 1, 1, func(call Call) (*Bound, error) { return bindExtreme(call, call.types(), true), nil })
	declare("max(x)", "The greatest value.", 1, 1, func(call Call) (*Bound, error) { return bindExtreme(call, call.types(), false), nil })
	declare("bool_and(condition)", "Whether all values are true.", 1, 1, bindTruth(true), "every")
	declare("bool_or(condition)", "Whether any value is true.", 1, 1, bindTruth(false), "any", "some")
	declare("bit_and(x)", "The bitwise AND of integers.", 1, 1, bindBits(Merging(orBits), -1))
	declare("bit_or(x)", "The bitwise OR of integers.", 1, 1, bindBits(Merging(orBits), 0))
	declare("bit_xor(x)", "The bitwise XOR of integers.", 1, 1, bindBits(Merging(xorBits), 0))
}

// flagged is a word, in a form for which zero changes no merge, and whether there was any row.
type flagged struct{ word, present uint64 }

func greater(a, b flagged) flagged { return flagged{max(a.word, b.word), a.present | b.present} }
func orBits(a, b flagged) flagged  { return flagged{a.word | b.word, a.present | b.present} }
func xorBits(a, b flagged) flagged { return flagged{a.word ^ b.word, a.present | b.present} }

var keepingGreater = Merger[flagged]{
	greater,
	func(total flagged, states []flagged) flagged { return folding(greater)(total, states) },
	func(totals []flagged, groups []int32, states []flagged) { scattering(greater)(totals, groups, states) },
	func(w *slider[flagged], starts, ends []int32, out []flagged) { sliding(greater)(w, starts, ends, out) },
}

// flipped returns a Monoid that merges words with the bits of flip inverted.
func flipped(merger Merger[flagged], flip int64) Monoid[flagged] {
	return Monoid[flagged]{
		Lift: func(rows Rows, lo int, states []flagged) {
			for i, word := range rows.Args[0].Words[lo : lo+len(states)] {
				states[i] = flagged{uint64(word ^ flip), 1}
			}
		},
		Merge: merger,
		Finish: func(states []flagged, out *vector.Vector) error {
			words := out.Words[:len(states)]
			for i, state := range states {
				if words[i] = int64(state.word) ^ flip; state.present == 0 {
					out.SetNull(i)
				}
			}
			return nil
		},
	}
}

func bindExtreme(call Call, params []vector.Type, least bool) *Bound {
	t := params[0]
	if t.Layout() != vector.WordLayout && t.Layout() != vector.FloatLayout {
		return choice{by: 0, least: least, ignoreNulls: true}.bind(call)
	}
	flip := int64(math.MinInt64)
	if least {
		flip = math.MaxInt64
	}
	m := flipped(keepingGreater, flip)
	m.Idempotent = true
	if t.Kind == vector.Double {
		finish := m.Finish
		m.Lift = func(rows Rows, lo int, states []flagged) {
			for i, word := range rows.Args[0].Words[lo : lo+len(states)] {
				const negativeInfinity = 0xFFF << 52
				if uint64(word) > negativeInfinity {
					word &= math.MaxInt64 // a NaN is greatest whatever its sign
				}
				states[i] = flagged{uint64(mirror(word) ^ flip), 1}
			}
		}
		m.Finish = func(states []flagged, out *vector.Vector) error {
			err := finish(states, out)
			for i, word := range out.Words {
				out.Words[i] = mirror(word)
			}
			return err
		}
	}
	return m.Bind(call, params, t)
}

// mirror turns the bits of a DOUBLE into an integer of the same order, and back.
func mirror(word int64) int64 { return word ^ word>>63&math.MaxInt64 }

func bindTruth(all bool) func(Call) (*Bound, error) {
	return func(call Call) (*Bound, error) {
		params, err := call.boolean()
		if err != nil {
			return nil, err
		}
		return bindExtreme(call, params, all), nil
	}
}

func bindBits(merger Merger[flagged], flip int64) func(Call) (*Bound, error) {
	return func(call Call) (*Bound, error) {
		t := call.Args[0].Type
		if t.Kind == vector.Null {
			t = vector.Int.Type()
		} else if !t.IsInteger() {
			return nil, call.wrongType("an integer", t)
		}
		return flipped(merger, flip).Bind(call, []vector.Type{t}, t), nil
	}
}
