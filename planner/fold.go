package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// foldConstants computes what is the same for all rows and runs. An expression that fails is left
// as it is, for a row to meet or not.
func (o *optimizer) foldConstants(root plan.Node) plan.Node {
	return rewriteUp(root, func(node plan.Node) plan.Node {
		node.MapExprs(fold)
		if filter, ok := node.(*plan.Filter); ok && isConstantBool(filter.Condition, true) {
			return filter.Input
		}
		return node
	})
}

func isConstant(e plan.Expr) bool {
	_, ok := e.(*plan.Constant)
	return ok
}

func isNull(e plan.Expr) bool {
	constant, ok := e.(*plan.Constant)
	return ok && constant.Value.Null
}

func isConstantBool(e plan.Expr, wanted bool) bool {
	constant, ok := e.(*plan.Constant)
	return ok && isBool(constant.Value, wanted)
}

func fold(e plan.Expr) plan.Expr {
	switch e := plan.MapOperands(e, fold).(type) {
	case *plan.Call:
		if !e.Function.SeesNulls && slices.ContainsFunc(e.Args, isNull) {
			return null(e.ResultType())
		}
		if e.Function.Volatile || slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return !isConstant(arg) }) {
			return e
		}
		return evaluated(e)
	case *plan.Let:
		if !isConstant(e.Value) || !plan.IsFixed(e.Body) {
			return e
		}
		return evaluated(e)
	case *plan.Logical:
		return foldLogical(e)
	case *plan.Coalesce:
		return foldCoalesce(e)
	case *plan.Case:
		return foldCase(e)
	default:
		return e
	}
}

func evaluated(e plan.Expr) plan.Expr {
	if value, err := (interpreter{}).evaluate(e); err == nil {
		return &plan.Constant{Value: value}
	}
	return e
}

func foldLogical(e *plan.Logical) plan.Expr {
	if !slices.ContainsFunc(e.Args, isConstant) {
		return e
	}
	var args []plan.Expr
	for _, arg := range e.Args {
		switch {
		case isConstantBool(arg, e.Or):
			return arg
		case !isConstantBool(arg, !e.Or):
			args = append(args, arg)
		}
	}
	switch len(args) {
	case 0:
		return e.Args[0]
	case 1:
		return args[0]
	}
	return &plan.Logical{Or: e.Or, Args: args}
}

func foldCoalesce(e *plan.Coalesce) plan.Expr {
	args := slices.DeleteFunc(slices.Clone(e.Args), isNull)
	if i := slices.IndexFunc(args, isConstant); i >= 0 {
		args = args[:i+1]
	}
	switch len(args) {
	case 0:
		return e.Args[0]
	case 1:
		return args[0]
	}
	return &plan.Coalesce{Args: args}
}

func foldCase(e *plan.Case) plan.Expr {
	folded := &plan.Case{Else: e.Else}
	for _, branch := range e.Branches {
		if isConstantBool(branch.When, true) {
			folded.Else = branch.Then
			break
		}
		if !isConstant(branch.When) {
			folded.Branches = append(folded.Branches, branch)
		}
	}
	if len(folded.Branches) == 0 {
		return folded.Else
	}
	return folded
}
