package exec

import (
	"errors"
	"slices"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

var errTooManyGroups = errors.New("the groups do not fit in memory")

// startTotals reads the rows twice: to aggregate each partition, and to give each row its results.
func (q *query) startTotals(node *plan.Totals) (stage, error) {
	rows, err := q.spool(node.Input)
	if err != nil {
		return stage{}, err
	}
	columns, account := node.Input.Columns(), q.Memory.Open()
	calls, workers := newAggregation(node.Calls, columns), make([]*hashGroups, q.Threads)
	err = rows.replay().drain(q, func(worker, _ int, batch *vector.Batch) error {
		if workers[worker] == nil {
			workers[worker] = calls.newHashGroups(node.Keys, columns, rows.rows)
		}
		if workers[worker].addBatch(batch); !account.TryReserve(2 * workers[worker].grown()) {
			return errTooManyGroups
		}
		return nil
	})
	var s stage
	if err == nil {
		s, err = q.spreadTotals(rows, workers)
	} else if errors.Is(err, errTooManyGroups) {
		account.Close()
		s, err = q.start(sortedTotals(node, &replayNode{node.Input, rows}))
	}
	if s = s.releasing(rows.spool.Close).releasing(account.Close); err != nil {
		s.close()
	}
	return s, err
}

func (q *query) spreadTotals(rows *spooled, workers []*hashGroups) (stage, error) {
	groups, err := q.mergeGroups(workers)
	if groups == nil || err != nil {
		return stage{}, err
	}
	totals := &vector.Batch{Columns: groups.newResults(), Len: groups.size()}
	if err := groups.results(totals.Len, totals.Columns); err != nil {
		return stage{}, err
	}
	return rows.replay().wrap(func(input operator) operator {
		op := &totalsOperator{operator: input, keys: groups.keys, totals: totals}
		if groups.table != nil {
			op.finder = groups.table.NewFinder()
		}
		return op
	}), nil
}

type totalsOperator struct {
	operator
	keys                  []int
	finder                *hashtable.Finder
	totals                *vector.Batch
	ids                   []int32
	picked, gathered, out vector.Batch
}

func (op *totalsOperator) Next() (*vector.Batch, error) {
	batch, err := op.operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	op.ids = slices.Grow(op.ids[:0], batch.Len)[:batch.Len]
	if op.finder != nil {
		op.finder.Find(pick(&op.picked, batch, op.keys).Columns, op.ids)
	}
	op.gathered.Gather(op.totals, op.ids)
	return extend(&op.out, batch, op.gathered.Columns...), nil
}

// sortedTotals returns a plan that can spill and gives what node does: it sorts by partition, and back.
func sortedTotals(node *plan.Totals, input plan.Node) plan.Node {
	numbered := &plan.Number{Input: input, Output: &plan.Column{Type: vector.BigInt.Type()}}
	byPartition := &plan.Sort{Input: numbered, Partition: len(node.Keys), Output: numbered.Columns()}
	for _, key := range node.Keys {
		byPartition.Keys = append(byPartition.Keys, plan.SortKey{Column: key})
	}
	windows := &plan.Window{Input: byPartition}
	whole := plan.Frame{Unit: plan.RowsUnit, Start: plan.Edge{Kind: plan.UnboundedPreceding}, End: plan.Edge{Kind: plan.UnboundedFollowing}}
	for _, call := range node.Calls {
		windowed := plan.WindowCall{
			Output: call.Output, Aggregate: call.Function, Args: asExprs(call.Args), Order: asExprs(call.Order), Frame: whole, Pos: call.Pos,
		}
		if call.Filter != nil {
			windowed.Filter = call.Filter
		}
		windows.Calls = append(windows.Calls, windowed)
	}
	return &plan.Sort{Input: windows, Keys: []plan.SortKey{{Column: numbered.Output}}, Output: node.Columns()}
}

func asExprs(columns []*plan.Column) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}

// replayNode stands in a plan for a node whose rows have been spooled.
type replayNode struct {
	plan.Node
	rows *spooled
}
