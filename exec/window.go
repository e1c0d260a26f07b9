package exec

import (
	"slices"
	"time"

	"github.com/winsql/winsql/exec/sort"
	"github.com/winsql/winsql/exec/window"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// windowChain is a Sort and the Windows and Projects above it, which run as one: each bucket goes
// through all of them while it is in cache.
type windowChain struct {
	*sorting
	query   *query
	layers  []layer // from the lowest, which need not be a Window, to the highest, which is
	pieces  []windowPiece
	checker *orderChecker
}

// layer is a Window or a Project of a chain.
type layer struct {
	node   plan.Node
	input  []*plan.Column
	window *plan.Window
}

// windowPiece is a bucket, or some rows of a large partition.
type windowPiece struct {
	part   sort.Part
	large  *largePartition
	lo, hi int
}

func (q *query) startWindow(top *plan.Window) (_ stage, err error) {
	chain, began := &windowChain{query: q}, time.Now()
	var node plan.Node = top
	needsKeys := false
	for ; !isSort(node); node = *node.Inputs()[0] {
		l := layer{node: node, input: (*node.Inputs()[0]).Columns()}
		if l.window, _ = node.(*plan.Window); l.window != nil {
			for c := range l.window.Calls {
				needsKeys = needsKeys || window.UsesPeers(&l.window.Calls[c])
			}
		}
		chain.layers = append(chain.layers, l)
	}
	slices.Reverse(chain.layers)
	chain.checker = q.newOrderChecker(node.(*plan.Sort))
	needsKeys = needsKeys || chain.checker != nil
	if chain.sorting, err = q.sort(node.(*plan.Sort), needsKeys); err != nil {
		return stage{}, err
	}
	for l := range chain.layers {
		chain.record(l-1, 0, began)
	}
	for _, section := range chain.sections {
		if len(section.Parts) == 1 {
			chain.pieces = append(chain.pieces, windowPiece{part: section.Parts[0]})
		} else {
			chain.addLarge(section, needsKeys)
		}
	}
	return stage{len(chain.pieces), func() operator {
		return q.sliced(&windowOperator{windowChain: chain, account: q.Memory.Open()})
	}, chain.close}, nil
}

func isSort(node plan.Node) bool {
	_, ok := node.(*plan.Sort)
	return ok
}

func (c *windowChain) close() {
	for _, piece := range c.pieces {
		if piece.large != nil && piece.lo == 0 {
			piece.large.free()
		}
	}
	c.Close()
}

// record profiles a layer below the highest, or for -1 the Sort. The stage itself profiles the highest.
func (c *windowChain) record(l, rows int, began time.Time) {
	if c.query.Profile == nil || l == len(c.layers)-1 {
		return
	}
	var node plan.Node = c.node
	if l >= 0 {
		node = c.layers[l].node
	}
	m := c.query.Profile.measure(node)
	m.rows.Add(int64(rows))
	m.since(began)
}

// newCalls returns the calls of a layer, which are none for a Project.
func (c *windowChain) newCalls(l layer, account *memory.Account) []*window.Call {
	if l.window == nil {
		return nil
	}
	scope := window.Scope{Columns: l.input, Order: c.node.Keys[c.node.Partition:], Constant: c.query.constant, Memory: account}
	calls := make([]*window.Call, len(l.window.Calls))
	for i := range calls {
		calls[i] = window.NewCall(&l.window.Calls[i], scope)
	}
	return calls
}

func loadCalls(calls []*window.Call, block *window.Block) error {
	for _, call := range calls {
		if err := call.Load(block); err != nil {
			return err
		}
	}
	return nil
}

// layerWorker computes a layer for one goroutine.
type layerWorker struct {
	calls      []*window.Call
	cursors    []*window.Cursor
	projection *projection
	results    []*vector.Vector
	view, out  vector.Batch
}

func (c *windowChain) newLayerWorker(l layer, calls []*window.Call) *layerWorker {
	w := &layerWorker{calls: calls}
	if l.window == nil {
		w.projection = new(c.query.projection(l.node.(*plan.Project).Exprs, l.input))
	}
	for _, call := range calls {
		w.cursors, w.results = append(w.cursors, call.NewCursor()), append(w.results, new(vector.Vector))
	}
	return w
}

func (w *layerWorker) rewind() *layerWorker {
	for _, cursor := range w.cursors {
		cursor.Rewind()
	}
	return w
}

// evaluate returns the layer's columns for rows lo to hi of its input, with which its calls are loaded.
func (w *layerWorker) evaluate(input *vector.Batch, lo, hi int) (*vector.Batch, error) {
	if hi-lo < input.Len {
		w.view.View(input, lo, hi)
		input = &w.view
	}
	if w.projection != nil {
		return w.projection.project(input)
	}
	for i, cursor := range w.cursors {
		if err := cursor.Evaluate(lo, hi, w.results[i]); err != nil {
			return nil, err
		}
	}
	return extend(&w.out, input, w.results...), nil
}

type windowOperator struct {
	*windowChain
	account *memory.Account
	next    batches // of a large partition
	unread  *vector.Batch

	reader  *sort.Reader
	block   window.Block
	inOrder vector.Batch
	keyList []order.Key
	workers []*layerWorker

	large       *largePartition
	largeWorker *layerWorker
	streams     []*layerStream
}

func (op *windowOperator) Open(piece int) (err error) {
	op.releaseMemory()
	if op.next, op.unread = nil, nil; op.pieces[piece].large != nil {
		return op.openLarge(op.pieces[piece])
	}
	op.unread, err = op.evaluate(op.pieces[piece].part)
	return err
}

func (op *windowOperator) partReader() *sort.Reader {
	if op.reader == nil {
		op.reader = op.NewReader()
	}
	return op.reader
}

func (op *windowOperator) evaluate(part sort.Part) (*vector.Batch, error) {
	began := op.query.Profile.now()
	sorted, err := op.partReader().Read(part)
	if err != nil {
		return nil, err
	}
	batch, block := op.reader.InOrder(&op.inOrder, len(op.node.Output)), &op.block
	known := sorted.Sorted
	known.Tied = known.Tied || len(op.keys) > len(op.Keys)
	op.keyList = keysOf(op.keyList[:0], op.keys, &sorted.Batch)
	block.Batch, block.Team = *batch, op.query.Alone()
	block.SetKeys(op.keyList, op.node.Partition, known)
	op.checker.check(block, op.keyList)
	for l, layer := range op.layers {
		op.record(l-1, part.Rows, began)
		if l == len(op.workers) {
			op.workers = append(op.workers, op.newLayerWorker(layer, op.newCalls(layer, op.account)))
		}
		block.Batch = *batch
		if err := loadCalls(op.workers[l].calls, block); err != nil {
			return nil, err
		}
		if batch, err = op.workers[l].rewind().evaluate(batch, 0, part.Rows); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

func (op *windowOperator) Next() (batch *vector.Batch, _ error) {
	if batch, op.unread = op.unread, nil; batch == nil && op.next != nil {
		return op.next()
	}
	return batch, nil
}

func (op *windowOperator) releaseMemory() {
	op.account.Close()
	for _, s := range op.streams {
		s.working.Close()
	}
	op.streams = nil
}

func (op *windowOperator) Close() {
	op.releaseMemory()
	if op.reader != nil {
		op.reader.Close()
	}
}
