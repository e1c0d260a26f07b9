package ast

import "strings"

// LiteralKind is the type that a literal's spelling gives it.
type LiteralKind uint8

// The kinds of literal, with what Literal.Text holds. A number's text has its minus sign and no suffix.
const (
	NullLit      LiteralKind = iota // nothing
	BoolLit                         // true or false
	IntegerLit                      // any number of digits: INT, BIGINT or DECIMAL, the first that fits
	TinyIntLit                      // 1Y
	SmallIntLit                     // 1S
	BigIntLit                       // 1L
	DecimalLit                      // 1.50, .5, 1., 1BD, 1e3BD
	FloatLit                        // 1.5F
	DoubleLit                       // 1e3, 1.5D
	StringLit                       // the value, with escapes resolved
	BinaryLit                       // the bytes of X'..'
	DateLit                         // the text of DATE '..', unchecked
	TimestampLit                    // the text of TIMESTAMP '..', unchecked
)

// Literal is a constant.
type Literal struct {
	At
	Kind LiteralKind
	Text string
}

// Interval is an interval constant. INTERVAL (e) DAY is parsed as e * INTERVAL 1 DAY.
type Interval struct {
	At
	From, To Unit
	Amount   int64 // months if From is Year or Month, else microseconds
}

// Param is ?, $n or :name. Index counts from 1; names are numbered as they first appear.
type Param struct {
	At
	Index int
	Name  string
}

// Name is a dotted path: a table, a column, or a column and its fields. A bare current_date is
// a Name too, since a column of that name would hide the function.
type Name struct {
	At
	Parts        []string
	DoubleQuoted bool // written as "x", which may have been meant as text
}

// Last returns the final part.
func (n *Name) Last() string { return n.Parts[len(n.Parts)-1] }

// String joins the parts, unquoted.
func (n *Name) String() string { return strings.Join(n.Parts, ".") }

// Star is * or t.*, with any EXCEPT and REPLACE: a select item, or an argument as in count(*).
type Star struct {
	At
	Qualifier []string
	Except    []*Name
	Replace   []Item // each has the name of a column as its alias
}

// Op is a unary or binary operator.
type Op uint8

// The operators.
const (
	Or Op = iota
	And
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	NotDistinct // <=> and IS NOT DISTINCT FROM
	Distinct    // IS DISTINCT FROM
	BitOr
	BitXor
	BitAnd
	ShiftLeft
	ShiftRight
	ShiftRightUnsigned
	Add
	Sub
	Concat
	Mul
	Div
	Mod
	IntDiv
	Not // unary, as are those below
	Neg
	Plus
	BitNot
)

var opNames = [...]string{
	"OR", "AND", "=", "<>", "<", "<=", ">", ">=", "<=>", "IS DISTINCT FROM", "|", "^", "&",
	"<<", ">>", ">>>", "+", "-", "||", "*", "/", "%", "DIV", "NOT", "-", "+", "~",
}

// String returns the operator as SQL spells it.
func (o Op) String() string { return opNames[o] }

// Unary is Op X.
type Unary struct {
	At
	Op Op
	X  Expr
}

// Binary is Left Op Right.
type Binary struct {
	At
	Op          Op
	Left, Right Expr
}

// IsTest is what IS asks.
type IsTest uint8

// The tests. IS UNKNOWN is IsNull.
const (
	IsNull IsTest = iota
	IsTrue
	IsFalse
)

// Is is X IS [NOT] NULL, TRUE or FALSE.
type Is struct {
	At
	X    Expr
	Not  bool
	Test IsTest
}

// Between is X [NOT] BETWEEN Low AND High.
type Between struct {
	At
	X, Low, High Expr
	Not          bool
}

// In is X [NOT] IN (List) or, if Query is set, X [NOT] IN (Query). List may be empty.
type In struct {
	At
	X     Expr
	Not   bool
	List  []Expr
	Query *Query
}

// LikeOp is a way to match a pattern.
type LikeOp uint8

// The pattern operators. REGEXP is RLike.
const (
	PlainLike LikeOp = iota
	ILike
	RLike
)

func (o LikeOp) String() string { return [...]string{"LIKE", "ILIKE", "RLIKE"}[o] }

// Like is X [NOT] LIKE pattern [ESCAPE 'c'], or X [NOT] LIKE ANY|ALL (patterns). As in Spark, Not
// applies to each pattern; the results are then joined by OR, or by AND if All is set.
type Like struct {
	At
	Op       LikeOp
	X        Expr
	Not, All bool
	Patterns []Expr // at least one
	Escape   string // one character, or "" for the default
}

// Quantified is X Op ANY (Query) or X Op ALL (Query).
type Quantified struct {
	At
	Op    Op
	All   bool
	X     Expr
	Query *Query
}

// Exists is EXISTS (Query).
type Exists struct {
	At
	Query *Query
}

// Subquery is a query that gives one value.
type Subquery struct {
	At
	Query *Query
}

// Case is CASE [Operand] WHEN ... [ELSE Else] END.
type Case struct {
	At
	Operand Expr // or nil
	Whens   []When
	Else    Expr // or nil
}

// When is a branch of a Case.
type When struct{ Cond, Then Expr }

// Cast is CAST, TRY_CAST or X::Type.
type Cast struct {
	At
	X    Expr
	Type *Type
	Try  bool
}

// Struct is a row value (a, b), struct(a, 1 AS b) or {'a': 1}. A field may be a *Star.
type Struct struct {
	At
	Fields []Item
}

// Field is X.Name, where X is not a Name.
type Field struct {
	At
	X    Expr
	Name string
}

// Subscript is X[Index].
type Subscript struct {
	At
	X, Index Expr
}

// Default is the word DEFAULT as a whole value of INSERT ... VALUES or UPDATE ... SET.
type Default struct{ At }

// NullTreatment is IGNORE NULLS or RESPECT NULLS.
type NullTreatment uint8

// The treatments.
const (
	NullsUnstated NullTreatment = iota
	RespectNulls
	IgnoreNulls
)

// Direction is FROM FIRST or FROM LAST.
type Direction uint8

// The directions.
const (
	FromUnstated Direction = iota
	FromFirst
	FromLast
)

// Call is a call of a scalar, aggregate, window or table function. Special forms are plain calls:
//
//	extract(YEAR FROM d)              extract('YEAR', d)
//	substring(s FROM a FOR n)         substring(s, a, n)
//	position(a IN s)                  position(a, s)
//	overlay(s PLACING r FROM a FOR n) overlay(s, r, a, n)
//	trim(BOTH c FROM s)               trim(c, s); LEADING gives ltrim and TRAILING rtrim
//	timestampdiff(DAY, a, b)          timestampdiff('DAY', a, b), as does datediff with a unit
//	timestampadd(DAY, n, t)           timestampadd('DAY', n, t), as does dateadd with a unit
//	[1, 2] and ARRAY[1, 2]            array(1, 2)
type Call struct {
	At
	Name        string
	Args        []Expr
	Options     []Option // name => value, after Args
	Distinct    bool
	OrderBy     []OrderItem
	WithinGroup bool // OrderBy was written as WITHIN GROUP (ORDER BY ...)
	Filter      Expr // or nil
	Nulls       NullTreatment
	From        Direction
	Over        *Window // or nil
}

// IsTimeWindow reports whether the call is of Spark's window or session_window, which name their column.
func (c *Call) IsTimeWindow() bool {
	return strings.EqualFold(c.Name, "window") || strings.EqualFold(c.Name, "session_window")
}

// Option is a named argument, or an option of COPY. There a bare word as the value is a string
// literal, and a missing value is TRUE.
type Option struct {
	Name  Ident
	Value Expr
}

// Window is a window specification. OVER w is a Window with only Base.
type Window struct {
	At
	Base        Ident // the window that this one builds on, if any
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame // or nil
}

// FrameUnit is what the bounds of a frame count.
type FrameUnit uint8

// The units of a frame.
const (
	Rows FrameUnit = iota
	Range
	Groups
)

func (u FrameUnit) String() string { return [...]string{"ROWS", "RANGE", "GROUPS"}[u] }

// Exclusion is the EXCLUDE clause of a frame.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is a window frame. When only a start is written, End is CURRENT ROW.
type Frame struct {
	At
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// BoundKind is the kind of a frame's bound.
type BoundKind uint8

// The kinds of bound, in the order of the rows.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame. Offset is set for Preceding and Following.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}

// NullOrder is NULLS FIRST or NULLS LAST.
type NullOrder uint8

// The null orders. By default nulls come first ascending and last descending.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// OrderItem is a sort key. A query's ORDER BY ALL is a single item whose Expr is a *Star.
type OrderItem struct {
	Expr  Expr
	Desc  bool
	Nulls NullOrder
}

// Item is an expression with an optional alias.
type Item struct {
	Expr  Expr
	Alias Ident
	// Columns is the aliases of an item of a select list that has several, as in AS (a, b).
	Columns []Ident
}

func (*Literal) expr()      {}
func (*Interval) expr()     {}
func (*Param) expr()        {}
func (*Name) expr()         {}
func (*Star) expr()         {}
func (*Unary) expr()        {}
func (*Binary) expr()       {}
func (*Is) expr()           {}
func (*Between) expr()      {}
func (*In) expr()           {}
func (*Like) expr()         {}
func (*Quantified) expr()   {}
func (*Exists) expr()       {}
func (*Subquery) expr()     {}
func (*Case) expr()         {}
func (*Cast) expr()         {}
func (*Struct) expr()       {}
func (*Field) expr()        {}
func (*Subscript) expr()    {}
func (*Default) expr()      {}
func (*Call) expr()         {}
func (*GroupingSets) expr() {}
