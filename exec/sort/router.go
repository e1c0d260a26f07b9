package sort

import (
	"strings"

	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// router finds the bucket of a row in a few table look-ups. It is a trie over the keys, built from a
// sorted sample. A node cuts the range that the sample has of one key into equal cells. Neighbouring
// cells share a bucket until it is full, and a cell that is too full gets a node of its own: over a
// narrower range or, if it is a single value, over the next key. Values beyond the sample fall in
// the outermost cells, so a poor sample costs only balance.
type router struct {
	nodes   []node // the root first
	buckets []bucket
	depth   int      // how many keys the nodes read
	byCode  []uint16 // if the first key is coded, the root's target for each code
}

type bucket struct {
	continues bool // it has the same single partition as the bucket before
	uniform   bool // all its rows tie
}

// A cell holds the number of a bucket, or this flag and the number of a node.
const toNode = 1 << 15

type node struct {
	key    int
	prefix string // that the sample's texts share
	flip   int64  // inverts the words of a descending key
	least  int64
	shift  uint
	cells  []uint16 // the first and the last are for words out of range
	null   uint16
}

func (n *node) cell(word int64) int {
	word ^= n.flip
	cell := int(min(uint64(word-n.least)>>(n.shift&63), uint64(len(n.cells)-2))) + 1
	if word < n.least {
		cell = 0
	}
	return cell
}

func (n *node) textCell(text string) int {
	if rest, ok := strings.CutPrefix(text, n.prefix); ok {
		return n.cell(order.TextWord(rest))
	}
	if text < n.prefix == (n.flip == 0) {
		return 0
	}
	return len(n.cells) - 1
}

// word returns the word of a row that is not null.
func (n *node) word(values *vector.Vector, row int) int64 {
	switch values.Type.Kind {
	case vector.Double:
		return vector.FloatKey(values.Words[row])
	case vector.String, vector.Binary:
		return order.TextWord(values.Texts[row][len(n.prefix):])
	}
	return values.Words[row]
}

// follow sets the targets of the given rows from the node's cells.
func (n *node) follow(values *vector.Vector, rows []int32, targets []uint16) {
	switch kind := values.Type.Kind; {
	case kind == vector.String || kind == vector.Binary:
		for _, row := range rows {
			targets[row] = n.cells[n.textCell(values.Texts[row])]
		}
	case kind == vector.Double:
		for _, row := range rows {
			targets[row] = n.cells[n.cell(vector.FloatKey(values.Words[row]))]
		}
	case len(rows) == len(targets):
		local := *n
		for row, word := range values.Words[:len(targets)] {
			targets[row] = local.cells[local.cell(word)]
		}
	default:
		local, words := *n, values.Words
		for _, row := range rows {
			targets[row] = local.cells[local.cell(words[row])]
		}
	}
	if values.Nulls != nil {
		for _, row := range rows {
			null := -uint16(vector.Bit(values.Nulls[row]))
			targets[row] = targets[row]&^null | n.null&null
		}
	}
}

// routing is a worker's buffers for route.
type routing struct {
	keys         []*vector.Vector
	scratch      []vector.Vector
	all, waiting []int32
}

// route sets targets to the bucket of each row of a batch.
func (s *Sorter) route(r *router, w *routing, batch *vector.Batch, targets []uint16) {
	if len(r.nodes) == 0 {
		clear(targets)
		return
	}
	if w.keys == nil {
		w.keys, w.scratch = make([]*vector.Vector, r.depth), make([]vector.Vector, r.depth)
	}
	clear(w.keys)
	key := func(k int) *vector.Vector {
		if w.keys[k] == nil {
			w.keys[k] = s.sortable(k, batch, &w.scratch[k])
		}
		return w.keys[k]
	}
	for row := len(w.all); row < batch.Len; row++ {
		w.all, w.waiting = append(w.all, int32(row)), append(w.waiting, 0)
	}
	rows := w.all[:batch.Len]
	if first := batch.Columns[s.Keys[0].Column]; r.byCode != nil && first.Nulls == nil {
		byCode := r.byCode
		for row, code := range first.Words[:len(targets)] {
			targets[row] = byCode[code]
		}
	} else {
		r.nodes[0].follow(key(0), rows, targets)
	}
	for len(r.nodes) > 1 {
		// Rows that have reached a node go one step further, together if it is the same for all.
		var same bool
		if rows, same = waiting(w.waiting, rows, targets); len(rows) == 0 {
			return
		}
		if same {
			n := &r.nodes[targets[rows[0]]-toNode]
			n.follow(key(n.key), rows, targets)
			continue
		}
		for i, row := range rows {
			n := &r.nodes[targets[row]-toNode]
			if values := key(n.key); values.Nulls == nil && values.Type.Layout() == vector.WordLayout {
				targets[row] = n.cells[n.cell(values.Words[row])]
			} else {
				n.follow(values, rows[i:i+1], targets)
			}
		}
	}
}

// waiting returns, in buffer, the rows whose target is a node, and whether it is the same for all.
func waiting(buffer, rows []int32, targets []uint16) (_ []int32, same bool) {
	count, some, every := 0, uint16(0), ^uint16(0)
	for _, row := range rows {
		target := targets[row]
		waits := -(target / toNode)
		buffer[count], count = row, count+int(waits&1)
		some, every = some|target&waits, every&(target|^waits)
	}
	return buffer[:count], some == every
}
