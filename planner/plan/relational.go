package plan

import (
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
)

// Union gives the rows of each branch in turn. The columns of a branch stand in the order of Output.
type Union struct {
	Branches []Node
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
// none. The columns of both stand in the order of Output.
type Recursive struct {
	Anchor, Step Node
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
	Name string
	Plan Node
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
func (n *Recursive) Inputs() []*Node  { return []*Node{&n.Anchor, &n.Step} }
func (n *WorkScan) Inputs() []*Node   { return nil }
func (n *SharedScan) Inputs() []*Node { return nil }

func (n *Union) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range n.Branches {
		inputs[i] = &n.Branches[i]
	}
	return inputs
}
