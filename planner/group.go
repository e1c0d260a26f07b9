package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// grouping is the GROUP BY and the aggregates of a SELECT. The clauses above it are bound over the
// input's columns, and then rewritten to read the keys instead.
type grouping struct {
	keys    []*plan.Column             // the inputs of the Aggregate
	columns plan.ExprMap[*plan.Column] // for the expression of each key, its column after grouping
	calls   []plan.AggregateCall
	sets    *groupingSets    // nil for a plain GROUP BY
	byHash  map[uint64][]int // places in calls
	input   plan.ColumnSet   // the columns of FROM
	only    plan.Expr        // if not nil, the aggregates now being bound see only the rows that meet it
	uses    []columnUse      // where they were named outside aggregates, for errors
}

type columnUse struct {
	column *plan.Column
	name   *ast.Name
}

func (s *scope) noteUse(column *plan.Column, name *ast.Name) {
	if s.aggregates {
		s.block.grouping.uses = append(s.block.grouping.uses, columnUse{column, name})
	}
}

// loses reports whether a column of FROM is gone after grouping.
func (k *block) loses(column *plan.Column) bool {
	return k.grouping != nil && k.grouping.columns.Get(column) == nil
}

func (b *binder) isGrouped(sel *ast.Select, order []ast.OrderItem) bool {
	return len(sel.GroupBy) > 0 || sel.GroupAll || sel.Having != nil || b.hasAggregate(sel.Qualify) ||
		slices.ContainsFunc(sel.DistinctOn, func(key ast.Expr) bool { return b.hasAggregate(key) }) ||
		slices.ContainsFunc(sel.Items, func(item ast.Item) bool { return b.hasAggregate(item.Expr) }) ||
		slices.ContainsFunc(sel.Windows, func(w ast.NamedWindow) bool { return b.hasAggregate(w.Window) }) ||
		slices.ContainsFunc(order, func(key ast.OrderItem) bool { return b.hasAggregate(key.Expr) })
}

// hasPart reports whether test is true of a part of root, outside its subqueries.
func hasPart(root ast.Node, test func(ast.Node) bool) (found bool) {
	ast.Walk(root, func(node ast.Node) bool {
		_, subquery := node.(*ast.Query)
		found = found || test(node)
		return !found && !subquery
	})
	return found
}

func (b *binder) hasAggregate(root ast.Node) bool {
	return hasPart(root, func(node ast.Node) bool {
		call, ok := node.(*ast.Call)
		return ok && call.Over == nil && b.aggregateNamed(strings.ToLower(call.Name)) != nil
	})
}

// group makes the block one that aggregates the rows of from.
func (k *block) group(from *relation) {
	k.grouping, k.after = &grouping{input: plan.SetOf(from.columns())}, &stage{block: k}
}

func (b *binder) bindGroupBy(input scope, sel *ast.Select) error {
	k := input.block
	k.group(input.from)
	input.aliases, input.visible = inputAliases, len(k.items)
	s := input.in("GROUP BY")
	if sel.GroupAll {
		return b.groupByAll(s)
	}
	if slices.ContainsFunc(sel.GroupBy, isGroupingSets) {
		return b.bindGroupingSets(s, sel.GroupBy)
	}
	for _, written := range sel.GroupBy {
		e, err := b.bindGroupKey(s, written)
		if err != nil {
			return err
		}
		k.addKey(e)
	}
	return nil
}

// bindGroupKey binds an element of GROUP BY: an ordinal, an alias or an expression.
func (b *binder) bindGroupKey(s *scope, written ast.Expr) (plan.Expr, error) {
	i, err := s.block.ordinal(written, "GROUP BY")
	if err != nil {
		return nil, err
	}
	if i >= 0 {
		return b.itemInput(s, i)
	}
	return b.bindExpr(s, written)
}

// addKey makes e a key, unless it is one.
func (k *block) addKey(e plan.Expr) {
	g, column := k.grouping, k.before.column(e)
	if g.columns.Get(column) != nil {
		return
	}
	g.keys = append(g.keys, column)
	g.columns.Add(column, column)
	if d := k.before.pending[column]; d != nil {
		g.columns.Add(d.expr, column)
	}
}

// groupByAll groups by the items that hold no aggregate or window, themselves or through an alias.
func (b *binder) groupByAll(s *scope) error {
	late := map[string]bool{}
	isLate := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Call:
			return node.Over != nil
		case *ast.Name:
			found, _, _ := s.from.resolve(node)
			return found == nil && late[strings.ToLower(node.Parts[0])]
		}
		return false
	}
	for i, item := range s.block.items {
		if _, star := item.source.(*ast.Star); !star && (b.hasAggregate(item.source) || hasPart(item.source, isLate)) {
			late[strings.ToLower(item.name)] = true
			continue
		}
		e, err := b.itemInput(s, i)
		if err != nil {
			return err
		}
		s.block.addKey(e)
	}
	return nil
}

// rewrite makes e read keys. It also returns a column of e that is lost and lies outside every key.
func (g *grouping) rewrite(e plan.Expr, lost func(*plan.Column) bool) (_ plan.Expr, missing *plan.Column) {
	var replace func(plan.Expr) plan.Expr
	replace = func(e plan.Expr) plan.Expr {
		if _, constant := e.(*plan.Constant); constant {
			return e
		}
		if key := g.columns.Get(e); key != nil {
			return key
		}
		if column, ok := e.(*plan.Column); ok && missing == nil && lost(column) {
			missing = column
		}
		return plan.MapOperands(e, replace)
	}
	e = replace(e)
	return e, missing
}

// grouped returns e as it is computed on the rows that s stands for.
func (s *scope) grouped(at ast.Node, e plan.Expr) (plan.Expr, error) {
	if !s.aggregates {
		return e, nil
	}
	g := s.block.grouping
	e, missing := g.rewrite(e, func(column *plan.Column) bool { return g.input[column] || s.block.before.pending[column] != nil })
	if missing == nil {
		return e, nil
	}
	name := missing.Name
	for _, use := range slices.Backward(g.uses) {
		if use.column == missing {
			at, name = use.name, use.name.String()
			break
		}
	}
	return nil, errorAt(at, sqlerr.Query, "column %q is neither in GROUP BY nor inside an aggregate", name).
		WithHint("add it to GROUP BY, or use any_value(%s)", name)
}

// add returns the output of call, or of an earlier call that is the same.
func (g *grouping) add(call plan.AggregateCall) *plan.Column {
	operands := plan.Exprs(call.Args)
	if call.Filter != nil {
		operands = append(operands, call.Filter)
	}
	hash := plan.Hash(operands...)
	for _, i := range g.byHash[hash] {
		if other := g.calls[i]; sameAggregate(other.Function, call.Function) && other.Filter == call.Filter &&
			slices.Equal(other.Args, call.Args) && slices.Equal(other.Order, call.Order) {
			return other.Output
		}
	}
	if g.byHash == nil {
		g.byHash = map[uint64][]int{}
	}
	g.byHash[hash] = append(g.byHash[hash], len(g.calls))
	g.calls = append(g.calls, call)
	return call.Output
}

// build groups the rows of input, whose computed columns st defines.
func (g *grouping) build(st *stage, input plan.Node) plan.Node {
	node := &plan.Aggregate{Keys: g.keys, Calls: g.calls}
	if g.sets != nil {
		node.Input = g.sets.build(st, input, readColumns(node))
	} else {
		node.Input = st.supply(input, readColumns(node)...)
	}
	return node
}

// readColumns lists what is read by a node that has only columns for operands.
func readColumns(node plan.Node) (columns []*plan.Column) {
	node.MapExprs(func(e plan.Expr) plan.Expr {
		columns = append(columns, e.(*plan.Column))
		return e
	})
	return columns
}
