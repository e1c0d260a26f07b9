package vector

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNumbersPrintAsStrconvDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 200_000 {
		n, width := r.Uint64()>>r.IntN(65), r.IntN(24)
		if got, want := string(AppendPadded([]byte("x"), n, width)), fmt.Sprintf("x%0*d", width, n); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		f := float64(int64(n)) / math.Pow10(r.IntN(9))
		if size := math.Abs(f); size >= 1e-3 && size < 1e7 {
			got, want := strings.TrimSuffix(string(AppendFloat(nil, f)), ".0"), strconv.FormatFloat(f, 'f', -1, 64)
			if got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
