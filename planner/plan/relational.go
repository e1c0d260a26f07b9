package plan

import (
	"fmt"
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
)

// Source is an input whose columns are taken by position: Reads[i] becomes Output[i] of the node.
type Source struct {
	Node  Node
	Reads []*Column
}

// Union gives the rows of each branch in turn.
type Union struct {
	Branches []Source
	Output   []*Column
}

// Expand gives each row of its input once for each grouping set, with the keys outside of that set
// null. Only the rows of one set are in a fixed order, which is all that the Aggregate above needs.
type Expand struct {
	Input  Node
	Output []*Column
	Sets   [][]Expr // each as long as Output
}

// Explode repeats each row of its input for each element of Array.
type Explode struct {
	Input Node
	Array Expr
	Outer bool // an empty or null array gives one row, with a null Position and Element
	// Kept is the columns of the input that are needed above.
	Kept              []*Column
	Position, Element *Column
}

// Recursive gives the rows of Anchor, and then runs Step on the rows given last until it gives
// none.
type Recursive struct {
	Anchor, Step Source
	Table        *WorkTable
	Distinct     bool // rows that were given before are dropped
	Output       []*Column
	Pos          sqlerr.Pos
}

// WorkTable ties a Recursive to the WorkScans in its step.
type WorkTable struct{ Name string }

// WorkScan reads the rows that a Recursive gave last.
type WorkScan struct {
	Table  *WorkTable
	Output []*Column
}

// SharedPlan is a query that runs at most once in a statement, however often it is read. It reads
// no column that it does not define.
type SharedPlan struct {
	Name    string
	Plan    Node
	Rows    float64 // an estimate
	Ordered bool    // the order of its rows can change a value in a reader
}

// SharedScan reads a SharedPlan.
type SharedScan struct {
	Source *SharedPlan
	Output []*Column
	Reads  []*Column // for each output, its column in the source
}

// Columns implements Node.
func (n *Union) Columns() []*Column      { return n.Output }
func (n *Expand) Columns() []*Column     { return n.Output }
func (n *Explode) Columns() []*Column    { return append(slices.Clip(n.Kept), n.Position, n.Element) }
func (n *Recursive) Columns() []*Column  { return n.Output }
func (n *WorkScan) Columns() []*Column   { return n.Output }
func (n *SharedScan) Columns() []*Column { return n.Output }

// Inputs implements Node.
func (n *Expand) Inputs() []*Node     { return []*Node{&n.Input} }
func (n *Explode) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Recursive) Inputs() []*Node  { return []*Node{&n.Anchor.Node, &n.Step.Node} }
func (n *WorkScan) Inputs() []*Node   { return nil }
func (n *SharedScan) Inputs() []*Node { return nil }

func (n *Union) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range n.Branches {
		inputs[i] = &n.Branches[i].Node
	}
	return inputs
}

// MapExprs implements Node.
func (n *WorkScan) MapExprs(func(Expr) Expr)   {}
func (n *SharedScan) MapExprs(func(Expr) Expr) {}

func (n *Union) MapExprs(f func(Expr) Expr) {
	for _, branch := range n.Branches {
		MapList(f, branch.Reads)
	}
}

func (n *Expand) MapExprs(f func(Expr) Expr) {
	for _, set := range n.Sets {
		MapList(f, set)
	}
}

func (n *Explode) MapExprs(f func(Expr) Expr) {
	n.Array = f(n.Array)
	MapList(f, n.Kept)
}

func (n *Recursive) MapExprs(f func(Expr) Expr) {
	MapList(f, n.Anchor.Reads)
	MapList(f, n.Step.Reads)
}

// Narrow implements Narrower.
func (n *Explode) Narrow(needed ColumnSet) { n.Kept = needed.Keep(n.Kept) }

func (n *SharedScan) Narrow(needed ColumnSet) {
	n.Output, n.Reads = needed.Keep(n.Output), KeepBeside(needed, n.Output, n.Reads)
}

func (n *Union) Narrow(needed ColumnSet) {
	for i, branch := range n.Branches {
		n.Branches[i].Reads = KeepBeside(needed, n.Output, branch.Reads)
	}
	n.Output = needed.Keep(n.Output)
}

func (n *Expand) Narrow(needed ColumnSet) {
	for i, set := range n.Sets {
		n.Sets[i] = KeepBeside(needed, n.Output, set)
	}
	n.Output = needed.Keep(n.Output)
}

// Describe implements Node.
func (n *Union) Describe(p *Printer) string { return "Union [" + p.Columns(n.Output) + "]" }

func (n *Expand) Describe(p *Printer) string {
	return fmt.Sprintf("Expand [%s] sets=%d", p.Columns(n.Output), len(n.Sets))
}

func (n *Explode) Describe(p *Printer) string {
	return words("Explode", when(n.Outer, "outer"), p.Expr(n.Array), "AS", p.Column(n.Element))
}

func (n *Recursive) Describe(p *Printer) string {
	return words("Recursive", when(n.Distinct, "distinct"), n.Table.Name, "["+p.Columns(n.Output)+"]")
}

func (n *WorkScan) Describe(p *Printer) string {
	return words("WorkScan", n.Table.Name, "["+p.Columns(n.Output)+"]")
}

func (n *SharedScan) Describe(p *Printer) string {
	return words("SharedScan", n.Source.Name, "["+p.Columns(n.Output)+"]")
}

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}
