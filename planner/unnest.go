package planner

// Unnesting takes the correlation out of a subquery, so that it can be joined instead of repeated:
//
//	(SELECT count(*) + o.x FROM t WHERE t.k = o.k)
//
//	rows    SELECT k, count(*) AS n FROM t GROUP BY k
//	on      k = o.k
//	value   (n, or the count of no rows where nothing matches) + o.x
//
// Projections and filters at the top are peeled off, to be computed after the join. Below them,
// correlated conditions are lifted through filters, projections, joins and, if they are equalities,
// aggregates. The subquery's own nodes are never changed, so a failed attempt costs nothing.

import (
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/planner/plan"
)

// unnested is a subquery whose rows read no parameter. The expressions read both.
type unnested struct {
	rows   plan.Node
	on     []plan.Expr
	values []plan.Expr
	// total is the aggregate without keys, if there is one, that rows now holds for each key. It has a
	// row even where nothing matches, which counts if having is true.
	total  *plan.Aggregate
	having []plan.Expr
}

// maxPeeled bounds how many projections are substituted into one another.
const maxPeeled = 4

// unnest returns values over the rows of node, with the correlation to params taken out.
func unnest(node plan.Node, values []plan.Expr, params plan.ColumnSet) (*unnested, bool) {
	if isVolatilePlan(node) {
		return nil, false
	}
	u := &unnested{values: slices.Clone(values)}
	for peeled := 0; ; {
		switch top := node.(type) {
		case *plan.Sort:
			node = top.Input
			continue
		case *plan.Filter:
			node, u.having = top.Input, append(plan.Conjuncts(top.Condition), u.having...)
			continue
		case *plan.Project:
			if !slices.Equal(top.Exprs, plan.Exprs(top.Output)) {
				peeled++
			}
			if peeled <= maxPeeled && correlated(top, params) {
				u.substitute(replacements(top.Output, top.Exprs))
				node = top.Input
				continue
			}
		case *plan.Aggregate:
			if len(top.Keys) == 0 && correlated(top, params) {
				u.total = top
			}
		}
		break
	}
	var ok bool
	if u.rows, u.on, ok = (lifting{params, u.total}).lift(node); ok && u.total == nil {
		u.on, u.having = append(u.on, u.having...), nil
	}
	return u, ok
}

func (u *unnested) substitute(with map[*plan.Column]plan.Expr) {
	for _, list := range [][]plan.Expr{u.on, u.having, u.values} {
		for i, e := range list {
			list[i] = plan.Substitute(e, with)
		}
	}
}

func correlated(node plan.Node, params plan.ColumnSet) (found bool) {
	eachExpr(node, func(e plan.Expr) { found = found || params.Meets(e) })
	return found
}

// pair joins the subquery to left by an inner, left or single join, and returns its values there.
func (u *unnested) pair(kind plan.JoinKind, left plan.Node, pos sqlerr.Pos) (plan.Node, []plan.Expr) {
	if u.total == nil && kind == plan.InnerJoin {
		return newJoin(kind, left, u.rows, plan.And(u.on...)), u.values
	}
	own, marked := plan.SetOf(u.rows.Columns()), passThrough(u.rows)
	present := plan.Expr(define(marked, "matched", boolean(true)))
	join := newJoin(kind, left, marked, plan.And(u.on...))
	join.Pos = pos
	if u.total != nil {
		join.Kind = plan.SingleJoin
		u.defaultTotals(present, pos)
		if present = plan.And(u.having...); present == nil || kind == plan.InnerJoin {
			return filtered(join, u.having), u.values
		}
	}
	for i, value := range u.values {
		if column, ok := value.(*plan.Column); !ok || !own[column] || u.total != nil {
			u.values[i] = &plan.Case{Branches: []plan.Branch{{When: present, Then: value}}, Else: null(value.ResultType())}
		}
	}
	return join, u.values
}

// defaultTotals gives each aggregate its value for no rows wherever matched is not true.
func (u *unnested) defaultTotals(matched plan.Expr, pos sqlerr.Pos) {
	with := map[*plan.Column]plan.Expr{}
	for _, call := range u.total.Calls {
		output, none := call.Output, new(plan.Values)
		call.Output, call.Filter = &plan.Column{Name: output.Name, Type: output.Type}, nil
		call.Args, call.Order = copyColumns(call.Args), copyColumns(call.Order)
		none.Output = slices.Concat(call.Args, call.Order)
		empty := &plan.Subplan{Plan: &plan.Aggregate{Input: none, Calls: []plan.AggregateCall{call}}, Value: call.Output, Pos: pos}
		with[output] = &plan.Case{Branches: []plan.Branch{{When: matched, Then: output}}, Else: &plan.Subquery{Subplan: empty}}
	}
	on := u.on
	u.on = nil
	u.substitute(with)
	u.on = on
}

type lifting struct {
	params plan.ColumnSet
	total  *plan.Aggregate
}

// lift returns a copy of node without the conditions that read parameters, and those conditions. The
// copy also gives the columns that they read.
func (l lifting) lift(node plan.Node) (_ plan.Node, lifted []plan.Expr, ok bool) {
	if !correlated(node, l.params) {
		return node, nil, true
	}
	if join, ok := node.(*plan.Join); ok {
		return l.liftJoin(join)
	}
	if len(node.Inputs()) != 1 {
		return nil, nil, false
	}
	input, lifted, ok := l.lift(*node.Inputs()[0])
	if !ok {
		return nil, nil, false
	}
	switch node := node.(type) {
	case *plan.Filter:
		own, rest := l.split(node.Condition)
		return filtered(input, rest), append(lifted, own...), true
	case *plan.Project:
		added := missingColumns(lifted, input, node.Output)
		project := &plan.Project{Input: input, Output: slices.Concat(node.Output, added), Exprs: slices.Concat(node.Exprs, plan.Exprs(added))}
		return project, lifted, !slices.ContainsFunc(node.Exprs, l.params.Meets)
	case *plan.Aggregate:
		if len(node.Keys) > 0 || node == l.total {
			return l.liftAggregate(node, input, lifted)
		}
	}
	return nil, nil, false
}

func (l lifting) split(condition plan.Expr) (correlated, rest []plan.Expr) {
	for _, part := range conjunctsOf(condition) {
		if l.params.Meets(part) {
			correlated = append(correlated, part)
		} else {
			rest = append(rest, part)
		}
	}
	return correlated, rest
}

// missingColumns returns the columns of input that conditions read and that are not in output.
func missingColumns(conditions []plan.Expr, input plan.Node, output []*plan.Column) []*plan.Column {
	read := plan.ColumnSet{}
	for _, condition := range conditions {
		read.Add(condition)
	}
	for _, column := range output {
		delete(read, column)
	}
	return read.Keep(input.Columns())
}

func (l lifting) liftJoin(join *plan.Join) (plan.Node, []plan.Expr, bool) {
	left, fromLeft, leftOK := l.lift(join.Left)
	right, fromRight, rightOK := l.lift(join.Right)
	own, rest := l.split(join.Condition)
	if !leftOK || !rightOK || join.Kind.PadsLeft() || join.Kind != plan.InnerJoin && len(fromRight)+len(own) > 0 {
		return nil, nil, false
	}
	lifted := newJoin(join.Kind, left, right, plan.And(rest...))
	lifted.Keys, lifted.Pos = slices.Clone(join.Keys), join.Pos
	return lifted, slices.Concat(fromLeft, fromRight, own), true
}

// liftAggregate groups also by the inner side of each equality.
func (l lifting) liftAggregate(node *plan.Aggregate, input plan.Node, conditions []plan.Expr) (plan.Node, []plan.Expr, bool) {
	inner, project := plan.SetOf(input.Columns()), passThrough(input)
	grouped := &plan.Aggregate{Input: project, Keys: slices.Clone(node.Keys), Calls: slices.Clone(node.Calls)}
	for i, condition := range conditions {
		if !inner.Meets(condition) {
			continue
		}
		key, ok := joinKey(condition, l.params, inner)
		if !ok {
			return nil, nil, false
		}
		column, isColumn := key.Right.(*plan.Column)
		if !isColumn {
			column = define(project, "key", key.Right)
		}
		grouped.Keys = distinctColumns(append(grouped.Keys, column))
		call := condition.(*plan.Call)
		conditions[i] = &plan.Call{Function: call.Function, Args: []plan.Expr{key.Left, column}, Pos: call.Pos}
	}
	return grouped, conditions, true
}
