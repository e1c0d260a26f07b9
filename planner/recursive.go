package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// maxWidenings is how often a step is bound again with wider types. A decimal gains a digit at a time.
const maxWidenings = 2 * vector.MaxPrecision

// isReadBy reports whether some SQL names the CTE as a table.
func (c *cte) isReadBy(root ast.Node) (found bool) {
	ast.Walk(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Table:
			found = found || len(node.Name.Parts) == 1 && strings.EqualFold(node.Name.Parts[0], c.Name)
		case *ast.Query:
			if slices.ContainsFunc(node.With, func(with *ast.CTE) bool { return strings.EqualFold(with.Name, c.Name) }) {
				return false
			}
		}
		return !found
	})
	return found
}

// bindRecursive binds a CTE that reads itself.
func (b *binder) bindRecursive(c *cte) (*relation, error) {
	q := c.Query
	op, _ := q.Body.(*ast.SetOp)
	if op != nil && op.ByName {
		return nil, errorAt(op, sqlerr.Unsupported, "UNION BY NAME is not supported in a recursive query")
	}
	var anchors, steps []ast.Body
	if op != nil && op.Kind == ast.Union {
		for _, body := range unionBranches(nil, op, op.All) {
			if c.isReadBy(body) {
				steps = append(steps, body)
			} else {
				anchors = append(anchors, body)
			}
		}
	}
	if anchors == nil || steps == nil || slices.ContainsFunc(q.With, func(with *ast.CTE) bool { return c.isReadBy(with) }) {
		return nil, errorAt(c, sqlerr.Query, "a recursive query must be a UNION of a part that does not read %s and a part that does", ast.QuoteName(c.Name))
	}
	e, err := b.bindWith(q, c.env)
	if err != nil {
		return nil, err
	}
	result, err := b.bindRecursion(c, op, anchors, steps, e)
	if err != nil || q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
		return result, err
	}
	all := &ast.Select{At: q.At, Items: []ast.Item{{Expr: &ast.Star{At: q.At}}}, From: &ast.Table{At: q.At, Name: &ast.Name{At: q.At, Parts: []string{c.Name}}}}
	e.ctes = &cte{CTE: c.CTE, env: e, unused: result}
	return b.bindQuery(&ast.Query{At: q.At, Body: all, OrderBy: q.OrderBy, Limit: q.Limit, Offset: q.Offset}, e)
}

func (b *binder) bindRecursion(c *cte, op *ast.SetOp, anchorBodies, stepBodies []ast.Body, e env) (*relation, error) {
	anchors, err := b.bindBodies(anchorBodies, e)
	if err != nil {
		return nil, err
	}
	types, err := commonTypes(op, nil, anchors, anchorBodies)
	if err != nil {
		return nil, err
	}
	model, err := anchors[0].renamed(ast.Alias{Name: c.Name, Columns: c.Columns}, "")
	if err != nil {
		return nil, err
	}
	columns := func() []*plan.Column {
		columns := make([]*plan.Column, len(types))
		for i, t := range types {
			columns[i] = &plan.Column{Name: model.fields[i].name, Type: t}
		}
		return columns
	}
	b.repeats = true
	node := &plan.Recursive{Table: &plan.WorkTable{Name: c.Name}, Distinct: !op.All, Pos: b.pos(c)}
	e.ctes = &cte{CTE: c.CTE, env: e, read: func() *relation { return relationOf(&plan.WorkScan{Table: node.Table, Output: columns()}) }}
	for range maxWidenings {
		steps, err := b.bindBodies(stepBodies, e)
		if err != nil {
			return nil, err
		}
		wider, err := commonTypes(op, types, steps, stepBodies)
		if err != nil {
			return nil, err
		}
		if !slices.EqualFunc(types, wider, vector.Type.Equal) {
			types = wider
			continue
		}
		if node.Anchor, err = b.unite(op, anchors, types); err != nil {
			return nil, err
		}
		node.Step, err = b.unite(op, steps, types)
		node.Output = columns()
		return relationOf(node), err
	}
	return nil, errorAt(c, sqlerr.Type, "the types of %s grow at every level", ast.QuoteName(c.Name)).WithHint("cast the columns of its step")
}

// unite returns the rows of all sides, cast to types.
func (b *binder) unite(at ast.Node, sides []*relation, types []vector.Type) (plan.Source, error) {
	sources, err := b.conformAll(at, sides, types)
	if err != nil {
		return plan.Source{}, err
	}
	if len(sources) == 1 {
		return sources[0], nil
	}
	union := newUnion(sources)
	return plan.Source{Node: union, Reads: slices.Clone(union.Output)}, nil
}

// readsWorkTable returns a recursion around node whose rows node reads, or nil.
func readsWorkTable(node plan.Node) (table *plan.WorkTable) {
	var own []*plan.WorkTable
	plan.WalkNodes(node, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Recursive:
			own = append(own, node.Table)
		case *plan.WorkScan:
			if !slices.Contains(own, node.Table) {
				table = node.Table
			}
		}
	})
	return table
}
