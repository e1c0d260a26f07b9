package ast

import "strings"

// Printer writes a tree as SQL, with only the brackets that its shape needs. The zero Printer
// writes winsql's dialect; the hooks adapt it to another.
type Printer struct {
	QuoteName   func(string) string // in place of the function of that name
	QuoteString func(string) string // likewise

	// Replace is given each Expr, Body, Relation and Command on the way down, and returns a node
	// of the same kind to print in its place. The children of that node are given to it in turn.
	Replace func(Node) Node
}

// SQL returns text that parses back to node, which is an Expr, Body, Relation, Command, *Window or
// *Type. Parameters without a name are written as $n.
func SQL(node Node) string { return Printer{}.SQL(node) }

// SQL returns the text of node.
func (options Printer) SQL(node Node) string {
	p := printer{Printer: options}
	if p.QuoteName == nil {
		p.QuoteName = QuoteName
	}
	if p.QuoteString == nil {
		p.QuoteString = QuoteString
	}
	switch n := node.(type) {
	case Expr:
		p.expr(n)
	case Command:
		p.command(n)
	case Body:
		p.term(n, 0)
	case Relation:
		p.relation(n)
	case *Window:
		p.window(n)
	case *Type:
		p.dataType(n)
	}
	return p.out.String()
}

// Label returns the name of a column that e gives when it has no alias, such as lag(close) OVER w.
func Label(e Expr) string {
	switch e := e.(type) {
	case *Name:
		return e.Last()
	case *Field:
		return e.Name
	case *Call:
		if e.IsTimeWindow() {
			return strings.ToLower(e.Name)
		}
	}
	return Printer{QuoteName: func(name string) string { return name }}.SQL(e)
}

type printer struct {
	Printer
	out strings.Builder
}

func replaced[T Node](p *printer, node T) T {
	if p.Replace == nil {
		return node
	}
	return p.Replace(node).(T)
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.out.WriteString(part)
	}
}

func (p *printer) writeIf(condition bool, text string) {
	if condition {
		p.write(text)
	}
}

// list writes the elements with commas between them, after the prefix; or nothing if there are none.
func list[T any](p *printer, prefix string, elements []T, write func(T)) {
	for _, element := range elements {
		p.write(prefix)
		write(element)
		prefix = ", "
	}
}

func bracketed[T any](p *printer, elements []T, write func(T)) {
	p.write("(")
	list(p, "", elements, write)
	p.write(")")
}

// clause writes the prefix and e, unless e is nil.
func (p *printer) clause(prefix string, e Expr) {
	if e != nil {
		p.write(prefix)
		p.expr(e)
	}
}

func (p *printer) ident(name Ident) { p.write(p.QuoteName(name.Name)) }

// columns writes a list of names in brackets, unless it is empty.
func (p *printer) columns(names []Ident) {
	if len(names) > 0 {
		p.write(" ")
		bracketed(p, names, p.ident)
	}
}

func (p *printer) path(parts []string) {
	for i, part := range parts {
		p.writeIf(i > 0, ".")
		p.write(p.QuoteName(part))
	}
}

func (p *printer) name(n *Name) { p.path(n.Parts) }
