package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// windows is a node that adds a column for each call and keeps the order of its rows. It exists only
// in the planner: arrange replaces it with Sorts, Windows and Totals.
type windows struct {
	input plan.Node
	calls []*windowCall
}

// windowCall is a call with its own keys.
type windowCall struct {
	plan.WindowCall
	partition []*plan.Column
	order     []plan.SortKey
	written   []ast.Expr // each key of order, for notices
}

func (n *windows) Inputs() []*plan.Node          { return []*plan.Node{&n.input} }
func (n *windows) Describe(*plan.Printer) string { return "Windows" }

func (n *windows) Columns() []*plan.Column {
	columns := slices.Grow(slices.Clip(n.input.Columns()), len(n.calls))
	for _, call := range n.calls {
		columns = append(columns, call.Output)
	}
	return columns
}

func (n *windows) MapExprs(f func(plan.Expr) plan.Expr) {
	for _, call := range n.calls {
		call.mapExprs(f)
	}
}

func (n *windows) Narrow(needed plan.ColumnSet) {
	n.calls = slices.DeleteFunc(n.calls, func(call *windowCall) bool { return !needed[call.Output] })
}

func (c *windowCall) mapExprs(f func(plan.Expr) plan.Expr) {
	c.MapExprs(f)
	plan.MapList(f, c.partition)
	plan.MapKeys(f, c.order)
}

func (c *windowCall) equal(other *windowCall) bool {
	return c.Name() == other.Name() && c.Output.Type.Equal(other.Output.Type) && c.Key == other.Key &&
		slices.Equal(c.partition, other.partition) && slices.Equal(c.order, other.order) &&
		plan.EqualLists(c.Args, other.Args) && plan.EqualLists(c.Order, other.Order) &&
		plan.Equal(c.Filter, other.Filter) && equalFrames(c.Frame, other.Frame)
}

// windowSet is the windows and the window calls of a SELECT.
type windowSet struct {
	named   map[string]*namedWindow
	byHash  map[uint64][]*windowCall
	outputs []*plan.Column
	uses    int // rises with each use of a call's result
}

type namedWindow struct {
	ast.NamedWindow
	resolved      *ast.Window // with what it inherits
	used, binding bool
}

func (w *windowSet) define(clause []ast.NamedWindow) error {
	if len(clause) > 0 {
		w.named = make(map[string]*namedWindow, len(clause))
	}
	for _, definition := range clause {
		key := strings.ToLower(definition.Name.Name)
		if w.named[key] != nil {
			return errorAt(definition.Name, sqlerr.Name, "window %q is defined twice", definition.Name.Name)
		}
		w.named[key] = &namedWindow{NamedWindow: definition}
	}
	return nil
}

// enter finds the window that spec builds on, if any, and marks it until leave.
func (w *windowSet) enter(spec *ast.Window) (*namedWindow, error) {
	name := spec.Base.Name
	if name == "" {
		return nil, nil
	}
	base := w.named[strings.ToLower(name)]
	if base == nil {
		var names []string
		for _, other := range w.named {
			names = append(names, other.Name.Name)
		}
		slices.Sort(names)
		return nil, errorAt(spec.Base, sqlerr.Name, "unknown window %q", name).WithHint("define it in a WINDOW clause").Suggest(name, names)
	}
	if base.binding {
		return nil, errorAt(spec.Base, sqlerr.Query, "window %q is defined in terms of itself", name)
	}
	base.used, base.binding = true, true
	return base, nil
}

func (base *namedWindow) leave() {
	if base != nil {
		base.binding = false
	}
}

// inherit returns spec with what it takes from base, which may be nil.
func (w *windowSet) inherit(spec *ast.Window, base *namedWindow) (*ast.Window, error) {
	if base == nil {
		return spec, nil
	}
	if base.resolved == nil {
		next, err := w.enter(base.Window)
		if err != nil {
			return nil, err
		}
		defer next.leave()
		if base.resolved, err = w.inherit(base.Window, next); err != nil {
			return nil, err
		}
	}
	merged := *base.resolved
	switch name := spec.Base.Name; {
	case len(spec.PartitionBy) > 0:
		return nil, errorAt(spec.PartitionBy[0], sqlerr.Query, "a window that builds on %q cannot have its own PARTITION BY", name)
	case len(spec.OrderBy) > 0 && len(merged.OrderBy) > 0:
		return nil, errorAt(spec.OrderBy[0].Expr, sqlerr.Query, "window %q already has an ORDER BY", name)
	case spec.Frame != nil && merged.Frame != nil:
		return nil, errorAt(spec.Frame, sqlerr.Query, "window %q already has a frame", name)
	}
	if len(spec.OrderBy) > 0 {
		merged.OrderBy = spec.OrderBy
	}
	if spec.Frame != nil {
		merged.Frame = spec.Frame
	}
	return &merged, nil
}

// boundWindow is a window whose keys are bound.
type boundWindow struct {
	*ast.Window
	partition, keys []plan.Expr
	orders          []aggregate.Order
}

func (b *binder) bindWindow(s *scope, spec *ast.Window) (w boundWindow, err error) {
	base, err := s.block.windows.enter(spec)
	if err != nil {
		return w, err
	}
	defer base.leave()
	if w.Window, err = s.block.windows.inherit(spec, base); err != nil {
		return w, err
	}
	w.partition = make([]plan.Expr, len(w.PartitionBy))
	for i, key := range w.PartitionBy {
		if w.partition[i], err = b.bindValue(s, key); err != nil {
			return w, err
		}
	}
	if w.keys, w.orders, err = b.bindKeys(s, w.OrderBy); err != nil {
		return w, err
	}
	return w, checkEdges(w.Frame)
}

// checkUnusedWindows finds the mistakes in windows that no call has named so far.
func (b *binder) checkUnusedWindows(output scope, clause []ast.NamedWindow) error {
	for _, definition := range clause {
		if !output.block.windows.named[strings.ToLower(definition.Name.Name)].used {
			if _, err := b.bindWindow(output.in("WINDOW"), &ast.Window{Base: definition.Name}); err != nil {
				return err
			}
		}
	}
	return nil
}

func misplacedWindow(s *scope, at ast.Node) error {
	err := errorAt(at, sqlerr.Query, "a window function cannot stand in %s", s.clause)
	if s.clause == "WHERE" || s.clause == "HAVING" {
		return err.WithHint("filter on it with QUALIFY")
	}
	return err.WithHint("compute it in a subquery")
}

func (b *binder) bindWindowCall(s *scope, call *ast.Call, name string) (plan.Expr, error) {
	analyticFunction, aggregateFunction := analytic.Lookup(name), b.aggregateNamed(name)
	switch {
	case analyticFunction != nil || aggregateFunction != nil:
	case b.scalarNamed(name) != nil:
		return nil, errorAt(call, sqlerr.Query, "%s is neither a window function nor an aggregate, so it does not take OVER", name)
	default:
		return nil, b.unknownFunction(call, name)
	}
	if !s.windows {
		return nil, misplacedWindow(s, call)
	}
	w, err := b.bindWindow(s, call.Over)
	if err != nil {
		return nil, err
	}
	c := &windowCall{WindowCall: plan.WindowCall{Output: &plan.Column{Name: name}, Pos: b.pos(call)}}
	if analyticFunction != nil {
		err = b.bindAnalytic(s, call, analyticFunction, w, c)
	} else {
		err = b.bindWindowAggregate(s, call, aggregateFunction, w, c)
	}
	if err != nil {
		return nil, err
	}
	if c.Function == nil || c.Function.UsesFrame {
		if err := b.bindFrame(s, call.Over, w, c); err != nil {
			return nil, err
		}
	}
	st := s.block.after
	c.setKeys(st, w)
	c.MapExprs(st.operand)
	return s.block.windows.add(st, c), nil
}

func (b *binder) bindAnalytic(s *scope, call *ast.Call, f *analytic.Function, w boundWindow, c *windowCall) error {
	allowed := takesOver
	if f.TakesIgnoreNulls {
		allowed |= takesNulls
	}
	if f.TakesFromLast {
		allowed |= takesFrom
	}
	if f.TakesOrder && !call.WithinGroup {
		allowed |= takesOrder
	}
	if err := refuseModifiers(call, allowed); err != nil {
		return err
	}
	args, err := b.bindArgValues(s, call.Args)
	if err != nil {
		return err
	}
	if err := checkArity(call, f.Signature, len(args), f.MinArgs, f.MaxArgs); err != nil {
		return err
	}
	described := analytic.Call{
		Call:        b.describeCall(c.Output.Name, args),
		IgnoreNulls: call.Nulls == ast.IgnoreNulls, FromLast: call.From == ast.FromLast, Keys: w.orders,
	}
	if c.Order, described.Order, err = b.bindKeys(s, call.OrderBy); err != nil {
		return err
	}
	if c.Function, err = f.Bind(described); err != nil {
		return sqlerr.Place(err, call.Pos())
	}
	if c.Output.Type = c.Function.Result; c.Function.UsesKey {
		c.Key = s.block.after.column(w.keys[0])
	}
	c.Args, err = b.castArgs(call, args, c.Function.Params)
	return err
}

func (b *binder) bindWindowAggregate(s *scope, call *ast.Call, f *aggregate.Function, w boundWindow, c *windowCall) error {
	bound, err := b.bindAggregateCall(s, call, c.Output.Name, f)
	if err != nil {
		return err
	}
	c.Aggregate, c.Args, c.Order, c.Filter, c.Output.Type = bound.function, bound.args, bound.order, bound.filter, bound.function.Result
	// With nulls ignored, the default frame is the usual way to fill forwards.
	if f.Name == "last" && w.Frame == nil && len(w.keys) > 0 && len(c.Args) == 1 && len(c.Order) == 0 && call.Nulls != ast.IgnoreNulls {
		b.notice(c.Output.Name + " sees only the rows up to the current one and its ties, which is the default frame; " +
			"for the last value of the partition, add ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
	}
	return nil
}

// setKeys gives a call the keys of its window, without those that cannot change its answer.
func (c *windowCall) setKeys(st *stage, w boundWindow) {
	for _, key := range w.partition {
		if _, constant := key.(*plan.Constant); !constant {
			if column := st.column(key); !slices.Contains(c.partition, column) {
				c.partition = append(c.partition, column)
			}
		}
	}
	if c.Aggregate != nil && !c.Aggregate.Ordered && coversPartition(c.Frame) {
		return
	}
	for i, key := range w.keys {
		if _, constant := key.(*plan.Constant); constant && c.Key == nil {
			continue
		}
		column := st.column(key)
		repeats := slices.Contains(c.partition, column) || slices.ContainsFunc(c.order, func(key plan.SortKey) bool { return key.Column == column })
		if !repeats || c.Key != nil {
			c.order, c.written = append(c.order, sortKey(column, w.OrderBy[i])), append(c.written, w.OrderBy[i].Expr)
		}
	}
	c.Peers = len(c.order)
}

// add returns the output of a call, or of an earlier call that is the same.
func (w *windowSet) add(st *stage, c *windowCall) *plan.Column {
	w.uses++
	hash := plan.Hash(c.Args...)
	for _, offset := range []plan.Expr{c.Frame.Start.Offset, c.Frame.End.Offset} {
		if offset != nil {
			hash = vector.MixHash(hash, plan.Hash(offset))
		}
	}
	if i := slices.IndexFunc(w.byHash[hash], c.equal); i >= 0 {
		return w.byHash[hash][i].Output
	}
	if w.byHash == nil {
		w.byHash = map[uint64][]*windowCall{}
	}
	w.byHash[hash], w.outputs = append(w.byHash[hash], c), append(w.outputs, c.Output)
	st.define(&definition{column: c.Output, window: c})
	return c.Output
}
