package parser

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

// function reads anything that starts with a name and a bracket.
func (p *parser) function() {
	switch key := p.key(0); {
	case key == "CAST" || key == "TRY_CAST":
		p.cast()
	case key == "EXISTS" && p.atSubquery(1):
		node := &ast.Exists{At: p.take().at()}
		c := p.open(node)
		node.Query = c.subquery()
		c.close()
	case key == "STRUCT" || key == "ROW":
		p.structFields(p.take().at())
	default:
		p.call((*parser).exprOrStar, true)
	}
}

func (p *parser) cast() {
	node := &ast.Cast{At: p.here(), Try: p.at("TRY_CAST")}
	p.i += 2
	if !node.Try && p.peek().kind == text && p.atBareInterval(1, "AS") {
		p.leaf(p.intervalText())
		p.expect("AS", "INTERVAL", ")")
		return
	}
	c := p.open(node)
	c.expr(&node.X)
	c.close()
	p.expect("AS")
	node.Type = p.dataType()
	p.expect(")")
}

// call reads a call, its arguments by the given rule, and if wanted the clauses after it. All that
// holds an expression travels as an argument: ORDER BY and OVER as RANK() OVER (...).
func (p *parser) call(argument func(*parser), clauses bool) *ast.Call {
	key, name := p.key(0), p.name("the name of a function")
	node := &ast.Call{At: name.At, Name: name.Name}
	c := p.open(node)
	p.expect("(")
	if !p.at(")") && !c.specialForm(key, node) {
		c.arguments(node, argument)
	}
	p.closeList(")")
	if clauses {
		c.callClauses(node)
	}
	c.close()
	return node
}

// tableCall reads a call in FROM. The functions that read files take their paths raw.
func (p *parser) tableCall() *ast.Call {
	if !strings.HasPrefix(p.key(0), "READ_") {
		return p.call((*parser).expr, false)
	}
	return p.call((*parser).pathArgument, false)
}

func (p *parser) pathArgument() {
	switch {
	case p.peek().kind == text && (p.endsElement(1) || p.key(1) == "]"):
		p.leaf(&ast.Literal{At: p.here(), Kind: ast.StringLit, Text: p.filePath()})
	case p.at("[") && p.endsElement(p.past(0)):
		node := &ast.Call{At: p.here(), Name: "array"}
		c := p.open(node)
		p.enclosed(func() { c.element(&node.Args, (*parser).pathArgument) })
		c.close()
	default:
		p.expr()
	}
}

// quantifier reads DISTINCT or ALL, unless the word is a name, and reports whether it was DISTINCT.
func (p *parser) quantifier() bool {
	if p.endsElement(1) || p.key(1) == "." || p.key(1) == "FROM" || p.key(1) == "AS" {
		return false
	}
	return p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
}

func (c carrier) arguments(node *ast.Call, argument func(*parser)) {
	p := c.p
	if !p.at("ORDER", "BY") {
		node.Distinct = p.quantifier()
		p.list(func() {
			switch {
			case p.atWordOrQuoted(0) && (p.key(1) == "=>" || p.key(1) == ":="):
				name := p.anyName("the name of an argument")
				p.take()
				c.option(&node.Options, name, (*parser).expr)
			case len(node.Options) > 0:
				p.expected("name => value, as the argument before has a name,")
			default:
				c.element(&node.Args, argument)
			}
			p.nullTreatment(node)
		})
	}
	if p.at("ORDER") {
		c.orderArgument(node)
		p.nullTreatment(node)
	}
}

func (c carrier) option(options *[]ast.Option, name ast.Ident, rule func(*parser)) {
	i := len(*options)
	*options = append(*options, ast.Option{Name: name})
	c.child(rule, func(e ast.Expr) { (*options)[i].Value = e })
}

func (c carrier) orderArgument(node *ast.Call) {
	p := c.p
	node.OrderBy = []ast.OrderItem{} // marks the clause as seen
	c.argument(func(arg tidb.ExprNode) {
		node.OrderBy, _ = p.convertOrder(arg.(*tidb.WindowFuncExpr).Spec.OrderBy)
	})
	p.expect("ORDER", "BY")
	p.emit("RANK() OVER (")
	p.orderBy()
	p.emit(")")
}

func (p *parser) nullTreatment(node *ast.Call) {
	t, treatment := p.peek(), ast.IgnoreNulls
	if p.accept("RESPECT", "NULLS") {
		treatment = ast.RespectNulls
	} else if !p.accept("IGNORE", "NULLS") {
		return
	}
	if node.Nulls != ast.NullsUnstated {
		failAt(t, "IGNORE NULLS or RESPECT NULLS is given twice")
	}
	node.Nulls = treatment
}

func (c carrier) callClauses(node *ast.Call) {
	p := c.p
	if t := p.peek(); p.accept("WITHIN", "GROUP") {
		if node.OrderBy != nil {
			failAt(t, "a call cannot have both ORDER BY among its arguments and WITHIN GROUP")
		}
		node.WithinGroup = true
		p.expect("(")
		c.orderArgument(node)
		p.closeList(")")
	}
	p.direction(node)
	p.nullTreatment(node)
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		c.expr(&node.Filter)
		p.expect(")")
		p.nullTreatment(node)
	}
	if p.accept("OVER") {
		c.over(node)
	}
}

// direction reads FROM FIRST or FROM LAST, but not the FROM clause of a table with such a name.
func (p *parser) direction(node *ast.Call) {
	if next := p.key(2); next != "OVER" && next != "FILTER" && p.key(3) != "NULLS" {
		return
	}
	if p.accept("FROM", "FIRST") {
		node.From = ast.FromFirst
	} else if p.accept("FROM", "LAST") {
		node.From = ast.FromLast
	}
}
