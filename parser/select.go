package parser

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

const (
	noTable        = "$none"    // MySQL needs a FROM before HAVING and WINDOW
	qualifyCarrier = "$qualify" // WINDOW $qualify AS (PARTITION BY condition)
)

// selectTerm reads a SELECT, or a bare FROM, which selects everything.
func (p *parser) selectTerm() {
	outer := p.enter()
	node := &ast.Select{At: p.here()}
	p.emit(" SELECT")
	if head := p.open(node); p.accept("SELECT") {
		node.Hints = p.hints()
		head.distinct(node)
		p.emit(",")
		p.carriedList(p.selectItem)
	} else {
		p.emit(",")
		p.leaf(&ast.Star{At: node.At})
	}
	if p.emit(" FROM "); p.accept("FROM") {
		p.relations()
	} else {
		p.emit(noTable)
	}
	if p.accept("WHERE") {
		p.emit(" WHERE")
		p.expr()
	}
	if p.accept("GROUP") {
		p.groupBy(node)
	}
	if p.accept("HAVING") {
		p.emit(" HAVING")
		p.expr()
	}
	p.windowsAndQualify()
	p.leave(outer)
}

// distinct reads ALL, DISTINCT or DISTINCT ON, whose keys travel as arguments of the SELECT's head.
func (c carrier) distinct(node *ast.Select) {
	p := c.p
	if !p.at("DISTINCT", "ON", "(") {
		node.Distinct = p.quantifier()
		return
	}
	p.expect("DISTINCT", "ON")
	p.bracketed(func() { c.element(&node.DistinctOn, (*parser).expr) })
	c.close()
}

func (p *parser) selectItem() {
	star := p.atStar()
	if p.exprOrStar(); star {
		return
	}
	if p.at("AS", "(") {
		p.expect("AS")
		p.leaf(ast.Alias{At: p.here(), Columns: p.names()})
	} else if alias := p.alias(); alias.Name != "" {
		p.leaf(alias)
	}
}

// windowsAndQualify reads WINDOW and QUALIFY, which engines take in either order.
func (p *parser) windowsAndQualify() {
	separator := " WINDOW "
	for windows, qualify := false, false; ; separator = "," {
		switch {
		case !windows && p.accept("WINDOW"):
			windows = true
			p.emit(separator)
			p.carriedList(func() {
				p.leaf(p.name("the name of a window"))
				p.expect("AS")
				p.emit(" AS ")
				p.window()
			})
		case !qualify && p.accept("QUALIFY"):
			qualify = true
			p.emit(separator + qualifyCarrier + " AS (PARTITION BY")
			p.expr()
			p.emit(")")
		default:
			return
		}
	}
}

// hints reads a comment such as /*+ REPARTITION(8, k) */ before the cursor. As it is only a
// comment, one of another shape gives no hints and no error.
func (p *parser) hints() (hints []*ast.Call) {
	gap := strings.TrimSpace(p.src[p.tokens[p.i-1].end:p.peek().start])
	inside, ok := strings.CutPrefix(gap, "/*+")
	if !ok {
		return nil
	}
	inside, _, _ = strings.Cut(inside, "*/")
	if strings.Contains(inside, "/*") {
		return nil
	}
	err := run(inside, func(h *parser) {
		for h.nextStatement(); !h.atEnd(); h.accept(",") {
			hint := &ast.Call{Name: h.name("a hint").Name}
			if hints = append(hints, hint); h.at("(") {
				h.enclosed(func() { hint.Args = append(hint.Args, h.hintArgument()) })
			}
		}
	})
	if err != nil {
		return nil
	}
	return hints
}

// hintArgument gives a node with no position, as its text is not the statement's.
func (p *parser) hintArgument() ast.Expr {
	if p.atNumber() {
		literal := p.number()
		return &ast.Literal{Kind: literal.Kind, Text: literal.Text}
	}
	return &ast.Name{Parts: p.column().Parts}
}

func (p *parser) convertSelect(node *ast.Select, carried *tidb.SelectStmt) {
	node.Items = make([]ast.Item, len(carried.Fields.Fields)-1)
	for i, field := range carried.Fields.Fields[1:] {
		if node.Items[i].Expr = p.convertExpr(field.Expr); field.AsName.O == "" {
			continue
		}
		switch alias := p.noted(field.AsName).node.(type) {
		case ast.Ident:
			node.Items[i].Alias = alias
		case ast.Alias:
			node.Items[i].Columns = alias.Columns
		}
	}
	node.From = p.convertRelation(carried.From.TableRefs)
	node.Where = p.convertExpr(carried.Where)
	if carried.GroupBy != nil {
		node.GroupBy = p.convertGroupBy(carried.GroupBy)
	}
	if carried.Having != nil {
		node.Having = p.convertExpr(carried.Having.Expr)
	}
	for i := range carried.WindowSpecs {
		if spec := &carried.WindowSpecs[i]; spec.Name.O == qualifyCarrier {
			node.Qualify = p.convertExpr(spec.PartitionBy.Items[0].Expr)
		} else {
			name := p.noted(spec.Name).node.(ast.Ident)
			node.Windows = append(node.Windows, ast.NamedWindow{Name: name, Window: p.convertWindow(spec)})
		}
	}
}
