package catalog

import (
	"slices"
	"unsafe"

	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/scan"
)

// buildIndex sorts the entries of each segment, merges the runs and fills a tree from them.
func (t *table) buildIndex(res scan.Resources, index Index) (*entries, error) {
	account, what := res.Memory.Open(), "building "+index.describe()
	defer account.Close()
	if err := account.Reserve(2*t.live*int64(unsafe.Sizeof(entry{})), what); err != nil {
		return nil, err
	}
	runs := make([][]entry, len(t.segments)+1)
	err := res.For(len(runs), func(_, at int) error {
		s := t.segment(at)
		columns, err := t.keyColumns(s, index)
		if err != nil {
			return err
		}
		var (
			key       []byte
			maker     entryMaker
			restBytes int64
		)
		run := make([]entry, 0, s.rows-s.dead)
		for row := range s.rows {
			if !s.deleted.has(row) {
				key = index.appendKey(key[:0], columns, row)
				run = append(run, maker.entry(key, rowNumber(at, row)))
				restBytes += int64(max(0, len(key)-headBytes))
			}
		}
		slices.SortFunc(run, compareEntries)
		runs[at] = run
		return account.Reserve(restBytes, what)
	})
	if err != nil {
		return nil, err
	}
	sorted, err := mergeRuns(res.Team, runs)
	if err != nil {
		return nil, err
	}
	for i := 1; index.Unique && i < len(sorted); i++ {
		if sorted[i].sameKey(sorted[i-1]) && (i == 1 || !sorted[i].sameKey(sorted[i-2])) {
			if err := t.errDuplicateAt(index, sorted[i].row()); err != nil {
				return nil, err
			}
		}
	}
	return fillTree(res.Team, sorted)
}

func mergeRuns(team parallel.Team, runs [][]entry) ([]entry, error) {
	for len(runs) > 1 {
		merged := make([][]entry, (len(runs)+1)/2)
		merged[len(merged)-1] = runs[len(runs)-1]
		err := team.For(len(runs)/2, func(_, pair int) error {
			a, b := runs[2*pair], runs[2*pair+1]
			runs[2*pair], runs[2*pair+1] = nil, nil
			out := make([]entry, 0, len(a)+len(b))
			for len(a) > 0 && len(b) > 0 {
				if entryLess(a[0], b[0]) {
					out, a = append(out, a[0]), a[1:]
				} else {
					out, b = append(out, b[0]), b[1:]
				}
				if len(out)%segmentRows == 0 && team.Err() != nil {
					return team.Err()
				}
			}
			merged[pair] = append(append(out, a...), b...)
			return nil
		})
		if err != nil {
			return nil, err
		}
		runs = merged
	}
	return runs[0], nil
}

// fillTree inserts every other entry and then the rest. Inserting in order would leave each node
// half empty; the second pass fills them.
func fillTree(team parallel.Team, sorted []entry) (*entries, error) {
	built := newEntries()
	for parity := range 2 {
		err := team.Alone().Ranges(len(sorted), segmentRows, func(_, lo, hi int) error {
			for i := lo + parity; i < hi; i += 2 {
				built.ReplaceOrInsert(sorted[i])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return built, nil
}
