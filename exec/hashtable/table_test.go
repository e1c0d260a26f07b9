package hashtable

import (
	"math/rand/v2"
	"testing"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/internal/vectortest"
)

func keyOf(columns []*vector.Vector, row int) string {
	var key []byte
	for _, column := range columns {
		key = column.AppendKey(key, row)
	}
	return string(key)
}

func TestIDsAgreeWithAMap(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		types := make([]vector.Type, 1+r.IntN(2)*r.IntN(3))
		for k := range types {
			types[k] = vectortest.Types[r.IntN(len(vectortest.Types))*r.IntN(2)]
		}
		batch := func() (columns []*vector.Vector, ids []int32) {
			n := 1 + r.IntN(200+6000*int(vector.Bit(seed%30 == 0)))
			for _, keyType := range types {
				columns = append(columns, vectortest.Column(r, keyType, n))
			}
			return columns, make([]int32, n)
		}
		table, want := New(types, r.IntN(1000)), map[string]int32{}
		var inserted []*vector.Vector
		for range 4 {
			columns, ids := batch()
			table.Insert(columns, ids)
			for row, id := range ids {
				key := keyOf(columns, row)
				if _, seen := want[key]; !seen {
					want[key] = int32(len(want))
				}
				if id != want[key] || keyOf(table.Keys().Columns, int(id)) != key {
					t.Fatalf("seed %d: inserted as %d, want %d", seed, id, want[key])
				}
			}
			inserted = columns
		}
		fresh, _ := batch()
		finder := table.NewFinder()
		for _, columns := range [][]*vector.Vector{inserted, fresh} {
			ids := make([]int32, columns[0].Len())
			finder.Find(columns, ids)
			for row, id := range ids {
				if wanted, ok := want[keyOf(columns, row)]; ok != (id >= 0) || ok && id != wanted {
					t.Fatalf("seed %d: found as %d, want %d, %v", seed, id, wanted, ok)
				}
			}
		}
	}
}
