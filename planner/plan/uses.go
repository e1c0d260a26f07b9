package plan

import "slices"

// This file tells what each node reads (MapExprs) and what it can do without (Narrow).

// MapEach applies f to the expression at each address, unless that is nil.
func MapEach(f func(Expr) Expr, exprs ...*Expr) {
	for _, e := range exprs {
		if *e != nil {
			*e = f(*e)
		}
	}
}

// MapList applies f to each of a list of expressions or of columns.
func MapList[T Expr](f func(Expr) Expr, list []T) {
	for i, e := range list {
		list[i] = f(e).(T)
	}
}

// MapKeys applies f to the column of each key.
func MapKeys(f func(Expr) Expr, keys []SortKey) {
	for i := range keys {
		keys[i].Column = f(keys[i].Column).(*Column)
	}
}

func mapCalls(f func(Expr) Expr, calls []AggregateCall) {
	for i := range calls {
		call := &calls[i]
		MapList(f, call.Args)
		MapList(f, call.Order)
		if call.Filter != nil {
			call.Filter = f(call.Filter).(*Column)
		}
	}
}

// MapExprs is to a call what Node.MapExprs is to a node.
func (c *WindowCall) MapExprs(f func(Expr) Expr) {
	MapList(f, c.Args)
	MapList(f, c.Order)
	MapEach(f, &c.Filter, &c.Frame.Start.Offset, &c.Frame.End.Offset)
	if c.Key != nil {
		c.Key = f(c.Key).(*Column)
	}
}

// MapExprs implements Node.
func (n *Range) MapExprs(f func(Expr) Expr)   { MapEach(f, &n.Start, &n.End, &n.Step) }
func (n *Filter) MapExprs(f func(Expr) Expr)  { n.Condition = f(n.Condition) }
func (n *Project) MapExprs(f func(Expr) Expr) { MapList(f, n.Exprs) }
func (n *Number) MapExprs(func(Expr) Expr)    {}
func (n *Limit) MapExprs(f func(Expr) Expr)   { MapEach(f, &n.Count, &n.Offset) }

func (n *Scan) MapExprs(f func(Expr) Expr) {
	for i := range n.Bounds {
		MapEach(f, &n.Bounds[i].Low, &n.Bounds[i].High)
	}
}

func (n *Values) MapExprs(f func(Expr) Expr) {
	for _, row := range n.Rows {
		MapList(f, row)
	}
}

func (n *Aggregate) MapExprs(f func(Expr) Expr) {
	MapList(f, n.Keys)
	mapCalls(f, n.Calls)
}

func (n *Totals) MapExprs(f func(Expr) Expr) {
	MapList(f, n.Keys)
	mapCalls(f, n.Calls)
}

func (n *Sort) MapExprs(f func(Expr) Expr) {
	MapKeys(f, n.Keys)
	MapList(f, n.Output)
}

func (n *TopN) MapExprs(f func(Expr) Expr) {
	MapKeys(f, n.Keys)
	n.Count = f(n.Count)
}

func (n *Window) MapExprs(f func(Expr) Expr) {
	for i := range n.Calls {
		n.Calls[i].MapExprs(f)
	}
}

// KeepBeside returns, in a new slice, the items that stand at the places of the needed columns.
func KeepBeside[T any](needed ColumnSet, columns []*Column, items []T) []T {
	kept := make([]T, 0, min(len(needed), len(columns)))
	for i, column := range columns {
		if needed[column] {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// Narrow implements Narrower.
func (n *Sort) Narrow(needed ColumnSet)      { n.Output = needed.Keep(n.Output) }
func (n *Aggregate) Narrow(needed ColumnSet) { n.Calls = neededCalls(needed, n.Calls) }
func (n *Totals) Narrow(needed ColumnSet)    { n.Calls = neededCalls(needed, n.Calls) }

func (n *Scan) Narrow(needed ColumnSet) {
	n.Output, n.Fields = needed.Keep(n.Output), KeepBeside(needed, n.Output, n.Fields)
}

func (n *Project) Narrow(needed ColumnSet) {
	n.Output, n.Exprs = needed.Keep(n.Output), KeepBeside(needed, n.Output, n.Exprs)
}

func (n *Values) Narrow(needed ColumnSet) {
	kept := needed.Keep(n.Output)
	if len(kept) < len(n.Output) {
		for i, row := range n.Rows {
			n.Rows[i] = KeepBeside(needed, n.Output, row)
		}
		n.Output = kept
	}
}

func neededCalls(needed ColumnSet, calls []AggregateCall) []AggregateCall {
	return slices.DeleteFunc(calls, func(call AggregateCall) bool { return !needed[call.Output] })
}
