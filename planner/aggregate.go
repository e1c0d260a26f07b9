package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// aggregateCall is a bound aggregate, with or without OVER.
type aggregateCall struct {
	function, plain *aggregate.Bound
	args, order     []plan.Expr
	filter          plan.Expr
}

func (b *binder) bindAggregate(s *scope, call *ast.Call, name string, f *aggregate.Function) (plan.Expr, error) {
	if s.outer != nil && readsOnlyOuter(s, call) {
		e, err := b.bindAggregate(s.outer, call, name, f)
		if err == nil {
			s.noteOuter(e)
		}
		return e, err
	}
	if !s.aggregates {
		return nil, misplacedAggregate(s, call, name)
	}
	inside := s.in("the arguments of an aggregate")
	inside.aggregates, inside.windows, inside.aliases = false, false, inputAliases
	bound, err := b.bindAggregateCall(inside, call, name, f)
	if err != nil {
		return nil, err
	}
	g, before := s.block.grouping, s.block.before
	planned := plan.AggregateCall{
		Output:   &plan.Column{Name: name, Type: bound.function.Result},
		Function: bound.function, Plain: bound.plain,
		Args: before.columns(bound.args), Order: before.columns(bound.order), Pos: b.pos(call),
	}
	conditions := slices.DeleteFunc([]plan.Expr{g.only, bound.filter}, func(e plan.Expr) bool { return e == nil })
	if len(conditions) > 0 {
		planned.Filter = before.column(plan.And(conditions...))
	}
	return g.add(planned), nil
}

// readsOnlyOuter reports whether a call names columns, and all of them outside s. Such an aggregate
// belongs to an enclosing query, as in HAVING EXISTS (... WHERE x > max(t.y)).
func readsOnlyOuter(s *scope, call *ast.Call) bool {
	outer := false
	local := hasPart(call, func(node ast.Node) bool {
		name, ok := node.(*ast.Name)
		if !ok {
			_, star := node.(*ast.Star)
			_, subquery := node.(*ast.Query)
			return star || subquery
		}
		for level := s; level != nil; level = level.outer {
			if found, _, _ := level.from.resolve(name); found != nil || level.aggregates && level.block.hasAlias(name.Parts[0]) {
				outer = true
				return level == s
			}
		}
		return false
	})
	return outer && !local
}

func misplacedAggregate(s *scope, call *ast.Call, name string) error {
	err := errorAt(call, sqlerr.Query, "the aggregate %s cannot stand in %s", name, s.clause)
	switch {
	case s.clause == "WHERE":
		return err.WithHint("filter groups with HAVING")
	case s.block != nil && s.block.grouping == nil:
		return err.WithHint("it reads only the columns of a query that has no groups")
	}
	return err
}

// bindAggregateCall binds a call whose arguments stand in s.
func (b *binder) bindAggregateCall(s *scope, call *ast.Call, name string, f *aggregate.Function) (bound aggregateCall, err error) {
	allowed := takesDistinct | takesOrder | takesFilter | takesOver
	if takesNullTreatment(f.Name) {
		allowed |= takesNulls
	}
	if err := refuseModifiers(call, allowed); err != nil {
		return bound, err
	}
	var args []named
	if !countsRows(call) {
		if name == "count" && len(call.Args) == 0 {
			return bound, errorAt(call, sqlerr.Type, "count needs an argument").WithHint("write count(*)")
		}
		if args, err = b.bindArgValues(s, call.Args); err != nil {
			return bound, err
		}
	}
	if err := checkArity(call, f.Signature, len(args), f.MinArgs, f.MaxArgs); err != nil {
		return bound, err
	}
	described := aggregate.Call{
		Call: b.describeCall(name, args), Distinct: call.Distinct,
		IgnoreNulls: call.Nulls == ast.IgnoreNulls, WithinGroup: call.WithinGroup,
	}
	if bound.order, described.Order, err = b.bindKeys(s, call.OrderBy); err != nil {
		return bound, err
	}
	for i, key := range bound.order {
		if call.Distinct && !slices.ContainsFunc(args, func(arg named) bool { return plan.Equal(arg.expr, key) }) {
			return bound, errorAt(call.OrderBy[i].Expr, sqlerr.Query, "with DISTINCT, %s can be ordered only by its arguments", name)
		}
	}
	if bound.filter, err = b.bindCondition(s.in("FILTER"), call.Filter); err != nil {
		return bound, err
	}
	if bound.function, err = f.Bind(described); err != nil {
		return bound, sqlerr.Place(err, call.Pos())
	}
	if call.Distinct && call.Over == nil {
		described.Distinct = false
		if bound.plain, err = f.Bind(described); err != nil {
			return bound, sqlerr.Place(err, call.Pos())
		}
	}
	bound.args, err = b.castArgs(call, args, bound.function.Params)
	return bound, err
}

// takesNullTreatment reports whether IGNORE NULLS has a meaning for an aggregate.
func takesNullTreatment(name string) bool {
	return slices.Contains([]string{"first", "last", "any_value", "min_by", "max_by", "collect_list", "collect_set", "array_agg"}, name)
}

// countsRows reports whether a call is count(*), or the count of a number, which is the same.
func countsRows(call *ast.Call) bool {
	if len(call.Args) == 1 {
		if literal, ok := call.Args[0].(*ast.Literal); ok && literal.Kind == ast.IntegerLit {
			return isCountStar(&ast.Call{Name: call.Name, Distinct: call.Distinct, Args: []ast.Expr{new(ast.Star)}})
		}
	}
	return isCountStar(call)
}

// bindArgValues binds arguments that are computed apart from the call, on the rows of s.
func (b *binder) bindArgValues(s *scope, written []ast.Expr) (args []named, err error) {
	args = make([]named, 0, len(written))
	for _, arg := range written {
		from := len(args)
		if args, err = b.appendNamed(args, s, ast.Item{Expr: arg}); err != nil {
			return nil, err
		}
		for i := from; i < len(args); i++ {
			if args[i].expr, err = s.grouped(arg, args[i].expr); err != nil {
				return nil, err
			}
		}
	}
	return args, nil
}

// bindKeys binds the ORDER BY of a call or of a window.
func (b *binder) bindKeys(s *scope, written []ast.OrderItem) (keys []plan.Expr, orders []aggregate.Order, err error) {
	for _, item := range written {
		key, err := b.bindValue(s, item.Expr)
		if err != nil {
			return nil, nil, err
		}
		direction := sortKey(nil, item)
		keys = append(keys, key)
		orders = append(orders, aggregate.Order{Type: key.ResultType(), Descending: direction.Descending, NullsLast: direction.NullsLast})
	}
	return keys, orders, nil
}

func sameAggregate(a, b *aggregate.Bound) bool {
	return a == b || a != nil && b != nil && a.Name == b.Name && a.Result.Equal(b.Result)
}
