// Package vectortest makes random columns for tests, with the values and the skew that break things.
package vectortest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

// Types has a type of each layout.
var Types = []vector.Type{
	vector.BigInt.Type(), vector.Double.Type(), vector.String.Type(), vector.DecimalOf(30, 2),
	vector.StructOf(vector.Field{Name: "a", Type: vector.Int.Type()}, vector.Field{Name: "b", Type: vector.String.Type()}),
	vector.ArrayOf(vector.Int.Type()),
}

// Column returns n values of type t. The share of nulls, the number of distinct values, their skew
// and whether text is coded are all drawn at random.
func Column(r *rand.Rand, t vector.Type, n int) *vector.Vector {
	pool := make([]vector.Value, 1+r.IntN([]int{1, 4, 40, 2*n + 1}[r.IntN(4)]))
	spread := uint(r.IntN(64))
	for i := range pool {
		pool[i] = value(r, t, spread)
	}
	nulls, skew := []float64{0, 0, 0.1, 0.8}[r.IntN(4)], []float64{1, 1, 8}[r.IntN(3)]
	column := vector.New(t, 0)
	for range n {
		if r.Float64() < nulls {
			column.AppendNull()
		} else {
			column.AppendValue(pool[int(math.Pow(r.Float64(), skew)*float64(len(pool)))])
		}
	}
	if t.Kind != vector.String || r.IntN(2) == 0 {
		return column
	}
	dict, codes := new(vector.Dictionary), make([]int64, n)
	dict.Intern(column.Texts, codes)
	coded := vector.FromCodes(t, dict, codes)
	coded.Nulls = column.Nulls
	return coded
}

func value(r *rand.Rand, t vector.Type, spread uint) vector.Value {
	word := int64(r.Uint64()) >> spread
	v := vector.Value{Type: t}
	switch t.Layout() {
	case vector.FloatLayout:
		special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), float64(word), r.NormFloat64(), r.NormFloat64()}
		return vector.FloatValue(special[r.IntN(len(special))])
	case vector.WideLayout:
		v.Wide = vector.WideOf(word).Mul(vector.WideOf(r.Int64N(1000)))
	case vector.TextLayout:
		prefixes := []string{"", "a\x00", strings.Repeat("long prefix ", 1+int(spread%3))}
		v.Text = fmt.Sprint(prefixes[r.IntN(int(1+spread%3))], word)
		v.Text = v.Text[:len(v.Text)-r.IntN(2)]
	case vector.StructLayout:
		for _, field := range t.Fields() {
			v.Items = append(v.Items, value(r, field.Type, 62))
		}
	case vector.ArrayLayout:
		for range r.IntN(4) {
			v.Items = append(v.Items, value(r, t.Element(), 62))
		}
	default:
		v.Word = word
	}
	return v
}
