package exec

import (
	"math"
	"slices"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// joinTable is the right input of a join, with the rows of each key. It does not change once built.
type joinTable struct {
	account *memory.Account
	rows    *vector.Batch // without the keys
	index   *hashtable.Sharded
	// The rows whose key has id k are byKey[starts[k]:starts[k+1]], rising. If no key has two rows,
	// both are nil, and an id is its row. They are also nil for a join that reads no row.
	starts, byKey []int32
}

// newJoinTable takes over the account, and tops it up to bytes.
func newJoinTable(q *query, j *join, rows *spooled, account *memory.Account, bytes int64) (*joinTable, error) {
	t := &joinTable{account: account}
	err := account.Reserve(bytes-account.Held(), "a join with no equality, or with many rows under one key,")
	if err == nil {
		err = t.fill(q, j, rows)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *joinTable) close() {
	if t.index != nil {
		t.index.Close()
	}
	t.account.Close()
}

func (t *joinTable) fill(q *query, j *join, rows *spooled) error {
	if rows.rows > math.MaxInt32 {
		return sqlerr.At(j.Pos, sqlerr.Limit, "a join cannot hold more than %d rows of one side", math.MaxInt32)
	}
	all, err := rows.whole(q, plan.Types(j.held))
	if err != nil {
		return err
	}
	t.rows = &vector.Batch{Columns: all.Columns[len(j.Keys):], Len: all.Len}
	words := memory.Words((all.Len + 1) / 2)
	defer memory.Recycle(words)
	ids := memory.Halves(words)[:all.Len]
	if len(j.Keys) == 0 {
		clear(ids)
		return t.group(q, ids, 1)
	}
	if t.index, err = hashtable.Build(q.Team, all.Columns[:len(j.Keys)], ids); err != nil {
		return err
	}
	if j.IgnoresRepeats() || t.index.Len() == all.Len && slices.IsSorted(ids) {
		return nil
	}
	if t.index.Len() < all.Len || j.Kind.PadsLeft() {
		return t.group(q, ids, t.index.Len())
	}
	// Each row moves to the place of its id. Their order shows only where those without a match come out.
	moved := &vector.Batch{Columns: make([]*vector.Vector, len(t.rows.Columns)), Len: all.Len}
	err = q.For(len(moved.Columns), func(_, c int) error {
		column := t.rows.Columns[c]
		moved.Columns[c] = new(vector.Vector)
		moved.Columns[c].ResetCoded(column.Type, column.Dict, all.Len)
		moved.Columns[c].Scatter(column, ids)
		return nil
	})
	t.rows = moved
	return err
}

// group sorts the rows by their ids, counting.
func (t *joinTable) group(q *query, ids []int32, keys int) error {
	const rowsPerCheck = 1 << 16
	ends := make([]int32, keys+2)
	err := q.Alone().Ranges(len(ids), rowsPerCheck, func(_, lo, hi int) error {
		for _, id := range ids[lo:hi] {
			ends[id+2]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	for k := 2; k < len(ends); k++ {
		ends[k] += ends[k-1]
	}
	t.starts, t.byKey = ends[:keys+1], make([]int32, len(ids))
	return q.Alone().Ranges(len(ids), rowsPerCheck, func(_, lo, hi int) error {
		for row, id := range ids[lo:hi] {
			t.byKey[ends[id+1]] = int32(lo + row)
			ends[id+1]++
		}
		return nil
	})
}

// unique reports whether an id is the one row of its key.
func (t *joinTable) unique() bool { return t.starts == nil }
