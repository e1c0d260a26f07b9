package sort

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/internal/vectortest"
)

func compareRows(keys []order.Key, a, b int32) int {
	for _, key := range keys {
		result, reversed := vector.Compare(key.Values, int(a), key.Values, int(b)), key.Descending
		if key.Values.IsNull(int(a)) || key.Values.IsNull(int(b)) {
			reversed = key.NullsLast
		}
		if result != 0 && reversed {
			return -result
		} else if result != 0 {
			return result
		}
	}
	return 0
}

func randomKeys(r *rand.Rand, n int) (keys []order.Key, want []int32) {
	for range r.IntN(4) {
		t := vectortest.Types[min(r.IntN(len(vectortest.Types)), r.IntN(len(vectortest.Types)))]
		keys = append(keys, order.Key{Values: vectortest.Column(r, t, n), Descending: r.IntN(2) == 0, NullsLast: r.IntN(2) == 0})
	}
	for row := range n {
		want = append(want, int32(row))
	}
	slices.SortStableFunc(want, func(a, b int32) int { return compareRows(keys, a, b) })
	return keys, want
}

func TestCacheSortAgreesWithStableSort(t *testing.T) {
	var sorter order.Sorter
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := r.IntN([]int{12, 100, 5000}[r.IntN(3)])
		keys, want := randomKeys(r, n)
		tied := false
		for i := 1; i < n; i++ {
			tied = tied || compareRows(keys, want[i-1], want[i]) == 0
		}
		got := sorter.Sort(keys, n)
		if !slices.Equal(got.Rows, want) || got.Tied != tied || got.Moved == slices.IsSorted(want) {
			t.Fatalf("seed %d: wrong order, or Tied is %v and Moved is %v", seed, got.Tied, got.Moved)
		}
		for k := range len(keys) + 1 {
			var starts order.Runs
			for i := range want {
				if i == 0 || compareRows(keys[:k], want[i-1], want[i]) != 0 {
					starts = append(starts, int32(i))
				}
			}
			if found, ok := got.AppendStarts(nil, k); ok && !slices.Equal(found, starts) {
				t.Fatalf("seed %d: the runs of %d keys start at %v, not %v", seed, k, found, starts)
			}
		}
	}
}

func TestSectionsAreInOrderAndHoldWholePartitions(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		n := 1 + r.IntN(2000)
		keys, want := randomKeys(r, n)
		budget := memory.NewBudget([]int64{1, 20 << 10, 1 << 30}[r.IntN(3)], t.TempDir())
		resources := scan.Resources{Team: parallel.Team{Context: t.Context(), Threads: 1 + r.IntN(3)}, Memory: budget}
		spec := Spec{Partition: r.IntN(len(keys) + 1), BatchSize: 1 + r.IntN(12)}
		input := &vector.Batch{Len: n}
		for k, key := range keys {
			spec.Keys, input.Columns = append(spec.Keys, Key{k, key.Descending, key.NullsLast}), append(input.Columns, key.Values)
		}
		numbers := vector.New(vector.BigInt.Type(), n)
		for row := range n {
			numbers.Words[row] = int64(row)
		}
		input.Columns = append(input.Columns, numbers)
		if r.IntN(4) == 0 {
			sorted := new(vector.Batch)
			sorted.Gather(input, want)
			input = sorted
		}

		s := New(resources, spec)
		sections := addAll(t, s, input)
		got := make([]int32, n)
		err := s.EachPart(Parts(sections), func(first int, _ *Sorted, reader *Reader) error {
			for i, number := range reader.Column(len(keys)).Words {
				got[first+i] = int32(number)
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: wrong order, or %v", seed, err)
		}
		at, partition := 0, keys[:spec.Partition]
		for _, section := range sections {
			end := at + section.Rows
			if at > 0 && compareRows(partition, got[at-1], got[at]) == 0 || len(section.Parts) > 1 && compareRows(partition, got[at], got[end-1]) != 0 {
				t.Fatalf("seed %d: the section at row %d does not follow the partitions", seed, at)
			}
			at = end
		}
		if s.Close(); budget.Used() != 0 {
			t.Fatalf("seed %d: %d bytes are still reserved", seed, budget.Used())
		}
	}
}

func addAll(t *testing.T, s *Sorter, input *vector.Batch) []Section {
	err := s.resources.Ranges(input.Len, 4*s.BatchSize, func(worker, lo, hi int) error {
		var view vector.Batch
		view.View(input, lo, hi)
		return s.Add(worker, lo, &view)
	})
	if err != nil {
		t.Fatal(err)
	}
	sections, err := s.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return sections
}
