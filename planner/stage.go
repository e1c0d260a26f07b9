package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// stage holds the columns that a SELECT computes on one set of rows. Binding only defines them, and
// equal expressions get one column. supply then adds the nodes that compute them, as late as it
// can and in as few layers as their dependencies allow.
type stage struct {
	block    *block
	computed plan.ExprMap[*plan.Column]
	pending  map[*plan.Column]*definition
}

// definition is a column that no node gives yet: an expression or a window call.
type definition struct {
	column *plan.Column
	expr   plan.Expr
	window *windowCall
	layer  int // odd for an expression, even for a window; 0 until it is needed
}

func (st *stage) define(d *definition) {
	if st.pending == nil {
		st.pending = map[*plan.Column]*definition{}
	}
	st.pending[d.column] = d
}

// column returns a column of the stage's rows that holds e.
func (st *stage) column(e plan.Expr) *plan.Column {
	if column, ok := e.(*plan.Column); ok && !st.block.outer[column] {
		return column
	}
	column := st.computed.Get(e)
	if column == nil {
		column = &plan.Column{Type: e.ResultType()}
		st.computed.Add(e, column)
		st.define(&definition{column: column, expr: e})
	}
	return column
}

func (st *stage) columns(exprs []plan.Expr) []*plan.Column {
	columns := make([]*plan.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = st.column(e)
	}
	return columns
}

// operand returns e if it is nil or the same for all rows, and else a column that holds it.
func (st *stage) operand(e plan.Expr) plan.Expr {
	if e == nil || plan.IsFixed(e) {
		return e
	}
	return st.column(e)
}

// restsOn reports whether computing column needs base. The stage must hold no window calls.
func (st *stage) restsOn(column, base *plan.Column) bool {
	seen := plan.ColumnSet{}
	var visit func(*plan.Column) bool
	visit = func(column *plan.Column) bool {
		d := st.pending[column]
		if d == nil || seen[column] {
			return column == base
		}
		seen[column] = true
		return plan.Reads(d.expr, visit)
	}
	return visit(column)
}

// supply returns node with the given columns added, and those that they rest on.
func (st *stage) supply(node plan.Node, columns ...*plan.Column) plan.Node {
	var layers [][]*definition
	var place func(*plan.Column) int
	place = func(column *plan.Column) int {
		d := st.pending[column]
		if d == nil {
			return 0
		}
		if d.layer > 0 {
			return d.layer
		}
		below := 0
		read := func(e plan.Expr) plan.Expr {
			plan.Reads(e, func(column *plan.Column) bool {
				below = max(below, place(column))
				return false
			})
			return e
		}
		if d.window != nil {
			d.window.mapExprs(read)
			d.layer = below + 2 - below%2
		} else {
			read(d.expr)
			d.layer = below + 1 + below%2
		}
		for len(layers) <= d.layer {
			layers = append(layers, nil)
		}
		layers[d.layer] = append(layers[d.layer], d)
		return d.layer
	}
	for _, column := range columns {
		place(column)
	}
	for _, layer := range layers {
		if len(layer) > 0 {
			node = st.compute(node, layer)
		}
	}
	return node
}

func (st *stage) compute(input plan.Node, layer []*definition) plan.Node {
	for _, d := range layer {
		delete(st.pending, d.column)
	}
	if layer[0].window != nil {
		node := &windows{input: input}
		for _, d := range layer {
			node.calls = append(node.calls, d.window)
		}
		return node
	}
	node := passThrough(input)
	for _, d := range layer {
		node.Output, node.Exprs = append(node.Output, d.column), append(node.Exprs, d.expr)
	}
	return node
}

// passThrough returns a Project that gives the columns of its input, for the caller to add to.
func passThrough(input plan.Node) *plan.Project {
	columns := slices.Clone(input.Columns())
	return &plan.Project{Input: input, Output: columns, Exprs: plan.Exprs(columns)}
}

// filter keeps the rows of node that meet a condition, which may be nil. A column that only a later
// part of the condition reads is computed only for the rows that pass the earlier parts.
func (st *stage) filter(node plan.Node, condition plan.Expr) plan.Node {
	if condition == nil {
		return node
	}
	var ready []plan.Expr
	for _, part := range plan.Conjuncts(condition) {
		var missing []*plan.Column
		plan.Reads(part, func(column *plan.Column) bool {
			if st.pending[column] != nil {
				missing = append(missing, column)
			}
			return false
		})
		if missing != nil {
			node, ready = st.supply(filtered(node, ready), missing...), nil
		}
		ready = append(ready, part)
	}
	return filtered(node, ready)
}

// filtered keeps the rows of node that meet all conditions. One that can fail starts a Filter of its
// own: within an AND it would also run on the rows for which an earlier one is NULL.
func filtered(node plan.Node, conditions []plan.Expr) plan.Node {
	for len(conditions) > 0 {
		n := 1
		for n < len(conditions) && !plan.MayFail(conditions[n]) {
			n++
		}
		node, conditions = &plan.Filter{Input: node, Condition: plan.And(conditions[:n:n]...)}, conditions[n:]
	}
	return node
}
