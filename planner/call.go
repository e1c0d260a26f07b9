package planner

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

func (b *binder) bindCall(s *scope, call *ast.Call) (plan.Expr, error) {
	name := strings.ToLower(call.Name)
	if call.Over != nil {
		return b.bindWindowCall(s, call, name)
	}
	if f := b.aggregateNamed(name); f != nil {
		return b.bindAggregate(s, call, name, f)
	}
	if b.scalarNamed(name) == nil {
		if name == "grouping" || name == "grouping_id" {
			return b.bindGroupingCall(s, call, name)
		}
		if name == "monotonically_increasing_id" {
			return b.bindRowID(s, call)
		}
		if call.IsTimeWindow() {
			return b.bindTimeWindow(s, call)
		}
		if isGenerator(name) {
			return nil, misplacedGenerator(call)
		}
		if analytic.Lookup(name) != nil {
			return nil, errorAt(call, sqlerr.Query, "%s is a window function and needs OVER", name).
				WithHint("write %s(...) OVER (ORDER BY ...)", name)
		}
		return nil, b.unknownFunction(call, name)
	}
	if err := refuseModifiers(call, 0); err != nil {
		return nil, err
	}
	args, err := b.bindArgs(s, call.Args)
	if err != nil {
		return nil, err
	}
	return b.callNamed(call, name, args)
}

func (b *binder) scalarNamed(name string) *function.Scalar {
	if f := b.Scalars[name]; f != nil {
		return f
	}
	return function.Lookup(name)
}

func (b *binder) aggregateNamed(name string) *aggregate.Function {
	if f := b.Aggregates[name]; f != nil || b.Scalars[name] != nil {
		return f
	}
	return aggregate.Lookup(name)
}

func (b *binder) unknownFunction(call *ast.Call, name string) error {
	if err := function.Refusal(name); err != nil {
		return sqlerr.Place(err, call.Pos())
	}
	var names []string
	for _, doc := range Functions() {
		names = append(append(names, doc.Name), doc.Aliases...)
	}
	for _, f := range analytic.All() {
		names = append(append(names, f.Name), f.Aliases...)
	}
	for _, f := range aggregate.All() {
		names = append(append(names, f.Name), f.Aliases...)
	}
	names = slices.Concat(names, function.Names(), slices.Sorted(maps.Keys(b.Scalars)), slices.Sorted(maps.Keys(b.Aggregates)))
	return errorAt(call, sqlerr.Name, "unknown function %q", call.Name).Suggest(name, names)
}

// modifiers is a set of the things that a call may say besides its arguments.
type modifiers uint8

const (
	takesOptions modifiers = 1 << iota
	takesDistinct
	takesOrder
	takesFilter
	takesNulls
	takesFrom
	takesOver
)

func refuseModifiers(call *ast.Call, allowed modifiers) error {
	said := [...]bool{
		len(call.Options) > 0, call.Distinct, len(call.OrderBy) > 0, call.Filter != nil,
		call.Nulls != ast.NullsUnstated, call.From != ast.FromUnstated, call.Over != nil,
	}
	names := [...]string{"named arguments", "DISTINCT", "ORDER BY", "FILTER", "IGNORE NULLS or RESPECT NULLS", "FROM FIRST or FROM LAST", "OVER"}
	for i, name := range names {
		if said[i] && allowed&(1<<i) == 0 {
			return errorAt(call, sqlerr.Query, "%s does not take %s", call.Name, name)
		}
	}
	return nil
}

func checkArity(call *ast.Call, signature string, count, least, most int) error {
	declared := function.Scalar{Doc: function.Doc{Signature: signature}, MinArgs: least, MaxArgs: most}
	return sqlerr.Place(declared.CheckCount(strings.ToLower(call.Name), count), call.Pos())
}

func (b *binder) bindArgs(s *scope, args []ast.Expr) (list []named, err error) {
	list = make([]named, 0, len(args))
	for _, arg := range args {
		if list, err = b.appendNamed(list, s, ast.Item{Expr: arg}); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// call applies a scalar function or an operator to bound arguments.
func (b *binder) call(at ast.Node, name string, args ...plan.Expr) (plan.Expr, error) {
	list := make([]named, len(args))
	for i, arg := range args {
		list[i].expr = arg
	}
	return b.apply(at, name, function.Lookup(name), list)
}

// callNamed is call for a name that the statement spells, which may be that of a user's function.
func (b *binder) callNamed(at ast.Node, name string, args []named) (plan.Expr, error) {
	return b.apply(at, name, b.scalarNamed(name), args)
}

func (b *binder) apply(at ast.Node, name string, f *function.Scalar, args []named) (plan.Expr, error) {
	if f == nil {
		return nil, errorAt(at, sqlerr.Name, "unknown function %q", name)
	}
	if f.Bind == nil {
		if err := f.CheckCount(name, len(args)); err != nil {
			return nil, sqlerr.Place(err, at.Pos())
		}
		return b.lazyCall(at, f.Name, exprsOf(args))
	}
	bound, err := f.Resolve(b.describeCall(name, args))
	if err != nil {
		return nil, sqlerr.Place(err, at.Pos())
	}
	// Aliases and subqueries can double the size of a type at every step.
	if typeSize(bound.Result, maxTypeSize) > maxTypeSize {
		return nil, errorAt(at, sqlerr.Limit, "the type of this value has more than %d fields in all", maxTypeSize)
	}
	operands, err := b.castArgs(at, args, bound.Params)
	return &plan.Call{Function: bound, Args: operands, Pos: b.pos(at)}, err
}

// typeSize counts the fields of t at every depth, and stops once they are more than most.
func typeSize(t vector.Type, most int) (size int) {
	for _, f := range t.Fields() {
		if size += 1 + typeSize(f.Type, most-size-1); size > most {
			break
		}
	}
	return size
}

func exprsOf(list []named) []plan.Expr {
	exprs := make([]plan.Expr, len(list))
	for i, item := range list {
		exprs[i] = item.expr
	}
	return exprs
}

func (b *binder) castArgs(at ast.Node, args []named, params []vector.Type) (_ []plan.Expr, err error) {
	exprs := make([]plan.Expr, len(params))
	for i, param := range params {
		if exprs[i], err = b.cast(at, args[i].expr, param); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// describeCall tells a function what is known of its arguments. An operator is told only of plain
// literals, since in Spark 1.0 / 3 and 1.0 / (1 + 2) have different scales.
func (b *binder) describeCall(name string, args []named) function.Call {
	call := function.Call{Name: name, Args: make([]function.Arg, len(args)), Now: b.now, ParseType: parseType}
	operator := name != "[]" && !unicode.IsLetter(rune(name[0]))
	for i, arg := range args {
		described, e := &call.Args[i], arg.expr
		described.Type, described.Name = e.ResultType(), arg.name
		if constant, ok := e.(*plan.Constant); ok {
			described.Literal = &constant.Value
			continue
		}
		if operator || !plan.IsFixed(e) || containsA[*plan.Subquery](e) || containsA[*plan.It](e) {
			continue
		}
		if value, ok := b.literal(e); ok {
			described.Literal = new(value)
		} else {
			described.Parameter = func() (vector.Value, error) { return b.evaluate(e) }
		}
	}
	return call
}

// field reads a field of a struct by its name.
func (b *binder) field(at ast.Node, x plan.Expr, name string) (plan.Expr, error) {
	return b.call(at, ".", x, &plan.Constant{Value: vector.StringValue(name)})
}

// fieldAt reads a field of a struct by its place.
func (b *binder) fieldAt(at ast.Node, x plan.Expr, index int) plan.Expr {
	fields := x.ResultType().Fields()
	if len(fields) < wideRelation {
		// Where the name is not ambiguous, this is Equal to what x.name gives, as GROUP BY needs.
		if e, err := b.field(at, x, fields[index].Name); err == nil {
			return e
		}
	}
	return &plan.Call{Function: function.Field(x.ResultType(), index), Args: []plan.Expr{x}, Pos: b.pos(at)}
}
