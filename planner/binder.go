package planner

import (
	"slices"
	"strings"
	"time"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// The limits on a plan, with its views and CTEs written out.
const (
	maxRelations = 20_000    // tables and queries
	maxParts     = 5_000_000 // columns and parts of expressions
	maxTypeSize  = 100_000   // fields of a struct or an array, at every depth
)

// binder holds what lasts for the binding of one statement.
type binder struct {
	Options
	catalog   Catalog // nil for a lone expression
	statement ast.Node
	plan      *Plan

	relations, parts int
	adopted          int // the relations of CTEs, counted again where they are first used
	mentions         *mentions
	views            []expansion // the views being bound, outermost first
	shared           []*sharing
	subqueries       map[subqueryUse]plan.Expr
	repeats          bool // a part of the plan may run many times
	// borrowed is where the statement names the stored SQL that is being bound, or 0.
	borrowed sqlerr.Pos
}

// pos returns the position that the plan keeps for errors at run time.
func (b *binder) pos(node ast.Node) sqlerr.Pos {
	if b.borrowed != 0 {
		return b.borrowed
	}
	return node.Pos()
}

// borrow binds stored SQL. Its positions mean nothing in the statement, so errors point at use.
func (b *binder) borrow(use ast.Node, bind func() error) error {
	before := b.borrowed
	b.borrowed = b.pos(use)
	err := bind()
	b.borrowed = before
	return sqlerr.Place(sqlerr.Unplace(err), use.Pos())
}

// grow counts what the plan has gained, and fails past the limits.
func (b *binder) grow(at ast.Node, relations, parts int) error {
	b.relations += relations
	b.parts += parts
	switch {
	case b.relations > maxRelations:
		return errorAt(at, sqlerr.Limit, "the plan has more than %d tables and subqueries, with its views and CTEs written out", maxRelations)
	case b.parts > maxParts:
		return errorAt(at, sqlerr.Limit, "the plan has more than %d columns and values, with its views and CTEs written out", maxParts)
	}
	return nil
}

func (b *binder) now() time.Time {
	b.plan.Cacheable = false
	return b.Now
}

func (b *binder) notice(text string) {
	if !slices.Contains(b.plan.Notices, text) {
		b.plan.Notices = append(b.plan.Notices, text)
	}
}

func errorAt(node ast.Node, kind sqlerr.Kind, format string, args ...any) *sqlerr.Error {
	return sqlerr.At(node.Pos(), kind, format, args...)
}

// mentions is the names by which some SQL may use columns.
type mentions struct {
	all   bool
	names map[string]bool
}

// wanted reports whether the statement, or a view being bound, may use a column of this name.
func (b *binder) wanted(column string) bool {
	if b.mentions == nil {
		b.mentions = mentionsOf(b.statement)
	}
	return b.mentions.has(column) || slices.ContainsFunc(b.views, func(view expansion) bool { return view.mentions().has(column) })
}

func (m *mentions) has(name string) bool { return m.all || m.names[strings.ToLower(name)] }

func mentionsOf(root ast.Node) *mentions {
	m := &mentions{names: map[string]bool{}}
	ast.Walk(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Name:
			for _, part := range node.Parts {
				m.names[strings.ToLower(part)] = true
			}
		case *ast.Join:
			m.all = m.all || node.Natural
			for _, name := range node.Using {
				m.names[strings.ToLower(name.Name)] = true
			}
		case *ast.Call:
			if isCountStar(node) {
				rest := *node
				rest.Args = nil
				m.add(mentionsOf(&rest))
				return false
			}
		case *ast.Star, *ast.Pivot, *ast.Unpivot:
			m.all = true
		}
		return !m.all
	})
	return m
}

func (m *mentions) add(other *mentions) {
	m.all = m.all || other.all
	for name := range other.names {
		m.names[name] = true
	}
}

func isCountStar(call *ast.Call) bool {
	if len(call.Args) != 1 || call.Distinct || !strings.EqualFold(call.Name, "count") {
		return false
	}
	star, ok := call.Args[0].(*ast.Star)
	return ok && star.Qualifier == nil && star.Except == nil && star.Replace == nil
}
