package hashtable

import (
	"math/rand/v2"
	"testing"

	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

func TestShardsNumberEachKeyOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := func(n int, distinct int64) *vector.Vector {
		v := vector.New(vector.BigInt.Type(), n)
		for i := range v.Words {
			v.Words[i] = random.Int64N(distinct) * 1_000_003
		}
		return v
	}
	for _, shards := range []int{1, 3, 64} {
		held, sought := keys(10_000, 4000), keys(5000, 8000)
		ids, found := make([]int32, held.Len()), make([]int32, sought.Len())
		table, err := build(parallel.Team{Context: t.Context(), Threads: 3}, &vector.Batch{Columns: []*vector.Vector{held}, Len: held.Len()}, ids, shards)
		if err != nil {
			t.Fatal(err)
		}
		idOf, keyOf := map[int64]int32{}, make([]int64, table.Len())
		for i, key := range held.Words {
			idOf[key], keyOf[ids[i]] = ids[i]+1, key
		}
		for i, key := range held.Words {
			if len(idOf) != table.Len() || keyOf[ids[i]] != key {
				t.Fatalf("%d shards: row %d shares id %d with another key, or a key has two ids", shards, i, ids[i])
			}
		}
		table.NewFinder().Find([]*vector.Vector{sought}, found)
		for i, key := range sought.Words {
			if found[i] != idOf[key]-1 {
				t.Fatalf("%d shards: found id %d for key %d, want %d", shards, found[i], key, idOf[key]-1)
			}
		}
	}
}
