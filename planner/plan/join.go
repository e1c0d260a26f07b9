package plan

import "github.com/winsql/winsql/internal/sqlerr"

// JoinKind says which rows a join gives.
type JoinKind uint8

// The kinds of join. Those from SingleJoin on give each row of Left at most once.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SingleJoin // a LeftJoin that fails if a row has two matches, for a scalar subquery
	SemiJoin
	AntiJoin
	MarkJoin // every row of Left, with a column that says whether it has a match
)

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "right", "full", "single", "semi", "anti", "mark"}[k]
}

// PadsLeft reports whether rows of Right that have no match come out, with nulls for Left.
func (k JoinKind) PadsLeft() bool { return k == RightJoin || k == FullJoin }

// PadsRight reports whether rows of Left that have no match come out, with nulls for Right.
func (k JoinKind) PadsRight() bool { return k == LeftJoin || k == FullJoin || k == SingleJoin }

// Pairs reports whether the join can give columns of Right.
func (k JoinKind) Pairs() bool { return k < SemiJoin }

// Join matches the rows of Left and Right whose keys are equal and for which Condition is true.
// Right is held in a hash table, and Left streams past it. Rows come in the order of Left, then of
// Right; those of Right that have no match come last.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	Condition   Expr // may be nil
	// Output is the columns of the inputs that are needed above, and Mark.
	Output []*Column

	// Mark, in a MarkJoin, is the OR of Test over the matches. A nil Test is true.
	Mark *Column
	Test Expr
	// NullAware makes an AntiJoin with one key and no Condition mean NOT IN: a null matches any row.
	NullAware bool
	// Retain says that Right gives the same rows each time that a subquery or a recursion repeats
	// the join, so that one hash table serves the whole statement.
	Retain bool
	Pos    sqlerr.Pos
}

// JoinKey is an equality between expressions of one type, over the two inputs of a join.
type JoinKey struct {
	Left, Right Expr
	NullsEqual  bool
}

// IgnoresRepeats reports whether the join asks of Right only which keys it has.
func (n *Join) IgnoresRepeats() bool { return !n.Kind.Pairs() && n.Condition == nil && n.Test == nil }

// Columns implements Node.
func (n *Join) Columns() []*Column { return n.Output }

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

// MapExprs implements Node.
func (n *Join) MapExprs(f func(Expr) Expr) {
	for i := range n.Keys {
		MapEach(f, &n.Keys[i].Left, &n.Keys[i].Right)
	}
	MapEach(f, &n.Condition, &n.Test)
	for i, column := range n.Output {
		if column != n.Mark {
			n.Output[i] = f(column).(*Column)
		}
	}
}

// Narrow implements Narrower.
func (n *Join) Narrow(needed ColumnSet) { n.Output = needed.Keep(n.Output) }

// Describe implements Node.
func (n *Join) Describe(p *Printer) string {
	keys := commas(n.Keys, func(key JoinKey) string {
		if key.NullsEqual {
			return p.infix("<=>", []Expr{key.Left, key.Right})
		}
		return p.infix("=", []Expr{key.Left, key.Right})
	})
	return words("Join", when(n.NullAware, "null-aware"), n.Kind.String(), labelled("on", keys),
		labelled("where", p.optional(n.Condition)), labelled("testing", p.optional(n.Test)),
		"["+p.Columns(n.Output)+"]", when(n.Retain, "built once"))
}
