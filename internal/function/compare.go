package function

import (
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Operators",
		operator("=", 2, "a = b", "Whether a equals b. NaN equals NaN; structs and arrays compare item by item.", equal.bind).alias("=="),
		operator("<>", 2, "a <> b", "Whether a differs from b.", (less|greater).bind).alias("!="),
		operator("<", 2, "a < b", "Whether a comes before b. Text compares by its bytes, and NaN comes last.", less.bind),
		operator("<=", 2, "a <= b", "Whether a comes before b or equals it.", (less|equal).bind),
		operator(">", 2, "a > b", "Whether a comes after b.", greater.bind),
		operator(">=", 2, "a >= b", "Whether a comes after b or equals it.", (greater|equal).bind),
		operator("<=>", 2, "a <=> b", "Whether a equals b or both are NULL; also written IS NOT DISTINCT FROM.", bindNotDistinct).alias("equal_null"),
	)
	register("Conditions",
		define("greatest(a, b, ...)", "The greatest argument that is not NULL.", extreme(greater)),
		define("least(a, b, ...)", "The least argument that is not NULL.", extreme(less)),
	)
}

// comparison is the set of outcomes for which an operator is true.
type comparison uint8

const (
	less comparison = 1 << iota
	equal
	greater
)

// holds returns 1 if the operator is true of an order that is -1, 0 or 1.
func (c comparison) holds(order int) int64 { return int64(c >> (order + 1) & 1) }

// mirrored returns the operator with its operands exchanged.
func (c comparison) mirrored() comparison { return c&equal | c&less<<2 | c&greater>>2 }

func (c comparison) bind(call Call) (*Bound, error) {
	left, right := call.Args[0], call.Args[1]
	a, b := left.Type, right.Type
	if a.Kind == vector.Decimal || b.Kind == vector.Decimal {
		a, b = decimalOperand(left), decimalOperand(right)
	}
	t, err := ComparisonType(a, b)
	switch {
	case err != nil:
		return nil, err
	case t.Layout() != vector.TextLayout:
		return whole(func(args []*vector.Vector, out *vector.Vector) { c.compare(args[0], args[1], out) }).bound(boolType, t, t), nil
	case right.sameForAllRows():
		return whole(c.compareWithConstant).withCodes().bound(boolType, t, t), nil
	case left.sameForAllRows():
		return swapped(whole(c.mirrored().compareWithConstant).withCodes().bound(boolType, t, t)), nil
	}
	return whole(func(args []*vector.Vector, out *vector.Vector) { c.compare(args[0], args[1], out) }).withCodes().bound(boolType, t, t), nil
}

// compare sets the rows of out in which neither a nor b is null.
func (c comparison) compare(a, b, out *vector.Vector) {
	if c == greater || c == greater|equal {
		a, b, c = b, a, c.mirrored()
	}
	results := out.Words
	switch layout := a.Type.Layout(); {
	case layout == vector.WordLayout, a.Dict != nil && a.Dict == b.Dict && c == c.mirrored():
		c.compareWords(a.Words, b.Words, results)
	case layout == vector.FloatLayout:
		c.compareFloats(a.Floats(), b.Floats(), results)
	case layout == vector.WideLayout:
		for i := range results {
			results[i] = c.holds(a.Wides[i].Cmp(b.Wides[i]))
		}
	case layout == vector.TextLayout:
		for i := range results {
			if !a.IsNull(i) && !b.IsNull(i) {
				results[i] = c.holds(strings.Compare(a.Text(i), b.Text(i)))
			}
		}
	default:
		for i := range results {
			results[i] = c.holds(vector.Compare(a, i, b, i))
		}
	}
}

func (c comparison) compareWords(a, b, out []int64) {
	a, b = a[:len(out)], b[:len(out)]
	switch c {
	case less:
		for i := range out {
			out[i] = vector.Bit(a[i] < b[i])
		}
	case less | equal:
		for i := range out {
			out[i] = vector.Bit(a[i] <= b[i])
		}
	default:
		differs := c.holds(1)
		for i := range out {
			out[i] = vector.Bit(a[i] == b[i]) ^ differs
		}
	}
}

// compareFloats puts NaN, the only value that differs from itself, last.
func (c comparison) compareFloats(a, b []float64, out []int64) {
	isNaN := func(f float64) int64 { return vector.Bit(f != f) }
	a, b = a[:len(out)], b[:len(out)]
	switch c {
	case less:
		for i := range out {
			out[i] = (vector.Bit(a[i] >= b[i]) | isNaN(a[i])) ^ 1
		}
	case less | equal:
		for i := range out {
			out[i] = vector.Bit(a[i] <= b[i]) | isNaN(b[i])
		}
	default:
		differs := c.holds(1)
		for i := range out {
			out[i] = (vector.Bit(a[i] == b[i]) | isNaN(a[i])&isNaN(b[i])) ^ differs
		}
	}
}

// compareWithConstant compares text with a second argument that is the same in every row.
func (c comparison) compareWithConstant(args []*vector.Vector, out *vector.Vector) {
	if out.Len() == 0 || args[1].IsNull(0) {
		return
	}
	texts, constant, results := args[0], args[1].Text(0), out.Words
	differs := c.holds(1)
	switch {
	case c != c.mirrored():
		testTexts(texts, results, func(text string) bool { return c.holds(strings.Compare(text, constant)) == 1 })
	case texts.Dict != nil:
		wanted := texts.Dict.Find(constant)
		for i, code := range texts.Words[:len(results)] {
			results[i] = vector.Bit(code == wanted) ^ differs
		}
	default:
		for i, text := range texts.Texts[:len(results)] {
			results[i] = vector.Bit(text == constant) ^ differs
		}
	}
}

// testTexts sets the result of each row that is not null. Coded text is tested once per code, if
// that is less work.
func testTexts(texts *vector.Vector, results []int64, test func(string) bool) {
	if texts.Dict == nil || len(texts.Dict.Values()) > 4*len(results) {
		for i := range results {
			results[i] = vector.Bit(!texts.IsNull(i) && test(texts.Text(i)))
		}
		return
	}
	const tested = 2
	values := texts.Dict.Values()
	known := make([]uint8, len(values))
	for i, code := range texts.Words[:len(results)] {
		if uint64(code) < uint64(len(known)) {
			if known[code] == 0 {
				known[code] = tested | uint8(vector.Bit(test(values[code])))
			}
			results[i] = int64(known[code] & 1)
		}
	}
}

func bindNotDistinct(call Call) (*Bound, error) {
	bound, err := equal.bind(call)
	if err != nil {
		return nil, err
	}
	equals := bound.Kernel
	bound.SeesNulls = true
	bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
		err := equals(args, out)
		if a, b := args[0], args[1]; a.Nulls != nil || b.Nulls != nil {
			for i := range out.Words {
				if a.IsNull(i) || b.IsNull(i) {
					out.Words[i] = vector.Bit(a.IsNull(i) == b.IsNull(i))
				}
			}
		}
		return err
	}
	return bound, nil
}

// extreme binds greatest or least: a later argument replaces the best so far where it wins.
//
//go:noinline
func extreme(wins comparison) binder {
	body := whole(func(args []*vector.Vector, out *vector.Vector) {
		n := out.Len()
		out.Reset(out.Type, 0)
		out.Append(args[0], 0, n)
		if out.Type.Layout() == vector.WordLayout && !anyNulls(args) {
			extremeWords(args[1:], out.Words, wins)
			return
		}
		better, rows := vector.New(boolType, n), make([]int32, 0, n)
		var chosen vector.Vector
		for _, arg := range args[1:] {
			wins.compare(arg, out, better)
			rows = rows[:0]
			for i, won := range better.Words {
				if !arg.IsNull(i) && (won == 1 || out.IsNull(i)) {
					rows = append(rows, int32(i))
				}
			}
			chosen.Gather(arg, rows)
			out.Scatter(&chosen, rows)
		}
	}).withNulls()
	return func(call Call) (*Bound, error) {
		t, err := CommonType(call.types()...)
		if err != nil {
			return nil, err
		}
		return takes(t).bind(call, t, body)
	}
}

func anyNulls(args []*vector.Vector) bool {
	for _, arg := range args {
		if arg.Nulls != nil {
			return true
		}
	}
	return false
}

func extremeWords(args []*vector.Vector, best []int64, wins comparison) {
	flip := -wins.holds(-1) // all ones for least, which reverses the order
	for _, arg := range args {
		for i, word := range arg.Words[:len(best)] {
			best[i] = max(best[i]^flip, word^flip) ^ flip
		}
	}
}
