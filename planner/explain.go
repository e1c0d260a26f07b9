package planner

import (
	"fmt"
	"strings"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// Explain returns a line for each node of a plan, with its inputs indented below it. annotate, which
// may be nil, gives text to put after a node, as EXPLAIN ANALYZE does.
func Explain(root plan.Node, annotate func(plan.Node) string) []string {
	e := &explainer{Printer: plan.Printer{Value: spellValue}, annotate: annotate, shared: map[*plan.SharedPlan]bool{}}
	e.explain(root, 0)
	return e.lines
}

type explainer struct {
	plan.Printer
	annotate func(plan.Node) string
	shared   map[*plan.SharedPlan]bool // those already shown
	lines    []string
}

// maxIndent keeps the text of a very deep plan from growing with the square of its depth.
const maxIndent = 100

func (e *explainer) add(depth int, text string) {
	e.lines = append(e.lines, strings.Repeat("  ", min(depth, maxIndent))+text)
}

func (e *explainer) explain(node plan.Node, depth int) {
	text := node.Describe(&e.Printer)
	if e.annotate != nil {
		if note := e.annotate(node); note != "" {
			text += "  " + note
		}
	}
	e.add(depth, text)
	for _, input := range node.Inputs() {
		e.explain(*input, depth+1)
	}
	if scan, ok := node.(*plan.SharedScan); ok && !e.shared[scan.Source] {
		e.shared[scan.Source] = true
		e.explain(scan.Source.Plan, depth+1)
	}
	node.MapExprs(func(expr plan.Expr) plan.Expr {
		plan.Walk(expr, func(part plan.Expr) bool {
			if subquery, ok := part.(*plan.Subquery); ok {
				e.add(depth+1, "Subquery "+subquery.Kind.String())
				e.explain(subquery.Plan, depth+2)
			}
			return true
		})
		return expr
	})
}

func spellValue(value vector.Value) string {
	switch {
	case value.Null:
		return "NULL"
	case value.Type.Kind == vector.String:
		return ast.QuoteString(value.Text)
	case value.Type.Kind == vector.Binary:
		return fmt.Sprintf("X'%X'", value.Text)
	case value.Type.IsTemporal():
		return strings.ToUpper(value.Type.String()) + " '" + value.String() + "'"
	}
	return value.String()
}
