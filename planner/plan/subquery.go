package plan

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// SubqueryKind says how the rows of a subquery become one value.
type SubqueryKind uint8

// The kinds of subquery. All but ExistsSubquery read the single column of the plan.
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

// Subquery is a query in an expression. It is a function of Args: Plan reads the value of Args[i]
// as the column Params[i], and no other column that it does not define.
type Subquery struct {
	Kind   SubqueryKind
	Plan   Node
	Params []*Column
	Args   []Expr
	Pos    sqlerr.Pos
}

// ResultType implements Expr.
func (e *Subquery) ResultType() vector.Type {
	switch e.Kind {
	case ScalarSubquery:
		return e.Plan.Columns()[0].Type
	case ArraySubquery:
		return vector.ArrayOf(e.Plan.Columns()[0].Type)
	}
	return vector.Boolean.Type()
}

func (*Subquery) expr() {}
