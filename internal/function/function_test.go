package function

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func TestNamesAreDeclaredOnce(t *testing.T) {
	for _, scalar := range All() {
		for _, name := range append([]string{scalar.Name}, scalar.Aliases...) {
			if Lookup(name) != scalar {
				t.Errorf("%s is declared twice", name)
			}
		}
	}
}

func randomDecimal(random *rand.Rand) (vector.Value, *big.Rat) {
	precision := 1 + random.IntN(vector.MaxPrecision)
	t := vector.DecimalOf(precision, random.IntN(precision+1))
	digits := []byte{"+-"[random.IntN(2)]}
	for range 1 + random.IntN(precision) {
		digits = append(digits, "0123456789959"[random.IntN(13)])
	}
	unscaled, _ := vector.ParseDecimal(string(digits), precision, 0)
	return vector.DecimalValue(t, unscaled), new(big.Rat).SetFrac(unscaled.BigInt(), vector.BigPow10(int(t.Scale)))
}

func TestDecimalArithmeticIsExact(t *testing.T) {
	exact := map[string]func(z, a, b *big.Rat) *big.Rat{
		"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
		"%": func(z, a, b *big.Rat) *big.Rat {
			z.Quo(a, b)
			return z.Sub(a, z.Mul(b, z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))))
		},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		a, x := randomDecimal(random)
		b, y := randomDecimal(random)
		if y.Sign() == 0 {
			continue
		}
		for name, compute := range exact {
			bound, err := Resolve(Call{Name: name, Args: []Arg{{Type: a.Type}, {Type: b.Type}}})
			if err != nil {
				t.Fatal(err)
			}
			text := compute(new(big.Rat), x, y).FloatString(int(bound.Result.Scale))
			want, fits := vector.ParseDecimal(text, int(bound.Result.Precision), int(bound.Result.Scale))
			got, err := Evaluate(bound, a, b)
			if fits != (err == nil) || fits && got.Unscaled() != want || !fits && bound.NeverFails {
				t.Fatalf("%s %s %s as %s is %s (%v), want %s", a, name, b, bound.Result, got, err, text)
			}
		}
	}
}

// samples holds awkward values of each kind of type, the last of which is null.
func samples() (all [][]vector.Value) {
	add := func(t vector.Type, values ...vector.Value) []vector.Value {
		all = append(all, append(values, vector.NullValue(t)))
		return all[len(all)-1]
	}
	words := func(t vector.Type, words ...int64) []vector.Value {
		values := make([]vector.Value, len(words))
		for i, word := range words {
			values[i] = vector.WordValue(t, word)
		}
		return add(t, values...)
	}
	arrays := func(items []vector.Value) []vector.Value {
		t := vector.ArrayOf(items[0].Type)
		return add(t, vector.Value{Type: t}, vector.Value{Type: t, Items: items}, vector.Value{Type: t, Items: items[1:3]})
	}
	add(anyType)
	words(boolType, 0, 1)
	integers := words(intType, 0, 1, -1, 2, 7, 31, -40)
	words(longType, 0, 3, math.MinInt64, math.MaxInt64)
	words(vector.DecimalOf(5, 2), 0, 150, -99999)
	words(dateType, 0, 19782, -800_000)
	words(timestampType, -1, 1_700_000_000_123_456, math.MaxInt64)
	words(monthsType, 0, -13, 100_000)
	words(durationType, 0, 400*vector.MicrosPerDay+1, math.MinInt64)
	wide := vector.DecimalOf(38, 10)
	add(wide, vector.DecimalValue(wide, vector.WideOf(-5e9)), vector.DecimalValue(wide, vector.WideOf(9).IncreaseScaleBy(37)))
	add(doubleType, vector.FloatValue(0), vector.FloatValue(-2.5), vector.FloatValue(math.NaN()), vector.FloatValue(math.Inf(1)))
	var texts []vector.Value
	for text := range strings.SplitSeq(`|a|é,b|12|2024-02-29|year|UTC|%|(a*)|\|$.a[|$|{"a":[1]}|yyyy[ z|.99|%s%5d|`+"\xff", "|") {
		texts = append(texts, vector.StringValue(text))
	}
	texts = add(textType, texts...)
	arrays(texts)
	arrays(arrays(integers))
	pair := vector.StructOf(vector.Field{Name: "a", Type: textType}, vector.Field{Name: "b", Type: intType})
	arrays(add(pair, vector.Value{Type: pair, Items: []vector.Value{texts[3], integers[1]}},
		vector.Value{Type: pair, Items: []vector.Value{texts[len(texts)-1], integers[2]}}))
	return all
}

// column makes a vector of values, with text perhaps coded and rubbish under the nulls.
func column(values []vector.Value, random *rand.Rand) *vector.Vector {
	v := vector.New(values[0].Type, 0)
	for _, value := range values {
		v.AppendValue(value)
	}
	if v.Type.Kind == vector.String && random.IntN(2) == 0 {
		plain, dict, codes := v, new(vector.Dictionary), make([]int64, v.Len())
		dict.Intern(plain.Texts, codes)
		v = vector.FromCodes(textType, dict, codes)
		v.AddNulls(plain)
	}
	for i := range v.Words {
		if v.IsNull(i) {
			v.Words[i] = math.MinInt64 + random.Int64N(2)*random.Int64()
		}
	}
	return v
}

// TestBatchesAgreeWithRows calls every function on all sorts of argument. Nothing may panic, what
// says that it never fails must not, and a row's result may depend neither on the others nor on
// whether an argument is a literal.
func TestBatchesAgreeWithRows(t *testing.T) {
	all := samples()
	for _, scalar := range All() {
		random := rand.New(rand.NewPCG(5, 6))
		for tries, calls := 0, 0; scalar.Bind != nil && tries < 300 && calls < 25; tries++ {
			count := scalar.MinArgs + random.IntN(3)
			call := Call{Name: scalar.Name, Now: time.Now, ParseType: func(string) (vector.Type, error) { return all[len(all)-1][0].Type, nil }}
			sources := make([][]vector.Value, count)
			for i := range sources {
				sources[i] = all[random.IntN(len(all))]
				if random.IntN(3) == 0 {
					sources[i] = all[11] // text, which converts to most types
				}
				arg := Arg{Type: sources[i][0].Type}
				if at := random.IntN(2 * len(sources[i])); at < len(sources[i]) {
					arg.Literal, sources[i] = &sources[i][at], sources[i][at:at+1]
				}
				call.Args = append(call.Args, arg)
			}
			if bound, err := scalar.Resolve(call); err == nil {
				calls++
				if err := checkBatch(call, bound, sources, random); err != nil {
					t.Errorf("%s of %v: %v", scalar.Name, call.types(), err)
					break
				}
			}
		}
	}
}

func checkBatch(call Call, bound *Bound, sources [][]vector.Value, random *rand.Rand) (err error) {
	defer sqlerr.Recover(&err)
	var rows [][]vector.Value
	var want []vector.Value
	for range 12 {
		values := make([]vector.Value, len(sources))
		var castFailure error
		for i, source := range sources {
			if _, err := Cast(source[0].Type, bound.Params[i], false); err != nil {
				return err
			}
			values[i], err = CastValue(source[random.IntN(len(source))], bound.Params[i])
			castFailure = errors.Join(castFailure, err)
		}
		if castFailure != nil {
			continue
		}
		result, err := Evaluate(bound, values...)
		if _, typed := errors.AsType[*sqlerr.Error](err); err != nil && (bound.NeverFails || !typed) {
			return fmt.Errorf("failed on %v: %w", values, err)
		}
		if err == nil {
			rows, want = append(rows, values), append(want, result)
		}
	}
	if len(rows) == 0 || bound.Volatile {
		return nil
	}
	plain := call
	plain.Args = slices.Clone(call.Args)
	for i := range plain.Args {
		plain.Args[i].Literal = nil
	}
	if general, err := Resolve(plain); err == nil && len(sources) > 0 && general.Result.Equal(bound.Result) &&
		slices.EqualFunc(general.Params, bound.Params, vector.Type.Equal) && random.IntN(2) == 0 {
		bound = general
	}
	args := make([]*vector.Vector, len(sources))
	for i := range args {
		values := make([]vector.Value, len(rows))
		for r := range rows {
			values[r] = rows[r][i]
		}
		args[i] = column(values, random)
	}
	if bound.Uses > 0 {
		args = args[:bound.Uses]
	}
	out, err := apply(bound, len(rows), args...)
	for r := 0; err == nil && r < len(rows); r++ {
		if got := out.Value(r); got.String() != want[r].String() || !got.Type.Equal(bound.Result) {
			return fmt.Errorf("gave %s for %v in a batch, and %s alone", got, rows[r], want[r])
		}
	}
	return err
}
