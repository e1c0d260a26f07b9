package lower

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

// Settings are those of Spark's that the text relies on. A session must have them.
var Settings = map[string]string{
	"spark.sql.ansi.enabled":                  "true",
	"spark.sql.session.timeZone":              "UTC",
	"spark.sql.caseSensitive":                 "false",
	"spark.sql.parser.escapedStringLiterals":  "false",
	"spark.sql.parser.quotedRegexColumnNames": "false",
	"spark.sql.variable.substitute":           "false",
}

func (l *lowering) statement(command ast.Command) string {
	switch c := command.(type) {
	case *ast.CreateTable:
		return l.createTable(*c)
	case *ast.AddColumns:
		return l.printer.SQL(&ast.AddColumns{Table: c.Table, Columns: l.columns(c.Columns)})
	case *ast.Insert:
		if c.Query == nil {
			l.refuse(c, "DEFAULT VALUES")
		}
	case *ast.Delete:
		if c.Where == nil { // tables of plain files can be emptied, though not deleted from
			return "TRUNCATE TABLE " + l.printer.SQL(c.Table.Name)
		}
	case *ast.Explain:
		if c.Analyze {
			l.refuse(c, "EXPLAIN ANALYZE")
		}
		return "EXPLAIN " + l.statement(c.Command)
	case *ast.Set:
		if _, fixed := Settings[c.Name.Name]; fixed || !strings.HasPrefix(c.Name.Name, "spark.") {
			l.refuse(c, "SET "+c.Name.Name)
		}
		return "SET " + QuoteName(c.Name.Name) + " = " + QuoteName(c.Value)
	case *ast.Drop:
		if c.Kind == ast.IndexObject {
			l.refuse(c, "an index")
		}
	case *ast.CreateIndex:
		l.refuse(c, "an index")
	case *ast.Begin, *ast.Commit, *ast.Rollback:
		l.refuse(c, "a transaction")
	case *ast.Copy:
		l.fail(refusal(c, "COPY").WithHint("write the result to a local file with -o"))
	case *ast.Vacuum:
		l.refuse(c, "VACUUM")
	}
	return l.printer.SQL(command)
}

func (l *lowering) createTable(c ast.CreateTable) string {
	if len(c.Keys) > 0 {
		l.refuse(c.Keys[0], "PRIMARY KEY or UNIQUE")
	}
	if c.Query != nil && len(c.Columns) > 0 {
		alias := ast.Alias{Name: c.Name.Last()}
		for _, column := range c.Columns {
			alias.Columns = append(alias.Columns, ast.Ident{Name: column.Name})
		}
		all := &ast.Select{Items: []ast.Item{{Expr: &ast.Star{}}}, From: &ast.Derived{Query: c.Query, Alias: alias}}
		c.Columns, c.Query = nil, &ast.Query{Body: all}
	}
	if !c.Temporary {
		c.Columns = l.columns(c.Columns)
		return l.printer.SQL(&c)
	}
	if c.Query == nil || c.OrReplace || c.IfNotExists {
		l.fail(refusal(&c, "this form of temporary table").WithHint("use CREATE TEMPORARY TABLE t AS SELECT, or a temporary view"))
		return ""
	}
	return "CACHE TABLE " + l.printer.SQL(c.Name) + " AS " + l.printer.SQL(c.Query)
}

func (l *lowering) columns(columns []*ast.ColumnDef) []*ast.ColumnDef {
	columns = slices.Clone(columns)
	for i, column := range columns {
		if column.NotNull { // tables of plain files accept it and do not enforce it
			l.refuse(column, "NOT NULL")
		}
		columns[i] = &ast.ColumnDef{Name: column.Name, Type: widened(column.Type), Default: column.Default}
		columns[i].Type.Length = column.Type.Length // which only a column enforces
	}
	return columns
}

// widened returns a type as winsql reads it: FLOAT is DOUBLE, and text has no length.
func widened(t *ast.Type) *ast.Type {
	wide := *t
	wide.Length, wide.Fields = 0, slices.Clone(t.Fields)
	if t.Name == "FLOAT" {
		wide.Name = "DOUBLE"
	}
	if t.Elem != nil {
		wide.Elem = widened(t.Elem)
	}
	for i, field := range t.Fields {
		wide.Fields[i].Type = widened(field.Type)
	}
	return &wide
}
