package planner

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// interpreter computes an expression that reads no column, while a statement is planned.
type interpreter struct {
	parameters []vector.Value
	it         *vector.Value
}

var errNotConstant = sqlerr.New(sqlerr.Query, "a constant is needed here")

func (in interpreter) evaluate(e plan.Expr) (value vector.Value, err error) {
	switch e := e.(type) {
	case *plan.Constant:
		return e.Value, nil
	case *plan.Parameter:
		if e.Index < len(in.parameters) {
			return in.parameters[e.Index], nil
		}
	case *plan.It:
		if in.it != nil {
			return *in.it, nil
		}
	case *plan.Let:
		it, err := in.evaluate(e.Value)
		if err != nil {
			return it, err
		}
		return interpreter{in.parameters, &it}.evaluate(e.Body)
	case *plan.Call:
		args := make([]vector.Value, len(e.Args))
		for i, arg := range e.Args {
			if args[i], err = in.evaluate(arg); err != nil {
				return value, err
			}
		}
		value, err = function.Evaluate(e.Function, args...)
		return value, sqlerr.Place(err, e.Pos)
	case *plan.Coalesce:
		for _, arg := range e.Args {
			if value, err = in.evaluate(arg); err != nil || !value.Null {
				break
			}
		}
		return value, err
	case *plan.Case:
		for _, branch := range e.Branches {
			if value, err = in.evaluate(branch.When); err != nil {
				return value, err
			}
			if isBool(value, true) {
				return in.evaluate(branch.Then)
			}
		}
		return in.evaluate(e.Else)
	case *plan.Logical:
		result := vector.BoolValue(!e.Or)
		for _, arg := range e.Args {
			if value, err = in.evaluate(arg); err != nil || isBool(value, e.Or) {
				return value, err
			}
			result.Null = result.Null || value.Null
		}
		return result, nil
	}
	return value, errNotConstant
}

func isBool(value vector.Value, wanted bool) bool {
	return !value.Null && value.Word == vector.Bit(wanted)
}

func hasParameter(e plan.Expr) bool { return containsA[*plan.Parameter](e) }

// containsA reports whether a part of e has the type T.
func containsA[T plan.Expr](e plan.Expr) bool {
	return plan.Contains(e, func(part plan.Expr) bool {
		_, ok := part.(T)
		return ok
	})
}

// literal returns the value of e, if the text of the statement settles it without an error.
func (b *binder) literal(e plan.Expr) (vector.Value, bool) {
	if !plan.IsFixed(e) {
		return vector.Value{}, false
	}
	value, err := interpreter{}.evaluate(e)
	return value, err == nil
}

// evaluate returns the value of e for the parameters of this run.
func (b *binder) evaluate(e plan.Expr) (vector.Value, error) {
	if hasParameter(e) {
		b.plan.Cacheable = false
	}
	return interpreter{parameters: b.Parameters}.evaluate(e)
}

// constant binds and evaluates an expression that stands where no row is.
func (b *binder) constant(e ast.Expr, around env, place string) (vector.Value, error) {
	bound, err := b.bindExpr(scopeOver(nil, env{ctes: around.ctes}, place), e)
	if err != nil {
		return vector.Value{}, err
	}
	value, err := b.evaluate(bound)
	return value, sqlerr.Place(err, e.Pos())
}
