package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// bindExpr binds an expression over the columns of FROM and the outputs of aggregates and windows.
func (b *binder) bindExpr(s *scope, e ast.Expr) (plan.Expr, error) {
	if err := b.grow(e, 0, 1); err != nil {
		return nil, err
	}
	switch e := e.(type) {
	case *ast.Literal:
		value, err := literalValue(e)
		return &plan.Constant{Value: value}, err
	case *ast.Interval:
		return &plan.Constant{Value: intervalValue(e)}, nil
	case *ast.Param:
		if e.Index > len(b.Parameters) || b.borrowed != 0 {
			return nil, errorAt(e, sqlerr.Query, "no value is given for the parameter %s", ast.SQL(e))
		}
		return &plan.Parameter{Index: e.Index - 1, Type: b.Parameters[e.Index-1].Type}, nil
	case *ast.Name:
		return b.bindName(s, e)
	case *ast.Unary:
		return b.bindUnary(s, e)
	case *ast.Binary:
		return b.bindBinary(s, e)
	case *ast.Is:
		return b.bindIs(s, e)
	case *ast.Between:
		return b.bindBetween(s, e)
	case *ast.In:
		return b.bindIn(s, e)
	case *ast.Like:
		return b.bindLike(s, e)
	case *ast.Subquery, *ast.Exists, *ast.Quantified:
		return b.bindSubquery(s, e)
	case *ast.Case:
		return b.bindCase(s, e)
	case *ast.Cast:
		return b.bindCast(s, e)
	case *ast.Struct:
		fields, err := b.bindItemList(s, e.Fields)
		if err != nil {
			return nil, err
		}
		return b.callNamed(e, "struct", fields)
	case *ast.Field:
		x, err := b.bindExpr(s, e.X)
		if err != nil {
			return nil, err
		}
		return b.field(e, x, e.Name)
	case *ast.Subscript:
		return b.bindOperator(s, e, "[]", e.X, e.Index)
	case *ast.Call:
		return b.bindCall(s, e)
	case *ast.Star:
		return nil, errorAt(e, sqlerr.Query, "* can stand only in the select list or among the arguments of a function")
	case *ast.Default:
		return nil, errorAt(e, sqlerr.Query, "DEFAULT can stand only as a whole value of INSERT or UPDATE")
	}
	return nil, errorAt(e, sqlerr.Query, "%s cannot stand in %s", ast.SQL(e), s.clause)
}

func (b *binder) bindExprs(s *scope, list []ast.Expr) (_ []plan.Expr, err error) {
	bound := make([]plan.Expr, len(list))
	for i, e := range list {
		if bound[i], err = b.bindExpr(s, e); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// bindValue binds a whole expression for the rows that s stands for, which may be groups.
func (b *binder) bindValue(s *scope, e ast.Expr) (plan.Expr, error) {
	bound, err := b.bindExpr(s, e)
	if err != nil {
		return nil, err
	}
	return s.grouped(e, bound)
}

// bindCondition is bindValue for a BOOLEAN. It returns nil for nil.
func (b *binder) bindCondition(s *scope, e ast.Expr) (plan.Expr, error) {
	if e == nil {
		return nil, nil
	}
	bound, err := b.bindValue(s, e)
	if err != nil {
		return nil, err
	}
	return b.boolean(e, bound, s.clause)
}

// boolean returns e as the condition that user needs.
func (b *binder) boolean(at ast.Node, e plan.Expr, user string) (plan.Expr, error) {
	switch t := e.ResultType(); t.Kind {
	case vector.Boolean, vector.Null, vector.String:
		return b.cast(at, e, vector.Boolean.Type())
	default:
		return nil, errorAt(at, sqlerr.Type, "%s needs a boolean condition, not %s", user, t)
	}
}

// bindItemList binds the fields of a struct or the arguments of a call, expanding stars.
func (b *binder) bindItemList(s *scope, items []ast.Item) (list []named, err error) {
	list = make([]named, 0, len(items))
	for _, item := range items {
		if list, err = b.appendNamed(list, s, item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (b *binder) appendNamed(list []named, s *scope, item ast.Item) ([]named, error) {
	name := item.Alias.Name
	switch e := item.Expr.(type) {
	case *ast.Star:
		columns, err := b.expandStar(s, e)
		for _, column := range columns {
			if column.replacement != nil && err == nil {
				column.expr, err = b.bindExpr(s, column.replacement)
			}
			list = append(list, column.named)
		}
		return list, err
	case *ast.Name, *ast.Field:
		name = itemName(item)
	}
	bound, err := b.bindExpr(s, item.Expr)
	return append(list, named{name, bound}), err
}

var unaryNames = map[ast.Op]string{ast.Not: "not", ast.Neg: "negative", ast.Plus: "positive", ast.BitNot: "~"}

func (b *binder) bindUnary(s *scope, e *ast.Unary) (plan.Expr, error) {
	x, err := b.bindExpr(s, e.X)
	if err != nil || e.Op == ast.Plus && x.ResultType().Kind == vector.String {
		return x, err
	}
	return b.call(e, unaryNames[e.Op], x)
}

func (b *binder) bindOperator(s *scope, at ast.Node, name string, operands ...ast.Expr) (plan.Expr, error) {
	args, err := b.bindExprs(s, operands)
	if err != nil {
		return nil, err
	}
	return b.call(at, name, args...)
}

// negatedIf returns a function that passes on a result, under a NOT if not is set.
func (b *binder) negatedIf(at ast.Node, not bool) func(plan.Expr, error) (plan.Expr, error) {
	return func(e plan.Expr, err error) (plan.Expr, error) {
		if err != nil || !not {
			return e, err
		}
		return b.call(at, "not", e)
	}
}

func (b *binder) bindBinary(s *scope, e *ast.Binary) (plan.Expr, error) {
	switch e.Op {
	case ast.And, ast.Or:
		logical := &plan.Logical{Or: e.Op == ast.Or}
		return logical, b.bindLogical(s, e, e.Op, logical)
	case ast.Distinct:
		return b.negatedIf(e, true)(b.bindOperator(s, e, "<=>", e.Left, e.Right))
	case ast.IntDiv:
		return b.bindOperator(s, e, "div", e.Left, e.Right)
	}
	return b.bindOperator(s, e, e.Op.String(), e.Left, e.Right)
}

// bindLogical adds the operands of a chain of AND or of OR to into.
func (b *binder) bindLogical(s *scope, e ast.Expr, op ast.Op, into *plan.Logical) error {
	if chain, ok := e.(*ast.Binary); ok && chain.Op == op {
		if err := b.bindLogical(s, chain.Left, op, into); err != nil {
			return err
		}
		return b.bindLogical(s, chain.Right, op, into)
	}
	operand, err := b.bindExpr(s, e)
	if err != nil {
		return err
	}
	operand, err = b.boolean(e, operand, op.String())
	into.Args = append(into.Args, operand)
	return err
}

func (b *binder) bindIs(s *scope, e *ast.Is) (plan.Expr, error) {
	if e.Test == ast.IsNull && e.Not {
		return b.bindOperator(s, e, "isnotnull", e.X)
	}
	return b.negatedIf(e, e.Not)(b.bindOperator(s, e, [...]string{"isnull", "istrue", "isfalse"}[e.Test], e.X))
}

// let builds an expression that uses value several times, and computes it once.
func (b *binder) let(value plan.Expr, body func(plan.Expr) (plan.Expr, error)) (plan.Expr, error) {
	switch value.(type) {
	case *plan.Column, *plan.Constant, *plan.Parameter, *plan.It:
		return body(value)
	}
	e, err := body(&plan.It{Type: value.ResultType()})
	return &plan.Let{Value: value, Body: e}, err
}

func (b *binder) bindBetween(s *scope, e *ast.Between) (plan.Expr, error) {
	args, err := b.bindExprs(s, []ast.Expr{e.X, e.Low, e.High})
	if err != nil {
		return nil, err
	}
	return b.negatedIf(e, e.Not)(b.let(args[0], func(x plan.Expr) (plan.Expr, error) {
		low, err := b.call(e, ">=", x, args[1])
		if err != nil {
			return nil, err
		}
		high, err := b.call(e, "<=", x, args[2])
		return plan.And(low, high), err
	}))
}

func (b *binder) bindIn(s *scope, e *ast.In) (plan.Expr, error) {
	if e.Query != nil {
		return b.bindSubquery(s, e)
	}
	return b.negatedIf(e, e.Not)(b.bindOperator(s, e, "in", slices.Concat([]ast.Expr{e.X}, e.List)...))
}

func (b *binder) bindLike(s *scope, e *ast.Like) (plan.Expr, error) {
	args, err := b.bindExprs(s, slices.Concat([]ast.Expr{e.X}, e.Patterns))
	if err != nil {
		return nil, err
	}
	match := func(x, pattern plan.Expr) (plan.Expr, error) {
		operands := []plan.Expr{x, pattern}
		if e.Escape != "" {
			operands = append(operands, &plan.Constant{Value: vector.StringValue(e.Escape)})
		}
		return b.negatedIf(e, e.Not)(b.call(e, [...]string{"like", "ilike", "rlike"}[e.Op], operands...))
	}
	if len(e.Patterns) == 1 {
		return match(args[0], args[1])
	}
	return b.let(args[0], func(x plan.Expr) (plan.Expr, error) {
		logical := &plan.Logical{Or: !e.All, Args: args[1:]}
		for i, pattern := range logical.Args {
			if logical.Args[i], err = match(x, pattern); err != nil {
				return nil, err
			}
		}
		return logical, nil
	})
}
