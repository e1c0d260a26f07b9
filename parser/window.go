package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

func (c carrier) over(node *ast.Call) {
	p := c.p
	if !p.at("(") {
		node.Over = p.windowName()
		return
	}
	c.argument(func(arg tidb.ExprNode) { node.Over = p.convertWindow(&arg.(*tidb.WindowFuncExpr).Spec) })
	p.emit("RANK() OVER")
	p.window()
}

func (p *parser) windowName() *ast.Window {
	return &ast.Window{At: p.here(), Base: p.name(`the name of a window or "("`)}
}

// window reads a specification. Its note travels where MySQL has the name of the window that it
// builds on, and holds that name and the frame's exclusion.
func (p *parser) window() {
	p.emit("(")
	defer p.emit(")")
	if !p.at("(") {
		p.leaf(p.windowName())
		return
	}
	node := &ast.Window{At: p.take().at()}
	p.leaf(node)
	if p.atName(0) && (p.key(1) == ")" || p.key(2) == "BY" || !p.atFrame(0) && p.atFrame(1)) {
		node.Base = p.name("the name of a window")
	}
	expected := `PARTITION BY, ORDER BY, a frame or ")"`
	if p.acceptAny("PARTITION", "DISTRIBUTE") != "" {
		p.expect("BY")
		p.emit(" PARTITION BY")
		p.carriedList(p.expr)
		expected = `ORDER BY, a frame or ")"`
	}
	if p.acceptAny("ORDER", "SORT") != "" {
		p.expect("BY")
		p.orderBy()
		expected = `ROWS, RANGE, GROUPS or ")"`
	}
	if p.atFrame(0) {
		node.Frame = p.frame()
		expected = `EXCLUDE or ")"`
	}
	if !p.accept(")") {
		p.expected(expected, "PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS", "EXCLUDE", "DESC", "NULLS")
	}
}

var frameUnits = map[string]ast.FrameUnit{"ROWS": ast.Rows, "RANGE": ast.Range, "GROUPS": ast.Groups}

func (p *parser) atFrame(n int) bool {
	_, ok := frameUnits[p.key(n)]
	return ok
}

func (p *parser) frame() *ast.Frame {
	frame := &ast.Frame{Unit: frameUnits[p.key(0)]}
	frame.At = p.take().at()
	between := p.accept("BETWEEN")
	p.emit(" ROWS BETWEEN")
	p.bound()
	if p.emit(" AND"); between {
		p.expect("AND")
		p.bound()
	} else {
		p.emit(" CURRENT ROW")
	}
	if p.accept("EXCLUDE") {
		switch p.expectAny("CURRENT", "GROUP", "TIES", "NO") {
		case "CURRENT":
			p.expect("ROW")
			frame.Exclude = ast.ExcludeCurrentRow
		case "GROUP":
			frame.Exclude = ast.ExcludeGroup
		case "TIES":
			frame.Exclude = ast.ExcludeTies
		default:
			p.expect("OTHERS")
		}
	}
	return frame
}

// bound reads an end of a frame. MySQL takes an expression there only as INTERVAL e DAY.
func (p *parser) bound() {
	switch {
	case p.accept("CURRENT", "ROW"):
		p.emit(" CURRENT ROW")
		return
	case p.accept("UNBOUNDED"):
		p.emit(" UNBOUNDED ")
	default:
		p.emit(" INTERVAL")
		p.expr()
		p.emit(" DAY ")
	}
	p.emit(p.expectAny("PRECEDING", "FOLLOWING"))
}

func (p *parser) convertWindow(spec *tidb.WindowSpec) *ast.Window {
	node := p.noted(spec.Ref).node.(*ast.Window)
	if spec.PartitionBy != nil {
		node.PartitionBy = p.convertKeys(spec.PartitionBy.Items)
	}
	node.OrderBy, _ = p.convertOrder(spec.OrderBy)
	if spec.Frame != nil {
		node.Frame.Start, node.Frame.End = p.convertBound(&spec.Frame.Extent.Start), p.convertBound(&spec.Frame.Extent.End)
	}
	return node
}

func (p *parser) convertBound(bound *tidb.FrameBound) ast.Bound {
	switch {
	case bound.Type == tidb.CurrentRow:
		return ast.Bound{Kind: ast.CurrentRow}
	case bound.UnBounded && bound.Type == tidb.Preceding:
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case bound.UnBounded:
		return ast.Bound{Kind: ast.UnboundedFollowing}
	case bound.Type == tidb.Preceding:
		return ast.Bound{Kind: ast.Preceding, Offset: p.convertExpr(bound.Expr)}
	}
	return ast.Bound{Kind: ast.Following, Offset: p.convertExpr(bound.Expr)}
}
