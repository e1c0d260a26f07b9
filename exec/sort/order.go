package sort

import (
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// Order returns the numbers of n rows that are in memory, sorted by keys on all cores.
func Order(resources scan.Resources, keys []order.Key, n, batchSize int) ([]int32, error) {
	spec := Spec{BatchSize: batchSize}
	if n <= 16*batchSize {
		return new(order.Sorter).Sort(keys, n).Rows, nil
	}
	for k, key := range keys {
		spec.Keys = append(spec.Keys, Key{k, key.Descending, key.NullsLast})
	}
	s := New(resources, spec)
	defer s.Close()
	err := resources.Ranges(n, 4*batchSize, func(worker, lo, hi int) error {
		batch := &vector.Batch{Len: hi - lo}
		for _, key := range keys {
			batch.Columns = append(batch.Columns, key.Values.Slice(lo, hi))
		}
		numbers := vector.New(vector.BigInt.Type(), hi-lo)
		for i := range numbers.Words {
			numbers.Words[i] = int64(lo + i)
		}
		batch.Columns = append(batch.Columns, numbers)
		for _, column := range batch.Columns {
			column.Stable = true // for as long as the sorter lives
		}
		return s.Add(worker, lo, batch)
	})
	if err != nil {
		return nil, err
	}
	sections, err := s.Finish()
	if err != nil {
		return nil, err
	}
	rows := make([]int32, n)
	return rows, s.EachPart(Parts(sections), func(first int, sorted *Sorted, _ *Reader) error {
		for i, row := range sorted.Rows {
			rows[first+i] = int32(sorted.Batch.Columns[len(keys)].Words[row])
		}
		return nil
	})
}
