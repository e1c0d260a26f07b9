package function

import "github.com/winsql/winsql/internal/vector"

func init() {
	register("Operators",
		operator("and", 2, "a AND b", "False if either is false, else NULL if either is NULL, else true.", nil),
		operator("or", 2, "a OR b", "True if either is true, else NULL if either is NULL, else false.", nil),
		operator("not", 1, "NOT a", "The opposite of a condition; NULL stays NULL.", takes(boolType).gives(boolType, negation)).alias("!"),
		operator("istrue", 1, "a IS TRUE", "Whether a condition is true; never NULL.", takes(boolType).gives(boolType, truthTest(1))),
		operator("isfalse", 1, "a IS FALSE", "Whether a condition is false; never NULL.", takes(boolType).gives(boolType, truthTest(0))),
	)
	register("Conditions",
		define("isnull(x)", "The same as x IS NULL.", takes(anyType).gives(boolType, nullTest(1))),
		define("isnotnull(x)", "The same as x IS NOT NULL.", takes(anyType).gives(boolType, nullTest(0))),
		define("if(condition, a, b)", "a if the condition is true, else b.", nil).alias("iff"),
		define("coalesce(x, ...)", "The first argument that is not NULL.", nil),
		define("nvl(x, fallback)", "x, or fallback if x is NULL.", nil).alias("ifnull"),
		define("nvl2(x, a, b)", "a if x is not NULL, else b.", nil),
		define("nullif(a, b)", "NULL if a equals b, else a.", nil),
		define("nullifzero(x)", "NULL if x is zero, else x.", nil),
		define("zeroifnull(x)", "Zero if x is NULL, else x.", nil),
		define("assert_true(condition [, message])", "NULL if the condition is true; otherwise the query fails.",
			takes(boolType, textType).gives(anyType, perRow(assertTrue).withNulls())),
		define("raise_error(message)", "Makes the query fail with a message.",
			takes(textType).gives(anyType, perRow(func(r row) (int64, error) { return 0, userError(r, 0) }).withNulls())),
	)
}

var negation = whole(func(args []*vector.Vector, out *vector.Vector) {
	results := out.Words
	for i, word := range args[0].Words[:len(results)] {
		results[i] = word ^ 1
	}
})

//go:noinline
func truthTest(wanted int64) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		for i, word := range args[0].Words {
			out.Words[i] = vector.Bit(word == wanted) &^ vector.Bit(args[0].IsNull(i))
		}
	}).withNulls()
}

// nullTest gives ifNull for a null, and its opposite for a value.
//
//go:noinline
func nullTest(ifNull int64) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		results := out.Words
		if args[0].Nulls == nil {
			for i := range results {
				results[i] = ifNull ^ 1
			}
			return
		}
		for i, null := range args[0].Nulls[:len(results)] {
			results[i] = vector.Bit(!null) ^ ifNull
		}
	}).withNulls().withCodes()
}

func assertTrue(r row) (int64, error) {
	if !r.null(0) && r.word(0) == 1 {
		return 0, errNull
	}
	return 0, userError(r, 1)
}

func userError(r row, message int) error {
	if !r.has(message) || r.null(message) {
		return invalid("an assertion of the query failed")
	}
	return invalid("%s", r.text(message))
}
