package plan

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// SubqueryKind says how the rows of a subquery become one value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota // the only value, or null if there is none
	ExistsSubquery                     // whether there is a row
	AnySubquery                        // the OR of the values
	InSubquery                         // Args[0] IN the values; it has no Params
	ArraySubquery                      // an array of the values
)

func (k SubqueryKind) String() string {
	return [...]string{"scalar", "exists", "any", "in", "array"}[k]
}

// Subquery is a query in an expression. It is a function of Args, which are its only operands.
type Subquery struct {
	*Subplan
	Args []Expr
}

// Subplan is the plan of a subquery, which all copies of the expression share.
type Subplan struct {
	Kind SubqueryKind
	// Plan reads the value of Args[i] as Params[i], and no other column that it does not define.
	Plan     Node
	Params   []*Column
	Value    *Column // the column of Plan that holds the values; nil for ExistsSubquery
	Volatile bool
	Pos      sqlerr.Pos
}

// ResultType implements Expr.
func (e *Subquery) ResultType() vector.Type {
	switch e.Kind {
	case ScalarSubquery:
		return e.Value.Type
	case ArraySubquery:
		return vector.ArrayOf(e.Value.Type)
	}
	return vector.Boolean.Type()
}

func (*Subquery) expr() {}

// Source returns the plan, with Value as its only column.
func (s *Subplan) Source() Source {
	if s.Value == nil {
		return Source{Node: s.Plan}
	}
	return Source{Node: s.Plan, Reads: []*Column{s.Value}}
}
