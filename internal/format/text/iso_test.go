package text

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/winsql/winsql/internal/vector"
)

func TestISOAgreesWithCast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	layouts := []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05Z", "2006-01-02 15:04:05.999999", "2006-01-02T15:04:05.000Z", "2006-01-02 15:04:05.0"}
	for range 100_000 {
		cell := []byte(time.UnixMicro(random.Int64N(6e15) - 3e15).UTC().Format(layouts[random.IntN(len(layouts))]))
		intact := random.IntN(2) == 0
		if !intact {
			cell[random.IntN(len(cell))] = "0123456789:-./ Za\xb0"[random.IntN(18)]
		}
		got, ok := readISOTimestamp(string(cell))
		if len(cell) == len(time.DateOnly) {
			got, ok = readISODate(cell)
			got *= vector.MicrosPerDay
		}
		if want, valid := vector.ParseTimestamp(string(cell)); ok && (!valid || got != want) || intact && !ok {
			t.Fatalf("%q gives %d, %v; want %d, %v", cell, got, ok, want, valid)
		}
	}
}
