package parser

import (
	"unicode/utf8"

	"github.com/winsql/winsql/parser/ast"
)

// predicate reads a test of the value before it, if one comes next. Spark allows just one; as in
// standard SQL, more tests and comparisons may follow here, and they apply from left to right.
func (p *parser) predicate() bool {
	at, start := p.here(), p.i
	not := p.accept("NOT")
	switch p.acceptAny("IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP") {
	case "IN":
		p.in(&ast.In{At: at, Not: not})
	case "BETWEEN":
		p.between(&ast.Between{At: at, Not: not})
	case "LIKE":
		p.like(&ast.Like{At: at, Not: not, Op: ast.PlainLike})
	case "ILIKE":
		p.like(&ast.Like{At: at, Not: not, Op: ast.ILike})
	case "RLIKE", "REGEXP":
		p.like(&ast.Like{At: at, Not: not, Op: ast.RLike})
	default:
		p.i = start
		switch {
		case p.accept("IS"):
			p.is(at)
		case p.atQuantifier():
			p.quantified()
		default:
			return p.comparison(predicateRank)
		}
	}
	return true
}

func (p *parser) in(node *ast.In) {
	c := p.infix(predicateRank, node, &node.X, nil)
	switch {
	case p.atSubquery(0):
		node.Query = c.subquery()
	case p.at("(") || p.at("["):
		c.exprs(&node.List)
	default:
		p.expect("(")
	}
	c.close()
}

func (p *parser) between(node *ast.Between) {
	c := p.infix(predicateRank, node, &node.X, &node.High)
	c.child((*parser).value, func(e ast.Expr) { node.Low = e })
	c.close()
	p.expect("AND")
	p.emit(predicateRank)
	p.value()
}

func (p *parser) like(node *ast.Like) {
	c := p.infix(predicateRank, node, &node.X, nil)
	defer c.close()
	if p.key(1) == "(" && isQuantifier(p.key(0)) {
		node.All = p.key(0) == "ALL"
		p.take()
		p.bracketed(func() { c.element(&node.Patterns, (*parser).expr) })
	} else {
		c.element(&node.Patterns, (*parser).value)
	}
	if node.Op != ast.RLike && p.key(0) == "ESCAPE" && p.ahead(1).kind == text {
		p.take()
		t := p.peek()
		if node.Escape = p.text("a character"); utf8.RuneCountInString(node.Escape) != 1 {
			failAt(t, "ESCAPE takes exactly one character")
		}
	}
}

var isTests = map[string]ast.IsTest{"NULL": ast.IsNull, "UNKNOWN": ast.IsNull, "TRUE": ast.IsTrue, "FALSE": ast.IsFalse}

func (p *parser) is(at ast.At) {
	not := p.accept("NOT")
	test := p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT")
	if test != "DISTINCT" {
		node := &ast.Is{At: at, Not: not, Test: isTests[test]}
		p.infix(predicateRank, node, &node.X, nil)
		return
	}
	p.expect("FROM")
	op := ast.Distinct
	if not {
		op = ast.NotDistinct
	}
	p.binary(at, operator{op, predicateRank})
	p.value()
}

func isQuantifier(key string) bool { return key == "ANY" || key == "SOME" || key == "ALL" }

// atQuantifier reports whether a comparison with ANY or ALL of a query comes next.
func (p *parser) atQuantifier() bool {
	return isQuantifier(p.key(1)) && operators[p.key(0)].rank == comparisonRank && p.atSubquery(2)
}

func (p *parser) quantified() {
	node := &ast.Quantified{At: p.here(), Op: operators[p.key(0)].op, All: p.key(1) == "ALL"}
	p.i += 2
	c := p.infix(predicateRank, node, &node.X, nil)
	node.Query = c.subquery()
	c.close()
}
