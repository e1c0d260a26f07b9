package function

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Arrays",
		define("array([x, ...])", "An array of the arguments; also written [x, ...].", bindArray).alias("list_value"),
		define("array_concat(a, ...)", "Joins arrays end to end.", bindArrayConcat).alias("list_concat", "array_cat"),
		define("array_append(a, x)", "a with x at its end.", inserting(1, func(a list, _ row) (int, error) { return a.size(), nil })).alias("list_append"),
		define("array_prepend(a, x)", "a with x at its start.", inserting(1, func(list, row) (int, error) { return 0, nil })),
		define("array_insert(a, n, x)", "a with x as its nth element, filling any gap with NULLs.", inserting(2, func(a list, r row) (int, error) {
			if r.null(1) {
				return 0, errNull
			}
			return fromOne(r.int(1), a.size()+1)
		})),
		define("array_remove(a, x)", "a without the elements that equal x.", bindArrayRemove),
		define("array_compact(a)", "a without its NULLs.", rearranging(func(a list, _ row, rows []int32) ([]int32, error) {
			return slices.DeleteFunc(rows, func(e int32) bool { return a.IsNull(int(e)) }), nil
		})),
		define("array_distinct(a)", "The first of each value of a, in order.", combining(nil)).alias("list_distinct"),
		define("array_union(a, b)", "The distinct values of a and then of b.", combining(nil)),
		define("array_intersect(a, b)", "The distinct values of a that are in b.", combining(new(true))).alias("list_intersect"),
		define("array_except(a, b)", "The distinct values of a that are not in b.", combining(new(false))),
		define("array_reverse(a)", "a, back to front.", bindArrayReverse).alias("list_reverse"),
		define("sort_array(a [, ascending])", "a in order, with NULLs first, or in the reverse order.", rearranging(sortArray(false), boolType)),
		define("array_sort(a)", "a in ascending order, with NULLs last.", rearranging(sortArray(true))).alias("list_sort"),
		define("shuffle(a)", "a in a random order.", volatile(rearranging(func(_ list, _ row, rows []int32) ([]int32, error) {
			rand.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			return rows, nil
		}))),
		define("slice(a, start, length)", "The part from a position, counted from 1, or from the end if negative.", rearranging(sliceArray, intType)),
		define("flatten(a)", "Joins the arrays in an array of arrays; NULL if one is NULL.", bindFlatten),
		define("arrays_zip(a, ...)", "An array of structs that pair up the elements of the arrays.", bindZip).alias("list_zip"),
		define("array_repeat(x, n)", "An array of x, n times over.", func(call Call) (*Bound, error) {
			return takes(anyType, intType).bind(call, vector.ArrayOf(call.Args[0].Type), perRowArray(func(elements *vector.Vector, r row) error {
				if r.null(1) {
					return errNull
				}
				return repeatElement(elements, r.args[0].Value(r.i), r.int(1))
			}).withNulls())
		}),
		define("sequence(start, stop [, step])", "The integers, dates or timestamps from start to stop, both included.", bindSequence).alias("generate_series"),
	)
}

func bindArray(call Call) (*Bound, error) {
	t, err := CommonType(call.types()...)
	if err != nil {
		return nil, err
	}
	return takes(t).bind(call, vector.ArrayOf(t), perRowArray(func(elements *vector.Vector, r row) error {
		for _, arg := range r.args {
			elements.Append(arg, r.i, r.i+1)
		}
		return nil
	}).withNulls())
}

func appendList(elements *vector.Vector, a list) error {
	if elements.Len()+a.size() > maxArrayElements {
		return errArrayTooLong
	}
	elements.Append(a.Vector, a.lo, a.hi)
	return nil
}

func repeatElement(elements *vector.Vector, value vector.Value, n int) error {
	if n > maxArrayElements/weight(value) {
		return errArrayTooLong
	}
	for range n {
		elements.AppendValue(value)
	}
	return nil
}

// weight counts the values in a value, so that a limit on elements covers nested ones.
func weight(value vector.Value) int {
	total := 1
	for _, item := range value.Items {
		total += weight(item)
	}
	return total
}

func bindArrayConcat(call Call) (*Bound, error) {
	t, err := commonArray(call)
	if err != nil {
		return nil, err
	}
	return takes(t).bind(call, t, perRowArray(func(elements *vector.Vector, r row) (err error) {
		for arg := 0; err == nil && r.has(arg); arg++ {
			err = appendList(elements, r.list(arg))
		}
		return err
	}))
}

// inserting binds a function that puts an argument at an index, which may be outside the array.
func inserting(item int, where func(list, row) (int, error)) binder {
	body := perRowArray(func(elements *vector.Vector, r row) error {
		if r.null(0) {
			return errNull
		}
		a, null := r.list(0), vector.NullValue(elements.Type)
		index, err := where(a, r)
		if err != nil {
			return err
		}
		cut := a.lo + min(max(index, 0), a.size())
		elements.Append(a.Vector, a.lo, cut)
		gapBefore := repeatElement(elements, null, index-a.size())
		elements.Append(r.args[item], r.i, r.i+1)
		gapAfter := repeatElement(elements, null, -index)
		elements.Append(a.Vector, cut, a.hi)
		return cmp.Or(gapBefore, gapAfter)
	}).withNulls()
	return func(call Call) (*Bound, error) {
		t, err := arrayWith(call, item)
		if err != nil {
			return nil, err
		}
		params := takes(t, intType, intType)
		params[item] = t.Element()
		return params.bind(call, t, body)
	}
}

// rearrangement drops or reorders rows, the elements of a, in place.
type rearrangement func(a list, r row, rows []int32) ([]int32, error)

func (f rearrangement) code() code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		var all, rows []int32
		err := forRows(args, out, func(r row) error {
			a := r.list(0)
			rows = rows[:0]
			for e := a.lo; e < a.hi; e++ {
				rows = append(rows, int32(e))
			}
			kept, err := f(a, r, rows)
			out.SetSpan(r.i, len(all), len(all)+len(kept))
			if all = append(all, kept...); len(all) > maxArrayElements {
				return errArrayTooLong
			}
			return err
		})
		out.Elements().Gather(args[0].Elements(), all)
		return err
	}}
}

func rearranging(f rearrangement, further ...vector.Type) binder {
	return func(call Call) (*Bound, error) {
		t, err := call.array(0)
		if err != nil {
			return nil, err
		}
		return append(takes(t), further...).bind(call, t, f.code())
	}
}

var bindArrayReverse = rearranging(func(_ list, _ row, rows []int32) ([]int32, error) {
	slices.Reverse(rows)
	return rows, nil
})

func bindArrayRemove(call Call) (*Bound, error) {
	t, err := arrayWith(call, 1)
	if err != nil {
		return nil, err
	}
	return rearrangement(func(a list, r row, rows []int32) ([]int32, error) {
		return slices.DeleteFunc(rows, func(e int32) bool { return vector.Compare(a.Vector, int(e), r.args[1], r.i) == 0 }), nil
	}).code().bound(t, t, t.Element()), nil
}

func sortArray(nullsLast bool) rearrangement {
	return func(a list, r row, rows []int32) ([]int32, error) {
		slices.SortStableFunc(rows, func(i, j int32) int {
			order := vector.Compare(a.Vector, int(i), a.Vector, int(j))
			if r.intOr(1, 1) == 0 || nullsLast && a.IsNull(int(i)) != a.IsNull(int(j)) {
				return -order
			}
			return order
		})
		return rows, nil
	}
}

func sliceArray(_ list, r row, rows []int32) ([]int32, error) {
	start, err := fromOne(r.int(1), len(rows))
	switch {
	case r.int(2) < 0:
		return nil, invalid("the length of a slice must not be negative")
	case start < 0 || start >= len(rows):
		return nil, err
	}
	return rows[start:min(start+r.int(2), len(rows))], nil
}

// combining binds a set operation. It keeps the distinct values of all its arguments or, given
// inSecond, those of the first for which being in the second has that value.
func combining(inSecond *bool) binder {
	body := perRowArray(func(elements *vector.Vector, r row) error {
		var seen valueSet
		sources, second := len(r.args), &seen
		if inSecond != nil {
			sources, second = 1, r.list(1).set()
		}
		for arg := range sources {
			a := r.list(arg)
			for e := a.lo; e < a.hi; e++ {
				if (inSecond == nil || second.has(a.Vector, e) == *inSecond) && seen.add(a.Vector, e) {
					elements.Append(a.Vector, e, e+1)
				}
			}
		}
		return nil
	})
	return func(call Call) (*Bound, error) {
		t, err := commonArray(call)
		if err != nil {
			return nil, err
		}
		return takes(t).bind(call, t, body)
	}
}

func bindFlatten(call Call) (*Bound, error) {
	t := call.Args[0].Type
	if t.Kind != vector.Array || t.Element().Kind != vector.Array {
		return nil, call.wrongArgument(0, "an array of arrays")
	}
	return perRowArray(func(elements *vector.Vector, r row) (err error) {
		outer := r.list(0)
		if outer.hasNull() {
			return errNull
		}
		for e := outer.lo; e < outer.hi && err == nil; e++ {
			lo, hi := outer.Span(e)
			err = appendList(elements, list{outer.Elements(), lo, hi})
		}
		return err
	}).bound(t.Element(), t), nil
}

func bindZip(call Call) (*Bound, error) {
	params, fields := make(parameters, len(call.Args)), make([]vector.Field, len(call.Args))
	for i, arg := range call.Args {
		var err error
		if params[i], err = call.array(i); err != nil {
			return nil, err
		}
		fields[i] = vector.Field{Name: cmp.Or(arg.Name, strconv.Itoa(i)), Type: params[i].Element()}
	}
	return params.bind(call, vector.ArrayOf(vector.StructOf(fields...)), perRowArray(func(elements *vector.Vector, r row) error {
		items := make([]vector.Value, len(r.args))
		for at := 0; ; at++ {
			more := false
			for arg := range items {
				items[arg] = vector.Value{Null: true}
				if a := r.list(arg); at < a.size() {
					items[arg], more = a.Value(a.lo+at), true
				}
			}
			if !more {
				return nil
			}
			elements.AppendValue(vector.Value{Items: items})
		}
	}))
}

func bindSequence(call Call) (*Bound, error) {
	t, err := CommonType(call.Args[0].Type, call.Args[1].Type)
	step, unit := durationType, int64(vector.MicrosPerDay)
	if len(call.Args) == 3 && call.Args[2].Type.CountsMonths() {
		step = monthsType
	}
	if err == nil && (t.IsInteger() || t.Kind == vector.Null) {
		t, err = CommonType(append(call.types(), vector.TinyInt.Type())...)
		step, unit = t, 1
	}
	if err != nil || !t.IsInteger() && !t.IsTemporal() {
		return nil, call.wrongTypes()
	}
	bounds := t
	if t.Kind == vector.Date {
		bounds = timestampType
	}
	return takes(bounds, bounds, step).bind(call, vector.ArrayOf(t), perRowArray(func(elements *vector.Vector, r row) error {
		start, stop, stride := r.word(0), r.word(1), unit
		if r.has(2) {
			stride = r.word(2)
		} else if stop < start {
			stride = -unit
		}
		if start != stop && cmp.Compare(stop, start) != cmp.Compare(stride, 0) {
			return invalid("the step of a sequence must lead from its start to its stop")
		}
		words, err := sequence(start, stop, stride, step.CountsMonths(), maxArrayElements-elements.Len())
		if t.Kind == vector.Date {
			for i, micros := range words {
				words[i] = dateOf(micros)
			}
		}
		elements.Append(vector.FromSlice(t, words), 0, len(words))
		return err
	}))
}

// sequence returns at most limit values, from start towards stop.
func sequence(start, stop, stride int64, inMonths bool, limit int) ([]int64, error) {
	var steps uint64
	switch {
	case start == stop:
	case inMonths:
		steps = uint64(wholeMonths(start, stop)/stride) + 1 // a short month may let one more in
	default:
		steps = uint64(max(start, stop)-min(start, stop)) / uint64(max(stride, -stride))
	}
	if steps >= uint64(limit) {
		return nil, errArrayTooLong
	}
	words := make([]int64, 0, steps+1)
	for i := range int64(steps) + 1 {
		word, ok := start+i*stride, true
		if inMonths {
			word, ok = vector.AddMonthsToTimestamp(start, i*stride)
		}
		if ok && word >= min(start, stop) && word <= max(start, stop) {
			words = append(words, word)
		}
	}
	return words, nil
}
