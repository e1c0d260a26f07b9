package frame

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"strings"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// Show draws the first 20 rows as a table.
func (df DataFrame) Show(ctx context.Context, w io.Writer) error { return df.ShowN(ctx, w, 20) }

// ShowN draws the first n rows as a table, and says so if there are more.
func (df DataFrame) ShowN(ctx context.Context, w io.Writer, n int) error {
	n = min(max(n, 0), 1<<30)
	rows, err := df.Limit(n + 1).Rows(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	collected, err := collect(rows)
	if err != nil {
		return err
	}
	headings := make([]render.Column, len(types))
	for i, t := range types {
		name := t.DatabaseTypeName()
		headings[i] = render.Column{Name: t.Name(), Numeric: strings.HasSuffix(name, "INT") || name == "DOUBLE" || name == "DECIMAL"}
	}
	table := render.NewTable(w, headings, render.Options{})
	err = table.Write(min(n, len(collected)), func(row, column int) render.Cell {
		value := collected[row].Values[column]
		return render.Cell{Text: gotype.Text(value, types[column].DatabaseTypeName()), Null: value == nil}
	})
	if err == nil {
		err = table.Close()
	}
	if err == nil && len(collected) > n {
		_, err = fmt.Fprintf(w, "only showing the first %s\n", render.Count(int64(n), "row"))
	}
	return err
}

// PrintSchema draws the columns and their types as a tree.
func (df DataFrame) PrintSchema(ctx context.Context, w io.Writer) error {
	rows, err := df.Limit(0).Rows(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	var tree strings.Builder
	tree.WriteString("root\n")
	for _, t := range types {
		writeField(&tree, " |", t.Name(), columnType(t))
	}
	_, err = io.WriteString(w, tree.String())
	return err
}

func columnType(column *sql.ColumnType) *ast.Type {
	t, err := parser.ParseType(column.DatabaseTypeName())
	if err != nil {
		return &ast.Type{Name: column.DatabaseTypeName()}
	}
	if precision, scale, ok := column.DecimalSize(); ok {
		t.Precision, t.Scale = int(precision), int(scale)
	}
	return t
}

func writeField(tree *strings.Builder, indent, name string, t *ast.Type) {
	spelled := t.Name
	if t.Elem == nil && t.Fields == nil {
		spelled = ast.SQL(t)
	}
	fmt.Fprintf(tree, "%s-- %s: %s\n", indent, render.Escape(name), strings.ToLower(spelled))
	if t.Elem != nil {
		writeField(tree, indent+"    |", "element", t.Elem)
	}
	for _, field := range t.Fields {
		writeField(tree, indent+"    |", field.Name, field.Type)
	}
}
