package frame

import (
	"context"
	"slices"
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

// clause is a clause of SELECT. They are listed in the order in which they act on rows.
type clause uint8

const (
	fromClause clause = iota
	whereClause
	selectClause
	distinctClause
	orderClause
	limitClause
)

// query is a SELECT being filled in. A transformation adds its clause if that acts after all the
// clauses so far, and otherwise makes the SELECT a subquery of a new one.
type query struct {
	body    ast.Select
	orderBy []ast.OrderItem
	limit   ast.Expr
	last    clause
	alias   string   // by which outer queries know this one
	names   []string // of the columns, if known
}

func selectAll(from ast.Relation, alias string) query {
	return query{body: ast.Select{Items: []ast.Item{{Expr: &ast.Star{}}}, From: from}, alias: alias}
}

func (q query) tree() *ast.Query {
	return &ast.Query{Body: &q.body, OrderBy: q.orderBy, Limit: q.limit}
}

// nested returns a query that selects all of q.
func (q query) nested() query {
	outer := selectAll(&ast.Derived{Query: q.tree(), Alias: ast.Alias{Name: q.alias}}, q.alias)
	outer.names = q.names
	return outer
}

// adding returns q ready to take a clause.
func (q query) adding(next clause) query {
	if q.last >= next {
		q = q.nested()
	}
	q.last = next
	return q
}

// relation returns q as an operand of a join.
func (q query) relation() ast.Relation {
	if q.last != fromClause || q.body.Hints != nil {
		q = q.nested()
	}
	return q.body.From
}

// selecting returns q with a new select list, whose names are nil if unknown.
func (q query) selecting(items []ast.Item, names []string) query {
	q = q.adding(selectClause)
	q.body.Items, q.names = items, names
	return q
}

// withoutRows returns SQL that has the columns of q and costs next to nothing.
func (q query) withoutRows() string {
	q = q.adding(limitClause)
	q.limit = Lit(0).expr
	return ast.SQL(q.tree())
}

// columnNames asks the database for the names of the columns unless they are known.
func (q query) columnNames(ctx context.Context, db Querier) ([]string, error) {
	if q.names != nil {
		return q.names, nil
	}
	rows, err := db.QueryContext(ctx, q.withoutRows())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.Columns()
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

func plainName(name string) *ast.Name { return &ast.Name{Parts: []string{name}} }

func idents(names []string) []ast.Ident {
	var list []ast.Ident
	for _, name := range names {
		list = append(list, ast.Ident{Name: name})
	}
	return list
}
