// Package plan is the typed plan that the planner builds and the executor runs. A finished plan is
// immutable, so it can be cached and run by many goroutines at once.
package plan

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Expr is a typed expression over the columns of a node's input.
type Expr interface {
	ResultType() vector.Type
	expr()
}

// Column is a column of a plan, and the expression that reads it. Its address is its identity: one
// node defines it, and the nodes above pass it on. A column that no input has is a parameter
// of the Subplan around it.
type Column struct {
	Name string
	Type vector.Type
}

// Constant is a value known when planning.
type Constant struct{ Value vector.Value }

// Parameter is a value given with each run of the plan.
type Parameter struct {
	Index int
	Type  vector.Type
}

// Call applies a function, an operator or a cast to arguments that have its parameter types.
type Call struct {
	Function *function.Bound
	Args     []Expr
	Pos      sqlerr.Pos
}

// Case gives the result of the first branch whose condition is true. Results have the type of Else.
// A condition or a result is evaluated only for the rows that reach it.
type Case struct {
	Branches []Branch
	Else     Expr
}

// Branch is one WHEN of a Case.
type Branch struct{ When, Then Expr }

// Coalesce gives the first of its arguments, which have one type, that is not null.
type Coalesce struct{ Args []Expr }

// Logical is the AND or the OR of BOOLEAN arguments. A later one fails only on undecided rows.
type Logical struct {
	Or   bool
	Args []Expr
}

// Let computes Value once for the uses of It in Body, as the operand of BETWEEN needs.
type Let struct{ Value, Body Expr }

// It is the Value of the innermost Let in whose Body it stands.
type It struct{ Type vector.Type }

func (e *Let) ResultType() vector.Type       { return e.Body.ResultType() }
func (e *It) ResultType() vector.Type        { return e.Type }
func (e *Column) ResultType() vector.Type    { return e.Type }
func (e *Constant) ResultType() vector.Type  { return e.Value.Type }
func (e *Parameter) ResultType() vector.Type { return e.Type }
func (e *Call) ResultType() vector.Type      { return e.Function.Result }
func (e *Case) ResultType() vector.Type      { return e.Else.ResultType() }
func (e *Coalesce) ResultType() vector.Type  { return e.Args[0].ResultType() }
func (e *Logical) ResultType() vector.Type   { return vector.Boolean.Type() }

func (*Column) expr()    {}
func (*Constant) expr()  {}
func (*Parameter) expr() {}
func (*Call) expr()      {}
func (*Case) expr()      {}
func (*Coalesce) expr()  {}
func (*Logical) expr()   {}
func (*Let) expr()       {}
func (*It) expr()        {}
