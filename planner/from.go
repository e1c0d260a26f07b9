package planner

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// bindFrom binds an item of FROM. For LATERAL, e.outer is a scope over the items before it.
func (b *binder) bindFrom(from ast.Relation, e env) (result *relation, err error) {
	if b.catalog == nil {
		return nil, errorAt(from, sqlerr.Query, "a constant cannot read a table")
	}
	var alias ast.Alias
	var name string
	switch from := from.(type) {
	case *ast.Table:
		alias, name = from.Alias, from.Name.Last()
		result, err = b.bindTable(from, e)
	case *ast.File:
		alias = from.Alias
		result, err = b.bindFile("", from.Path, nil, alias)
	case *ast.TableFunc:
		alias, name = from.Alias, from.Call.Name
		result, err = b.bindTableFunc(from, e)
	case *ast.Derived:
		alias = from.Alias
		result, err = b.bindQuery(from.Query, e)
	case *ast.Pivot:
		alias = from.Alias
		result, err = b.bindPivot(from, e)
	case *ast.Unpivot:
		alias = from.Alias
		result, err = b.bindUnpivot(from, e)
	case *ast.Join:
		return b.bindJoin(from, e)
	case *ast.LateralView:
		return b.bindLateralView(from, e)
	}
	if err != nil {
		return nil, sqlerr.Place(err, from.Pos())
	}
	if err := b.grow(from, 1, len(result.fields)); err != nil {
		return nil, err
	}
	return result.renamed(alias, name)
}

func (b *binder) bindTable(from *ast.Table, e env) (*relation, error) {
	if len(from.Name.Parts) == 1 {
		if c := e.ctes.find(from.Name.Parts[0]); c != nil {
			return b.useCTE(c)
		}
	}
	table, err := b.findTable(from.Name, from.Alias, e)
	if err != nil {
		return nil, err
	}
	if table.Source == nil {
		return b.bindView(table, from)
	}
	return relationOf(b.scanTable(table)), nil
}

// wantedUnder is wanted for a table whose alias may give its columns other names.
func (b *binder) wantedUnder(alias ast.Alias) func(string) bool {
	if len(alias.Columns) > 0 {
		return func(string) bool { return true }
	}
	return b.wanted
}

func (b *binder) findTable(name *ast.Name, alias ast.Alias, e env) (*Table, error) {
	table, err := b.catalog.Table(name, b.wantedUnder(alias))
	if table != nil || err != nil {
		return table, sqlerr.Place(err, name.Pos())
	}
	candidates := slices.Clone(b.catalog.TableNames())
	for c := e.ctes; c != nil; c = c.env.ctes {
		candidates = append(candidates, c.Name)
	}
	unknown := errorAt(name, sqlerr.Name, "unknown table %q", name.String()).Suggest(name.String(), candidates)
	if unknown.Hint == "" && strings.ContainsAny(name.String(), "./") {
		return nil, unknown.WithHint("to read a file, put its path in single quotes")
	}
	return nil, unknown
}

func (b *binder) scanTable(table *Table) *plan.Scan {
	node := newScan(table.Name, table.Source)
	if table.File {
		b.plan.Cacheable = false
	} else {
		node.Table = table.Name
	}
	return node
}

func newScan(name string, source scan.Source) *plan.Scan {
	fields := source.Fields()
	node := &plan.Scan{Name: name, Source: source, Output: make([]*plan.Column, len(fields)), Fields: make([]int, len(fields))}
	columns := make([]plan.Column, len(fields))
	for i, f := range fields {
		columns[i] = plan.Column{Name: f.Name, Type: f.Type}
		node.Output[i], node.Fields[i] = &columns[i], i
	}
	return node
}

// expansion is a view that is being bound.
type expansion struct {
	name     string
	mentions func() *mentions
}

func (b *binder) bindView(view *Table, use *ast.Table) (result *relation, err error) {
	if slices.ContainsFunc(b.views, func(open expansion) bool { return open.name == view.Name }) {
		return nil, errorAt(use, sqlerr.Query, "view %q reads itself", view.Name)
	}
	err = b.borrow(use, func() error {
		statements, err := parser.Parse(view.View)
		if err != nil {
			return err
		}
		var query *ast.Query
		if len(statements) == 1 {
			query, _ = statements[0].Command.(*ast.Query)
		}
		if query == nil {
			return sqlerr.New(sqlerr.Corrupt, "its text is not a query")
		}
		b.views = append(b.views, expansion{view.Name, sync.OnceValue(func() *mentions { return mentionsOf(query) })})
		defer func() { b.views = b.views[:len(b.views)-1] }()
		if result, err = b.bindQuery(query, env{}); err != nil {
			return err
		}
		alias := ast.Alias{Name: view.Name}
		for _, name := range view.ViewColumns {
			alias.Columns = append(alias.Columns, ast.Ident{Name: name})
		}
		result, err = result.renamed(alias, "")
		return err
	})
	if cause := (*sqlerr.Error)(nil); errors.As(err, &cause) && len(b.views) == 0 {
		cause.Message = "in view " + ast.QuoteName(view.Name) + ": " + cause.Message
	}
	return result, err
}

func (b *binder) bindFile(reader, path string, options map[string]vector.Value, alias ast.Alias) (*relation, error) {
	b.plan.Cacheable = false
	source, err := b.catalog.Open(reader, path, options, b.wantedUnder(alias))
	if err != nil {
		return nil, err
	}
	return relationOf(newScan(ast.QuoteString(path), source)), nil
}
