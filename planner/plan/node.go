package plan

import (
	"slices"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Node is an operator of a plan. Its rows come in an order that does not depend on the number of
// threads, the batch size or the memory limit.
type Node interface {
	// Columns returns what the node gives, in order. The caller must not change the slice.
	Columns() []*Column
	// Inputs returns the addresses of the node's inputs, so that a rule can replace them.
	Inputs() []*Node
	// MapExprs calls f for each expression and column that the node itself reads, and keeps what f
	// returns. For a column, f must return a column.
	MapExprs(f func(Expr) Expr)
	// Describe returns the node's line in EXPLAIN.
	Describe(*Printer) string
}

// Narrower is a Node that can stop giving columns that nothing reads.
type Narrower interface {
	// Narrow drops the outputs that are not needed. It runs on a node before it runs on the node's
	// inputs, last input first; what MapExprs then shows is added to needed for them.
	Narrow(needed ColumnSet)
}

// Scan reads a table or a file.
type Scan struct {
	Name string
	// Source holds the rows as of planning. A cached plan reads a table's current rows instead,
	// which the executor finds by Table; that is "" for a file.
	Source scan.Source
	Table  string
	Output []*Column
	Fields []int // for each output, its column in the source, or scan.RowID
	Bounds []Bound
	Order  *scan.IndexOrder // if not nil, the table is scan.Indexed and the rows come in this order
}

// Bound is a scan.Bound whose ends are expressions that read no column, or nil where open.
type Bound struct {
	Field     int
	Low, High Expr
}

// Values gives rows of expressions that read no column.
type Values struct {
	Output []*Column
	Rows   [][]Expr
}

// Range counts from Start towards End, which it leaves out. All three are BIGINT and read no column.
type Range struct {
	Output           *Column
	Start, End, Step Expr
	Pos              sqlerr.Pos
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Input     Node
	Condition Expr
}

// Project gives Output[i] the value of Exprs[i]. A column that passes through stands in both.
type Project struct {
	Input  Node
	Output []*Column
	Exprs  []Expr
}

// Number adds a BIGINT that rises from row to row, with gaps. Later sorts break ties by it.
type Number struct {
	Input  Node
	Output *Column
}

// Limit skips Offset rows and keeps Count. Each is nil or a BIGINT that reads no column.
type Limit struct {
	Input         Node
	Count, Offset Expr
	Pos           sqlerr.Pos
}

// Aggregate gives one row for each distinct value of Keys, in ascending order of them with nulls
// first, or exactly one row if there are no keys. With no calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []*Column
	Calls []AggregateCall
}

// AggregateCall is an aggregate of columns of the input.
type AggregateCall struct {
	Output   *Column
	Function *aggregate.Bound
	Args     []*Column
	Order    []*Column
	Filter   *Column // may be nil
	// Plain, if the call says DISTINCT, is the function without it. Only the planner uses it.
	Plain *aggregate.Bound
	Pos   sqlerr.Pos
}

// Columns implements Node.
func (n *Scan) Columns() []*Column    { return n.Output }
func (n *Values) Columns() []*Column  { return n.Output }
func (n *Range) Columns() []*Column   { return []*Column{n.Output} }
func (n *Filter) Columns() []*Column  { return n.Input.Columns() }
func (n *Project) Columns() []*Column { return n.Output }
func (n *Number) Columns() []*Column  { return append(slices.Clip(n.Input.Columns()), n.Output) }
func (n *Limit) Columns() []*Column   { return n.Input.Columns() }

func (n *Aggregate) Columns() []*Column { return withResults(n.Keys, n.Calls) }

func withResults(columns []*Column, calls []AggregateCall) []*Column {
	columns = slices.Clip(columns)
	for _, call := range calls {
		columns = append(columns, call.Output)
	}
	return columns
}

// Inputs implements Node.
func (n *Scan) Inputs() []*Node      { return nil }
func (n *Values) Inputs() []*Node    { return nil }
func (n *Range) Inputs() []*Node     { return nil }
func (n *Filter) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Project) Inputs() []*Node   { return []*Node{&n.Input} }
func (n *Number) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Limit) Inputs() []*Node     { return []*Node{&n.Input} }
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// Types returns the types of columns.
func Types(columns []*Column) []vector.Type {
	types := make([]vector.Type, len(columns))
	for i, column := range columns {
		types[i] = column.Type
	}
	return types
}
