package function

import (
	"math"
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

// The functions that read arrays. Those that build them are in array_build.go.

func init() {
	register("Arrays",
		operator("[]", 2, "a[i]", "The element at an index, counted from 0. Of a struct, the field with that name.",
			byKind(0, vector.Struct, bindField, picking(elementFromZero))),
		define("get(a, i)", "The element at an index from 0, or NULL if there is none.", tolerant(picking(elementFromZero))),
		define("element_at(a, n)", "The nth element, counted from 1, or from the end if n is negative.", picking(elementFromOne(false))),
		define("try_element_at(a, n)", "The nth element, or NULL if there is none.", picking(elementFromOne(true))).alias("list_extract", "list_element"),
		define("array_max(a)", "The greatest element that is not NULL.", picking(extremeElement(1))).alias("list_max"),
		define("array_min(a)", "The least element that is not NULL.", picking(extremeElement(-1))).alias("list_min"),
		define("size(a)", "The number of elements.", bindSize).alias("cardinality", "array_size", "array_length"),
		define("array_contains(a, x)", "Whether an element equals x; NULL if none does and one is NULL.", bindArrayContains).alias("list_contains", "list_has", "array_has"),
		define("array_position(a, x)", "The position of the first x, from 1, or 0.", searching(longType, func(a list, found int) (int64, error) {
			return int64(found + 1), nil
		})),
		define("arrays_overlap(a, b)", "Whether two arrays share an element; NULL if only a NULL might be one.", func(call Call) (*Bound, error) {
			t, err := commonArray(call)
			if err != nil {
				return nil, err
			}
			return perRow(arraysOverlap).total().bound(boolType, t, t), nil
		}).alias("list_has_any"),
		define("array_join(a, separator [, null])", "Joins the elements; NULLs are skipped, or written as null.",
			takes(textsType, textType).gives(textType, perRowText(arrayJoin))).alias("array_to_string"),
	)
}

// list is one array: the rows lo to hi of a vector of elements.
type list struct {
	*vector.Vector
	lo, hi int
}

func (r row) list(arg int) list {
	lo, hi := r.args[arg].Span(r.i)
	return list{r.args[arg].Elements(), lo, hi}
}

func (l list) size() int { return l.hi - l.lo }

func (l list) hasNull() bool { return l.Nulls != nil && slices.Contains(l.Nulls[l.lo:l.hi], true) }

func (l list) set() *valueSet {
	set := new(valueSet)
	for e := l.lo; e < l.hi; e++ {
		set.add(l.Vector, e)
	}
	return set
}

// array returns the type of an argument that must be an array.
func (c Call) array(i int) (vector.Type, error) {
	switch t := c.Args[i].Type; t.Kind {
	case vector.Array:
		return t, nil
	case vector.Null:
		return vector.ArrayOf(t), nil
	}
	return anyType, c.wrongArgument(i, "an array")
}

// commonArray returns the type at which all the arguments, which must be arrays, meet.
func commonArray(call Call) (common vector.Type, err error) {
	for i := range call.Args {
		t, err := call.array(i)
		if err != nil {
			return t, err
		}
		if common, err = CommonType(common, t); err != nil {
			return common, err
		}
	}
	return common, nil
}

// arrayWith returns the type of the first argument, widened to hold argument i as an element.
func arrayWith(call Call, i int) (vector.Type, error) {
	t, err := call.array(0)
	if err != nil {
		return t, err
	}
	return CommonType(t, vector.ArrayOf(call.Args[i].Type))
}

var arraySize = perRow(func(r row) (int64, error) { return int64(r.list(0).size()), nil }).total()

func bindSize(call Call) (*Bound, error) {
	t, err := call.array(0)
	return arraySize.bound(intType, t), err
}

// picking binds a function that gives one element of its first argument, by its index from 0.
//
//go:noinline
func picking(pick func(list, row) (int, error)) binder {
	body := code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		rows := slices.Repeat([]int32{-1}, out.Len())
		err := forRows(args, out, func(r row) error {
			a := r.list(0)
			index, err := pick(a, r)
			if err == nil {
				rows[r.i] = int32(a.lo + index)
			}
			return err
		})
		out.Gather(args[0].Elements(), rows)
		return err
	}}
	return func(call Call) (*Bound, error) {
		t, err := call.array(0)
		if err != nil {
			return nil, err
		}
		return takes(t, intType).bind(call, t.Element(), body)
	}
}

func outOfBounds(index int, a list, lenient string) error {
	return invalid("the index %d is out of bounds for an array of %d elements", index, a.size()).WithHint("%s gives NULL instead", lenient)
}

func elementFromZero(a list, r row) (int, error) {
	if r.int(1) < 0 || r.int(1) >= a.size() {
		return 0, outOfBounds(r.int(1), a, "get")
	}
	return r.int(1), nil
}

var errPositionZero = invalid("the index 0 is invalid, as positions count from 1 or from -1")

// fromOne turns a position that counts from 1, or from -1 at the end, into an index from 0.
func fromOne(position, size int) (int, error) {
	if position < 0 {
		return size + position, nil
	}
	return orFail(position-1, position > 0, errPositionZero)
}

//go:noinline
func elementFromOne(lenient bool) func(list, row) (int, error) {
	return func(a list, r row) (int, error) {
		index, err := fromOne(r.int(1), a.size())
		switch {
		case err != nil || index >= 0 && index < a.size():
			return index, err
		case lenient:
			return 0, errNull
		}
		return 0, outOfBounds(r.int(1), a, "try_element_at")
	}
}

func extremeElement(direction int) func(list, row) (int, error) {
	return func(a list, _ row) (int, error) {
		best := math.MinInt
		for e := a.lo; e < a.hi; e++ {
			if !a.IsNull(e) && (best < 0 || vector.Compare(a.Vector, e, a.Vector, best) == direction) {
				best = e
			}
		}
		return orFail(best-a.lo, best >= 0, errNull)
	}
}

// searching binds a function of an array and the index of its second argument in it, or -1.
func searching(result vector.Type, f func(a list, found int) (int64, error)) binder {
	body := perRow(func(r row) (int64, error) {
		a := r.list(0)
		for e := a.lo; e < a.hi; e++ {
			if vector.Compare(a.Vector, e, r.args[1], r.i) == 0 {
				return f(a, e-a.lo)
			}
		}
		return f(a, -1)
	}).total()
	return func(call Call) (*Bound, error) {
		t, err := arrayWith(call, 1)
		if err != nil {
			return nil, err
		}
		return body.bound(result, t, t.Element()), nil
	}
}

var bindArrayContains = searching(boolType, func(a list, found int) (int64, error) {
	return orFail(vector.Bit(found >= 0), found >= 0 || !a.hasNull(), errNull)
})

func arraysOverlap(r row) (int64, error) {
	a, b := r.list(0), r.list(1)
	others := b.set()
	for e := a.lo; e < a.hi; e++ {
		if !a.IsNull(e) && others.has(a.Vector, e) {
			return 1, nil
		}
	}
	return orFail[int64](0, a.size() == 0 || b.size() == 0 || !a.hasNull() && !b.hasNull(), errNull)
}

func arrayJoin(buf []byte, r row) ([]byte, error) {
	a, joined := r.list(0), joiner{buf: buf, separator: r.text(1)}
	for e := a.lo; e < a.hi; e++ {
		if !a.IsNull(e) {
			joined.add(a.Text(e))
		} else if r.has(2) {
			joined.add(r.text(2))
		}
	}
	return joined.buf, nil
}
