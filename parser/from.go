package parser

// Every join travels as JOIN t ON n#(condition), and so does a comma, which in Spark binds like a
// join. Without an ON, TiDB would rotate joins across their brackets. What applies to the relation
// on its left, such as LATERAL VIEW, travels as a join with no table.

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/winsql/winsql/parser/ast"
)

func (p *parser) relations() {
	outer := p.enter()
	for p.relation(); ; p.link() {
		if p.at("LATERAL", "VIEW") {
			p.lateralView()
		} else if p.at("PIVOT") {
			p.pivot()
		} else if p.at("UNPIVOT") {
			p.unpivot()
		} else if !p.join() {
			break
		}
	}
	p.leave(outer)
}

// relation reads an operand of a join. One that holds a query or a call travels as (SELECT ...) n#.
func (p *parser) relation() {
	at := p.here()
	lateral := (p.key(1) == "(" || p.atName(1) && p.key(2) == "(") && p.accept("LATERAL")
	switch {
	case p.atSubquery(0):
		p.bracketedQuery()
		p.leaf(&ast.Derived{At: at, Query: &ast.Query{At: at}, Lateral: lateral, Alias: p.tableAlias()})
	case p.atValues(0):
		p.emit("(")
		p.values((*parser).expr)
		p.emit(")")
		p.leaf(&ast.Derived{At: at, Query: &ast.Query{At: at}, Lateral: lateral, Alias: p.tableAlias()})
	case !lateral && p.accept("("):
		p.emit("(")
		p.relations()
		p.expect(")")
		if alias := p.tableAlias(); alias.Name != "" {
			p.extension(&ast.Derived{At: at, Alias: alias})
		}
		p.emit(")")
	case lateral || p.atName(0) && p.key(1) == "(":
		p.emit("(SELECT")
		call := p.tableCall()
		p.emit(")")
		p.leaf(&ast.TableFunc{At: at, Call: call, Lateral: lateral, Alias: p.tableAlias()})
	case p.peek().kind == text:
		p.leaf(&ast.File{At: at, Path: p.filePath(), Alias: p.tableAlias()})
	default:
		p.leaf(p.table())
	}
}

func (p *parser) table() *ast.Table {
	return &ast.Table{At: p.here(), Name: p.tableName(), Alias: p.tableAlias()}
}

var joinKinds = map[string]ast.JoinKind{
	"INNER": ast.InnerJoin, "CROSS": ast.CrossJoin, "LEFT": ast.LeftJoin, "RIGHT": ast.RightJoin,
	"FULL": ast.FullJoin, "SEMI": ast.SemiJoin, "ANTI": ast.AntiJoin,
}

// join reads a join with the relation before it, if one comes next.
func (p *parser) join() bool {
	first, comma := p.peek(), p.at(",")
	node := p.joinOperator()
	if node == nil {
		return false
	}
	if node.AsOf && node.Kind != ast.InnerJoin && node.Kind != ast.LeftJoin {
		fail(unsupported(first, "ASOF "+node.Kind.String()+" JOIN"))
	}
	if node.Natural && node.Kind == ast.CrossJoin {
		failAt(first, "a CROSS JOIN cannot be NATURAL")
	}
	p.emit(" JOIN ")
	p.relation()
	p.emit(" ON")
	c := p.open(node)
	switch {
	case comma || node.Natural:
	case p.accept("ON"):
		c.expr(&node.On)
	case p.key(1) != "SAMPLE" && p.accept("USING"):
		node.Using = p.names()
	case node.AsOf:
		p.expected("ON or USING")
	}
	c.close()
	return true
}

func (p *parser) joinOperator() *ast.Join {
	at, start := p.here(), p.i
	if p.accept(",") {
		return &ast.Join{At: at, Kind: ast.CrossJoin}
	}
	modifier := p.acceptAny("NATURAL", "ASOF")
	key := p.acceptAny("INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
	if key == "LEFT" && (p.at("SEMI") || p.at("ANTI")) {
		key = p.acceptAny("SEMI", "ANTI")
	} else if key == "LEFT" || key == "RIGHT" || key == "FULL" {
		p.accept("OUTER")
	}
	if p.i == start && !p.at("JOIN") {
		return nil
	}
	p.expect("JOIN")
	return &ast.Join{At: at, Kind: joinKinds[key], Natural: modifier == "NATURAL", AsOf: modifier == "ASOF"}
}

// extension opens the carrier of a node that takes the relation on its left as its input.
func (p *parser) extension(node ast.Relation) carrier {
	p.emit(" JOIN " + noTable + " ON")
	return p.open(node)
}

func (p *parser) lateralView() {
	node := &ast.LateralView{At: p.here()}
	p.expect("LATERAL", "VIEW")
	node.Outer = p.accept("OUTER")
	c := p.extension(node)
	c.child(func(p *parser) { node.Call = p.tableCall() }, func(ast.Expr) {})
	c.close()
	if !p.at("AS") {
		name := p.alias()
		node.Alias = ast.Alias{At: name.At, Name: name.Name}
	}
	if p.accept("AS") || p.atName(0) && !neverAlias[p.key(0)] {
		p.list(func() { node.Alias.Columns = append(node.Alias.Columns, p.name("the name of a column")) })
	}
}

func (p *parser) pivot() {
	node := &ast.Pivot{At: p.take().at()}
	c := p.extension(node)
	p.expect("(")
	p.list(func() { c.item(&node.Aggregates) })
	p.expect("FOR")
	column := func() { node.Columns = append(node.Columns, p.path("the name of a column")) }
	if p.at("(") {
		p.bracketed(column)
	} else {
		column()
	}
	p.expect("IN")
	p.bracketed(func() { c.item(&node.Values) })
	p.expect(")")
	c.close()
	node.Alias = p.tableAlias()
}

func (p *parser) unpivot() {
	node := &ast.Unpivot{At: p.take().at()}
	if node.IncludeNulls = p.accept("INCLUDE", "NULLS"); !node.IncludeNulls {
		p.accept("EXCLUDE", "NULLS")
	}
	c := p.extension(node)
	p.expect("(")
	node.Values = p.someNames()
	p.expect("FOR")
	node.Label = p.name("the name of a column")
	p.expect("IN")
	p.bracketed(func() { c.item(&node.Columns) })
	p.expect(")")
	c.close()
	node.Alias = p.tableAlias()
}

// convertRelation returns nil for noTable.
func (p *parser) convertRelation(carried tidb.ResultSetNode) ast.Relation {
	if join, ok := carried.(*tidb.Join); ok {
		return p.convertJoin(join)
	}
	source := carried.(*tidb.TableSource)
	if table, ok := source.Source.(*tidb.TableName); ok {
		if table.Name.O == noTable {
			return nil
		}
		return p.noted(table.Name).node.(ast.Relation)
	}
	node := p.noted(source.AsName).node.(ast.Relation)
	if derived, ok := node.(*ast.Derived); ok {
		p.convertQuery(derived.Query, source.Source)
	} else {
		p.restore(source.Source.(*tidb.SelectStmt).Fields.Fields[0].Expr)
	}
	return node
}

func (p *parser) convertJoin(carried *tidb.Join) ast.Relation {
	left := p.convertRelation(carried.Left)
	if carried.Right == nil {
		return left
	}
	node := p.restore(carried.On.Expr).node.(ast.Relation)
	switch node := node.(type) {
	case *ast.Join:
		node.Left, node.Right = left, p.convertRelation(carried.Right)
	case *ast.Derived:
		node.Query = queryOf(selectAll(left))
	case *ast.LateralView:
		node.Input = left
	case *ast.Pivot:
		node.Input = left
	case *ast.Unpivot:
		node.Input = left
	}
	return node
}
