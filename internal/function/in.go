package function

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	in := operator("in", 1, "x IN (a, ...)", "Whether x equals an item; NULL if none does and x or an item is NULL.", bindIn)
	in.MaxArgs = Variadic
	register("Operators", in)
}

// maxScannedItems is the longest list for which a pass per item beats a hash set.
const maxScannedItems = 12

func bindIn(call Call) (*Bound, error) {
	t := call.Args[0].Type
	for _, item := range call.Args[1:] {
		var err error
		if t, err = ComparisonType(t, item.Type); err != nil {
			return nil, err
		}
	}
	params := slices.Repeat([]vector.Type{t}, len(call.Args))
	if len(call.Args) == 1 {
		return constantCode(vector.BoolValue(false)).bound(boolType, params...), nil
	}
	items, hasNull := vector.New(t, 0), false
	for _, item := range call.Args[1:] {
		value, ok := item.literalAs(t)
		if !ok {
			return inColumns.bound(boolType, params...), nil
		}
		if hasNull = hasNull || value.Null; !value.Null {
			items.AppendValue(value)
		}
	}
	search := searchOf(items)
	bound := whole(func(args []*vector.Vector, out *vector.Vector) {
		out.AddNulls(args[0])
		if search(args[0], out.Words); hasNull {
			nulls := out.MakeNulls()
			for i, found := range out.Words {
				nulls[i] = nulls[i] || found == 0
			}
		}
	}).withNulls().withCodes().bound(boolType, params...)
	bound.Uses = 1
	return bound, nil
}

// searchOf returns a function that sets found for the rows of x that are among items.
func searchOf(items *vector.Vector) func(x *vector.Vector, found []int64) {
	switch layout := items.Type.Layout(); {
	case layout == vector.WordLayout && items.Len() <= maxScannedItems:
		return func(x *vector.Vector, found []int64) {
			clear(found)
			for _, item := range items.Words {
				for i, word := range x.Words[:len(found)] {
					found[i] |= vector.Bit(word == item)
				}
			}
		}
	case layout == vector.WordLayout:
		set := setOf(items.Words)
		return func(x *vector.Vector, found []int64) {
			for i, word := range x.Words[:len(found)] {
				found[i] = vector.Bit(set[word])
			}
		}
	case layout == vector.TextLayout:
		set := setOf(items.Texts)
		return func(x *vector.Vector, found []int64) {
			testTexts(x, found, func(text string) bool { return set[text] })
		}
	}
	var set valueSet
	for i := range items.Len() {
		set.add(items, i)
	}
	return func(x *vector.Vector, found []int64) {
		reader := valueSet{members: set.members} // with a buffer of its own, as workers share the set
		for i := range found {
			found[i] = vector.Bit(reader.has(x, i))
		}
	}
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// valueSet is a set of values of one type, in which null is a value. Its zero value is empty.
type valueSet struct {
	members map[string]bool
	key     []byte
}

func (s *valueSet) has(v *vector.Vector, i int) bool {
	s.key = v.AppendKey(s.key[:0], i)
	return s.members[string(s.key)]
}

// add reports whether the value was new.
func (s *valueSet) add(v *vector.Vector, i int) bool {
	if s.has(v, i) {
		return false
	}
	if s.members == nil {
		s.members = make(map[string]bool)
	}
	s.members[string(s.key)] = true
	return true
}

// inColumns is IN for a list that is not all literals.
var inColumns = whole(func(args []*vector.Vector, out *vector.Vector) {
	x, found, equals := args[0], out.Words, vector.New(boolType, out.Len())
	clear(found)
	for _, item := range args[1:] {
		equal.compare(x, item, equals)
		for i, same := range equals.Words {
			found[i] |= same &^ vector.Bit(item.IsNull(i))
		}
		out.AddNulls(item)
	}
	for i, null := range out.Nulls {
		out.Nulls[i] = null && found[i] == 0
	}
	out.AddNulls(x)
}).withNulls().withCodes()
