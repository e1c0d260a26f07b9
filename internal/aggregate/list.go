package aggregate

import (
	"math"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declare("collect_list(x)", "An array of the values that are not null, in order.", 1, 1, bindList, "array_agg", "list")
	declare("collect_set(x)", "An array of the distinct values that are not null, in ascending order.", 1, 1, func(call Call) (*Bound, error) {
		call.Distinct = true
		return bindList(call)
	})
	declare("string_agg(x [, separator])", "The values that are not null, joined in order.", 1, 2, bindJoin, "listagg", "group_concat")
}

func listing(call Call, bound *Bound, separator string) *Bound {
	bound.Ordered = !call.Distinct
	return holistic{
		order: call.Order, byValue: call.Distinct, distinct: call.Distinct, subject: firstArgument,
		newTally: func(e *holisticEvaluator) tally { return &listTally{evaluator: e, separator: separator} },
	}.bind(bound)
}

func bindList(call Call) (*Bound, error) {
	return listing(call, &Bound{Params: call.types(), Result: vector.ArrayOf(call.Args[0].Type)}, ""), nil
}

func bindJoin(call Call) (*Bound, error) {
	bound := &Bound{Params: call.types(), Result: vector.String.Type()}
	if bound.Params[0].Kind == vector.Binary {
		bound.Result = bound.Params[0]
	}
	bound.Params[0] = bound.Result
	var separator vector.Value
	if call.Name == "group_concat" {
		separator = vector.StringValue(",")
	}
	if len(call.Args) == 2 {
		var err error
		if separator, err = call.constant(1, "separator"); err != nil {
			return nil, err
		}
		if !separator.Null && separator.Type.Layout() != vector.TextLayout {
			return nil, call.wrongType("text as its separator", separator.Type)
		}
	}
	bound.Name = " " + separator.Text
	return listing(call, bound, separator.Text), nil
}

// listTally lists the rows of each frame, as an array or as joined text.
type listTally struct {
	evaluator *holisticEvaluator
	separator string
	set       slotSet
	changed   bool
	rows      []int32
	spans     [][2]int32 // of rows, for each result; equal frames share theirs
	reserved  int64
}

func (t *listTally) reset() { t.set.reset(len(t.evaluator.rows)) }

func (t *listTally) add(slots []int32) {
	t.set.add(slots)
	t.changed = t.changed || len(slots) > 0
}

func (t *listTally) remove(slots []int32) {
	t.set.remove(slots)
	t.changed = t.changed || len(slots) > 0
}

func (t *listTally) reserve(bytes int64) error {
	err := t.evaluator.job.Memory.Reserve(bytes, "an aggregate that builds lists")
	if err == nil {
		t.reserved += bytes
	}
	return err
}

func (t *listTally) emit() error {
	if len(t.spans) > 0 && !t.changed {
		t.spans = append(t.spans, t.spans[len(t.spans)-1])
		return nil
	}
	start, size := len(t.rows), int(t.set.size)
	if start+size > math.MaxInt32 {
		return sqlerr.New(sqlerr.Limit, "the lists that an aggregate builds are too long")
	}
	const elementBytes = 32
	if needed := int64(start+size) * elementBytes; needed > t.reserved {
		if err := t.reserve(needed + needed/4 - t.reserved); err != nil {
			return err
		}
	}
	for slot := int32(-1); len(t.rows) < start+size; {
		slot = t.set.next(slot + 1)
		t.rows = append(t.rows, t.evaluator.rows[slot])
	}
	t.spans, t.changed = append(t.spans, [2]int32{int32(start), int32(start + size)}), false
	return nil
}

func (t *listTally) flush(result vector.Type, out *vector.Vector) error {
	values := t.evaluator.arguments()[0]
	out.Reset(result, len(t.spans))
	defer func() { t.rows, t.spans, t.reserved = t.rows[:0], t.spans[:0], 0 }()
	if result.Kind != vector.Array {
		return t.join(values, out)
	}
	out.Elements().Gather(values, t.rows)
	for i, span := range t.spans {
		out.SetSpan(i, int(span[0]), int(span[1]))
	}
	return nil
}

func (t *listTally) join(values, out *vector.Vector) error {
	size := int64(len(t.rows) * len(t.separator))
	for _, row := range t.rows {
		size += int64(len(values.Text(int(row))))
	}
	if err := t.reserve(size); err != nil {
		return err
	}
	var arena vector.Arena
	var text []byte
	for i, span := range t.spans {
		switch {
		case span[0] == span[1]:
			out.SetNull(i)
		case i > 0 && span == t.spans[i-1]:
			out.Texts[i] = out.Texts[i-1]
		default:
			text = text[:0]
			for _, row := range t.rows[span[0]:span[1]] {
				text = append(append(text, values.Text(int(row))...), t.separator...)
			}
			out.Texts[i] = arena.String(text[:len(text)-len(t.separator)])
		}
	}
	return nil
}
