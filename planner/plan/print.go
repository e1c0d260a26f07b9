package plan

import (
	"fmt"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

// Printer spells the expressions of one plan. Columns that share a name are numbered in the order
// in which it meets them.
type Printer struct {
	// Value spells a constant.
	Value func(vector.Value) string
	names map[*Column]string
	taken map[string]int
}

// Column returns the name of a column.
func (p *Printer) Column(column *Column) string {
	if name, ok := p.names[column]; ok {
		return name
	}
	if p.names == nil {
		p.names, p.taken = map[*Column]string{}, map[string]int{}
	}
	name := column.Name
	if p.taken[name]++; p.taken[name] > 1 || name == "" {
		name = fmt.Sprintf("%s#%d", name, p.taken[name])
	}
	p.names[column] = name
	return name
}

func commas[T any](items []T, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return strings.Join(parts, ", ")
}

// Columns spells a list of columns.
func (p *Printer) Columns(columns []*Column) string { return commas(columns, p.Column) }

// Exprs spells a list of expressions.
func (p *Printer) Exprs(exprs []Expr) string { return commas(exprs, p.Expr) }

// Keys spells sort keys.
func (p *Printer) Keys(keys []SortKey) string {
	return commas(keys, func(key SortKey) string {
		text := p.Column(key.Column)
		if key.Descending {
			text += " DESC"
		}
		switch {
		case key.NullsLast == key.Descending:
			return text
		case key.NullsLast:
			return text + " NULLS LAST"
		}
		return text + " NULLS FIRST"
	})
}

// Expr spells an expression.
func (p *Printer) Expr(e Expr) string {
	switch e := e.(type) {
	case *Column:
		return p.Column(e)
	case *Constant:
		return p.Value(e.Value)
	case *Parameter:
		return fmt.Sprintf("$%d", e.Index+1)
	case *It:
		return "it"
	case *Let:
		return "LET it = " + p.operand(e.Value) + " IN " + p.Expr(e.Body)
	case *Subquery:
		return e.Kind.String() + "_subquery(" + p.Exprs(e.Args) + ")"
	case *Coalesce:
		return "coalesce(" + p.Exprs(e.Args) + ")"
	case *Logical:
		if e.Or {
			return p.infix("OR", e.Args)
		}
		return p.infix("AND", e.Args)
	case *Case:
		var text strings.Builder
		for _, branch := range e.Branches {
			fmt.Fprintf(&text, " WHEN %s THEN %s", p.Expr(branch.When), p.Expr(branch.Then))
		}
		return "CASE" + text.String() + " ELSE " + p.Expr(e.Else) + " END"
	case *Call:
		switch name := e.Function.Name; {
		case isInfix(e):
			return p.infix(name, e.Args)
		case name == "cast" || name == "try_cast":
			return fmt.Sprintf("%s(%s AS %s)", name, p.Exprs(e.Args), e.Function.Result)
		}
		return e.Function.Name + "(" + p.Exprs(e.Args) + ")"
	}
	return "NULL"
}

func isInfix(call *Call) bool {
	return len(call.Args) == 2 && strings.Trim(call.Function.Name, "+-*/%<=>|&^!") == ""
}

func (p *Printer) infix(operator string, args []Expr) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = p.operand(arg)
	}
	return strings.Join(parts, " "+operator+" ")
}

func (p *Printer) operand(e Expr) string {
	switch e := e.(type) {
	case *Logical, *Let:
	case *Call:
		if !isInfix(e) {
			return p.Expr(e)
		}
	default:
		return p.Expr(e)
	}
	return "(" + p.Expr(e) + ")"
}
