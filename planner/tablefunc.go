package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

func (b *binder) bindTableFunc(from *ast.TableFunc, e env) (*relation, error) {
	call, name := from.Call, strings.ToLower(from.Call.Name)
	readers := b.catalog.Readers()
	if slices.Contains(readers, name) {
		return b.bindReader(from, name, e)
	}
	if name == "range" || name == "generate_series" {
		return b.bindRange(call, name, e)
	}
	if isGenerator(name) {
		return b.bindGeneratorTable(from, e)
	}
	return nil, errorAt(call, sqlerr.Name, "unknown table function %q", call.Name).
		Suggest(name, append([]string{"range", "generate_series", "explode"}, readers...))
}

func (b *binder) bindReader(from *ast.TableFunc, reader string, e env) (*relation, error) {
	call := from.Call
	if err := refuseModifiers(call, takesOptions); err != nil {
		return nil, err
	}
	if len(call.Args) != 1 {
		return nil, errorAt(call, sqlerr.Type, "%s takes one path, and then options such as header => false", reader)
	}
	path, err := b.constant(call.Args[0], e, "a path")
	if err != nil {
		return nil, err
	}
	if path.Type.Kind != vector.String || path.Null {
		return nil, errorAt(call.Args[0], sqlerr.Type, "the path of %s must be text", reader)
	}
	options := map[string]vector.Value{}
	for _, option := range call.Options {
		key := strings.ToLower(option.Name.Name)
		if _, twice := options[key]; twice {
			return nil, errorAt(option.Name, sqlerr.Query, "option %s is given twice", key)
		}
		if options[key], err = b.constant(option.Value, e, "an option"); err != nil {
			return nil, err
		}
	}
	return b.bindFile(reader, path.Text, options, from.Alias)
}

// bindRange binds range([start,] end [, step [, slices]]), and generate_series, which includes its end.
func (b *binder) bindRange(call *ast.Call, name string, e env) (*relation, error) {
	if err := refuseModifiers(call, 0); err != nil {
		return nil, err
	}
	most, column := 4, "id"
	if name == "generate_series" {
		most, column = 3, name
	}
	if err := checkArity(call, name+"([start,] end [, step])", len(call.Args), 1, most); err != nil {
		return nil, err
	}
	args, err := b.bindExprs(scopeOver(nil, e, name), call.Args)
	if err != nil {
		return nil, err
	}
	if args[0].ResultType().IsTemporal() && len(args) > 1 {
		return b.bindTimeRange(call, name, args)
	}
	for i, arg := range args {
		if t := arg.ResultType(); !t.IsNumeric() && t.Kind != vector.String {
			return nil, errorAt(call.Args[i], sqlerr.Type, "%s needs integers, not %s", name, t)
		}
		if args[i], err = b.cast(call.Args[i], arg, vector.BigInt.Type()); err != nil {
			return nil, err
		}
	}
	if len(args) == 1 {
		args = slices.Insert(args, 0, plan.Expr(bigint(0)))
	}
	args = append(args, bigint(1))
	node := &plan.Range{Output: &plan.Column{Name: column, Type: vector.BigInt.Type()}, Start: args[0], End: args[1], Step: args[2], Pos: b.pos(call)}
	if name == "generate_series" {
		down, err := b.call(call, "<", node.Step, bigint(0))
		if err != nil {
			return nil, err
		}
		beyond := &plan.Case{Branches: []plan.Branch{{When: down, Then: bigint(-1)}}, Else: bigint(1)}
		if node.End, err = b.call(call, "+", node.End, beyond); err != nil {
			return nil, err
		}
	}
	return relationOf(node), nil
}

// bindTimeRange binds a series of dates or timestamps as the elements of a sequence.
func (b *binder) bindTimeRange(call *ast.Call, name string, args []plan.Expr) (*relation, error) {
	series, err := b.call(call, "sequence", args...)
	if err != nil {
		return nil, err
	}
	node := explodeAll(oneRow().node, series, name)
	result := &relation{node: node, fields: []field{{name: name, column: node.Element}}}
	if name == "generate_series" {
		return result, nil
	}
	beforeEnd, err := b.call(call, "<>", node.Element, args[1])
	result.node = &plan.Filter{Input: node, Condition: beforeEnd}
	return result, err
}
