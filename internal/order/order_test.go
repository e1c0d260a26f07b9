package order_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/internal/vectortest"
)

func TestSelectAgreesWithSorting(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		values := vectortest.Column(r, vectortest.Types[r.IntN(2)], 1+r.IntN(500))
		var sorted []int
		for row := range values.Len() {
			if !values.IsNull(row) {
				sorted = append(sorted, row)
			}
		}
		slices.SortFunc(sorted, func(a, b int) int { return vector.Compare(values, a, values, b) })
		for k := 0; k < len(sorted); k += 1 + r.IntN(100) {
			row, err := order.Select(values, k, t.Context().Err)
			if err != nil || row < 0 || vector.Compare(values, int(row), values, sorted[k]) != 0 {
				t.Fatalf("seed %d: value %d is in row %d, not %d: %v", seed, k, sorted[k], row, err)
			}
		}
	}
}
