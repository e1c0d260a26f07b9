package parser

import (
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

func (c carrier) create(at ast.At) ast.Command {
	p := c.p
	if p.at("UNIQUE") || p.at("INDEX") {
		return p.createIndex(at)
	}
	replace := p.accept("OR", "REPLACE")
	temporary := p.acceptAny("TEMPORARY", "TEMP") != ""
	kind, condition := p.expectAny("TABLE", "VIEW"), p.peek()
	ifNotExists := p.accept("IF", "NOT", "EXISTS")
	if replace && ifNotExists {
		failAt(condition, "OR REPLACE and IF NOT EXISTS cannot be used together")
	}
	if kind == "TABLE" {
		return c.createTable(&ast.CreateTable{At: at, OrReplace: replace, Temporary: temporary, IfNotExists: ifNotExists})
	}
	node := &ast.CreateView{At: at, OrReplace: replace, Temporary: temporary, IfNotExists: ifNotExists}
	if node.Name = p.path("the name of a view"); p.at("(") {
		node.Columns = p.names()
	}
	p.expect("AS")
	node.Text = p.stored("a view", func() { node.Query = c.query((*parser).term) })
	return node
}

// stored reads SQL that is kept for later, when no parameter has a value, and returns its text.
func (p *parser) stored(what string, rule func()) string {
	start, outer := p.i, p.params
	p.params = params{}
	if rule(); p.params.style != 0 {
		fail(sqlerr.At(p.tokens[start].at().Pos(), sqlerr.Query, "%s cannot have parameters", what))
	}
	p.params = outer
	return strings.Clone(p.since(p.tokens[start]))
}

func (c carrier) createTable(node *ast.CreateTable) *ast.CreateTable {
	p := c.p
	node.Name = p.tableName()
	switch {
	case !p.at("(") || p.atSubquery(0):
	case p.endsElement(2) && p.key(p.past(0)) == "AS":
		for _, name := range p.names() {
			node.Columns = append(node.Columns, &ast.ColumnDef{At: name.At, Name: name.Name})
		}
	default:
		p.bracketed(func() {
			if key, ok := p.tableKey(); ok {
				node.Keys = append(node.Keys, key)
			} else {
				node.Columns = append(node.Columns, c.columnDef(&node.Keys))
			}
		})
		p.refuseStorage()
		return node
	}
	if p.refuseStorage(); !p.accept("AS") && !p.atQuery() {
		p.expected("a list of columns or AS")
	}
	node.Query = c.query((*parser).term)
	return node
}

func (p *parser) refuseStorage() {
	if p.at("USING") || p.at("STORED") || p.at("LOCATION") {
		fail(unsupported(p.peek(), "CREATE TABLE ... "+p.key(0)).WithHint("write files with COPY"))
	}
}

// tableKey reads a constraint that stands among the columns, if one comes next.
func (p *parser) tableKey() (ast.Key, bool) {
	named := p.at("CONSTRAINT") && typeNames[p.key(1)] == ""
	if named {
		p.take()
		p.name("the name of a constraint")
	}
	key := ast.Key{At: p.here(), Primary: p.accept("PRIMARY", "KEY")}
	if key.Primary || p.key(1) == "(" && p.accept("UNIQUE") {
		key.Columns = p.names()
		return key, true
	}
	if named || p.at("FOREIGN", "KEY") || p.at("CHECK", "(") {
		p.expected("PRIMARY KEY or UNIQUE")
	}
	return key, false
}

// columnDef reads a column, and adds its keys to *keys.
func (c carrier) columnDef(keys *[]ast.Key) *ast.ColumnDef {
	p := c.p
	name := p.name("the name of a column")
	node := &ast.ColumnDef{At: name.At, Name: name.Name, Type: p.dataType()}
	for nullable := false; ; {
		switch at := p.here(); {
		case !nullable && p.accept("NOT", "NULL"):
			node.NotNull = true
		case !node.NotNull && p.accept("NULL"):
			nullable = true
		case node.DefaultText == "" && p.accept("DEFAULT"):
			node.DefaultText = p.stored("a default", func() { c.expr(&node.Default) })
		case p.accept("PRIMARY", "KEY"):
			*keys = append(*keys, ast.Key{At: at, Primary: true, Columns: []ast.Ident{name}})
		case p.accept("UNIQUE"):
			*keys = append(*keys, ast.Key{At: at, Columns: []ast.Ident{name}})
		case p.at("COMMENT") || p.at("AUTOINCREMENT") || p.at("AUTO_INCREMENT"):
			fail(unsupported(p.peek(), p.key(0)+" on a column"))
		default:
			return node
		}
	}
}

func (p *parser) createIndex(at ast.At) *ast.CreateIndex {
	node := &ast.CreateIndex{At: at, Unique: p.accept("UNIQUE")}
	p.expect("INDEX")
	node.IfNotExists = p.accept("IF", "NOT", "EXISTS")
	node.Name = p.name("the name of an index")
	p.expect("ON")
	p.accept("TABLE")
	node.Table = p.tableName()
	p.bracketed(func() {
		column := ast.IndexColumn{Name: p.name("the name of a column"), Desc: p.acceptAny("ASC", "DESC") == "DESC"}
		node.Columns = append(node.Columns, column)
	})
	return node
}

var objectKinds = map[string]ast.ObjectKind{"TABLE": ast.TableObject, "VIEW": ast.ViewObject, "INDEX": ast.IndexObject}

func (p *parser) drop(at ast.At) *ast.Drop {
	node := &ast.Drop{At: at, Kind: objectKinds[p.expectAny("TABLE", "VIEW", "INDEX")]}
	node.IfExists = p.accept("IF", "EXISTS")
	node.Name = p.path("a name")
	if node.Kind == ast.IndexObject && p.accept("ON") {
		p.accept("TABLE")
		node.Table = p.tableName()
	}
	return node
}

func (c carrier) alter(at ast.At) ast.Command {
	p := c.p
	p.expect("TABLE")
	table := p.tableName()
	action := p.expectAny("ADD", "DROP", "RENAME")
	if action == "RENAME" && p.accept("TO") {
		return &ast.RenameTable{At: at, Table: table, New: p.tableName()}
	}
	p.acceptAny("COLUMN", "COLUMNS")
	// columns reads a list with or without brackets.
	columns := func(element func()) {
		if p.at("(") {
			p.bracketed(element)
		} else {
			p.list(element)
		}
	}
	switch action {
	case "ADD":
		node := &ast.AddColumns{At: at, Table: table}
		columns(func() {
			first := p.peek()
			var keys []ast.Key
			_, isKey := p.tableKey()
			if !isKey {
				node.Columns = append(node.Columns, c.columnDef(&keys))
			}
			if isKey || keys != nil {
				fail(unsupported(first, "adding a key to a table").WithHint("use CREATE UNIQUE INDEX"))
			}
		})
		return node
	case "DROP":
		node := &ast.DropColumns{At: at, Table: table, IfExists: p.accept("IF", "EXISTS")}
		columns(func() { node.Columns = append(node.Columns, p.name("the name of a column")) })
		return node
	}
	node := &ast.RenameColumn{At: at, Table: table, Old: p.name("the name of a column")}
	p.expect("TO")
	node.New = p.name("the new name")
	return node
}
