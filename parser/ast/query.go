package ast

// Query is a body with the clauses around it.
type Query struct {
	At
	With          []*CTE
	Recursive     bool
	Body          Body
	OrderBy       []OrderItem
	Limit, Offset Expr // or nil; LIMIT ALL is nil
}

// CTE is a query named by WITH.
type CTE struct {
	At
	Name    string
	Columns []Ident
	Query   *Query
}

// Select is a SELECT up to its QUALIFY clause.
type Select struct {
	At
	Hints      []*Call // from /*+ REPARTITION(8, k) */; they never change a result
	Distinct   bool
	DistinctOn []Expr // the keys of DISTINCT ON, with which Distinct is false
	Items      []Item
	From       Relation // or nil
	Where      Expr     // or nil
	GroupBy    []Expr   // an element may be a *GroupingSets
	GroupAll   bool     // GROUP BY ALL
	Having     Expr     // or nil
	Windows    []NamedWindow
	Qualify    Expr // or nil
}

// NamedWindow is a definition in the WINDOW clause.
type NamedWindow struct {
	Name   Ident
	Window *Window
}

// GroupingKind says how GroupingSets combines its elements.
type GroupingKind uint8

// The kinds of grouping.
const (
	Sets GroupingKind = iota
	Rollup
	Cube
)

func (k GroupingKind) String() string { return [...]string{"GROUPING SETS", "ROLLUP", "CUBE"}[k] }

// GroupingSets is ROLLUP, CUBE or GROUPING SETS, found only in GROUP BY. Each element is a list:
// ROLLUP (a, (b, c)) has [a] and [b c]. An element of Sets may be empty, or hold just one nested
// *GroupingSets. GROUP BY a, b WITH ROLLUP is parsed as ROLLUP (a, b).
type GroupingSets struct {
	At
	Kind     GroupingKind
	Elements [][]Expr
}

// SetOpKind is a set operator.
type SetOpKind uint8

// The set operators. MINUS is Except.
const (
	Union SetOpKind = iota
	Intersect
	Except
)

func (k SetOpKind) String() string { return [...]string{"UNION", "INTERSECT", "EXCEPT"}[k] }

// SetOp is Left Kind [ALL] [BY NAME] Right.
type SetOp struct {
	At
	Kind        SetOpKind
	All         bool
	ByName      bool // only with Union
	Left, Right Body
}

// Values is a list of rows. Their lengths are unchecked.
type Values struct {
	At
	Rows [][]Expr
}

// Alias renames a relation and perhaps its columns. Name is empty where there is none.
type Alias struct {
	At
	Name    string
	Columns []Ident
}

// Table is a table, view or CTE in FROM.
type Table struct {
	At
	Name  *Name
	Alias Alias
}

// File is FROM 'path'.
type File struct {
	At
	Path  string
	Alias Alias
}

// TableFunc is a call in FROM, such as range(10) or read_csv('f', header => false).
type TableFunc struct {
	At
	Call    *Call
	Lateral bool
	Alias   Alias
}

// Derived is a query or VALUES in FROM. A bracketed join with an alias is SELECT * of that join.
type Derived struct {
	At
	Query   *Query
	Lateral bool
	Alias   Alias
}

// JoinKind says which rows a join keeps.
type JoinKind uint8

// The kinds of join. A comma is CrossJoin.
const (
	InnerJoin JoinKind = iota
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

func (k JoinKind) String() string {
	return [...]string{"INNER", "CROSS", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"}[k]
}

// Join has at most one of On, Using and Natural. As in Spark, any kind may have none, and
// CrossJoin may have one.
type Join struct {
	At
	Kind        JoinKind
	AsOf        bool // with InnerJoin or LeftJoin
	Natural     bool
	Left, Right Relation
	On          Expr
	Using       []Ident
}

// LateralView is Input LATERAL VIEW [OUTER] Call name [AS columns].
type LateralView struct {
	At
	Input Relation
	Outer bool
	Call  *Call
	Alias Alias
}

// Pivot is Input PIVOT (Aggregates FOR Columns IN (Values)). With several columns each value is
// a *Struct.
type Pivot struct {
	At
	Input      Relation
	Aggregates []Item
	Columns    []Expr
	Values     []Item
	Alias      Alias
}

// Unpivot is Input UNPIVOT [INCLUDE NULLS] (Values FOR Label IN (Columns)). With several values
// each of Columns is a *Struct of as many names.
type Unpivot struct {
	At
	Input        Relation
	IncludeNulls bool
	Values       []Ident
	Label        Ident
	Columns      []Item
	Alias        Alias
}

func (*Query) body()  {}
func (*Select) body() {}
func (*SetOp) body()  {}
func (*Values) body() {}

func (*Table) relation()       {}
func (*File) relation()        {}
func (*TableFunc) relation()   {}
func (*Derived) relation()     {}
func (*Join) relation()        {}
func (*LateralView) relation() {}
func (*Pivot) relation()       {}
func (*Unpivot) relation()     {}
