package parser

// The head of a statement is read from its tokens. Its queries and expressions travel as the
// arguments of one carrier, so a statement with none, such as COMMIT, never reaches TiDB.

import (
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

var commandWords = strings.Fields("SELECT WITH VALUES INSERT UPDATE DELETE TRUNCATE CREATE DROP ALTER " +
	"BEGIN COMMIT ROLLBACK COPY SET SHOW DESCRIBE EXPLAIN VACUUM")

func (p *parser) statement() ast.Statement {
	p.params, p.depth = params{}, depth{}
	statement := ast.Statement{Start: int(p.peek().start), End: int(p.tokens[len(p.tokens)-2].end)}
	p.translate("the end of the statement", func(c carrier) { statement.Command = c.command() })
	statement.Params, statement.Numbered = p.params.names, p.params.style == '$'
	return statement
}

func (c carrier) command() ast.Command {
	p := c.p
	at, key := p.here(), p.key(0)
	switch key {
	case "SELECT", "WITH", "VALUES", "FROM", "TABLE", "(":
		return c.query((*parser).term)
	}
	if !p.accept("START", "TRANSACTION") && !p.accept("END") && !p.accept("ABORT") && !p.accept("DESC") &&
		p.acceptAny(commandWords...) == "" {
		p.expected("a statement", commandWords...)
	}
	switch key {
	case "INSERT":
		return c.insert(at)
	case "UPDATE":
		return c.update(at)
	case "DELETE":
		return c.delete(at)
	case "TRUNCATE":
		p.accept("TABLE")
		return &ast.Delete{At: at, Table: &ast.Table{At: p.here(), Name: p.tableName()}}
	case "CREATE":
		return c.create(at)
	case "DROP":
		return p.drop(at)
	case "ALTER":
		return c.alter(at)
	case "COPY":
		return c.copy(at)
	case "SET":
		return p.set(at)
	case "SHOW":
		return p.show(at)
	case "DESCRIBE", "DESC":
		return c.describe(at)
	case "EXPLAIN":
		node := &ast.Explain{At: at, Analyze: p.accept("ANALYZE")}
		if p.at("EXPLAIN") {
			p.expected("a statement to explain")
		}
		node.Command = c.command()
		return node
	case "VACUUM":
		return &ast.Vacuum{At: at}
	}
	return p.transaction(at, key)
}

func (p *parser) transaction(at ast.At, key string) ast.Command {
	if key != "START" {
		p.acceptAny("TRANSACTION", "WORK")
	}
	switch key {
	case "COMMIT", "END":
		return &ast.Commit{At: at}
	case "ROLLBACK", "ABORT":
		return &ast.Rollback{At: at}
	}
	return &ast.Begin{At: at, ReadOnly: p.accept("READ") && p.expectAny("ONLY", "WRITE") == "ONLY"}
}

func (c carrier) copy(at ast.At) ast.Command {
	p := c.p
	node := &ast.Copy{At: at}
	if p.at("(") {
		node.Query = c.subquery()
	} else {
		table := &ast.Table{At: p.here(), Name: p.tableName()}
		if p.accept("FROM") {
			return p.copyFrom(at, table.Name)
		}
		node.Query = queryOf(selectAll(table))
	}
	p.expect("TO")
	node.Path = p.filePath()
	if p.accept("WITH") || p.at("(") {
		p.bracketed(func() {
			name := p.anyName("the name of an option")
			p.acceptAny("=", "=>")
			c.option(&node.Options, name, (*parser).optionValue)
		})
	}
	return node
}

// copyFrom reads COPY t FROM 'f' as INSERT INTO t SELECT * FROM 'f'.
func (p *parser) copyFrom(at ast.At, table *ast.Name) *ast.Insert {
	file := &ast.File{At: p.here(), Path: p.filePath()}
	if p.at("WITH") || p.at("(") {
		fail(unsupported(p.peek(), "COPY FROM with options").WithHint("use INSERT INTO t SELECT * FROM read_csv('file', name => value)"))
	}
	return &ast.Insert{At: at, Table: table, Query: queryOf(selectAll(file))}
}

func (p *parser) optionValue() {
	switch at := p.here(); {
	case p.endsElement(0):
		p.leaf(&ast.Literal{At: at, Kind: ast.BoolLit, Text: "true"})
	case p.atName(0) && p.endsElement(1):
		p.leaf(&ast.Literal{At: at, Kind: ast.StringLit, Text: p.name("a value").Name})
	default:
		p.expr()
	}
}

func (p *parser) set(at ast.At) *ast.Set {
	node := &ast.Set{At: at, Name: ast.Ident{At: p.here()}}
	if p.accept("TIME", "ZONE") {
		node.Name.Name = "timezone"
	} else {
		node.Name.Name = p.path("the name of a setting").String()
		p.expectAny("=", "TO")
	}
	switch first := p.peek(); {
	case p.atEnd():
		p.expected("a value")
	case first.kind == text:
		node.Value = p.filePath()
	case first.kind == quotedName:
		node.Value = p.anyName("a value").Name
	default:
		for !p.atEnd() {
			if p.atParam(0) {
				p.expected("a value")
			}
			p.take()
		}
		node.Value = p.since(first)
	}
	return node
}

func (p *parser) show(at ast.At) ast.Command {
	p.accept("ALL")
	what, pattern := p.expectAny("TABLES", "FUNCTIONS", "COLUMNS"), ""
	if what == "COLUMNS" {
		p.expectAny("FROM", "IN")
		return &ast.Describe{At: at, Table: p.tableName()}
	}
	if p.accept("LIKE") || p.peek().kind == text {
		pattern = p.text("a pattern")
	}
	if what == "TABLES" {
		return &ast.ShowTables{At: at, Pattern: pattern}
	}
	return &ast.ShowFunctions{At: at, Pattern: pattern}
}

func (c carrier) describe(at ast.At) *ast.Describe {
	p := c.p
	if !p.endsElement(1) && p.key(1) != "." {
		p.acceptAny("TABLE", "QUERY")
	}
	switch {
	case p.atQuery():
		return &ast.Describe{At: at, Query: c.query((*parser).term)}
	case p.peek().kind == text:
		return &ast.Describe{At: at, Query: queryOf(selectAll(&ast.File{At: p.here(), Path: p.filePath()}))}
	}
	return &ast.Describe{At: at, Table: p.tableName()}
}
