package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

// suffixCarrier wraps an operand and its suffixes: x::INT[0] travels as $(x, n#, n#).
const suffixCarrier = "$"

var prefixes = map[string]ast.Op{"-": ast.Neg, "+": ast.Plus, "~": ast.BitNot}

// operand reads a primary with its signs and suffixes.
func (p *parser) operand() {
	if op, ok := prefixes[p.key(0)]; ok && !p.atNumber() {
		outer := p.enter()
		node := &ast.Unary{At: p.take().at(), Op: op}
		c := p.open(node)
		c.child((*parser).operand, func(e ast.Expr) { node.X = e })
		c.close()
		p.leave(outer)
		return
	}
	room := len(p.out) + 1 // for the start of the suffix carrier
	p.emit("   ")
	p.primary()
	if p.suffix() {
		copy(p.out[room:], suffixCarrier+"(")
		for p.suffix() {
		}
		p.emit(")")
	}
}

func (p *parser) suffix() bool {
	const separator = ","
	switch at := p.here(); p.acceptAny("::", ".", "[") {
	case "::":
		node := &ast.Cast{At: at, Type: p.dataType()}
		p.infix(separator, node, &node.X, nil)
	case ".":
		name := p.anyName("the name of a field")
		node := &ast.Field{At: name.At, Name: name.Name}
		p.infix(separator, node, &node.X, nil)
	case "[":
		node := &ast.Subscript{At: at}
		c := p.infix(separator, node, &node.X, nil)
		c.expr(&node.Index)
		c.close()
		p.expect("]")
	default:
		return false
	}
	return true
}

func (p *parser) convertSuffixes(args []tidb.ExprNode) ast.Expr {
	e := p.convertExpr(args[0])
	for _, suffix := range args[1:] {
		n := p.restore(suffix)
		*n.left, e = e, n.node.(ast.Expr)
	}
	return e
}

func (p *parser) primary() {
	if constant := p.constant(); constant != nil {
		p.leaf(constant)
		return
	}
	switch key := p.key(0); {
	case key == "(":
		p.brackets()
	case key == "[" || p.at("ARRAY", "["):
		node := &ast.Call{At: p.here(), Name: "array"}
		p.accept("ARRAY")
		c := p.open(node)
		c.exprs(&node.Args)
		c.close()
	case key == "{":
		p.structLiteral()
	case key == "CASE":
		p.caseExpr()
	case p.atComputedInterval():
		p.computedInterval()
	case key == "NOT":
		fail(syntaxError(p.peek(), "NOT cannot follow this operator").WithHint("put NOT and its operand in brackets"))
	case p.at("MAP", "{") || p.at("MAP", "("):
		refuseMap(p.peek())
	case p.atName(0) && p.key(1) == "(":
		p.function()
	default:
		p.leaf(p.column())
	}
}

// brackets reads a subquery, a row value or an expression in brackets.
func (p *parser) brackets() {
	at := p.here()
	switch {
	case p.atSubquery(0):
		node := &ast.Subquery{At: at}
		c := p.open(node)
		node.Query = c.subquery()
		c.close()
	case p.reaches(1, ","):
		p.structFields(at)
	default:
		p.take()
		p.emit("(")
		p.expr()
		p.expect(")")
		p.emit(")")
	}
}

// reaches reports whether the token stands between n places on and the end of the round bracket
// there, outside any inner bracket. The commas of a type, as in x::STRUCT<a INT, b INT>, do not count.
func (p *parser) reaches(n int, key string) bool {
	types := 0
	for i := n; p.key(i) != ")"; i++ {
		switch k := p.key(i); {
		case k == key && types == 0:
			return true
		case p.ahead(i).partner != 0:
			i = p.past(i) - 1
		case k == "<" && (types > 0 || p.i+i >= 2 && p.key(i-2) == "::" && (p.key(i-1) == "STRUCT" || p.key(i-1) == "ARRAY")):
			types++
		case k == ">" && types > 0:
			types--
		}
	}
	return false
}

func (p *parser) structFields(at ast.At) {
	node := &ast.Struct{At: at}
	c := p.open(node)
	p.enclosed(func() { c.item(&node.Fields) })
	c.close()
}

// item reads an expression or a star, with any alias, onto the end of *items.
func (c carrier) item(items *[]ast.Item) {
	i, star := len(*items), c.p.atStar()
	*items = append(*items, ast.Item{})
	c.child((*parser).exprOrStar, func(e ast.Expr) { (*items)[i].Expr = e })
	if !star {
		(*items)[i].Alias = c.p.alias()
	}
}

// structLiteral reads {'name': value, ...}.
func (p *parser) structLiteral() {
	node := &ast.Struct{At: p.here()}
	c := p.open(node)
	p.enclosed(func() {
		i := len(node.Fields)
		node.Fields = append(node.Fields, ast.Item{Alias: p.nameOrText("the name of a field")})
		p.expect(":")
		c.child((*parser).expr, func(e ast.Expr) { node.Fields[i].Expr = e })
	})
	c.close()
}

// caseExpr travels as n#(CASE ... END).
func (p *parser) caseExpr() {
	node := &ast.Case{At: p.take().at()}
	c := p.open(node)
	c.argument(func(arg tidb.ExprNode) {
		carried := arg.(*tidb.CaseExpr)
		node.Operand, node.Else = p.convertExpr(carried.Value), p.convertExpr(carried.ElseClause)
		for _, when := range carried.WhenClauses {
			node.Whens = append(node.Whens, ast.When{Cond: p.convertExpr(when.Expr), Then: p.convertExpr(when.Result)})
		}
	})
	p.emit("CASE")
	if !p.at("WHEN") {
		p.expr()
	}
	for key := p.expectAny("WHEN"); key != "END"; key = p.expectAny("WHEN", "ELSE", "END") {
		p.emit(" " + key)
		p.expr()
		if key == "ELSE" {
			p.expect("END")
			break
		}
		p.expect("THEN")
		p.emit(" THEN")
		p.expr()
	}
	p.emit(" END")
	c.close()
}

func refuseMap(t token) {
	fail(unsupported(t, "the MAP type").WithHint("use a STRUCT, or an ARRAY of key-value structs"))
}
