package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// subqueryUse is a subquery in the text, and the rows over which it stands.
type subqueryUse struct {
	text ast.Expr
	from *relation
}

// bindSubquery binds *ast.Subquery, *ast.Exists, *ast.Quantified and *ast.In with a query. An item
// of the select list that GROUP BY names is bound twice, and must give equal expressions.
func (b *binder) bindSubquery(s *scope, e ast.Expr) (bound plan.Expr, err error) {
	if b.catalog == nil {
		return nil, errorAt(e, sqlerr.Query, "a constant cannot hold a subquery")
	}
	use := subqueryUse{e, s.from}
	if bound = b.subqueries[use]; bound != nil {
		return bound, nil
	}
	switch e := e.(type) {
	case *ast.Subquery:
		bound, err = b.bindScalarSubquery(s, e)
	case *ast.Exists:
		var rows *relation
		if rows, err = b.bindQuery(e.Query, s.inner()); err == nil {
			bound, err = b.subquery(e, plan.ExistsSubquery, rows.node, nil)
		}
	case *ast.In:
		if bound, err = b.bindAny(s, e, e.X, "=", e.Query); err == nil && e.Not {
			bound, err = b.call(e, "not", bound)
		}
	case *ast.Quantified:
		if !e.All {
			bound, err = b.bindAny(s, e, e.X, e.Op.String(), e.Query)
		} else if bound, err = b.bindAny(s, e, e.X, negated[e.Op.String()], e.Query); err == nil {
			bound, err = b.call(e, "not", bound)
		}
	}
	if err != nil {
		return nil, err
	}
	if b.subqueries == nil {
		b.subqueries = map[subqueryUse]plan.Expr{}
	}
	b.subqueries[use] = bound
	return bound, nil
}

var negated = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

func (b *binder) bindScalarSubquery(s *scope, e *ast.Subquery) (plan.Expr, error) {
	rows, err := b.bindQuery(e.Query, s.inner())
	if err != nil {
		return nil, err
	}
	if len(rows.fields) != 1 {
		return nil, errorAt(e, sqlerr.Query, "a subquery that is used as a value must have one column, not %d", len(rows.fields))
	}
	return b.subquery(e, plan.ScalarSubquery, rows.node, rows.fields[0].column)
}

// subquery returns the subquery of a value, which may be nil, over the rows of node. Each column
// that these do not define becomes a parameter.
func (b *binder) subquery(at ast.Node, kind plan.SubqueryKind, node plan.Node, value plan.Expr) (*plan.Subquery, error) {
	if table := readsWorkTable(node); table != nil {
		return nil, errorAt(at, sqlerr.Unsupported, "a recursive query cannot read %s inside a subquery", ast.QuoteName(table.Name)).WithHint("join to it instead")
	}
	sub := &plan.Subplan{Kind: kind, Plan: node, Pos: b.pos(at)}
	if column, ok := value.(*plan.Column); ok {
		sub.Value = column
	} else if value != nil {
		project := &plan.Project{Input: node}
		sub.Plan, sub.Value = project, define(project, "value", value)
	}
	sub.Params, sub.Volatile = freeColumns(sub.Plan), isVolatilePlan(sub.Plan)
	b.repeats = b.repeats || len(sub.Params) > 0
	return &plan.Subquery{Subplan: sub, Args: plan.Exprs(sub.Params)}, nil
}

// bindAny binds x operator ANY (query).
func (b *binder) bindAny(s *scope, at, x ast.Expr, operator string, query *ast.Query) (plan.Expr, error) {
	if negated[operator] == "" {
		return nil, errorAt(at, sqlerr.Unsupported, "ANY and ALL take only =, <>, <, <=, > and >=")
	}
	rows, err := b.bindQuery(query, s.inner())
	if err != nil {
		return nil, err
	}
	written := []ast.Expr{x}
	if tuple, ok := x.(*ast.Struct); ok && len(rows.fields) > 1 && operator == "=" {
		written = nil
		for _, item := range tuple.Fields {
			written = append(written, item.Expr)
		}
	}
	if len(written) != len(rows.fields) {
		return nil, errorAt(query, sqlerr.Query, "the subquery has %d columns, but is compared with %d", len(rows.fields), len(written))
	}
	operands, err := b.bindExprs(s, written)
	if err != nil {
		return nil, err
	}
	// The plan reads each operand as a parameter.
	params, tests := make([]*plan.Column, len(operands)), make([]plan.Expr, len(operands))
	values := plan.Exprs(rows.columns())
	for i := range operands {
		common, err := function.ComparisonType(operands[i].ResultType(), values[i].ResultType())
		if err != nil {
			return nil, sqlerr.Place(err, at.Pos())
		}
		if operands[i], err = b.cast(written[i], operands[i], common); err != nil {
			return nil, err
		}
		if values[i], err = b.cast(query, values[i], common); err != nil {
			return nil, err
		}
		params[i] = &plan.Column{Name: "operand", Type: common}
		if tests[i], err = b.call(at, operator, params[i], values[i]); err != nil {
			return nil, err
		}
	}
	var sub *plan.Subquery
	switch simple := len(operands) == 1 && len(freeColumns(rows.node)) == 0; {
	case simple && operator == "=":
		if sub, err = b.subquery(at, plan.InSubquery, rows.node, values[0]); err == nil {
			sub.Args = operands
		}
		return sub, err
	case simple:
		sub, err = b.compareWithExtremes(at, params[0], operator, rows.node, values[0])
	default:
		sub, err = b.subquery(at, plan.AnySubquery, rows.node, plan.And(tests...))
	}
	if err != nil {
		return nil, err
	}
	return plan.Substitute(sub, replacements(params, operands)), nil
}

// compareWithExtremes returns operand operator ANY (values), for any operator but =. Only the least
// value, the greatest and whether one is null can matter, and those are found once.
func (b *binder) compareWithExtremes(at ast.Node, operand *plan.Column, operator string, node plan.Node, value plan.Expr) (*plan.Subquery, error) {
	isNull, err := b.call(at, "isnull", value)
	if err != nil {
		return nil, err
	}
	project := &plan.Project{Input: node}
	define(project, "value", value)
	define(project, "is_null", isNull)
	of := func(name string, i int) ast.Expr {
		return &ast.Call{At: ast.At(at.Pos()), Name: name, Args: []ast.Expr{ordinalRef(at, i)}}
	}
	summary, err := b.selectByOrdinal(at, relationOf(project), []ast.Expr{of("min", 0), of("max", 0), of("max", 1)})
	if err != nil {
		return nil, err
	}
	columns := summary.columns()
	hasNull := columns[2] // itself null if there are no rows
	isEmpty, err := b.call(at, "isnull", hasNull)
	if err != nil {
		return nil, err
	}
	some := &plan.Logical{Or: true, Args: []plan.Expr{nil, nil, nullWhen(hasNull, boolean(false))}}
	for i, extreme := range columns[:2] {
		if some.Args[i], err = b.call(at, operator, operand, extreme); err != nil {
			return nil, err
		}
	}
	return b.subquery(at, plan.ScalarSubquery, summary.node, &plan.Case{Branches: []plan.Branch{{When: isEmpty, Then: boolean(false)}}, Else: some})
}

func boolean(value bool) plan.Expr { return &plan.Constant{Value: vector.BoolValue(value)} }

// eachExpr calls visit for the expressions of a node and of all nodes below it.
func eachExpr(node plan.Node, visit func(plan.Expr)) {
	plan.WalkNodes(node, func(node plan.Node) {
		node.MapExprs(func(e plan.Expr) plan.Expr {
			visit(e)
			return e
		})
	})
}

// freeColumns returns the columns that a plan reads and does not define, in a fixed order.
func freeColumns(root plan.Node) (free []*plan.Column) {
	known := plan.ColumnSet{}
	plan.WalkNodes(root, func(node plan.Node) {
		for _, column := range node.Columns() {
			known[column] = true
		}
	})
	eachExpr(root, func(e plan.Expr) {
		plan.Reads(e, func(column *plan.Column) bool {
			if !known[column] {
				known[column], free = true, append(free, column)
			}
			return false
		})
	})
	return slices.Clip(free)
}

func isVolatilePlan(node plan.Node) (volatile bool) {
	eachExpr(node, func(e plan.Expr) { volatile = volatile || plan.IsVolatile(e) })
	return volatile
}
