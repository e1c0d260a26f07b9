// Package sort orders any number of rows on all cores, within the memory limit.
//
// Rows move through memory once. A sample of them gives ranges of keys, the buckets, each small enough
// for a core's cache. Every worker scatters stripes of consecutive rows by bucket, into runs:
//
//	input    stripe 0          stripe 1
//	runs     |A A|B|C C C|     |A|B B B|C C|       a bucket is one fragment of each run
//
// A reader joins the fragments of a bucket, which keeps ties in input order, and sorts them in its
// cache (see package order). The caller then works on the rows while they are still there.
//
// A bucket holds whole partitions, except that a partition too large for one is cut by its order keys
// into a section of several. Rows that arrive in bucket order are not moved. When memory is short,
// the input and the runs go to a temporary file, and a bucket is read back from there.
package sort

import (
	"cmp"
	"slices"
	"sync"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// Key is a column to sort by.
type Key struct {
	Column                int
	Descending, NullsLast bool
}

// Spec describes a sort.
type Spec struct {
	Keys      []Key
	Partition int // how many of the keys, from the first, make up a partition
	BatchSize int // scales the buckets
}

// Sorter sorts once: Add the rows, Finish, read the parts, Close.
type Sorter struct {
	Spec
	resources scan.Resources
	account   *memory.Account
	spool     *memory.Spool // the input and the runs that did not fit
	workers   []collector

	rows     int
	types    []vector.Type
	dicts    []*vector.Dictionary // for each column, the one that all rows are coded against, or nil
	ranks    [][]int32            // for each key that has one, the rank of each code
	rowBytes int

	mu      sync.Mutex
	buffers [][]int64
}

// Section is parts that hold whole partitions, and that are in order one after another.
type Section struct {
	Parts []Part // several only for a single large partition
	Rows  int
}

// Part is rows that are sorted in one go.
type Part struct {
	Rows      int
	fragments []fragment
}

// New returns an empty sorter.
func New(resources scan.Resources, spec Spec) *Sorter {
	return &Sorter{
		Spec: spec, resources: resources, account: resources.Memory.Open(), spool: resources.Memory.NewSpool(),
		workers: make([]collector, resources.Threads),
	}
}

// Types returns the types of the columns. They are known after Finish, if there were any rows.
func (s *Sorter) Types() []vector.Type { return s.types }

// RowBytes estimates the size of a row. It is known after Finish.
func (s *Sorter) RowBytes() int { return s.rowBytes }

// largeRows is the size from which a partition is shared among workers.
func (s *Sorter) largeRows() int {
	return max(2*s.bucketRows(), min(min(64, s.BatchSize)*s.BatchSize, 4*s.affordableRows()))
}

// bucketRows is the size of a bucket whose columns and sort buffers fit in a second-level cache.
func (s *Sorter) bucketRows() int { return min(6*s.BatchSize, s.affordableRows()) }

// affordableRows is the most rows in a bucket that the memory limit allows, which binds for wide rows.
func (s *Sorter) affordableRows() int {
	const leastBytes = 2 << 20
	bytes := max(leastBytes, s.account.Limit()/16/int64(s.resources.Threads))
	return max(1, int(bytes)/max(1, s.rowBytes))
}

// Finish ends the input and returns the sections, in order.
func (s *Sorter) Finish() ([]Section, error) {
	var chunks []*chunk
	for w := range s.workers {
		chunks = append(chunks, s.workers[w].chunks...)
		s.workers[w].chunks = nil
	}
	if len(chunks) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(chunks, func(a, b *chunk) int { return cmp.Compare(a.piece, b.piece) })
	s.describe(chunks)
	if err := s.rankCodes(); err != nil {
		return nil, err
	}
	if s.rows <= 2*s.bucketRows() {
		whole := make([]fragment, len(chunks))
		for i, c := range chunks {
			whole[i] = fragment{chunk: c, hi: int32(c.rows)}
		}
		return []Section{{Parts: []Part{{s.rows, whole}}, Rows: s.rows}}, nil
	}
	stripeRows, buckets := s.sizes()
	router, err := s.newRouter(chunks, buckets)
	if err != nil {
		return nil, err
	}
	fragments, err := s.scatter(chunks, router, stripeRows)
	if err != nil {
		return nil, err
	}
	return s.sections(router.buckets, fragments, s.rows/buckets+1), nil
}

const (
	maxBuckets = 4096
	// Fragments are this long at least, on average, so that joining them is mostly copying.
	fragmentRows, spilledFragmentRows = 256, 1024
)

// sizes chooses the number of rows in a stripe and the number of buckets.
func (s *Sorter) sizes() (stripeRows, buckets int) {
	buckets = min(maxBuckets, s.rows/s.bucketRows())
	stripeRows = min(max(128*s.BatchSize, buckets*min(fragmentRows, s.BatchSize)), s.rows/(2*s.resources.Threads)+1)
	// A worker holds a stripe or a bucket twice, and some integers for each row.
	affordable := max(s.bucketRows(), int(s.account.Limit()/4)/s.resources.Threads/(2*s.rowBytes+24))
	if s.spool.Spilled() {
		stripeRows = min(affordable, max(stripeRows, buckets*min(spilledFragmentRows, s.BatchSize)))
		buckets = min(buckets, max(stripeRows/min(spilledFragmentRows, s.BatchSize), 4*s.rows/affordable, 1))
	}
	return min(stripeRows, affordable), buckets
}

func (s *Sorter) sections(buckets []bucket, fragments [][]fragment, partRows int) (sections []Section) {
	open := false // the last section can be continued
	for b, bucket := range buckets {
		open = open && bucket.continues
		for rest := fragments[b]; len(rest) > 0; {
			// Rows that all tie are in order already, so they may be cut anywhere.
			count, rows := 0, 0
			for ; count < len(rest) && (!bucket.uniform || rows < 2*partRows); count++ {
				rows += int(rest[count].hi - rest[count].lo)
			}
			if !open {
				sections, open = append(sections, Section{}), true
			}
			last := &sections[len(sections)-1]
			last.Parts, last.Rows = append(last.Parts, Part{rows, rest[:count]}), last.Rows+rows
			rest = rest[count:]
		}
	}
	return sections
}

// Close frees everything. No reader may be in use.
func (s *Sorter) Close() {
	for w := range s.workers {
		for _, slab := range s.workers[w].slabs {
			memory.Recycle(slab.words)
		}
	}
	for _, words := range s.buffers {
		memory.Recycle(words)
	}
	s.workers, s.buffers = nil, nil
	s.spool.Close()
	s.account.Close()
}
