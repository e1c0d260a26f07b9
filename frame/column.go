package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// Column is an expression, with perhaps an alias or a sort direction.
type Column struct {
	expr  ast.Expr
	alias string
	desc  bool
	nulls ast.NullOrder
	err   error
}

// ColumnOrName is a Column, or a string that names one as in [Col].
type ColumnOrName = any

// Col refers to a column. Dots separate a table's alias, a column and its struct fields; a part in
// backquotes may hold dots. "*" and "alias.*" stand for all columns.
func Col(name string) Column {
	parts := splitName(name)
	if name == "*" || strings.HasSuffix(name, ".*") {
		return Column{expr: &ast.Star{Qualifier: parts[:len(parts)-1]}}
	}
	return Column{expr: &ast.Name{Parts: parts}}
}

func splitName(name string) (parts []string) {
	var part strings.Builder
	quoted := false
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case c == '`' && quoted && strings.HasPrefix(name[i+1:], "`"):
			part.WriteByte(c)
			i++
		case c == '`' && (quoted || part.Len() == 0):
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	return append(parts, part.String())
}

// Expr parses an expression written in SQL. Never build its text from input that is not trusted.
func Expr(sql string) Column {
	expr, err := parser.ParseExpr(sql)
	return Column{expr: expr, err: err}
}

func column(c ColumnOrName) Column {
	if name, ok := c.(string); ok {
		return Col(name)
	}
	return Lit(c)
}

func columns(list []ColumnOrName) []Column {
	converted := make([]Column, len(list))
	for i, c := range list {
		converted[i] = column(c)
	}
	return converted
}

// builder takes the expressions out of columns and keeps the first of their errors.
type builder struct{ err error }

func (b *builder) expr(value Value) ast.Expr {
	c := Lit(value)
	if c.expr == nil && c.err == nil {
		c.err = sqlerr.New(sqlerr.Query, "a zero Column is no expression")
	}
	b.err = cmp.Or(b.err, c.err)
	return c.expr
}

func exprs[T any](b *builder, values []T) []ast.Expr {
	list := make([]ast.Expr, len(values))
	for i, value := range values {
		list[i] = b.expr(value)
	}
	return list
}

func (b *builder) items(list []Column) []ast.Item {
	items := make([]ast.Item, len(list))
	for i, c := range list {
		items[i] = ast.Item{Expr: b.expr(c), Alias: ast.Ident{Name: c.alias}}
	}
	return items
}

func (b *builder) order(list []Column) []ast.OrderItem {
	var keys []ast.OrderItem
	for _, c := range list {
		keys = append(keys, ast.OrderItem{Expr: b.expr(c), Desc: c.desc, Nulls: c.nulls})
	}
	return keys
}

func (b *builder) column(expr ast.Expr) Column { return Column{expr: expr, err: b.err} }

// String returns the column as SQL.
func (c Column) String() string {
	var b builder
	if b.expr(c); b.err != nil {
		return "(" + b.err.Error() + ")"
	}
	return ast.SQL(c.expr)
}

// As names the column.
func (c Column) As(alias string) Column {
	c.alias = alias
	return c
}

// Asc sorts ascending, with nulls first.
func (c Column) Asc() Column { return c.sorted(false, ast.NullsDefault) }

// AscNullsFirst sorts ascending, with nulls first.
func (c Column) AscNullsFirst() Column { return c.sorted(false, ast.NullsFirst) }

// AscNullsLast sorts ascending, with nulls last.
func (c Column) AscNullsLast() Column { return c.sorted(false, ast.NullsLast) }

// Desc sorts descending, with nulls last.
func (c Column) Desc() Column { return c.sorted(true, ast.NullsDefault) }

// DescNullsFirst sorts descending, with nulls first.
func (c Column) DescNullsFirst() Column { return c.sorted(true, ast.NullsFirst) }

// DescNullsLast sorts descending, with nulls last.
func (c Column) DescNullsLast() Column { return c.sorted(true, ast.NullsLast) }

func (c Column) sorted(desc bool, nulls ast.NullOrder) Column {
	c.desc, c.nulls = desc, nulls
	return c
}

// Cast converts to a type, such as "double" or "decimal(10,2)".
func (c Column) Cast(typeName string) Column { return c.cast(typeName, false) }

// TryCast is Cast that gives null for a value that does not convert.
func (c Column) TryCast(typeName string) Column { return c.cast(typeName, true) }

func (c Column) cast(typeName string, try bool) Column {
	to, err := parser.ParseType(typeName)
	b := builder{err}
	return b.column(&ast.Cast{X: b.expr(c), Type: to, Try: try})
}

// Field takes a field of a struct.
func (c Column) Field(name string) Column {
	var b builder
	if path, ok := c.expr.(*ast.Name); ok {
		return Column{expr: &ast.Name{Parts: append(slices.Clip(path.Parts), name)}, err: c.err}
	}
	return b.column(&ast.Field{X: b.expr(c), Name: name})
}

// Item takes an element of an array, counting from 0.
func (c Column) Item(index Value) Column {
	var b builder
	return b.column(&ast.Subscript{X: b.expr(c), Index: b.expr(index)})
}
