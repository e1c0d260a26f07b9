package parser

import "github.com/winsql/winsql/parser/ast"

// atValues reports whether the word n places on starts a list of rows, and is not a name.
func (p *parser) atValues(n int) bool {
	if p.key(n) != "VALUES" {
		return false
	}
	switch next := p.key(n + 1); p.ahead(n + 1).kind {
	case word:
		return reserved[next] && next != "FROM" || !neverAlias[next] && !p.endsElement(n+2) && !neverAlias[p.key(n+2)]
	case symbol:
		return next == "(" || next == "[" || next == "{" || next == "-" || p.atParam(n+1)
	case text, hexString, number, parameter:
		return true
	}
	return false
}

// values reads the rows, and their cells by the given rule. It travels as SELECT n#(cells).
func (p *parser) values(cell func(*parser)) (*ast.Values, carrier) {
	node := &ast.Values{At: p.take().at()}
	p.emit(" SELECT")
	c := p.open(node)
	width := 1
	p.list(func() {
		row := make([]ast.Expr, 0, width)
		if p.atRow() {
			p.bracketed(func() {
				// As in Spark, the cells of a row of several take aliases, which name nothing.
				if c.element(&row, cell); p.at("AS") && (len(row) > 1 || p.key(2) == ",") {
					p.alias()
				}
			})
		} else {
			c.element(&row, cell)
		}
		node.Rows, width = append(node.Rows, row), len(row)
	})
	c.close()
	return node, c
}

// atRow reports whether the next bracket holds a list, and does not just start an expression.
func (p *parser) atRow() bool {
	if !p.at("(") || p.atSubquery(0) {
		return false
	}
	after := p.past(0)
	return p.endsElement(after) || p.ahead(after).kind != symbol && (!infixWords[p.key(after)] || p.key(after) == "AS")
}

// valuesTerm reads VALUES as a term of a query, where Spark lets it have an alias too.
func (p *parser) valuesTerm(cell func(*parser)) {
	node, c := p.values(cell)
	if alias := p.tableAlias(); alias.Name != "" {
		c.note().node = selectAll(&ast.Derived{At: node.At, Query: queryOf(node), Alias: alias})
	}
}
