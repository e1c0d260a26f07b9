package parser

import (
	"maps"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

const maxPrecision = 38

// typeNames maps every spelling of a type to the first on its line.
var typeNames = func() map[string]string {
	names := map[string]string{}
	for _, line := range []string{
		"BOOLEAN BOOL",
		"TINYINT BYTE INT1",
		"SMALLINT SHORT INT2",
		"INT INTEGER INT4",
		"BIGINT LONG INT8 SIGNED",
		"FLOAT REAL FLOAT4",
		"DOUBLE FLOAT8",
		"DECIMAL DEC NUMERIC HUGEINT",
		"STRING TEXT VARCHAR CHAR CHARACTER NVARCHAR",
		"BINARY BLOB BYTEA VARBINARY",
		"TIMESTAMP TIMESTAMP_NTZ TIMESTAMP_LTZ TIMESTAMPTZ DATETIME",
		"DATE", "INTERVAL", "ARRAY", "STRUCT", "VOID",
	} {
		spellings := strings.Fields(line)
		for _, spelling := range spellings {
			names[spelling] = spellings[0]
		}
	}
	return names
}()

// dataType reads a type. Types hold no expressions, so nothing of them travels.
func (p *parser) dataType() *ast.Type {
	outer := p.enter()
	node := p.namedType()
	for p.accept("[", "]") {
		p.link()
		node = &ast.Type{At: node.At, Name: "ARRAY", Elem: node}
	}
	p.leave(outer)
	return node
}

func (p *parser) namedType() *ast.Type {
	t, key := p.peek(), p.key(0)
	node := &ast.Type{At: t.at(), Name: typeNames[key]}
	if node.Name == "" {
		p.unknownType()
	}
	p.take()
	switch node.Name {
	case "BIGINT":
		if key == "SIGNED" {
			p.acceptAny("INTEGER", "INT")
		}
	case "DOUBLE":
		p.accept("PRECISION")
	case "DECIMAL":
		if node.Precision = 10; key == "HUGEINT" {
			node.Precision = maxPrecision
		} else if p.accept("(") {
			p.precision(node)
		}
	case "STRING":
		if p.accept("VARYING"); p.accept("(") {
			node.Length = p.count("a length")
			p.expect(")")
		}
	case "TIMESTAMP":
		_ = p.accept("WITH", "TIME", "ZONE") || p.accept("WITHOUT", "TIME", "ZONE") || p.accept("WITH", "LOCAL", "TIME", "ZONE")
	case "INTERVAL":
		p.intervalFields(node)
	case "ARRAY":
		p.expect("<")
		node.Elem = p.dataType()
		p.expect(">")
	case "STRUCT":
		p.structType(node)
	}
	return node
}

func (p *parser) unknownType() {
	switch t := p.peek(); p.key(0) {
	case "MAP":
		refuseMap(t)
	case "TIME", "VARIANT", "UUID", "JSON", "UNSIGNED":
		fail(unsupported(t, "the "+p.key(0)+" type"))
	default:
		p.expected("a type", slices.Sorted(maps.Keys(typeNames))...)
	}
}

func (p *parser) precision(node *ast.Type) {
	if node.Precision = p.count("a precision"); p.accept(",") {
		node.Scale = p.count("a scale")
	}
	p.expect(")")
	if node.Precision < 1 || node.Precision > maxPrecision || node.Scale > node.Precision {
		fail(sqlerr.At(node.Pos(), sqlerr.Type,
			"a DECIMAL needs a precision from 1 to %d and a scale no larger than it", maxPrecision))
	}
}

func (p *parser) intervalFields(node *ast.Type) {
	node.From, node.To = ast.Day, ast.Second
	if p.atUnit(0) {
		node.From = p.unit().field
		if node.To = node.From; p.accept("TO") {
			node.To = p.lastField(node.From)
		}
	}
}

// structType reads Spark's <a: INT, b INT> or DuckDB's (a INT, b INT).
func (p *parser) structType(node *ast.Type) {
	field := func() {
		name := p.anyName("the name of a field")
		p.accept(":")
		node.Fields = append(node.Fields, ast.TypeField{Name: name.Name, Type: p.dataType()})
	}
	switch {
	case p.accept("<>") || p.accept("<", ">"):
	case p.at("("):
		p.bracketed(field)
	default:
		p.expect("<")
		p.list(field)
		p.closeList(">")
	}
}
