package exec

import (
	"slices"

	"github.com/winsql/winsql/exec/sort"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// sorting is a Sort whose input has been scattered.
type sorting struct {
	*sort.Sorter
	node     *plan.Sort
	sections []sort.Section
	// The sorter's columns are the node's output, and then the keys that are not among that.
	keys []sort.Key // those sorted by, and then any presorted ones that are carried along
}

// sort runs the input of a Sort. With allKeys set it carries even the keys that are in order already.
func (q *query) sort(node *plan.Sort, allKeys bool) (*sorting, error) {
	sorted := max(len(node.Keys)-node.Presorted, node.Partition)
	s, carried := &sorting{node: node}, slices.Clip(node.Output)
	for k, key := range node.Keys {
		if k == sorted && !allKeys {
			break
		}
		if !slices.Contains(carried, key.Column) {
			carried = append(carried, key.Column)
		}
		s.keys = append(s.keys, sort.Key{Column: slices.Index(carried, key.Column), Descending: key.Descending, NullsLast: key.NullsLast})
	}
	s.Sorter = sort.New(q.Resources, sort.Spec{Keys: s.keys[:sorted], Partition: node.Partition, BatchSize: q.BatchSize})
	wanted, picked := positions(carried, node.Input.Columns()), make([]vector.Batch, q.Threads)
	err := q.drain(node.Input, func(worker, piece int, batch *vector.Batch) error {
		return s.Add(worker, piece, pick(&picked[worker], batch, wanted))
	})
	if err == nil {
		s.sections, err = s.Finish()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// keysOf appends the keys in a batch that has the sorter's columns.
func keysOf(into []order.Key, keys []sort.Key, batch *vector.Batch) []order.Key {
	for _, key := range keys {
		into = append(into, order.Key{Values: batch.Columns[key.Column]})
	}
	return into
}

func (q *query) startSort(node *plan.Sort) (stage, error) {
	if node.Presorted == len(node.Keys) {
		return q.startProject(&plan.Project{Input: node.Input, Output: node.Output, Exprs: asExprs(node.Output)})
	}
	s, err := q.sort(node, false)
	if err != nil {
		return stage{}, err
	}
	parts := sort.Parts(s.sections)
	return stage{len(parts), func() operator {
		return q.sliced(&sortOperator{reader: s.NewReader(), parts: parts, columns: len(node.Output)})
	}, s.Close}, nil
}

type sortOperator struct {
	batchOperator
	reader  *sort.Reader
	parts   []sort.Part
	columns int
	out     vector.Batch
}

func (op *sortOperator) Open(piece int) error {
	_, err := op.reader.Read(op.parts[piece])
	if err == nil {
		op.unread = op.reader.InOrder(&op.out, op.columns)
	}
	return err
}

func (op *sortOperator) Close() { op.reader.Close() }

// sortShared is an order.Shared.
func (q *query) sortShared(keys []order.Key, n int) ([]int32, error) {
	return sort.Order(q.Resources, keys, n, q.BatchSize)
}
