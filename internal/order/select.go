package order

import (
	"math"
	"math/bits"

	"github.com/winsql/winsql/internal/vector"
)

// Select returns a row whose value has k smaller or equal ones before it, among the rows that are not
// null of a column in plain words. Each pass counts the values by range and narrows to the range
// that holds the answer, so it moves no row and needs no memory to speak of.
func Select(values *vector.Vector, k int, stopped func() error) (row int32, err error) {
	const digitBits = 13
	var counts [1<<digitBits + 1]int // the last is for rows out of range
	float := values.Type.Kind == vector.Double
	least, most := int64(math.MinInt64), int64(math.MaxInt64)
	if !float {
		least, most = vector.WordRange(values.Words, values.Nulls)
	}
	// The rows in range, once they are few enough to list.
	var rows []int32
	for listing := false; least < most || rows == nil; {
		span := uint64(most - least)
		shift := uint(max(0, bits.Len64(span)-digitBits))
		clear(counts[:])
		count := func(row int) bool {
			word := values.Words[row]
			if float {
				word = vector.FloatKey(word)
			}
			inRange := uint64(word-least) <= span && !values.IsNull(row)
			digit := uint64(1 << digitBits)
			if inRange {
				digit = uint64(word-least) >> (shift & 63)
			}
			counts[digit]++
			return inRange
		}
		switch {
		case rows != nil:
			kept := rows[:0]
			for _, row := range rows {
				if count(int(row)) {
					kept = append(kept, row)
				}
			}
			rows = kept
		default:
			for row := range values.Len() {
				if count(row) && (listing || span == 0) {
					if rows = append(rows, int32(row)); span == 0 {
						return int32(row), nil
					}
				}
			}
		}
		digit := 0
		for ; k >= counts[digit]; digit++ {
			k -= counts[digit]
		}
		least += int64(digit) << shift
		most, listing = least+int64(min(uint64(most-least), 1<<shift-1)), counts[digit] < values.Len()/16
		if err := stopped(); err != nil {
			return 0, err
		}
	}
	for _, row := range rows {
		if word := values.Words[row]; word == least && !float || float && vector.FloatKey(word) == least {
			return row, nil
		}
	}
	return -1, nil
}
