package exec

import (
	"sync"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/planner/plan"
)

// keeper holds what is computed at most once in a statement: shared CTEs, the results of subqueries
// and the tables of repeated joins. Its zero value is ready.
type keeper struct {
	mu      sync.Mutex
	entries map[any]*keptEntry // by the address of a part of the plan
}

type closer interface{ close() }

type keptEntry struct {
	once  sync.Once
	value closer
	err   error
}

// keep returns what compute gave at the first call with this key. The statement closes it.
func keep[K any, T closer](q *query, key *K, compute func() (T, error)) (value T, err error) {
	q.kept.mu.Lock()
	entry := q.kept.entries[key]
	if entry == nil {
		if q.kept.entries == nil {
			q.kept.entries = map[any]*keptEntry{}
		}
		entry = new(keptEntry)
		q.kept.entries[key] = entry
	}
	q.kept.mu.Unlock()
	entry.once.Do(func() {
		defer sqlerr.Recover(&entry.err)
		entry.value, entry.err = compute()
	})
	if entry.err != nil {
		return value, entry.err
	}
	return entry.value.(T), nil
}

func (k *keeper) close() {
	for _, entry := range k.entries {
		if entry.err == nil {
			entry.value.close()
		}
	}
	k.entries = nil
}

func (q *query) startSharedScan(node *plan.SharedScan) (stage, error) {
	rows, err := keep(q, node.Source, func() (*spooled, error) { return q.spool(node.Source.Plan) })
	if err != nil {
		return stage{}, err
	}
	return rows.replay().picking(plan.Source{Node: node.Source.Plan, Reads: node.Reads}), nil
}
