package order

import (
	"slices"
	"sort"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Runs is the position at which each run of equal rows starts, and then the number of rows.
type Runs []int32

// Count returns the number of runs.
func (r Runs) Count() int { return len(r) - 1 }

// Find returns the run that holds a position.
func (r Runs) Find(position int) int {
	run, found := slices.BinarySearch(r, int32(position))
	if found {
		return run
	}
	return run - 1
}

// Each calls do for each run that overlaps positions lo to hi, with the run's own start and end and
// with the part of it that overlaps.
func (r Runs) Each(lo, hi int, do func(start, end, from, to int)) {
	for run := r.Find(lo); lo < hi; run++ {
		end := int(r[run+1])
		do(int(r[run]), end, lo, min(hi, end))
		lo = end
	}
}

// AppendStarts adds to runs each position at which a run of rows that tie on the first keys starts.
// It reports false if the sort has left too little of those keys to tell.
func (s *Sorted) AppendStarts(runs Runs, keys int) (_ Runs, ok bool) {
	if keys == 0 || keys > len(s.widths) {
		return runs, false
	}
	packed, width := s.packed, s.widths[keys-1]
	below := ^uint64(0) >> width
	// Where runs must be long, searching for their ends is quicker than looking at every row.
	const longRunBits = 6
	if len(packed)>>(width+longRunBits) > 0 {
		for at := 0; at < len(packed); {
			runs = append(runs, int32(at))
			first := packed[at]
			at += sort.Search(len(packed)-at, func(i int) bool { return packed[at+i]^first > below })
		}
		return runs, true
	}
	count := len(runs) + 1
	runs = slices.Grow(append(runs, 0), len(packed))[:count+len(packed)]
	for i := 1; i < len(packed); i++ {
		runs[count] = int32(i)
		count += int(vector.Bit(packed[i]^packed[i-1] > below))
	}
	return runs[:count], true
}

// RunFinder finds runs, reusing its buffers. Its zero value is ready.
type RunFinder struct {
	changed  []bool
	gathered vector.Vector
}

// Append adds to runs each position from lo to hi at which a run of rows that are equal on keys
// starts. The row at a position is rows[position], or the position itself if rows is nil.
func (f *RunFinder) Append(runs Runs, keys []Key, rows []int32, lo, hi int) Runs {
	if lo == 0 && hi > 0 {
		runs, lo = append(runs, 0), 1
	}
	if lo >= hi || len(keys) == 0 {
		return runs
	}
	f.changed = memory.Sized(f.changed, hi-lo)
	clear(f.changed)
	for _, key := range keys {
		if rows != nil {
			f.gathered.Gather(key.Values, rows[lo-1:hi])
			markChanges(f.changed, &f.gathered)
		} else {
			markChanges(f.changed, key.Values.Slice(lo-1, hi))
		}
	}
	count := len(runs)
	runs = slices.Grow(runs, hi-lo+1)[:count+hi-lo]
	for i, changed := range f.changed {
		runs[count] = int32(lo + i)
		count += int(vector.Bit(changed))
	}
	return runs[:count]
}

// markChanges sets changed[i] where values i and i+1 differ.
func markChanges(changed []bool, values *vector.Vector) {
	if !values.InWords() {
		for i := range changed {
			changed[i] = changed[i] || vector.Compare(values, i, values, i+1) != 0
		}
		return
	}
	before, after := values.Words[:len(changed)], values.Words[1:][:len(changed)]
	if values.Nulls == nil && values.Type.Kind != vector.Double {
		for i := range changed {
			changed[i] = vector.Bit(changed[i])|vector.Bit(before[i] != after[i]) != 0
		}
		return
	}
	float := values.Type.Kind == vector.Double
	for i := range changed {
		a, b := before[i], after[i]
		if float {
			a, b = vector.FloatKey(a), vector.FloatKey(b)
		}
		differs := vector.Bit(a != b)
		if nulls := values.Nulls; nulls != nil {
			differs = differs&^vector.Bit(nulls[i]) | vector.Bit(nulls[i] != nulls[i+1])
		}
		changed[i] = vector.Bit(changed[i])|differs != 0
	}
}
