package aggregate

import (
	"cmp"
	"sync"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("first(x [, ignore_nulls])", "The value of the first row.", 1, 2, bindEnd(true), "first_value")
	declare("last(x [, ignore_nulls])", "The value of the last row.", 1, 2, bindEnd(false), "last_value")
	declare("any_value(x [, ignore_nulls])", "The value of some row; here, the first.", 1, 2, bindEnd(true), "arbitrary")
	declare("min_by(x, key)", "The value of the row with the least key; of several, the last.", 2, 2, choice{least: true}.bindBy)
	declare("max_by(x, key)", "The value of the row with the greatest key; of several, the last.", 2, 2, choice{}.bindBy)
	declare("arg_min(x, key)", "The value with the least key among those that are not null; of several, the first.", 2, 2,
		choice{least: true, earlier: true, ignoreNulls: true}.bindBy, "argmin")
	declare("arg_max(x, key)", "The value with the greatest key among those that are not null; of several, the first.", 2, 2,
		choice{earlier: true, ignoreNulls: true}.bindBy, "argmax")
	declare("arg_min_null(x, key)", "As arg_min, but the value may be null.", 2, 2, choice{least: true, earlier: true}.bindBy)
	declare("arg_max_null(x, key)", "As arg_max, but the value may be null.", 2, 2, choice{earlier: true}.bindBy)
}

// choice is an aggregate that gives the first argument of one row: that with the greatest key.
type choice struct {
	by          int     // the argument that is the key, or byOrder
	order       []Order // the key under byOrder; with none, all rows tie
	least       bool    // the least key wins instead
	earlier     bool    // of rows that tie, the first wins instead of the last
	ignoreNulls bool
}

const byOrder = -1

func bindEnd(first bool) func(Call) (*Bound, error) {
	return func(call Call) (*Bound, error) {
		if len(call.Args) == 2 {
			flag, err := call.constant(1, "second argument")
			if err != nil {
				return nil, err
			}
			if flag.Type.Kind != vector.Boolean || flag.Null {
				return nil, sqlerr.New(sqlerr.Type, "the second argument of %s must be true or false", call.Name)
			}
			call.IgnoreNulls = call.IgnoreNulls || flag.Word == 1
		}
		return choice{by: byOrder, order: call.Order, least: first, earlier: first, ignoreNulls: call.IgnoreNulls}.bind(call), nil
	}
}

// bindBy binds a choice whose key is the second argument.
func (c choice) bindBy(call Call) (*Bound, error) {
	if len(call.Order) > 0 {
		return nil, sqlerr.New(sqlerr.Query, "%s takes no ORDER BY", call.Name).WithHint("make its key a struct of several values")
	}
	c.by, c.ignoreNulls = 1, c.ignoreNulls || call.IgnoreNulls
	return c.bind(call), nil
}

func (c choice) bind(call Call) *Bound {
	if c.by == byOrder && len(c.order) == 0 {
		bound := bindChoice(c, call, func(Rows, int, []int64) {})
		byStates := bound.NewEvaluator
		bound.NewEvaluator = func() Evaluator { return &endEvaluator{choice: c, byStates: byStates()} }
		return bound
	}
	if c.by == byOrder {
		return bindChoice(c, call, c.orderKeys)
	}
	switch call.Args[c.by].Type.Layout() {
	case vector.WordLayout:
		return bindChoice(c, call, func(rows Rows, lo int, keys []int64) { copy(keys, rows.Args[c.by].Words[lo:]) })
	case vector.FloatLayout:
		return bindChoice(c, call, func(rows Rows, lo int, keys []int64) {
			for i := range keys {
				keys[i] = vector.FloatKey(rows.Args[c.by].Words[lo+i])
			}
		})
	}
	return bindChoice(c, call, func(rows Rows, lo int, keys []string) {
		texts := rows.Args[c.by].Slice(lo, lo+len(keys)).SortableText(new(vector.Vector))
		texts.FetchText()
		copy(keys, texts.Texts)
	})
}

func (c choice) orderKeys(rows Rows, lo int, keys []string) {
	var arena vector.Arena
	var key []byte
	for i := range keys {
		key = key[:0]
		for k, column := range rows.Order {
			key = append(key, byte(vector.Bit(column.IsNull(lo+i) == c.order[k].NullsLast)))
			start := len(key)
			if key = column.AppendKey(key, lo+i); c.order[k].Descending {
				for b := start; b < len(key); b++ {
					key[b] = ^key[b]
				}
			}
		}
		keys[i] = arena.String(key)
	}
}

// chosen is the winner among some rows.
type chosen[K cmp.Ordered, T any] struct {
	key           K
	value         T
	present, null bool
}

// holder moves values between vectors and states.
type holder[T any] struct {
	get func(v *vector.Vector, row int) T
	add func(out *vector.Vector, row int, value T)
}

func bindChoice[K cmp.Ordered](c choice, call Call, keys func(Rows, int, []K)) *Bound {
	switch call.Args[0].Type.Layout() {
	case vector.WordLayout, vector.FloatLayout:
		return bindHeld(c, call, keys, holder[int64]{
			func(v *vector.Vector, row int) int64 { return v.Words[row] },
			func(out *vector.Vector, row int, word int64) { out.Words[row] = word },
		})
	case vector.TextLayout:
		return bindHeld(c, call, keys, holder[string]{
			(*vector.Vector).Text,
			func(out *vector.Vector, row int, text string) { out.Texts[row] = text },
		})
	}
	return bindHeld(c, call, keys, holder[*vector.Value]{
		func(v *vector.Vector, row int) *vector.Value { return new(v.Value(row)) },
		func(out *vector.Vector, row int, value *vector.Value) {
			out.Scatter(vector.Constant(*value, 1), []int32{int32(row)})
		},
	})
}

func bindHeld[K cmp.Ordered, T any](c choice, call Call, loadKeys func(Rows, int, []K), hold holder[T]) *Bound {
	call.Order = nil // the keys honour it
	keyBuffers := &sync.Pool{New: func() any { return new([]K) }}
	return Monoid[chosen[K, T]]{
		Lift: func(rows Rows, lo int, states []chosen[K, T]) {
			buffer, values := keyBuffers.Get().(*[]K), rows.Args[0]
			defer keyBuffers.Put(buffer)
			*buffer = memory.Sized(*buffer, len(states))
			loadKeys(rows, lo, *buffer)
			for i, key := range *buffer {
				null := values.IsNull(lo + i)
				states[i] = chosen[K, T]{key: key, present: !null || !c.ignoreNulls, null: null}
				if !null {
					states[i].value = hold.get(values, lo+i)
				}
			}
			if c.by != byOrder {
				clearNulls(states, rows.Args[c.by], lo)
			}
		},
		Merge: Merging(func(a, b chosen[K, T]) chosen[K, T] {
			// One comparison does, with the operands turned so that a tie goes the right way.
			x, y := a.key, b.key
			if c.least == c.earlier {
				x, y = y, x
			}
			if !b.present || a.present && x < y != c.earlier {
				return a
			}
			return b
		}),
		Finish: func(states []chosen[K, T], out *vector.Vector) error {
			for i, state := range states {
				if !state.present || state.null {
					out.SetNull(i)
				} else {
					hold.add(out, i, state.value)
				}
			}
			return nil
		},
		SeesNulls: true, Idempotent: true, Ordered: c.by != 0,
	}.Bind(call, call.types(), call.Args[0].Type)
}
