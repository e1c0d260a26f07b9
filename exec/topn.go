package exec

import (
	"math"
	"slices"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/hugepage"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// A top-N scores each row by one word that orders as its first order key does, and keeps a heap of the
// best scores of each partition. A row can be dropped once enough rows have a strictly better score,
// whatever the other keys say. Rows that survive the heap of the moment are spooled, and are checked
// again at the end, so input that improves steadily costs no more than any other.

const (
	maxHeapWords      = 1 << 23 // for all the partitions of one worker
	maxHeaps          = 1 << 16 // more miss the cache so often that sorting is quicker
	maxDenseRankCount = 64      // a heap is searched for duplicates
)

// leaders is one worker's heaps.
type leaders struct {
	node      *plan.TopN
	count     int
	keys      []int // the partition keys, then the first order key
	table     *hashtable.Table
	heaps     []int64 // count scores for each partition, the worst on top
	abandoned bool    // the heaps grew too large, so all rows pass

	picked, kept vector.Batch
	texts        vector.Vector
	scores       []int64
	ids, rows    []int32

	slabs [][]int64 // hold the ids of the rows that are spooled
	spare []int32   // of the last slab
}

func (q *query) startTopN(node *plan.TopN) (stage, error) {
	input, err := q.start(node.Input)
	if err != nil {
		return stage{}, err
	}
	// A count that is of no use here is for the node above to refuse or to apply.
	count, countErr := q.constant(node.Count)
	if countErr != nil || count.Null || count.Word < 1 || count.Word > maxHeapWords/8 || node.Partition == len(node.Keys) ||
		node.Ranking == analytic.DenseRank && count.Word > maxDenseRankCount {
		return input, nil
	}
	defer input.close()
	var keys []*plan.Column
	for _, key := range node.Keys[:node.Partition+1] {
		keys = append(keys, key.Column)
	}
	spool, account := q.Memory.NewSpool(), q.Memory.Open()
	workers, pieces := make([]*leaders, q.Threads), make([]topPiece, input.pieces)
	err = input.drain(q, func(worker, piece int, batch *vector.Batch) error {
		if workers[worker] == nil {
			workers[worker] = &leaders{node: node, count: int(count.Word), keys: positions(keys, node.Input.Columns())}
			if node.Partition > 0 {
				workers[worker].table = hashtable.New(plan.Types(keys[:node.Partition]), min(32*batch.Len, maxHeaps))
			}
		}
		w := workers[worker]
		if batch = w.offer(batch, account); batch == nil {
			return nil
		}
		kept, err := spool.Add(batch)
		pieces[piece] = topPiece{w, append(pieces[piece].batches, kept), append(pieces[piece].ids, w.keepIDs(account))}
		return err
	})
	for _, w := range workers {
		if w != nil && w.table != nil {
			w.table.Close()
		}
	}
	s := stage{len(pieces), func() operator {
		return &topNOperator{replayOperator: replayOperator{all: &spooled{spool: spool}}, pieces: pieces}
	}, func() {
		for _, w := range workers {
			for w != nil && len(w.slabs) > 0 {
				memory.Recycle(w.slabs[0])
				w.slabs = w.slabs[1:]
			}
		}
		spool.Close()
		account.Close()
	}}
	if err != nil {
		s.close()
	}
	return s, err
}

// score sets the score of each row: the lower, the earlier.
func (l *leaders) score(values *vector.Vector) {
	key := l.node.Keys[l.node.Partition]
	l.scores = memory.Sized(l.scores, values.Len())
	flip := -vector.Bit(key.Descending)
	switch values.Type.Layout() {
	case vector.WordLayout:
		for i, word := range values.Words[:len(l.scores)] {
			l.scores[i] = word ^ flip
		}
	case vector.FloatLayout:
		for i, word := range values.Words[:len(l.scores)] {
			l.scores[i] = vector.FloatKey(word) ^ flip
		}
	case vector.WideLayout:
		for i, wide := range values.Wides {
			if word := int64(wide.LowBits()); wide.HighBits() == word>>63 {
				l.scores[i] = word ^ flip
			} else {
				l.scores[i] = wide.HighBits()>>63 ^ math.MaxInt64 ^ flip
			}
		}
	default:
		for i, text := range values.SortableText(&l.texts).Texts {
			l.scores[i] = order.TextWord(text) ^ flip
		}
	}
	if values.Nulls != nil {
		for row := range values.NullRows(0, values.Len()) {
			l.scores[row] = math.MinInt64 ^ -vector.Bit(key.NullsLast)
		}
	}
}

// offer enters the rows of a batch, and returns those that may yet be wanted, or nil.
func (l *leaders) offer(batch *vector.Batch, account *memory.Account) *vector.Batch {
	if l.abandoned {
		return batch
	}
	keys := l.prepare(batch)
	words := l.count
	if l.table != nil {
		l.table.Insert(keys, l.ids)
		words *= l.table.Len()
	}
	if added := words - len(l.heaps); added > 0 {
		if l.abandoned = words > maxHeapWords || words > maxHeaps*l.count || !account.TryReserve(int64(added/l.count)*int64(64+16*l.count)); l.abandoned {
			l.table, l.heaps = nil, nil
			return batch
		}
		l.heaps = hugepage.Grow(l.heaps, added)
		for range added {
			l.heaps = append(l.heaps, math.MaxInt64)
		}
	}
	l.contenders(l)
	for _, row := range l.rows {
		l.enter(l.heaps[int(l.ids[row])*l.count:][:l.count], l.scores[row])
	}
	if len(l.rows) > batch.Len/2 {
		return batch
	}
	for i, row := range l.rows {
		l.ids[i] = l.ids[row]
	}
	l.ids = l.ids[:len(l.rows)]
	return selectRows(&l.kept, batch, l.rows)
}

// keepIDs returns a copy of the partitions of the rows that offer returned, or nil if they are not known.
func (l *leaders) keepIDs(account *memory.Account) []int32 {
	if l.abandoned || l.table == nil || !account.TryReserve(4*int64(len(l.ids))) {
		return nil
	}
	if len(l.spare) < len(l.ids) {
		const maxDoublings = 8
		l.slabs = append(l.slabs, memory.Words(len(l.ids)<<min(len(l.slabs), maxDoublings)))
		l.spare = memory.Halves(l.slabs[len(l.slabs)-1])
	}
	kept := l.spare[:copy(l.spare, l.ids)]
	l.spare = l.spare[len(kept):]
	return kept
}

// prepare scores a batch and returns its partition keys.
func (l *leaders) prepare(batch *vector.Batch) []*vector.Vector {
	keys := pick(&l.picked, batch, l.keys).Columns
	l.score(keys[l.node.Partition])
	l.ids = memory.Sized(l.ids, batch.Len)
	return keys[:l.node.Partition]
}

// contenders sets rows to those that score no worse than the top of their heap in best.
func (l *leaders) contenders(best *leaders) {
	rows, count := memory.Sized(l.rows, len(l.ids)), 0
	heaps, size := best.heaps, best.count
	for i, score := range l.scores[:len(rows)] {
		rows[count] = int32(i)
		count += int(vector.Bit(score <= heaps[int(l.ids[i])*size]))
	}
	l.rows = rows[:count]
}

func (l *leaders) enter(heap []int64, score int64) {
	if score >= heap[0] || l.node.Ranking == analytic.DenseRank && slices.Contains(heap, score) {
		return
	}
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) {
			child += int(vector.Bit(heap[child+1] > heap[child]))
		}
		if heap[child] <= score {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = score
}

// topPiece is the rows of a piece that survived, and the heaps that they went through.
type topPiece struct {
	best    *leaders
	batches []memory.Kept
	ids     [][]int32 // for each batch
}

type topNOperator struct {
	replayOperator
	pieces []topPiece
	piece  topPiece
	own    leaders
}

func (op *topNOperator) Open(piece int) error {
	op.piece, op.rest = op.pieces[piece], op.pieces[piece].batches
	return nil
}

func (op *topNOperator) Next() (*vector.Batch, error) {
	for best := op.piece.best; ; {
		batch, err := op.replayOperator.Next()
		if batch == nil || err != nil || best.abandoned {
			return batch, err
		}
		ids := op.piece.ids[0]
		if op.piece.ids = op.piece.ids[1:]; ids == nil && best.table != nil {
			return batch, nil
		}
		op.own.node, op.own.keys = best.node, best.keys
		op.own.prepare(batch)
		copy(op.own.ids, ids)
		op.own.contenders(best)
		if kept := selectRows(&op.own.kept, batch, op.own.rows); kept != nil {
			return kept, nil
		}
	}
}
