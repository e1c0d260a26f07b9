package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
)

var _ scan.Indexed = (*table)(nil)

// OrderBy implements scan.Indexed.
func (t *table) OrderBy(fixed []int, keys []scan.SortKey) (scan.IndexOrder, bool) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key scan.SortKey) bool { return slices.Contains(fixed, key.Column) })
	isFixed := func(key IndexKey) bool { return slices.Contains(fixed, key.Column) }
	for i, index := range t.def.Indexes {
		order := scan.IndexOrder{Name: index.describe(), Index: i}
		for order.Fixed < len(index.Keys) && isFixed(index.Keys[order.Fixed]) {
			order.Fixed++
		}
		// A further key would break ties, which must stay in row order.
		free := slices.DeleteFunc(slices.Clone(index.Keys), isFixed)
		if order.Fixed == 0 || len(free) != len(keys) {
			continue
		}
		order.Backward = len(keys) > 0 && keys[0].Descending != free[0].Descending
		matches := slices.EqualFunc(free, keys, func(have IndexKey, want scan.SortKey) bool {
			return have.Column == want.Column && (have.Descending != want.Descending) == order.Backward &&
				(want.NullsLast == want.Descending || t.def.Columns[want.Column].NotNull)
		})
		if matches && t.fewPerKey(i, order.Fixed) {
			return order, true
		}
	}
	return scan.IndexOrder{}, false
}

// fewPerKey reports whether a few rows, spread over the table, each share the first keys of an
// index with few others. It does not build the index to find out.
func (t *table) fewPerKey(index, keys int) bool {
	const samples, alwaysFew = 4, 1024
	built := t.trees[index].built.Load()
	if built == nil {
		return false
	}
	leading, limit := Index{Keys: t.def.Indexes[index].Keys[:keys]}, max(alwaysFew, selective(t.live))
	for sample := range samples {
		s := t.segment(sample * (len(t.segments) + 1) / samples)
		if s.rows == 0 {
			continue
		}
		columns, err := t.keyColumns(s, leading)
		if err != nil {
			return false // the scan will meet it too
		}
		prefix, count := leading.appendKey(nil, columns, sample*s.rows/samples), 0
		prefixRange(prefix, keys).walk(built, func(entry) bool {
			count++
			return count <= limit
		})
		if count > limit {
			return false
		}
	}
	return true
}

// ScanInOrder implements scan.Indexed.
func (t *table) ScanInOrder(res scan.Resources, request scan.Request, order scan.IndexOrder) (scan.Scan, error) {
	r := t.def.Indexes[order.Index].keyRange(request.Bounds)
	if r.fixed < order.Fixed {
		return t.Scan(res, request)
	}
	built, err := t.entries(res, order.Index)
	if err != nil {
		return nil, err
	}
	// To go backward, each run of ties is reversed and then the whole, which leaves ties as they were.
	var (
		rows = make([]int64, 0, 128)
		run  int
		last entry
	)
	r.walk(built, func(e entry) bool {
		if order.Backward && !e.sameKey(last) {
			slices.Reverse(rows[run:])
			run, last = len(rows), e
		}
		rows = append(rows, e.row())
		return len(rows)%segmentRows != 0 || res.Err() == nil
	})
	if order.Backward {
		slices.Reverse(rows[run:])
		slices.Reverse(rows)
	}
	return &rowScan{table: t, columns: request.Columns, rows: rows}, res.Err()
}
