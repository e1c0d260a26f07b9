package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

var groupingKinds = map[string]ast.GroupingKind{"GROUPING": ast.Sets, "ROLLUP": ast.Rollup, "CUBE": ast.Cube}

// groupBy reads what follows GROUP. WITH ROLLUP travels as a last item: a ROLLUP with no elements.
func (p *parser) groupBy(node *ast.Select) {
	if p.expect("BY"); p.atAll() {
		p.take()
		node.GroupAll = true
		return
	}
	p.emit(" GROUP BY")
	plain := true
	p.carriedList(func() {
		switch at := p.here(); {
		case p.accept("(", ")"):
			plain = false
			p.leaf(&ast.GroupingSets{At: at, Kind: ast.Sets, Elements: [][]ast.Expr{nil}})
		case p.atGroupingSets():
			plain = false
			p.groupingSets()
		default:
			p.expr()
		}
	})
	if at := p.here(); plain && p.accept("WITH") {
		p.emit(",")
		p.leaf(&ast.GroupingSets{At: at, Kind: groupingKinds[p.expectAny("ROLLUP", "CUBE")]})
	} else if p.at("GROUPING", "SETS") {
		fail(unsupported(p.peek(), "a list of columns before GROUPING SETS").WithHint("write GROUP BY GROUPING SETS (...)"))
	}
}

func (p *parser) atGroupingSets() bool {
	return p.at("ROLLUP", "(") || p.at("CUBE", "(") || p.at("GROUPING", "SETS")
}

func (p *parser) groupingSets() {
	outer := p.enter()
	node := &ast.GroupingSets{At: p.here(), Kind: groupingKinds[p.key(0)]}
	if p.take(); node.Kind == ast.Sets {
		p.take()
	}
	c := p.open(node)
	p.bracketed(func() {
		var element []ast.Expr
		switch {
		case node.Kind == ast.Sets && p.atGroupingSets():
			c.element(&element, (*parser).groupingSets)
		case node.Kind == ast.Sets && p.accept("(", ")"):
		case p.atRow():
			p.bracketed(func() { c.element(&element, (*parser).expr) })
		default:
			c.element(&element, (*parser).expr)
		}
		node.Elements = append(node.Elements, element)
	})
	c.close()
	p.leave(outer)
}

func (p *parser) convertGroupBy(clause *tidb.GroupByClause) []ast.Expr {
	keys := p.convertKeys(clause.Items)
	sets, ok := keys[len(keys)-1].(*ast.GroupingSets)
	if !ok || sets.Elements != nil {
		return keys
	}
	for _, key := range keys[:len(keys)-1] {
		sets.Elements = append(sets.Elements, []ast.Expr{key})
	}
	return []ast.Expr{sets}
}
