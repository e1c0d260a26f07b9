package parser

import "github.com/winsql/winsql/parser/ast"

func (c carrier) insert(at ast.At) *ast.Insert {
	p := c.p
	if p.at("OR") {
		fail(unsupported(p.peek(), "INSERT OR "+p.describe(p.ahead(1))))
	}
	node := &ast.Insert{At: at, Overwrite: p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"}
	p.accept("TABLE")
	node.Table = p.tableName()
	if p.at("(") && !p.atSubquery(0) {
		node.Columns = p.names()
	}
	switch {
	case node.Columns == nil && p.accept("DEFAULT", "VALUES"):
	case p.at("VALUES"):
		node.Query = c.query(func(p *parser) { p.valuesTerm((*parser).exprOrDefault) })
	default:
		node.Query = c.query((*parser).term)
	}
	return node
}

func (p *parser) exprOrDefault() {
	if p.at("DEFAULT") && (p.endsElement(1) || p.key(1) == "WHERE") {
		p.leaf(&ast.Default{At: p.take().at()})
	} else {
		p.expr()
	}
}

func (c carrier) update(at ast.At) *ast.Update {
	p := c.p
	node := &ast.Update{At: at, Table: p.table()}
	p.expect("SET")
	p.list(func() {
		i := len(node.Set)
		node.Set = append(node.Set, ast.Assignment{Column: p.name("the name of a column")})
		p.expect("=")
		c.child((*parser).exprOrDefault, func(e ast.Expr) { node.Set[i].Value = e })
	})
	if p.at("FROM") {
		fail(unsupported(p.peek(), "UPDATE ... FROM").WithHint("use a subquery in SET or WHERE"))
	}
	if p.accept("WHERE") {
		c.expr(&node.Where)
	}
	return node
}

func (c carrier) delete(at ast.At) *ast.Delete {
	c.p.expect("FROM")
	node := &ast.Delete{At: at, Table: c.p.table()}
	if c.p.accept("WHERE") {
		c.expr(&node.Where)
	}
	return node
}
