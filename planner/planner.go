// Package planner turns a syntax tree into a typed plan.
//
// Binding resolves names and types and gives a plan that is right but naive: a window is one node
// that keeps the order of its rows, and every column is carried everywhere. The rules of rules.go
// then rewrite it, one after another. The last of them choose the sorts that the windows need.
package planner

import (
	"time"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// Catalog is what a statement can read. The wanted functions tell whether the statement may use a
// column, so that a file need settle the types of only those.
type Catalog interface {
	// Table returns a table or a view, or nil if there is none of that name.
	Table(name *ast.Name, wanted func(column string) bool) (*Table, error)
	// TableNames lists the tables and views, to correct a misspelling.
	TableNames() []string
	// Readers lists, in lower case, the table functions that read a file, such as read_csv.
	Readers() []string
	// Open opens a file for one of the Readers, or for FROM 'path' if reader is "". The names of the
	// options are in lower case.
	Open(reader, path string, options map[string]vector.Value, wanted func(column string) bool) (scan.Source, error)
}

// Table is a table or a view.
type Table struct {
	Name     string
	Source   scan.Source // nil for a view
	File     bool        // Source lasts only for this statement, so the plan cannot be cached
	Defaults []string    // the DEFAULT of each column as SQL, or ""; may be nil

	View        string   // the query of a view
	ViewColumns []string // the names that it gives its columns, if any
}

// Options is what a statement is planned with, besides its catalog.
type Options struct {
	// Parameters are the values of this run. The plan fits any values of the same types.
	Parameters []vector.Value
	Now        time.Time // when the statement started
	Disabled   RuleSet
	// Scalars and Aggregates are the user's functions, by their names in lower case.
	Scalars    map[string]*function.Scalar
	Aggregates map[string]*aggregate.Function
}

// Plan is a planned statement.
//
// The columns of Root are, for a query, its result; for INSERT, the table's columns; for DELETE,
// scan.RowID; and for UPDATE, scan.RowID and then the new value of each column in Assigned.
type Plan struct {
	Root     plan.Node
	Names    []string // of the columns of Root
	Table    string   // the table that the statement changes, as the catalog spells it
	Assigned []int
	// Cacheable says that the plan rests on no file, time or parameter value. It holds until the
	// catalog changes, or a column that was Ascending no longer is.
	Cacheable bool
	Notices   []string
}

// Build plans an *ast.Query, *ast.Insert, *ast.Update or *ast.Delete.
func Build(command ast.Command, catalog Catalog, options Options) (*Plan, error) {
	b := &binder{Options: options, catalog: catalog, statement: command, plan: &Plan{Cacheable: true}}
	var result *relation
	var err error
	switch command := command.(type) {
	case *ast.Query:
		result, err = b.bindQuery(command, env{})
	case *ast.Insert:
		result, err = b.bindInsert(command)
	case *ast.Update:
		result, err = b.bindUpdate(command)
	case *ast.Delete:
		result, err = b.bindDelete(command)
	default:
		err = sqlerr.New(sqlerr.Query, "only a query, INSERT, UPDATE or DELETE has a plan")
	}
	if err != nil {
		return nil, sqlerr.Place(err, command.Pos())
	}
	b.plan.Names = result.names()
	b.plan.Root = (&optimizer{disabled: options.Disabled}).optimizeAll(result.exact(), b.settleSharing(), len(b.subqueries) > 0 || b.repeats)
	return b.plan, nil
}

// Constant returns the value of an expression that reads no table.
func Constant(e ast.Expr, options Options) (vector.Value, error) {
	b := &binder{Options: options, statement: e, plan: new(Plan)}
	return b.constant(e, env{}, "this place")
}

// Default returns the value that a DEFAULT expression gives a column of type t.
func Default(e ast.Expr, t vector.Type, options Options) (vector.Value, error) {
	b := &binder{Options: options, statement: e, plan: new(Plan)}
	bound, err := b.bindDefault(e, vector.Field{Type: t})
	if err != nil {
		return vector.Value{}, err
	}
	return b.evaluate(bound)
}
