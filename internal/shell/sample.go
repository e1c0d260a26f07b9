package shell

import "github.com/winsql/winsql/internal/vector"

// The size past which a sample is halved.
const (
	sampleRows  = 200_000
	sampleBytes = 32 << 20
)

// sample is a result, or an even share of its rows if it is large. Rows are chosen by a hash of
// their number, since taking every nth row could miss one of several interleaved series.
type sample struct {
	fields  []vector.Field
	rows    vector.Batch
	numbers []int64 // of each kept row in the result
	total   int64   // the rows of the result
	mask    uint64  // a row is kept if these bits of its hash are zero
	bytes   int64
}

func (s *sample) keeps(number int64) bool { return vector.MixHash(0, uint64(number))&s.mask == 0 }

func (s *sample) add(batch *vector.Batch) {
	first := s.total
	s.total += int64(batch.Len)
	s.take(batch, func(row int) int64 { return first + int64(row) })
	for s.rows.Len > sampleRows || s.bytes > sampleBytes && s.rows.Len > 1 {
		rows, numbers := s.rows, s.numbers
		s.rows, s.numbers, s.bytes, s.mask = vector.Batch{}, nil, 0, s.mask<<1|1
		s.take(&rows, func(row int) int64 { return numbers[row] })
	}
}

func (s *sample) take(batch *vector.Batch, numberOf func(row int) int64) {
	var chosen []int32
	for row := range batch.Len {
		if number := numberOf(row); s.keeps(number) {
			chosen, s.numbers = append(chosen, int32(row)), append(s.numbers, number)
		}
	}
	gathered := vector.NewBatch(batch.Types()...)
	gathered.Gather(batch, chosen)
	s.rows.Append(gathered, 0, len(chosen))
	s.bytes += gathered.Bytes()
}
