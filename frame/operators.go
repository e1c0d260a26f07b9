package frame

import (
	"slices"

	"github.com/winsql/winsql/parser/ast"
)

func (c Column) binary(op ast.Op, other Value) Column {
	var b builder
	return b.column(&ast.Binary{Op: op, Left: b.expr(c), Right: b.expr(other)})
}

func (c Column) unary(op ast.Op) Column {
	var b builder
	return b.column(&ast.Unary{Op: op, X: b.expr(c)})
}

// Add is c + other.
func (c Column) Add(other Value) Column { return c.binary(ast.Add, other) }

// Sub is c - other.
func (c Column) Sub(other Value) Column { return c.binary(ast.Sub, other) }

// Mul is c * other.
func (c Column) Mul(other Value) Column { return c.binary(ast.Mul, other) }

// Div is c / other.
func (c Column) Div(other Value) Column { return c.binary(ast.Div, other) }

// Mod is c % other.
func (c Column) Mod(other Value) Column { return c.binary(ast.Mod, other) }

// Neg is -c.
func (c Column) Neg() Column { return c.unary(ast.Neg) }

// Eq is c = other.
func (c Column) Eq(other Value) Column { return c.binary(ast.Eq, other) }

// EqNullSafe is c <=> other, which is true of two nulls.
func (c Column) EqNullSafe(other Value) Column { return c.binary(ast.NotDistinct, other) }

// Ne is c <> other.
func (c Column) Ne(other Value) Column { return c.binary(ast.Ne, other) }

// Lt is c < other.
func (c Column) Lt(other Value) Column { return c.binary(ast.Lt, other) }

// Le is c <= other.
func (c Column) Le(other Value) Column { return c.binary(ast.Le, other) }

// Gt is c > other.
func (c Column) Gt(other Value) Column { return c.binary(ast.Gt, other) }

// Ge is c >= other.
func (c Column) Ge(other Value) Column { return c.binary(ast.Ge, other) }

// And is c AND other.
func (c Column) And(other Value) Column { return c.binary(ast.And, other) }

// Or is c OR other.
func (c Column) Or(other Value) Column { return c.binary(ast.Or, other) }

// Not is NOT c.
func (c Column) Not() Column { return c.unary(ast.Not) }

// IsNull is c IS NULL.
func (c Column) IsNull() Column {
	var b builder
	return b.column(&ast.Is{X: b.expr(c), Test: ast.IsNull})
}

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Column {
	var b builder
	return b.column(&ast.Is{X: b.expr(c), Test: ast.IsNull, Not: true})
}

// Between is c BETWEEN low AND high.
func (c Column) Between(low, high Value) Column {
	var b builder
	return b.column(&ast.Between{X: b.expr(c), Low: b.expr(low), High: b.expr(high)})
}

// IsIn is c IN (values).
func (c Column) IsIn(values ...Value) Column {
	var b builder
	return b.column(&ast.In{X: b.expr(c), List: exprs(&b, values)})
}

// Like is c LIKE pattern.
func (c Column) Like(pattern Value) Column { return c.like(ast.PlainLike, pattern) }

// ILike is Like without regard to case.
func (c Column) ILike(pattern Value) Column { return c.like(ast.ILike, pattern) }

// RLike is true where a regular expression matches a part of c.
func (c Column) RLike(pattern Value) Column { return c.like(ast.RLike, pattern) }

func (c Column) like(op ast.LikeOp, pattern Value) Column {
	var b builder
	return b.column(&ast.Like{Op: op, X: b.expr(c), Patterns: []ast.Expr{b.expr(pattern)}})
}

// Case is a CASE that may take more branches. As it stands, it is null where no branch holds.
type Case struct {
	Column
	whens []ast.When
}

// When starts a CASE that gives value where condition is true.
func When(condition Column, value Value) Case { return Case{}.When(condition, value) }

// When adds a branch.
func (c Case) When(condition Column, value Value) Case {
	b := builder{c.err}
	whens := append(slices.Clip(c.whens), ast.When{Cond: b.expr(condition), Then: b.expr(value)})
	return Case{b.column(&ast.Case{Whens: whens}), whens}
}

// Otherwise gives the value where no branch holds.
func (c Case) Otherwise(value Value) Column {
	b := builder{c.err}
	return b.column(&ast.Case{Whens: c.whens, Else: b.expr(value)})
}
