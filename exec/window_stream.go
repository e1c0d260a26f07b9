package exec

import (
	"github.com/winsql/winsql/exec/sort"
	"github.com/winsql/winsql/exec/window"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// batches gives rows a batch at a time, and then nil.
type batches func() (*vector.Batch, error)

// stream evaluates the chain over a partition that does not fit in memory. Between the layers, each
// batch has the layer's columns and then the sort keys.
func (op *windowOperator) stream(section sort.Section) batches {
	parts := section.Parts
	var inOrder vector.Batch
	next := batches(func() (*vector.Batch, error) {
		if len(parts) == 0 {
			return nil, nil
		}
		began := op.query.Profile.now()
		if _, err := op.partReader().Read(parts[0]); err != nil {
			return nil, err
		}
		op.reader.InOrder(&inOrder, len(op.node.Output))
		for _, key := range op.keys {
			if key.Column < len(op.node.Output) {
				inOrder.Columns = append(inOrder.Columns, inOrder.Columns[key.Column])
			} else {
				inOrder.Columns = append(inOrder.Columns, op.reader.Column(key.Column))
			}
		}
		parts = parts[1:]
		op.record(-1, inOrder.Len, began)
		return &inOrder, nil
	})
	for l, layer := range op.layers {
		s := &layerStream{op: op, layer: l, input: next, total: section.Rows, working: op.query.Memory.Open()}
		s.layerWorker = op.newLayerWorker(layer, op.newCalls(layer, s.working))
		op.streams = append(op.streams, s)
		next = s.next
	}
	return next
}

// layerStream is a layer over a partition that arrives in batches.
type layerStream struct {
	*layerWorker
	op      *windowOperator
	layer   int
	input   batches
	total   int
	working *memory.Account // what the calls need for one block

	held, spare vector.Batch // the rows that are still needed
	done, drop  int          // of those: how many have been given, and how many can go
	ended       bool
	reserved    int64
	block       window.Block
	keys        []order.Key
	given       vector.Batch
}

func (s *layerStream) next() (*vector.Batch, error) {
	began := s.op.query.Profile.now()
	for !s.ended {
		if err := s.refill(); err != nil || s.done == s.held.Len {
			return nil, err
		}
		settled, err := s.load()
		if err != nil {
			return nil, err
		}
		if settled == s.done {
			continue
		}
		batch, err := s.evaluate(&s.block.Batch, s.done, settled)
		if err != nil {
			return nil, err
		}
		extend(&s.given, batch)
		for k := 0; k < len(s.keys) && s.layer < len(s.op.layers)-1; k++ {
			s.given.Columns = append(s.given.Columns, s.keys[k].Values.Slice(s.done, settled))
		}
		s.done, s.drop = settled, settled
		for _, cursor := range s.cursors {
			if !s.ended {
				s.drop = min(s.drop, cursor.Needs(settled))
			}
		}
		s.op.record(s.layer, s.given.Len, began)
		return &s.given, nil
	}
	return nil, nil
}

// refill drops what it can, and then reads at least as many rows as it still holds, so that each row
// is loaded only a few times however long it is held.
func (s *layerStream) refill() error {
	if s.drop > 0 {
		for _, call := range s.calls {
			call.Drop(s.drop)
		}
		s.spare.Clear()
		s.spare.Append(&s.held, s.drop, s.held.Len)
		s.held, s.spare, s.done, s.drop = s.spare, s.held, s.done-s.drop, 0
	}
	for wanted := 2 * s.held.Len; s.held.Len <= wanted && !s.ended; {
		if err := s.op.query.Err(); err != nil {
			return err
		}
		batch, err := s.input()
		if s.ended = batch == nil; err != nil || s.ended {
			return err
		}
		if more := 2*s.op.bytesFor(s.held.Len+batch.Len) - s.reserved; more > 0 {
			if err := s.op.account.Reserve(more, "a window function that reads most of a large partition"); err != nil {
				return err
			}
			s.reserved += more
		}
		s.held.Append(batch, 0, batch.Len)
	}
	return nil
}

// load loads the calls with the rows held, and returns how many of those have their final results.
func (s *layerStream) load() (settled int, err error) {
	op, block := s.op, &s.block
	width := len(s.held.Columns) - len(op.keys)
	s.keys = s.keys[:0]
	for _, column := range s.held.Columns[width:] {
		s.keys = append(s.keys, order.Key{Values: column})
	}
	block.Batch, block.Team, block.Total = vector.Batch{Columns: s.held.Columns[:width], Len: s.held.Len}, op.query.Alone(), s.total
	block.SetKeys(s.keys, op.node.Partition, order.Sorted{Tied: true, Same: op.node.Partition})
	if s.layer == 0 {
		op.checker.check(block, s.keys)
	}
	s.working.Close()
	if err := loadCalls(s.calls, block); err != nil {
		return 0, err
	}
	s.rewind()
	settled = s.held.Len
	for _, cursor := range s.cursors {
		if !s.ended {
			settled = min(settled, cursor.Settled(s.done))
		}
	}
	return settled, nil
}
