package vector

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	for days := int64(math.MinInt32); days <= math.MaxInt32; days += 1 + max(days, -days)/20_000 {
		year, month, day := Civil(days)
		wantYear, wantMonth, wantDay := time.Unix(days*86400, 0).UTC().Date()
		if year != wantYear || month != int(wantMonth) || day != wantDay || Days(year, month, day) != days {
			t.Fatalf("day %d is %d-%d-%d, want %d-%d-%d", days, year, month, day, wantYear, wantMonth, wantDay)
		}
	}
}

func TestTextReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		word := int64(random.Uint64()) >> random.IntN(64)
		if got, ok := ParseInt(strconv.FormatInt(word, 10)); !ok || got != word {
			t.Fatalf("integer %d read as %d", word, got)
		}
		if got, ok := ParseTimestamp(string(AppendTimestamp(nil, word/2))); !ok || got != word/2 {
			t.Fatalf("timestamp %d read as %d", word/2, got)
		}
		interval := IntervalOf(Day+Unit(random.IntN(4)), Second)
		if text := string(AppendInterval(nil, interval, word)); !readsAs(text, interval, word) {
			t.Fatalf("%s does not read as %d", text, word)
		}
		for _, f := range []float64{math.Float64frombits(random.Uint64()), float64(word) / math.Pow10(random.IntN(18))} {
			if got, ok := ParseFloat(string(AppendFloat(nil, f))); !ok || cmp.Compare(got, f) != 0 {
				t.Fatalf("double %v read as %v", f, got)
			}
		}
		wide, _ := MultiplyWide(WideOf(word), WideOf(random.Int64()>>random.IntN(64)))
		scale := random.IntN(MaxPrecision + 1)
		text := string(AppendDecimal(nil, wide, scale))
		if got, ok := ParseDecimal(text, MaxPrecision, scale); !ok || got != wide {
			t.Fatalf("decimal %s read as %v", text, got.BigInt())
		}
		if want, _ := new(big.Rat).SetFrac(wide.BigInt(), BigPow10(scale)).Float64(); DecimalFloat(wide, scale) != want {
			t.Fatalf("decimal %s is the double %v, want %v", text, DecimalFloat(wide, scale), want)
		}
	}
}

func readsAs(text string, t Type, want int64) bool {
	got, ok := ParseInterval(text, t)
	return ok && got == want
}

func TestParsingDoesNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		if _, ok := ParseInt("-12345"); !ok {
			t.Error("an integer was refused")
		}
		ParseFloat("123.456")
		ParseFloat("1.2345678901234567e-5")
		ParseDecimal("123.456", 10, 2)
		ParseDate("2024-02-29")
		ParseTimestamp("2024-02-29T10:20:30.25+02:00")
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
