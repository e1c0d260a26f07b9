package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// tiesMatter reports whether the order among rows that tie can change the call's answer.
func (c *windowCall) tiesMatter() bool {
	if c.Function != nil {
		return !c.Function.IgnoresTieOrder
	}
	return c.Aggregate.Ordered || c.Frame.Unit == plan.RowsUnit && !coversPartition(c.Frame)
}

// isTotal reports whether the call is an aggregate of whole partitions that needs no order.
func (c *windowCall) isTotal() bool {
	return c.Aggregate != nil && c.Aggregate.NewGroups != nil && !c.Aggregate.Ordered && coversPartition(c.Frame)
}

// sortGroup is calls that share a Sort, whose keys are those of the first.
type sortGroup []*windowCall

func (g sortGroup) keys() []plan.SortKey { return append(ascending(g[0].partition), g[0].order...) }

func (g sortGroup) tiesMatter() bool { return slices.ContainsFunc(g, (*windowCall).tiesMatter) }

// leads reports whether keys start with the call's partition, in any order and direction, and then
// its order.
func (a *arranger) leads(c *windowCall, keys []plan.SortKey) bool {
	n := len(c.partition)
	return n <= len(keys) && a.startsWith(keys[n:], c.order) &&
		!slices.ContainsFunc(c.partition, func(column *plan.Column) bool { return !a.hasKey(keys[:n], column) })
}

// serves reports whether a Sort with these keys gives a call its rows. A longer order than the
// call's own does only if ties cannot change the answer.
func (a *arranger) serves(keys []plan.SortKey, partition int, c *windowCall) bool {
	return a.enabled(shareSorts) && partition == len(c.partition) && a.leads(c, keys) &&
		(len(keys) == partition+len(c.order) || !c.tiesMatter())
}

// groupCalls shares out calls among as few Sorts as it can. The totals are those that need none and
// have none to share.
func (a *arranger) groupCalls(calls []*windowCall) (groups []sortGroup, totals []*windowCall) {
	// Calls that can borrow come after all that they could borrow from.
	rank := func(c *windowCall) int64 { return vector.Bit(c.isTotal()) - vector.Bit(c.tiesMatter()) }
	calls = slices.Clone(calls)
	slices.SortStableFunc(calls, func(x, y *windowCall) int {
		if x.tiesMatter() && y.tiesMatter() {
			return 0
		}
		return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(len(y.order), len(x.order)))
	})
	var keys [][]plan.SortKey
next:
	for _, c := range calls {
		for i, g := range groups {
			if a.serves(keys[i], len(g[0].partition), c) {
				groups[i] = append(g, c)
				continue next
			}
		}
		if c.isTotal() && a.enabled(windowTotals) {
			totals = append(totals, c)
		} else {
			groups, keys = append(groups, sortGroup{c}), append(keys, sortGroup{c}.keys())
		}
	}
	return groups, totals
}

func (a *arranger) windows(node *windows, r request) stream {
	groups, totals := a.groupCalls(node.calls)
	// The Sort that suits the next one comes last.
	if i := slices.IndexFunc(groups, func(g sortGroup) bool { return a.suits(g, r.order) }); i >= 0 {
		last := groups[i]
		groups = append(slices.Delete(groups, i, i+1), last)
	}
	below := request{order: r.order, observed: r.observed || sortGroup(node.calls).tiesMatter()}
	if len(groups) > 0 {
		below.order = a.chooseKeys(groups[0], r.order)
	}
	s := a.visit(node.input, below)

	// Calls that the input's Sort serves need no other.
	var ready sortGroup
	if s.open != nil {
		keys := a.ownKeys(s)
		take := func(c *windowCall) bool {
			served := a.serves(keys, s.open.Partition, c)
			if served {
				ready = append(ready, c)
			}
			return served
		}
		totals = slices.DeleteFunc(totals, take)
		groups = slices.DeleteFunc(groups, func(g sortGroup) bool {
			served := take(g[0])
			if served {
				ready = append(ready, g[1:]...)
			}
			return served
		})
		if ready.tiesMatter() && !a.tiesInOrder(s, keys) {
			s.open.Keys, s.open.Presorted = append(s.open.Keys, a.number(s.moved, s.open.Input)), 0
			s.sorted, s.settled = keys, true
		}
		s = addWindow(s, ready)
	}
	// The rows may be in the order of a group already; they must not be moved before its turn.
	if i := slices.IndexFunc(groups, func(g sortGroup) bool { return a.leads(g[0], s.sorted) }); i > 0 && !a.suits(groups[i], r.order) {
		groups[0], groups[i] = groups[i], groups[0]
	}
	for _, g := range groups {
		wanted := r.order
		if a.leads(g[0], s.sorted) {
			wanted = s.sorted
		}
		s = a.sort(s, a.chooseKeys(g, wanted), len(g[0].partition), g.tiesMatter() || a.suits(g, r.order))
		if len(g) == len(node.calls) {
			a.keepRanked(s.open, g, r.conditions)
		}
		s = addWindow(s, g)
	}
	return a.addTotals(s, totals)
}

// ownKeys returns the keys of the open Sort of s, without the number that breaks its ties.
func (a *arranger) ownKeys(s stream) []plan.SortKey {
	keys := s.open.Keys
	if n := len(keys); n > 0 && slices.Contains(a.numbers, keys[n-1].Column) {
		keys = keys[:n-1]
	}
	return slices.Clip(keys)
}

// suits reports whether the Sort of a group can have exactly the wanted keys.
func (a *arranger) suits(g sortGroup, wanted []plan.SortKey) bool {
	return len(wanted) > 0 && len(wanted) == len(g[0].partition)+len(g[0].order) && a.leads(g[0], wanted)
}

// chooseKeys returns the keys for a group. The order and the directions of its partition's keys are
// free, so it takes them from wanted if it can.
func (a *arranger) chooseKeys(g sortGroup, wanted []plan.SortKey) []plan.SortKey {
	keys, partition := g.keys(), g[0].partition
	if !a.enabled(skipSorted) || !a.leads(g[0], wanted) {
		return keys
	}
	chosen := slices.Clone(keys)
	for i, key := range wanted[:len(partition)] {
		own := slices.IndexFunc(partition, func(column *plan.Column) bool { return a.same(column, key.Column) })
		if own < 0 {
			return keys
		}
		key.Column = partition[own]
		chosen[i] = key
	}
	return chosen
}

// keepRanked cuts the input of a Sort short if the calls are all rankings in its order, and a
// condition puts an upper limit on one of them.
func (a *arranger) keepRanked(node *plan.Sort, g sortGroup, conditions []plan.Expr) {
	rankings := map[*plan.Column]analytic.Ranking{}
	for _, c := range g {
		if c.Function == nil || c.Function.Ranking == analytic.NoRanking || len(c.order) != len(g[0].order) {
			return
		}
		rankings[c.Output] = c.Function.Ranking
	}
	for _, condition := range conditions {
		column, _, high := limitsOf(condition, func(column *plan.Column) bool { return rankings[column] != analytic.NoRanking })
		if high == nil || !high.ResultType().IsInteger() || !plan.IsFixed(high) || plan.MayFail(high) {
			continue
		}
		keys := len(node.Keys)
		if rankings[column] != analytic.RowNumber {
			keys = node.Partition + len(g[0].order)
		}
		a.keepFirst(node, keys, rankings[column], narrowed(high, vector.BigInt.Type()))
		return
	}
}

// addWindow computes calls, if there are any, in the order of the open Sort of s.
func addWindow(s stream, calls []*windowCall) stream {
	if len(calls) == 0 {
		return s
	}
	node := &plan.Window{Input: s.node, Calls: make([]plan.WindowCall, len(calls))}
	for i, c := range calls {
		node.Calls[i] = c.WindowCall
		c.askForChecks(s.open)
	}
	s.node = node
	return s
}

// askForChecks has the call's Sort look for the mistakes that only the data can show.
func (c *windowCall) askForChecks(node *plan.Sort) {
	if c.written == nil {
		return
	}
	for i, key := range c.order {
		place := node.Partition + i
		if key.Column.Type.Kind == vector.String && !slices.ContainsFunc(node.TextKeys, func(check plan.TextCheck) bool { return check.Key == place }) {
			node.TextKeys = append(node.TextKeys, plan.TextCheck{Key: place, Name: ast.Label(c.written[i])})
		}
	}
	name, _, _ := strings.Cut(c.Name(), " ")
	if node.Ties != nil || len(c.order) == 0 || c.Key != nil || name != "lag" && name != "lead" && name != "row_number" {
		return
	}
	names := make([]string, len(c.written))
	for i, key := range c.written {
		names[i] = ast.Label(key)
	}
	node.Ties = &plan.TieCheck{Keys: node.Partition + len(c.order), Function: name, Order: strings.Join(names, ", ")}
}

// addTotals computes aggregates of whole partitions, with one node for each set of keys.
func (a *arranger) addTotals(s stream, calls []*windowCall) stream {
	for len(calls) > 0 {
		st := newBlock().before
		node := &plan.Totals{Keys: slices.Clone(calls[0].partition)}
		keys := ascending(node.Keys)
		calls = slices.DeleteFunc(calls, func(c *windowCall) bool {
			if len(c.partition) != len(keys) || !a.leads(c, keys) {
				return false
			}
			call := plan.AggregateCall{Output: c.Output, Function: c.Aggregate, Args: st.columns(c.Args), Order: st.columns(c.Order), Pos: c.Pos}
			if c.Filter != nil {
				call.Filter = st.column(c.Filter)
			}
			node.Calls = append(node.Calls, call)
			return true
		})
		node.Input = st.supply(s.node, readColumns(node)...)
		s.node, s.open = node, nil
	}
	return s
}
