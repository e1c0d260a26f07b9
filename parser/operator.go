package parser

// Left to itself TiDB would group operators as MySQL does. So an operator travels as L n# L,
// where the note is the operator and L is TiDB's operator of the same rank:
//
//	Spark   * / % DIV   + - ||   shifts   &   ^    |   comparisons   predicates   AND   OR
//	L       ||          ^        *        +   <<   &   |             =            AND   OR
//
// All of them group to the left, so a + b comes back as (a ^ n#) ^ b. A predicate with nothing to
// its right, such as IS NULL, travels as L n#.

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

const (
	productRank    = " ||"
	sumRank        = " ^"
	shiftRank      = " *"
	bitAndRank     = " +"
	bitXorRank     = " <<"
	bitOrRank      = " &"
	comparisonRank = " |"
	predicateRank  = " ="
)

type operator struct {
	op   ast.Op
	rank string
}

var operators = map[string]operator{
	"*": {ast.Mul, productRank}, "/": {ast.Div, productRank}, "%": {ast.Mod, productRank},
	"DIV": {ast.IntDiv, productRank}, "//": {ast.IntDiv, productRank},
	"+": {ast.Add, sumRank}, "-": {ast.Sub, sumRank}, "||": {ast.Concat, sumRank},
	"<<": {ast.ShiftLeft, shiftRank}, ">>": {ast.ShiftRight, shiftRank}, ">>>": {ast.ShiftRightUnsigned, shiftRank},
	"&": {ast.BitAnd, bitAndRank}, "^": {ast.BitXor, bitXorRank}, "|": {ast.BitOr, bitOrRank},
	"=": {ast.Eq, comparisonRank}, "==": {ast.Eq, comparisonRank}, "<=>": {ast.NotDistinct, comparisonRank},
	"<>": {ast.Ne, comparisonRank}, "!=": {ast.Ne, comparisonRank},
	"<": {ast.Lt, comparisonRank}, "<=": {ast.Le, comparisonRank}, "!>": {ast.Le, comparisonRank},
	">": {ast.Gt, comparisonRank}, ">=": {ast.Ge, comparisonRank}, "!<": {ast.Ge, comparisonRank},
}

// expr reads conditions joined by AND and OR.
func (p *parser) expr() {
	outer := p.enter()
	for {
		p.condition()
		at := p.here()
		if p.accept("AND") {
			p.binary(at, operator{ast.And, " AND"})
		} else if p.accept("OR") {
			p.binary(at, operator{ast.Or, " OR"})
		} else {
			break
		}
	}
	p.leave(outer)
}

// condition reads a value with any NOT before it and predicates after it.
func (p *parser) condition() {
	outer := p.enter()
	for p.accept("NOT") || p.accept("!") {
		p.link()
		p.emit(" NOT")
	}
	p.value()
	for p.predicate() {
	}
	p.leave(outer)
}

// value reads operands joined by arithmetic and comparisons.
func (p *parser) value() {
	for p.arithmetic(); !p.atQuantifier() && p.comparison(comparisonRank); {
	}
}

func (p *parser) arithmetic() {
	for {
		p.operand()
		o, width := p.peekOperator()
		if width == 0 || o.rank == comparisonRank {
			return
		}
		p.binary(p.here(), o)
		p.i += width
	}
}

// comparison reads a comparison operator and its right side, if they come next.
func (p *parser) comparison(rank string) bool {
	o, width := p.peekOperator()
	if o.rank != comparisonRank {
		return false
	}
	p.binary(p.here(), operator{o.op, rank})
	p.i += width
	p.arithmetic()
	return true
}

// peekOperator returns the next operator and how many tokens spell it: none if there is none.
func (p *parser) peekOperator() (operator, int) {
	key, width := p.key(0), 1
	switch key {
	case ",", ")":
		return operator{}, 0
	case "->":
		fail(unsupported(p.peek(), "a lambda function (->)"))
	case ">":
		for width < 3 && p.key(width) == ">" && p.joined(width) {
			width++
		}
		key = ">>>"[:width]
	}
	if o, ok := operators[key]; ok {
		return o, width
	}
	return operator{}, 0
}

func (p *parser) binary(at ast.At, o operator) {
	node := &ast.Binary{At: at, Op: o.op}
	p.infix(o.rank, node, &node.Left, &node.Right)
	p.emit(o.rank)
}

// infix opens the carrier of an operator. If it has a right operand, the rank must be written
// again before that.
func (p *parser) infix(rank string, node ast.Expr, left, right *ast.Expr) carrier {
	p.link()
	p.emit(rank)
	c := p.open(node)
	c.note().left, c.note().right = left, right
	return c
}

func (p *parser) convertExpr(e tidb.ExprNode) ast.Expr {
	if left, right := sides(e); left != nil {
		return p.convertOperator(left, right)
	}
	switch e := e.(type) {
	case nil:
		return nil
	case *tidb.ParenthesesExpr:
		return p.convertExpr(e.Expr)
	case *tidb.UnaryOperationExpr:
		x := p.convertExpr(e.V)
		return &ast.Unary{At: ast.At(x.Pos()), Op: ast.Not, X: x}
	}
	if name, args := unpack(e); name.O == suffixCarrier {
		return p.convertSuffixes(args)
	}
	return p.restore(e).node.(ast.Expr)
}

// sides returns the operands of one of TiDB's binary operators, or nil.
func sides(e tidb.ExprNode) (left, right tidb.ExprNode) {
	if binary, ok := e.(*tidb.BinaryOperationExpr); ok {
		return binary.L, binary.R
	}
	if name, args := unpack(e); name.O == tidb.Concat {
		return args[0], args[1]
	}
	return nil, nil
}

func (p *parser) convertOperator(left, right tidb.ExprNode) ast.Expr {
	operator := right
	if name, _ := unpack(right); byteAt(name.O, 0) != 'n' || p.noted(name).left == nil {
		left, operator = sides(left)
	}
	n := p.restore(operator)
	*n.left = p.convertExpr(left)
	if n.right != nil {
		*n.right = p.convertExpr(right)
	}
	return n.node.(ast.Expr)
}
