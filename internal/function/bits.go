package function

import (
	"math/bits"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Bits",
		operator("&", 2, "a & b", "The bits set in both integers.", bitwise(each2(func(a, b int64) int64 { return a & b }))),
		operator("|", 2, "a | b", "The bits set in either integer.", bitwise(each2(func(a, b int64) int64 { return a | b }))),
		operator("^", 2, "a ^ b", "The bits set in just one of two integers.", bitwise(each2(func(a, b int64) int64 { return a ^ b }))).alias("xor"),
		operator("~", 1, "~a", "An integer with every bit flipped.", bitwise(each1(func(a int64) int64 { return ^a }))),
		operator("<<", 2, "a << n", "Shifts an INT or BIGINT left by n, modulo its width.",
			bitShift(func(a int64, n, _ int) int64 { return a << n })).alias("shiftleft"),
		operator(">>", 2, "a >> n", "Shifts right, keeping the sign.",
			bitShift(func(a int64, n, _ int) int64 { return a >> n })).alias("shiftright"),
		operator(">>>", 2, "a >>> n", "Shifts right, filling with zeros.",
			bitShift(func(a int64, n, width int) int64 { return int64(unsigned(a, width) >> n) })).alias("shiftrightunsigned"),
		define("bit_count(n)", "How many bits are set in an integer or a boolean, taken as a BIGINT.", func(call Call) (*Bound, error) {
			t := call.Args[0].Type
			if t.Kind > vector.BigInt {
				return nil, call.wrongArgument(0, "an integer")
			}
			return each1(func(n int64) int64 { return int64(bits.OnesCount64(uint64(n))) }).bound(intType, t), nil
		}),
		define("bit_get(n, position)", "The bit at a position, where 0 is the lowest.", func(call Call) (*Bound, error) {
			t := call.Args[0].Type
			if !t.IsInteger() {
				t = longType
			}
			return takes(t, intType).bind(call, vector.TinyInt.Type(), perRow(func(r row) (int64, error) {
				if r.int(1) < 0 || r.int(1) >= wordBits(t) {
					return 0, invalid("%s has no bit at position %d", typeName(t), r.int(1))
				}
				return r.word(0) >> r.int(1) & 1, nil
			}))
		}).alias("getbit"),
	)
}

func unsigned(word int64, width int) uint64 { return uint64(word) << (64 - width) >> (64 - width) }

func bitwise(body code) binder {
	return func(call Call) (*Bound, error) {
		t, err := CommonType(call.types()...)
		if t.Kind == vector.Null {
			t = intType
		}
		if err != nil || !t.IsInteger() {
			return nil, call.wrongTypes()
		}
		return takes(t).bind(call, t, body)
	}
}

func bitShift(shift func(a int64, n, width int) int64) binder {
	return func(call Call) (*Bound, error) {
		t := intType
		if call.Args[0].Type.Kind == vector.BigInt {
			t = longType
		}
		width := wordBits(t)
		return takes(t, intType).bind(call, t, each2(func(a, n int64) int64 { return wrap(shift(a, int(n)&(width-1), width), t) }))
	}
}
