package planner

import (
	"fmt"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// bindQuery binds a query. None of its fields is hidden or has a table.
func (b *binder) bindQuery(q *ast.Query, e env) (*relation, error) {
	if err := b.grow(q, 1, 0); err != nil {
		return nil, err
	}
	e, err := b.bindWith(q, e)
	if err != nil {
		return nil, err
	}
	result, err := b.bindOrdered(q.Body, q.OrderBy, e)
	if err != nil || q.Limit == nil && q.Offset == nil {
		return result, err
	}
	limit := &plan.Limit{Input: result.node, Pos: b.pos(q)}
	if limit.Count, err = b.bindCount(q.Limit, e, "LIMIT"); err != nil {
		return nil, err
	}
	if limit.Offset, err = b.bindCount(q.Offset, e, "OFFSET"); err != nil {
		return nil, err
	}
	if q.Limit != nil {
		limit.Pos = b.pos(q.Limit)
	}
	return &relation{node: limit, fields: result.fields}, nil
}

// bindBody binds a query without its ORDER BY and LIMIT.
func (b *binder) bindBody(body ast.Body, e env) (*relation, error) {
	return b.bindOrdered(body, nil, e)
}

func (b *binder) bindOrdered(body ast.Body, order []ast.OrderItem, e env) (result *relation, err error) {
	switch body := body.(type) {
	case *ast.Select:
		if body.From == nil {
			return b.bindSelect(body, oneRow(), order, e)
		}
		from, err := b.bindFrom(body.From, e)
		if err != nil {
			return nil, err
		}
		return b.bindSelect(body, from, order, e)
	case *ast.Query:
		if body.With == nil && body.OrderBy == nil && body.Limit == nil && body.Offset == nil {
			return b.bindOrdered(body.Body, order, e)
		}
		result, err = b.bindQuery(body, e)
	case *ast.SetOp:
		result, err = b.bindSetOp(body, e)
	case *ast.Values:
		result, err = b.bindValues(body, e)
	}
	if err != nil || len(order) == 0 {
		return result, err
	}
	at := ast.At(body.Pos())
	return b.bindSelect(&ast.Select{At: at, Items: []ast.Item{{Expr: &ast.Star{At: at}}}}, result, order, e)
}

// bindCount binds the operand of LIMIT or OFFSET, which may be nil.
func (b *binder) bindCount(count ast.Expr, e env, clause string) (plan.Expr, error) {
	if count == nil {
		return nil, nil
	}
	bound, err := b.bindExpr(scopeOver(nil, env{ctes: e.ctes}, clause), count)
	if err != nil {
		return nil, err
	}
	if t := bound.ResultType(); !t.IsInteger() {
		return nil, errorAt(count, sqlerr.Type, "%s needs an integer, not %s", clause, t)
	}
	if value, ok := b.literal(bound); ok && (value.Null || value.Word < 0) {
		return nil, errorAt(count, sqlerr.Query, "%s must not be negative or NULL", clause)
	}
	return b.cast(count, bound, vector.BigInt.Type())
}

// bindRows binds the cells of VALUES, of which each row must have width.
func (b *binder) bindRows(values *ast.Values, width int, bind func(cell ast.Expr, column int) (plan.Expr, error)) ([][]plan.Expr, error) {
	rows := make([][]plan.Expr, len(values.Rows))
	cells := make([]plan.Expr, 0, min(width*len(rows), maxParts))
	for r, row := range values.Rows {
		if len(row) != width {
			var at ast.Node = values
			if len(row) > 0 {
				at = row[0]
			}
			return nil, errorAt(at, sqlerr.Query, "row %d of VALUES has %d values for %d columns", r+1, len(row), width)
		}
		for c, cell := range row {
			bound, err := bind(cell, c)
			if err != nil {
				return nil, err
			}
			cells = append(cells, bound)
		}
		rows[r] = cells[len(cells)-width : len(cells) : len(cells)]
	}
	return rows, nil
}

func (b *binder) bindValues(values *ast.Values, e env) (*relation, error) {
	s := scopeOver(nil, e, "VALUES")
	node := &plan.Values{Output: make([]*plan.Column, len(values.Rows[0]))}
	var err error
	node.Rows, err = b.bindRows(values, len(node.Output), func(cell ast.Expr, _ int) (plan.Expr, error) { return b.bindExpr(s, cell) })
	if err != nil {
		return nil, err
	}
	for c := range node.Output {
		common := node.Rows[0][c].ResultType()
		for r, row := range node.Rows {
			if t := row[c].ResultType(); !t.Equal(common) {
				if common, err = function.CommonType(common, t); err != nil {
					return nil, sqlerr.Place(err, values.Rows[r][c].Pos())
				}
			}
		}
		for r, row := range node.Rows {
			if row[c], err = b.cast(values.Rows[r][c], row[c], common); err != nil {
				return nil, err
			}
		}
		node.Output[c] = &plan.Column{Name: fmt.Sprintf("col%d", c+1), Type: common}
	}
	return relationOf(node), nil
}
