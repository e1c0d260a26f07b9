// Package window evaluates window calls over sorted rows.
//
// A Block is whole partitions in window order. A Call is loaded with a block, and its cursors then
// give the results of any range of rows. Frames are computed here, a batch at a time, as plain row
// numbers; packages aggregate and analytic turn them into results.
package window

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

// Block is rows in window order.
type Block struct {
	vector.Batch
	Team parallel.Team // several threads only if the block is large
	Sort order.Shared  // nil unless the block is large
	// Total is the size of the partition if the block is only some of it, and otherwise zero.
	Total int

	keys      []order.Key
	sorted    order.Sorted
	partition int
	runs      []order.Runs // by number of keys; empty until asked for
	finder    order.RunFinder
}

// SetKeys starts a new block. Its rows are sorted by keys, the first of which are the partition's.
// The keys need not be in that order themselves: sorted says where each row stands, and what is known.
func (b *Block) SetKeys(keys []order.Key, partition int, sorted order.Sorted) {
	if !sorted.Moved {
		sorted.Rows = nil
	}
	b.keys, b.partition, b.sorted = keys, partition, sorted
	for len(b.runs) <= len(keys) {
		b.runs = append(b.runs, nil)
	}
	for i := range b.runs {
		b.runs[i] = b.runs[i][:0]
	}
}

// Partitions returns where each partition starts.
func (b *Block) Partitions() order.Runs { return b.Runs(b.partition) }

// Runs returns where each run of rows that tie on a number of keys starts.
func (b *Block) Runs(keys int) order.Runs {
	runs := b.runs[keys]
	switch {
	case len(runs) > 0:
		return runs
	case keys == len(b.keys) && !b.sorted.Tied:
		runs = memory.Sized(runs, b.Len)
		for i := range runs {
			runs[i] = int32(i)
		}
	default:
		var known bool
		if runs, known = b.sorted.AppendStarts(runs, keys); known {
			break
		}
		const rowsAtOnce = 1 << 14
		varying := b.keys[min(keys, b.sorted.Same):keys]
		for lo := 0; lo < b.Len; lo += rowsAtOnce {
			runs = b.finder.Append(runs, varying, b.sorted.Rows, lo, min(b.Len, lo+rowsAtOnce))
		}
	}
	b.runs[keys] = append(runs, int32(b.Len))
	return b.runs[keys]
}

// HasTies reports whether any two rows tie on a number of keys.
func (b *Block) HasTies(keys int) bool {
	return (keys < len(b.keys) || b.sorted.Tied) && b.Runs(keys).Count() < b.Len
}
