package parser

import (
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

func (p *parser) atWordOrQuoted(n int) bool {
	kind := p.ahead(n).kind
	return kind == word || kind == quotedName
}

// atName reports whether the token n places on can be a name.
func (p *parser) atName(n int) bool { return p.atWordOrQuoted(n) && !reserved[p.key(n)] }

func (p *parser) name(what string) ast.Ident {
	if !p.atName(0) {
		p.expected(what)
	}
	return p.anyName(what)
}

// anyName reads a name where even a reserved word is one: after AS or a dot.
func (p *parser) anyName(what string) ast.Ident {
	if !p.atWordOrQuoted(0) {
		p.expected(what)
	}
	t := p.take()
	name := p.spelling(t)
	if t.kind == quotedName {
		quote := name[:1]
		if name = strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote); name == "" {
			fail(syntaxError(t, "a quoted name cannot be empty").WithHint("empty text is written in single quotes"))
		}
	}
	return ast.Ident{At: t.at(), Name: name}
}

func (p *parser) nameOrText(what string) ast.Ident {
	if p.peek().kind == text {
		return ast.Ident{At: p.here(), Name: p.text(what)}
	}
	return p.anyName(what)
}

// names reads a list of column names in brackets.
func (p *parser) names() (names []ast.Ident) {
	p.bracketed(func() { names = append(names, p.name("the name of a column")) })
	return names
}

// someNames reads one column name, or a list in brackets.
func (p *parser) someNames() []ast.Ident {
	if p.at("(") {
		return p.names()
	}
	return []ast.Ident{p.name("the name of a column")}
}

// path reads names with dots between them. It leaves a final .* unread.
func (p *parser) path(what string) *ast.Name {
	node := &ast.Name{At: p.here(), DoubleQuoted: byteAt(p.key(0), 0) == '"'}
	node.Parts = []string{p.name(what).Name}
	for p.at(".") && p.key(1) != "*" {
		p.take()
		p.link()
		node.Parts, node.DoubleQuoted = append(node.Parts, p.anyName("a name").Name), false
	}
	return node
}

func (p *parser) tableName() *ast.Name { return p.path("the name of a table") }

func (p *parser) column() *ast.Name {
	first := p.peek()
	name := p.path("an expression")
	if p.at("(") {
		fail(unsupported(first, "a function name with a dot"))
	}
	return name
}

// alias reads [AS] name, if it comes next.
func (p *parser) alias() ast.Ident {
	if p.accept("AS") {
		if p.peek().kind == text {
			fail(syntaxError(p.peek(), "an alias cannot be in single quotes").WithHint("use double quotes or backquotes"))
		}
		return p.anyName("an alias")
	}
	if !p.atWordOrQuoted(0) || neverAlias[p.key(0)] {
		return ast.Ident{}
	}
	if !p.endsElement(1) && !neverAlias[p.key(1)] && p.key(1) != "(" {
		p.refuseForeign()
	}
	p.bareAlias = p.i + 1
	return p.anyName("an alias")
}

// tableAlias reads [AS] name [(columns)], if it comes next.
func (p *parser) tableAlias() ast.Alias {
	name := p.alias()
	alias := ast.Alias{At: name.At, Name: name.Name}
	if alias.Name != "" && p.at("(") {
		alias.Columns = p.names()
	}
	return alias
}

func (p *parser) atStar() bool {
	n := 0
	for p.atWordOrQuoted(n) && p.key(n+1) == "." {
		n += 2
	}
	return p.key(n) == "*"
}

func (p *parser) exprOrStar() {
	if !p.atStar() {
		p.expr()
		return
	}
	star := &ast.Star{At: p.here()}
	if !p.at("*") {
		star.Qualifier = p.tableName().Parts
		p.expect(".")
	}
	p.expect("*")
	except := func() { star.Except = append(star.Except, p.path("the name of a column")) }
	switch {
	case p.at("EXCLUDE", "(") || p.at("EXCEPT", "(") && !p.atSubquery(1):
		p.take()
		p.bracketed(except)
	case p.accept("EXCLUDE"):
		except()
	}
	c := p.open(star)
	if p.accept("REPLACE") {
		outer := p.enter()
		p.bracketed(func() { c.replacement(star) })
		p.leave(outer)
	}
	c.close()
}

// replacement reads expression AS column.
func (c carrier) replacement(star *ast.Star) {
	i := len(star.Replace)
	star.Replace = append(star.Replace, ast.Item{})
	c.child((*parser).expr, func(e ast.Expr) { star.Replace[i].Expr = e })
	c.p.expect("AS")
	star.Replace[i].Alias = c.p.anyName("the name of a column")
}
