package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

// What MySQL's ORDER BY and LIMIT lack travels as extra items of ORDER BY.
const (
	nullsFirstCarrier = "$first" // after the item that it qualifies
	nullsLastCarrier  = "$last"
	limitCarrier      = "$limit" // a call, with the amount as its argument
	offsetCarrier     = "$offset"
)

// orderBy reads the items after ORDER BY.
func (p *parser) orderBy() {
	p.emit(" ORDER BY")
	p.carriedList(func() {
		p.expr()
		p.sortDirection()
	})
}

// carriedList reads a list whose commas travel too.
func (p *parser) carriedList(element func()) {
	for element(); p.accept(","); element() {
		p.emit(",")
	}
}

func (p *parser) sortDirection() {
	if p.acceptAny("ASC", "DESC") == "DESC" {
		p.emit(" DESC")
	}
	if !p.accept("NULLS") {
		return
	}
	if p.expectAny("FIRST", "LAST") == "FIRST" {
		p.emit("," + nullsFirstCarrier)
	} else {
		p.emit("," + nullsLastCarrier)
	}
	if p.at("ASC") || p.at("DESC") {
		failAt(p.peek(), "%s must come before NULLS FIRST or NULLS LAST", p.key(0))
	}
}

// atAll reports whether the next word is the ALL of GROUP BY, ORDER BY or LIMIT, and not a name.
func (p *parser) atAll() bool {
	return p.at("ALL") && (p.ahead(1).kind <= word || p.key(1) == ")")
}

// queryOrder reads the ORDER BY, LIMIT, OFFSET and FETCH of a query.
func (p *parser) queryOrder() {
	separator := " ORDER BY "
	if p.accept("ORDER") {
		separator = ","
		if p.expect("BY"); p.atAll() {
			p.emit(" ORDER BY")
			p.leaf(&ast.Star{At: p.take().at()})
			p.sortDirection()
		} else {
			p.orderBy()
		}
	}
	amount := func(carrier string, rule func()) {
		p.emit(separator + carrier + "(")
		rule()
		p.emit(")")
		separator = ","
	}
	for limited, skipped := false, false; ; {
		switch {
		case !limited && p.accept("LIMIT"):
			if limited = true; p.atAll() {
				p.take()
			} else {
				amount(limitCarrier, p.expr)
			}
		case !limited && p.accept("FETCH"):
			limited = true
			amount(limitCarrier, p.fetch)
		case !skipped && p.accept("OFFSET"):
			skipped = true
			amount(offsetCarrier, p.expr)
			p.acceptAny("ROW", "ROWS")
		default:
			return
		}
	}
}

// fetch reads FIRST [n] ROWS ONLY.
func (p *parser) fetch() {
	p.expectAny("FIRST", "NEXT")
	if p.at("ROW") || p.at("ROWS") {
		p.leaf(&ast.Literal{At: p.here(), Kind: ast.IntegerLit, Text: "1"})
	} else {
		p.expr()
	}
	p.expectAny("ROW", "ROWS")
	p.expect("ONLY")
}

type slice struct{ limit, offset ast.Expr }

func (p *parser) convertOrder(clause *tidb.OrderByClause) (items []ast.OrderItem, s slice) {
	if clause == nil {
		return nil, s
	}
	for _, item := range clause.Items {
		switch name, args := unpack(item.Expr); name.O {
		case nullsFirstCarrier:
			items[len(items)-1].Nulls = ast.NullsFirst
		case nullsLastCarrier:
			items[len(items)-1].Nulls = ast.NullsLast
		case limitCarrier:
			s.limit = p.convertExpr(args[0])
		case offsetCarrier:
			s.offset = p.convertExpr(args[0])
		default:
			items = append(items, ast.OrderItem{Expr: p.convertExpr(item.Expr), Desc: item.Desc})
		}
	}
	return items, s
}

func (p *parser) convertKeys(items []*tidb.ByItem) []ast.Expr {
	keys := make([]ast.Expr, len(items))
	for i, item := range items {
		keys[i] = p.convertExpr(item.Expr)
	}
	return keys
}
