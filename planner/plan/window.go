package plan

import (
	"slices"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/sqlerr"
)

// SortKey is a column to sort by.
type SortKey struct {
	Column                *Column
	Descending, NullsLast bool
}

// Sort orders its input by Keys. It is stable.
type Sort struct {
	Input Node
	Keys  []SortKey
	// Partition is how many of the keys, from the first, partition the windows above.
	Partition int
	// Presorted is how many of the keys, from the last, the input is known to be in order of. They
	// cost nothing; if that is all of the keys, no row moves.
	Presorted int
	// Output is the columns of the input that are needed above. A key need not be among them.
	Output []*Column
	// Ties, if not nil, asks for a notice if rows tie. TextKeys ask for one each if a key holds
	// numbers, or dates that are not ISO, which text does not put in order.
	Ties     *TieCheck
	TextKeys []TextCheck
}

// TieCheck says that the answer of a function depends on the order of rows that tie.
type TieCheck struct {
	Keys     int    // how many of the Sort's keys, from the first, must be equal
	Function string // such as "lag"
	Order    string // the window's ORDER BY as written, such as "day, id"
}

// TextCheck names a window's order key of type STRING.
type TextCheck struct {
	Key  int // its place among the Sort's keys
	Name string
}

// Window adds a column for each call. Its input is a Sort, or a chain of Windows and Projects over
// one; that Sort gives the partitions, the order and the peers.
type Window struct {
	Input Node
	Calls []WindowCall
}

// WindowCall is one window function. Its arguments and frame offsets are each a column of the input
// or an expression that reads no column.
type WindowCall struct {
	Output *Column
	// Exactly one of Function and Aggregate is set.
	Function  *analytic.Bound
	Aggregate *aggregate.Bound
	Args      []Expr
	Order     []Expr // the keys of an ORDER BY among the arguments
	Filter    Expr   // may be nil
	// Peers is how many of the Sort's keys, after the partition's, make up this call's ORDER BY.
	Peers int
	// Key is the single order key, for RANGE offsets and for functions that need it; else nil.
	Key   *Column
	Frame Frame // unused by functions that have none
	Pos   sqlerr.Pos
}

// FrameUnit is what the offsets of a frame count.
type FrameUnit uint8

// The units of frames.
const (
	RangeUnit FrameUnit = iota
	RowsUnit
	GroupsUnit
)

// EdgeKind says where a frame starts or ends.
type EdgeKind uint8

// The kinds of edge, in window order.
const (
	UnboundedPreceding EdgeKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Edge is one end of a frame. Offset is a BIGINT under ROWS and GROUPS. Under RANGE it is an
// interval for a DATE, TIMESTAMP or interval Key (or a BIGINT of days for a DATE), a DOUBLE for a
// DOUBLE Key, and otherwise an integer or a decimal of the same scale and layout as Key.
type Edge struct {
	Kind   EdgeKind
	Offset Expr
}

// Exclusion is the EXCLUDE clause of a frame.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is the rows that a call sees from each row.
type Frame struct {
	Unit       FrameUnit
	Start, End Edge
	Exclude    Exclusion
}

// Totals adds aggregates over whole partitions, without sorting: rows keep their order.
type Totals struct {
	Input Node
	Keys  []*Column
	Calls []AggregateCall // each has NewGroups and is not Ordered
}

// TopN drops rows that cannot be among the first Count of their partition, where Keys and Partition
// are as in Sort. It keeps the order of its input, and may keep more rows than it must: a Sort and
// a Limit, or a Window and a Filter, still stand above it.
type TopN struct {
	Input     Node
	Keys      []SortKey
	Partition int
	Ranking   analytic.Ranking
	Count     Expr // a BIGINT that reads no column
}

// Columns implements Node.
func (n *Sort) Columns() []*Column   { return n.Output }
func (n *Totals) Columns() []*Column { return withResults(n.Input.Columns(), n.Calls) }
func (n *TopN) Columns() []*Column   { return n.Input.Columns() }

func (n *Window) Columns() []*Column {
	columns := slices.Clip(n.Input.Columns())
	for _, call := range n.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

// Inputs implements Node.
func (n *Sort) Inputs() []*Node   { return []*Node{&n.Input} }
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }
func (n *Totals) Inputs() []*Node { return []*Node{&n.Input} }
func (n *TopN) Inputs() []*Node   { return []*Node{&n.Input} }
