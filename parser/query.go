package parser

// Every term of a query travels as a SELECT whose first column is a note. For a real SELECT the
// note is its head. Any other term, such as VALUES or a query in brackets, is that one carrier:
// TiDB would drop the WITH of a bracketed query, and merge its ORDER BY with the one outside.

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

// atSubquery reports whether a query in brackets starts n places on.
func (p *parser) atSubquery(n int) bool {
	if p.key(n) != "(" {
		return false
	}
	if p.key(n+1) != "(" {
		return p.atQueryWord(n + 1)
	}
	// ((SELECT 1) UNION ...) is a query, while ((SELECT 1) + 1) is not.
	switch p.key(p.past(n + 1)) {
	case ")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "OFFSET", "FETCH":
		return p.atSubquery(n + 1)
	}
	return false
}

func (p *parser) atQueryWord(n int) bool {
	switch p.key(n) {
	case "SELECT", "FROM":
		return true
	case "WITH", "TABLE":
		return p.atName(n+1) && !infixWords[p.key(n+1)]
	}
	return p.atValues(n)
}

func (p *parser) atQuery() bool { return p.atQueryWord(0) || p.atSubquery(0) }

// query reads a query as an argument. What it returns is empty until conversion.
func (c carrier) query(term func(*parser)) *ast.Query {
	p := c.p
	node := &ast.Query{At: p.here()}
	c.argument(func(arg tidb.ExprNode) { p.convertQuery(node, arg.(*tidb.SubqueryExpr).Query) })
	p.query(term)
	return node
}

// subquery reads a query in brackets as an argument.
func (c carrier) subquery() *ast.Query {
	c.p.expect("(")
	node := c.query((*parser).term)
	c.p.expect(")")
	return node
}

// query reads a query, its first term by the given rule, and writes it in brackets.
func (p *parser) query(first func(*parser)) {
	outer := p.enter()
	p.emit("(")
	if p.accept("WITH") {
		p.with()
	}
	for first(p); setOperators[p.key(0)]; {
		p.nextTerm()
	}
	p.queryOrder()
	p.emit(")")
	p.leave(outer)
}

func (p *parser) bracketedQuery() {
	p.expect("(")
	p.query((*parser).term)
	p.expect(")")
}

func (p *parser) with() {
	if p.emit("WITH"); p.key(1) != "AS" && p.key(1) != "(" && p.accept("RECURSIVE") {
		p.emit(" RECURSIVE")
	}
	p.carriedList(func() {
		p.link() // each may read the one before
		name := p.name("a name for the query")
		node := &ast.CTE{At: name.At, Name: name.Name}
		if p.at("(") && !p.atSubquery(0) {
			node.Columns = p.names()
		}
		if !p.atSubquery(0) {
			p.expect("AS")
		}
		// DuckDB's hint changes no result.
		_ = p.accept("MATERIALIZED") || p.accept("NOT", "MATERIALIZED")
		p.leaf(node)
		p.emit(" AS ")
		p.bracketedQuery()
	})
}

var setOperators = wordSet("UNION INTERSECT EXCEPT MINUS")

// nextTerm reads a set operator and the term after it.
func (p *parser) nextTerm() {
	key := p.key(0)
	if p.take(); key == "MINUS" {
		key = "EXCEPT"
	}
	p.link()
	p.emit(" " + key)
	if p.acceptAny("ALL", "DISTINCT") == "ALL" {
		p.emit(" ALL")
	}
	if key != "UNION" && p.at("BY", "NAME") {
		fail(unsupported(p.peek(), key+" BY NAME"))
	}
	byName, head := p.accept("BY", "NAME"), len(p.notes)
	p.term()
	p.notes[head].byName = byName
}

func (p *parser) term() {
	switch at := p.here(); p.key(0) {
	case "SELECT", "FROM":
		p.selectTerm()
	case "VALUES":
		p.valuesTerm((*parser).expr)
	case "TABLE":
		p.take()
		p.emit(" SELECT")
		p.leaf(selectAll(&ast.Table{At: p.here(), Name: p.tableName()}))
	case "(":
		p.emit(" SELECT")
		c := p.open(nil)
		node := c.subquery()
		node.At, c.note().node = at, node
		c.close()
	default:
		p.expected("a query", "SELECT", "VALUES")
	}
}

func selectAll(from ast.Relation) *ast.Select {
	at := ast.At(from.Pos())
	return &ast.Select{At: at, Items: []ast.Item{{Expr: &ast.Star{At: at}}}, From: from}
}

func queryOf(body ast.Body) *ast.Query { return &ast.Query{At: ast.At(body.Pos()), Body: body} }

func (p *parser) convertQuery(node *ast.Query, carried tidb.ResultSetNode) {
	var with *tidb.WithClause
	var order *tidb.OrderByClause
	switch carried := carried.(type) {
	case *tidb.SelectStmt:
		with, order, node.Body = carried.With, carried.OrderBy, p.convertTerm(carried)
	case *tidb.SetOprStmt:
		with, order, node.Body = carried.With, carried.OrderBy, p.convertSetOps(carried.SelectList.Selects)
	}
	if with != nil {
		node.Recursive = with.IsRecursive
		for _, definition := range with.CTEs {
			cte := p.noted(definition.Name).node.(*ast.CTE)
			cte.Query = &ast.Query{}
			p.convertQuery(cte.Query, definition.Query.Query)
			node.With = append(node.With, cte)
		}
	}
	var s slice
	node.OrderBy, s = p.convertOrder(order)
	node.Limit, node.Offset = s.limit, s.offset
	if node.At == 0 {
		node.At = ast.At(node.Body.Pos())
	}
	if inner, ok := node.Body.(*ast.Query); ok && isBare(node) {
		*node = *inner
	}
}

// isBare reports whether a query is no more than its body.
func isBare(q *ast.Query) bool {
	return q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil
}

func (p *parser) convertTerm(carried *tidb.SelectStmt) ast.Body {
	body := p.restore(carried.Fields.Fields[0].Expr).node.(ast.Body)
	if carried.From != nil {
		p.convertSelect(body.(*ast.Select), carried)
	}
	if q, ok := body.(*ast.Query); ok && isBare(q) {
		return q.Body
	}
	return body
}

var setOps = map[tidb.SetOprType]ast.SetOp{
	tidb.Union: {Kind: ast.Union}, tidb.UnionAll: {Kind: ast.Union, All: true},
	tidb.Except: {Kind: ast.Except}, tidb.ExceptAll: {Kind: ast.Except, All: true},
	tidb.Intersect: {Kind: ast.Intersect}, tidb.IntersectAll: {Kind: ast.Intersect, All: true},
}

// convertSetOps makes a tree of TiDB's flat list, in which INTERSECT binds first.
func (p *parser) convertSetOps(terms []tidb.Node) ast.Body {
	root := p.convertTerm(terms[0].(*tidb.SelectStmt))
	last := &root // the operand that an INTERSECT would take
	for _, term := range terms[1:] {
		carried := term.(*tidb.SelectStmt)
		node := setOps[*carried.AfterSetOperator]
		head, _ := unpack(carried.Fields.Fields[0].Expr)
		node.Right, node.ByName = p.convertTerm(carried), p.noted(head).byName
		node.At = ast.At(node.Right.Pos())
		if node.Kind == ast.Intersect {
			node.Left, *last = *last, &node
		} else {
			node.Left, root, last = root, &node, &node.Right
		}
	}
	return root
}
