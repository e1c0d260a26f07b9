package exec

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/exec/sort"
	"github.com/winsql/winsql/exec/window"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// largePartition is a partition that workers share. The first to reach it sorts its buckets, on all
// cores, into whole columns. Each worker then evaluates the highest layer for ranges of rows.
type largePartition struct {
	section   sort.Section
	needsKeys bool
	streamed  bool // it does not fit in memory, so one worker takes it a block at a time
	account   *memory.Account

	once    sync.Once
	err     error
	block   window.Block
	calls   []*window.Call // of the highest layer, unless the block has their results already
	buffers [][]int64
	left    atomic.Int64 // pieces
}

func (c *windowChain) addLarge(section sort.Section, needsKeys bool) {
	large := &largePartition{section: section, needsKeys: needsKeys, account: c.query.Memory.Open()}
	pieceRows := 8 * c.query.BatchSize
	if large.streamed = c.bytesFor(section.Rows) > c.query.Memory.Limit()/4 || section.Rows > math.MaxInt32/2; large.streamed {
		pieceRows = section.Rows
	}
	for lo := 0; lo < section.Rows; lo += pieceRows {
		c.pieces = append(c.pieces, windowPiece{large: large, lo: lo, hi: min(section.Rows, lo+pieceRows)})
		large.left.Add(1)
	}
}

// bytesFor estimates the memory that the chain needs for rows of one partition.
func (c *windowChain) bytesFor(rows int) int64 {
	const perLayer = 16
	return int64(rows) * int64(c.RowBytes()+perLayer*len(c.layers))
}

func (l *largePartition) free() {
	for _, words := range l.buffers {
		memory.Recycle(words)
	}
	l.buffers, l.calls, l.block = nil, nil, window.Block{}
	l.account.Close()
}

func (op *windowOperator) openLarge(piece windowPiece) (err error) {
	large := piece.large
	if large.streamed {
		op.next = op.stream(large.section)
		return nil
	}
	large.once.Do(func() {
		defer sqlerr.Recover(&large.err)
		large.err = op.prepare(large)
	})
	if large.err != nil {
		return large.err
	}
	if op.large != large {
		op.large, op.largeWorker = large, op.newLayerWorker(op.layers[len(op.layers)-1], large.calls).rewind()
	}
	op.next = func() (*vector.Batch, error) {
		if op.next = nil; large.left.Add(-1) == 0 {
			large.free()
		}
		return nil, nil
	}
	op.unread, err = op.largeWorker.evaluate(&large.block.Batch, piece.lo, piece.hi)
	return err
}

func (c *windowChain) prepare(large *largePartition) error {
	began, block := c.query.Profile.now(), &large.block
	large.account.Force(c.bytesFor(large.section.Rows))
	block.Team, block.Sort = c.query.Team, c.query.sortShared
	if err := c.sortLarge(large); err != nil {
		return err
	}
	for l, layer := range c.layers {
		c.record(l-1, block.Len, began)
		calls := c.newCalls(layer, large.account)
		if err := loadCalls(calls, block); err != nil {
			return err
		}
		skips := !slices.ContainsFunc(calls, func(call *window.Call) bool { return !call.Skips() })
		if l == len(c.layers)-1 && skips {
			large.calls = calls
			break
		}
		rangeRows := 8 * c.query.BatchSize
		if !skips {
			rangeRows = block.Len/c.query.Threads + 1
		}
		if err := c.applyLarge(large, layer, calls, rangeRows); err != nil {
			return err
		}
	}
	return nil
}

func (c *windowChain) sortLarge(large *largePartition) error {
	rows := large.section.Rows
	columns := make([]*assembly, len(c.Types()))
	for i := range c.node.Output {
		columns[i] = large.newAssembly(c.Types()[i])
	}
	for _, key := range c.keys[c.node.Partition:] {
		if large.needsKeys && columns[key.Column] == nil {
			columns[key.Column] = large.newAssembly(c.Types()[key.Column])
		}
	}
	var tied atomic.Bool
	err := c.EachPart(large.section.Parts, func(first int, sorted *sort.Sorted, reader *sort.Reader) error {
		for i, column := range columns {
			if column != nil {
				column.put(first, reader.Column(i))
			}
		}
		tied.CompareAndSwap(false, sorted.Tied)
		return nil
	})
	if err != nil {
		return err
	}
	all := vector.Batch{Columns: make([]*vector.Vector, len(columns)), Len: rows}
	for i, column := range columns {
		if column != nil {
			all.Columns[i] = column.finish()
		}
	}
	keys := keysOf(nil, c.keys, &all)
	large.block.Batch = vector.Batch{Columns: all.Columns[:len(c.node.Output)], Len: rows}
	large.block.SetKeys(keys, c.node.Partition, order.Sorted{Tied: tied.Load() || len(c.keys) > len(c.Keys), Same: c.node.Partition})
	c.checker.check(&large.block, keys)
	return nil
}

// applyLarge replaces the columns of a large partition by those of a layer.
func (c *windowChain) applyLarge(large *largePartition, l layer, calls []*window.Call, rangeRows int) error {
	block, output := &large.block, l.node.Columns()
	passed := positions(output, l.input)
	if project, ok := l.node.(*plan.Project); ok {
		for i, expr := range project.Exprs {
			column, _ := expr.(*plan.Column)
			passed[i] = slices.Index(l.input, column)
		}
	}
	computed := make([]*assembly, len(output))
	for i, column := range output {
		if passed[i] < 0 {
			computed[i] = large.newAssembly(column.Type)
		}
	}
	workers := make([]*layerWorker, c.query.Threads)
	err := c.query.Ranges(block.Len, rangeRows, func(worker, lo, hi int) error {
		if workers[worker] == nil {
			workers[worker] = c.newLayerWorker(l, calls).rewind()
		}
		batch, err := workers[worker].evaluate(&block.Batch, lo, hi)
		for i, column := range computed {
			if column != nil && err == nil {
				column.put(lo, batch.Columns[i])
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	columns := make([]*vector.Vector, len(output))
	for i := range columns {
		if passed[i] < 0 {
			columns[i] = computed[i].finish()
		} else {
			columns[i] = block.Columns[passed[i]]
		}
	}
	block.Columns = columns
	return nil
}

// assembly is a column that workers fill at once, each with ranges of its own.
type assembly struct {
	t     vector.Type
	words []int64 // if the type is plain words; otherwise the ranges are kept loose, and joined at the end
	mu    sync.Mutex
	nulls []bool
	loose []looseRange
}

type looseRange struct {
	at     int
	values *vector.Vector
}

func (l *largePartition) newAssembly(t vector.Type) *assembly {
	a := &assembly{t: t}
	if t.Layout() == vector.WordLayout || t.Layout() == vector.FloatLayout {
		a.words = memory.Words(l.section.Rows)
		l.buffers = append(l.buffers, a.words)
	}
	return a
}

func (a *assembly) put(at int, values *vector.Vector) {
	if a.words == nil {
		kept := values.Keep()
		a.mu.Lock()
		defer a.mu.Unlock()
		a.loose = append(a.loose, looseRange{at, kept})
		return
	}
	copy(a.words[at:], values.Words)
	if values.HasNulls() {
		a.mu.Lock()
		if a.nulls == nil {
			a.nulls = make([]bool, len(a.words))
		}
		a.mu.Unlock()
		copy(a.nulls[at:], values.Nulls)
	}
}

func (a *assembly) finish() *vector.Vector {
	if a.words != nil {
		whole := vector.FromSlice(a.t, a.words)
		whole.Nulls = a.nulls
		return whole
	}
	slices.SortFunc(a.loose, func(x, y looseRange) int { return cmp.Compare(x.at, y.at) })
	last, whole := a.loose[len(a.loose)-1], new(vector.Vector)
	whole.Empty(a.t, last.values.Dict, last.at+last.values.Len())
	for _, r := range a.loose {
		whole.Append(r.values, 0, r.values.Len())
	}
	return whole
}
