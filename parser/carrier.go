package parser

// No text of the user's reaches TiDB. Whatever its grammar lacks, or would read in MySQL's way,
// goes into a note: a node with its position and all but its children. TiDB sees the note's number
// as a name n#, or as a call n#(children). For example
//
//	SELECT lag(x, n + 1) IGNORE NULLS OVER (ORDER BY d NULLS LAST) AS change FROM 'f.csv'
//
// travels as
//
//	SELECT n1, n2(n3 ^ n4 ^ n5, RANK() OVER (n6 ORDER BY n7, $last)) n8 FROM n9
//
// Each argument of a carrier has a function that puts the converted child in its place. A child
// that is a finished node already, like x above, takes its place at once and does not travel. So
// a VALUES list of plain rows costs TiDB nothing, however long it is.

import (
	"bytes"
	"strconv"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

type note struct {
	node        ast.Node
	undo        []func(tidb.ExprNode) // one for each argument
	left, right *ast.Expr             // where the operands of an operator go
	byName      bool                  // the term of a query follows UNION BY NAME
}

// carrier is a note whose arguments are being written.
type carrier struct {
	p     *parser
	index int
}

func (p *parser) emit(carried string) { p.out = append(p.out, carried...) }

// leaf writes a name that stands for node.
func (p *parser) leaf(node ast.Node) { p.open(node) }

// open starts a carrier for node. It needs closing only if it is given arguments.
func (p *parser) open(node ast.Node) carrier {
	if len(p.notes) == MaxTerms {
		pastLimit(p.peek(), MaxTerms, "terms")
	}
	c := carrier{p, len(p.notes)}
	p.notes = append(p.notes, note{node: node})
	p.out = strconv.AppendInt(append(p.out, " n"...), int64(c.index), 10)
	return c
}

func (c carrier) note() *note { return &c.p.notes[c.index] }

func (c carrier) close() {
	if len(c.note().undo) > 0 {
		c.p.emit(")")
	}
}

// argument starts an argument that undo will be given.
func (c carrier) argument(undo func(tidb.ExprNode)) {
	c.separate()
	c.note().undo = append(c.note().undo, undo)
}

func (c carrier) separate() {
	if len(c.note().undo) == 0 {
		c.p.emit("(")
	} else {
		c.p.emit(",")
	}
}

// child reads an expression by the given rule, and passes it to set now or after conversion.
func (c carrier) child(rule func(*parser), set func(ast.Expr)) {
	p := c.p
	written, noted := len(p.out), len(p.notes)
	c.separate()
	rule(p)
	if len(p.notes) == noted+1 && bytes.TrimLeft(p.out[written+1:], " ")[0] == 'n' {
		set(p.notes[noted].node.(ast.Expr))
		p.out, p.notes = p.out[:written], p.notes[:noted]
		return
	}
	c.note().undo = append(c.note().undo, func(arg tidb.ExprNode) { set(p.convertExpr(arg)) })
}

// expr reads an expression into *to.
func (c carrier) expr(to *ast.Expr) { c.child((*parser).expr, func(e ast.Expr) { *to = e }) }

// element reads an expression by the given rule onto the end of *list.
func (c carrier) element(list *[]ast.Expr, rule func(*parser)) {
	i := len(*list)
	*list = append(*list, nil)
	c.child(rule, func(e ast.Expr) { (*list)[i] = e })
}

// exprs reads a list of expressions in brackets, perhaps empty.
func (c carrier) exprs(list *[]ast.Expr) {
	c.p.enclosed(func() { c.element(list, (*parser).expr) })
}

// noted returns the note that a name in TiDB's tree stands for.
func (p *parser) noted(name tidb.CIStr) *note {
	index, err := strconv.Atoi(name.O[1:])
	if err != nil {
		panic(err)
	}
	return &p.notes[index]
}

// unpack returns the name and arguments of a carrier, or no name if e is something else.
func unpack(e tidb.ExprNode) (tidb.CIStr, []tidb.ExprNode) {
	switch e := e.(type) {
	case *tidb.ColumnNameExpr:
		return e.Name.Name, nil
	case *tidb.FuncCallExpr:
		return e.FnName, e.Args
	}
	return tidb.CIStr{}, nil
}

// restore gives a carrier's node its children.
func (p *parser) restore(e tidb.ExprNode) *note {
	name, args := unpack(e)
	n := p.noted(name)
	for i, arg := range args {
		n.undo[i](arg)
	}
	return n
}
