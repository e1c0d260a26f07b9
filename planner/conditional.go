package planner

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// This file binds the forms that evaluate an operand only for the rows that reach it.

func (b *binder) bindCase(s *scope, e *ast.Case) (plan.Expr, error) {
	whens := make([]plan.Expr, len(e.Whens))
	results := make([]plan.Expr, len(e.Whens), len(e.Whens)+1)
	var operand plan.Expr
	var err error
	if e.Operand != nil {
		if operand, err = b.bindExpr(s, e.Operand); err != nil {
			return nil, err
		}
	}
	for i, when := range e.Whens {
		if whens[i], err = b.bindExpr(s, when.Cond); err != nil {
			return nil, err
		}
		if operand == nil {
			if whens[i], err = b.boolean(when.Cond, whens[i], "WHEN"); err != nil {
				return nil, err
			}
		}
		if results[i], err = b.bindExpr(s, when.Then); err != nil {
			return nil, err
		}
	}
	if e.Else != nil {
		otherwise, err := b.bindExpr(s, e.Else)
		if err != nil {
			return nil, err
		}
		results = append(results, otherwise)
	}
	if operand == nil {
		return b.choose(e, whens, results)
	}
	return b.match(e, operand, whens, results)
}

// choose gives the result beside the first true condition. One more result is the ELSE.
func (b *binder) choose(at ast.Node, whens, results []plan.Expr) (plan.Expr, error) {
	if err := b.unify(at, results); err != nil {
		return nil, err
	}
	e := &plan.Case{Branches: make([]plan.Branch, len(whens)), Else: results[len(results)-1]}
	for i, when := range whens {
		e.Branches[i] = plan.Branch{When: when, Then: results[i]}
	}
	if len(results) == len(whens) {
		e.Else = null(results[0].ResultType())
	}
	return e, nil
}

// match is choose where each condition compares operand with one of values.
func (b *binder) match(at ast.Node, operand plan.Expr, values, results []plan.Expr) (plan.Expr, error) {
	return b.let(operand, func(operand plan.Expr) (_ plan.Expr, err error) {
		for i, value := range values {
			if values[i], err = b.call(at, "=", operand, value); err != nil {
				return nil, err
			}
		}
		return b.choose(at, values, results)
	})
}

func nullWhen(condition, e plan.Expr) plan.Expr {
	return &plan.Case{Branches: []plan.Branch{{When: condition, Then: null(e.ResultType())}}, Else: e}
}

// lazyCall binds a function that is declared without code. The number of arguments is right.
func (b *binder) lazyCall(at ast.Node, name string, args []plan.Expr) (_ plan.Expr, err error) {
	zero := &plan.Constant{Value: vector.WordValue(vector.Int.Type(), 0)}
	switch name {
	case "and", "or":
		for i, arg := range args {
			if args[i], err = b.boolean(at, arg, name); err != nil {
				return nil, err
			}
		}
		return &plan.Logical{Or: name == "or", Args: args}, nil
	case "if":
		if args[0], err = b.boolean(at, args[0], name); err != nil {
			return nil, err
		}
		return b.choose(at, args[:1], args[1:])
	case "nvl2":
		if args[0], err = b.call(at, "isnotnull", args[0]); err != nil {
			return nil, err
		}
		return b.choose(at, args[:1], args[1:])
	case "coalesce", "nvl":
		return &plan.Coalesce{Args: args}, b.unify(at, args)
	case "zeroifnull":
		return b.lazyCall(at, "nvl", append(args, zero))
	case "nullifzero":
		return b.lazyCall(at, "nullif", append(args, zero))
	case "nullif":
		return b.let(args[0], func(x plan.Expr) (plan.Expr, error) {
			equal, err := b.call(at, "=", x, args[1])
			return nullWhen(equal, x), err
		})
	}
	return nil, errorAt(at, sqlerr.Internal, "%s is declared without code", name)
}
