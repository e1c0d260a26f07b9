package parser

import "github.com/winsql/winsql/parser/ast"

// specialForm reads the arguments of a function that has words among them, as those of a plain
// call; ast.Call lists the forms. It reports false, having read nothing, for any other call.
func (c carrier) specialForm(key string, node *ast.Call) bool {
	p := c.p
	// parts reads a value, then one after each of the words that is there.
	parts := func(words ...string) {
		c.element(&node.Args, (*parser).value)
		for _, w := range words {
			if p.accept(w) {
				c.element(&node.Args, (*parser).value)
			}
		}
	}
	switch key {
	case "EXTRACT":
		if p.key(1) != "FROM" {
			return false
		}
		node.Args = append(node.Args, p.unitText())
		p.take()
		c.element(&node.Args, (*parser).expr)
	case "SUBSTRING", "SUBSTR":
		if !p.reaches(0, "FROM") {
			return false
		}
		parts("FROM", "FOR")
	case "OVERLAY":
		if !p.reaches(0, "PLACING") || !p.reaches(0, "FROM") {
			return false
		}
		parts("PLACING", "FROM", "FOR")
	case "POSITION":
		if !p.reaches(0, "IN") {
			return false
		}
		parts("IN")
	case "TRIM":
		if !p.reaches(0, "FROM") {
			return false
		}
		if name, ok := trimSides[p.acceptAny("BOTH", "LEADING", "TRAILING")]; ok {
			node.Name = name
		}
		p.accept("FROM")
		parts("FROM")
	case "TIMESTAMPDIFF", "TIMEDIFF", "DATEDIFF", "DATE_DIFF":
		return c.unitForm(node, "timestampdiff", key == "TIMESTAMPDIFF")
	case "TIMESTAMPADD", "DATEADD", "DATE_ADD":
		return c.unitForm(node, "timestampadd", key == "TIMESTAMPADD")
	default:
		return false
	}
	return true
}

var trimSides = map[string]string{"LEADING": "ltrim", "TRAILING": "rtrim"}

func (p *parser) unitText() *ast.Literal {
	literal := &ast.Literal{At: p.here(), Kind: ast.StringLit, Text: p.key(0)}
	if p.peek().kind == word {
		p.take()
	} else {
		literal.Text = p.text("a unit of time, such as DAY")
	}
	return literal
}

// unitForm reads (UNIT, a, b). Unless the function always takes a unit, the number of arguments
// decides, since datediff(day, start) subtracts two columns.
func (c carrier) unitForm(node *ast.Call, name string, always bool) bool {
	p := c.p
	if p.peek().kind != word || p.key(1) != "," {
		return false
	}
	if !always && (!p.atUnit(0) && p.key(0) != "DAYOFYEAR" || !p.reaches(2, ",")) {
		return false
	}
	node.Name, node.Args = name, []ast.Expr{p.unitText()}
	p.take()
	p.list(func() { c.element(&node.Args, (*parser).expr) })
	return true
}
