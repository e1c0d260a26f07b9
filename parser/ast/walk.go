package ast

// Walk calls visit for node and, if that returns true, walks the node's children. It reaches every
// Expr, Body, Relation, Command, *CTE and *Window, subqueries included, but not the names of
// tables or of columns that a Star leaves out. A nil node is skipped.
func Walk(node Node, visit func(Node) bool) { walker(visit).walk(node) }

type walker func(Node) bool

func (w walker) walk(nodes ...Node) {
	for _, node := range nodes {
		if node != nil && w(node) {
			w.children(node)
		}
	}
}

func (w walker) children(node Node) {
	switch n := node.(type) {
	case *Star:
		w.items(n.Replace)
	case *Unary:
		w.walk(n.X)
	case *Binary:
		w.walk(n.Left, n.Right)
	case *Is:
		w.walk(n.X)
	case *Between:
		w.walk(n.X, n.Low, n.High)
	case *In:
		w.walk(n.X)
		w.exprs(n.List)
		w.query(n.Query)
	case *Like:
		w.walk(n.X)
		w.exprs(n.Patterns)
	case *Quantified:
		w.walk(n.X, n.Query)
	case *Exists:
		w.walk(n.Query)
	case *Subquery:
		w.walk(n.Query)
	case *Case:
		w.walk(n.Operand)
		for _, when := range n.Whens {
			w.walk(when.Cond, when.Then)
		}
		w.walk(n.Else)
	case *Cast:
		w.walk(n.X)
	case *Struct:
		w.items(n.Fields)
	case *Field:
		w.walk(n.X)
	case *Subscript:
		w.walk(n.X, n.Index)
	case *Call:
		w.exprs(n.Args)
		w.options(n.Options)
		w.order(n.OrderBy)
		w.walk(n.Filter)
		if n.Over != nil {
			w.walk(n.Over)
		}
	case *Window:
		w.exprs(n.PartitionBy)
		w.order(n.OrderBy)
		if n.Frame != nil {
			w.walk(n.Frame.Start.Offset, n.Frame.End.Offset)
		}
	case *GroupingSets:
		w.exprs(n.Elements...)

	case *Query:
		for _, cte := range n.With {
			w.walk(cte)
		}
		w.walk(n.Body)
		w.order(n.OrderBy)
		w.walk(n.Limit, n.Offset)
	case *CTE:
		w.walk(n.Query)
	case *Select:
		w.exprs(n.DistinctOn)
		w.items(n.Items)
		w.walk(n.From, n.Where)
		w.exprs(n.GroupBy)
		w.walk(n.Having)
		for _, named := range n.Windows {
			w.walk(named.Window)
		}
		w.walk(n.Qualify)
	case *SetOp:
		w.walk(n.Left, n.Right)
	case *Values:
		w.exprs(n.Rows...)

	case *TableFunc:
		w.walk(n.Call)
	case *Derived:
		w.walk(n.Query)
	case *Join:
		w.walk(n.Left, n.Right, n.On)
	case *LateralView:
		w.walk(n.Input, n.Call)
	case *Pivot:
		w.walk(n.Input)
		w.items(n.Aggregates)
		w.exprs(n.Columns)
		w.items(n.Values)
	case *Unpivot:
		w.walk(n.Input)
		w.items(n.Columns)

	case *CreateTable:
		w.defaults(n.Columns)
		w.query(n.Query)
	case *AddColumns:
		w.defaults(n.Columns)
	case *CreateView:
		w.walk(n.Query)
	case *Insert:
		w.query(n.Query)
	case *Update:
		w.walk(n.Table)
		for _, set := range n.Set {
			w.walk(set.Value)
		}
		w.walk(n.Where)
	case *Delete:
		w.walk(n.Table, n.Where)
	case *Copy:
		w.walk(n.Query)
		w.options(n.Options)
	case *Describe:
		w.query(n.Query)
	case *Explain:
		w.walk(n.Command)
	}
}

func (w walker) query(q *Query) {
	if q != nil {
		w.walk(q)
	}
}

func (w walker) exprs(lists ...[]Expr) {
	for _, list := range lists {
		for _, e := range list {
			w.walk(e)
		}
	}
}

func (w walker) items(items []Item) {
	for _, item := range items {
		w.walk(item.Expr)
	}
}

func (w walker) order(items []OrderItem) {
	for _, item := range items {
		w.walk(item.Expr)
	}
}

func (w walker) options(options []Option) {
	for _, option := range options {
		w.walk(option.Value)
	}
}

func (w walker) defaults(columns []*ColumnDef) {
	for _, column := range columns {
		w.walk(column.Default)
	}
}
