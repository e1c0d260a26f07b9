package aggregate

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// fanout is the number of children of a node of a tree.
const fanout = 8

// tree is a segment tree of states: it totals any range, or changes a leaf, in O(log n).
type tree[S any] struct {
	levels [][]S // the leaves first, the root last
	nodes  []S
}

// reset shapes the tree for n leaves, all without rows, and returns them.
func (t *tree[S]) reset(n int) []S {
	t.nodes, t.levels = memory.Sized(t.nodes, n+n/(fanout-1)+16), t.levels[:0]
	clear(t.nodes)
	for size, rest := max(n, 1), t.nodes; ; size = (size + fanout - 1) / fanout {
		t.levels, rest = append(t.levels, rest[:size]), rest[size:]
		if size == 1 {
			return t.levels[0][:n]
		}
	}
}

func (t *tree[S]) build(m Merger[S]) {
	for level := 1; level < len(t.levels); level++ {
		for node := range t.levels[level] {
			t.refresh(m, level, node)
		}
	}
}

func (t *tree[S]) refresh(m Merger[S], level, node int) {
	var none S
	children := t.levels[level-1]
	t.levels[level][node] = m.fold(none, children[node*fanout:min(len(children), (node+1)*fanout)])
}

func (t *tree[S]) set(m Merger[S], leaf int, state S) {
	t.levels[0][leaf] = state
	for level := 1; level < len(t.levels); level++ {
		leaf /= fanout
		t.refresh(m, level, leaf)
	}
}

func (t *tree[S]) root() S { return t.levels[len(t.levels)-1][0] }

// fold merges leaves lo to hi into total.
func (t *tree[S]) fold(m Merger[S], total S, lo, hi int) S {
	var none, later S
	for _, nodes := range t.levels {
		up, down := (lo+fanout-1)/fanout, hi/fanout
		if up >= down {
			return m.merge(m.fold(total, nodes[lo:hi]), later)
		}
		total = m.fold(total, nodes[lo:up*fanout])
		later = m.merge(m.fold(none, nodes[down*fanout:hi]), later)
		lo, hi = up, down
	}
	return total
}

// treeTally runs a Monoid under DISTINCT or ORDER BY: a leaf for each slot, filled while it is present.
type treeTally[S any] struct {
	monoid    *Monoid[S]
	evaluator *holisticEvaluator
	tree      tree[S]
	one       [1]S
	results   []S
}

func (t *treeTally[S]) reset() { t.tree.reset(len(t.evaluator.rows)) }

func (t *treeTally[S]) add(slots []int32) {
	for _, slot := range slots {
		t.monoid.Lift(t.evaluator.job.Rows, int(t.evaluator.rows[slot]), t.one[:])
		t.tree.set(t.monoid.Merge, int(slot), t.one[0])
	}
}

func (t *treeTally[S]) remove(slots []int32) {
	var none S
	for _, slot := range slots {
		t.tree.set(t.monoid.Merge, int(slot), none)
	}
}

func (t *treeTally[S]) emit() error {
	t.results = append(t.results, t.tree.root())
	return nil
}

func (t *treeTally[S]) flush(result vector.Type, out *vector.Vector) error {
	results := t.results
	t.results = results[:0]
	return t.monoid.finish(results, result, out)
}
