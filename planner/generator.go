package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// isGenerator reports whether a function gives rows.
func isGenerator(name string) bool {
	switch strings.TrimSuffix(strings.ToLower(name), "_outer") {
	case "explode", "posexplode", "inline":
		return true
	}
	return strings.EqualFold(name, "unnest") || strings.EqualFold(name, "stack") || strings.EqualFold(name, "json_tuple")
}

func misplacedGenerator(call *ast.Call) error {
	return errorAt(call, sqlerr.Query, "%s gives rows, so it must be a whole item of the select list, a table in FROM or a LATERAL VIEW", call.Name).
		WithHint("call it in a subquery, and use its column here")
}

// explodeAll repeats the rows of input, with all their columns, for each element of an array.
func explodeAll(input plan.Node, array plan.Expr, name string) *plan.Explode {
	return &plan.Explode{
		Input: input, Array: array, Kept: slices.Clone(input.Columns()),
		Position: &plan.Column{Name: "pos", Type: vector.Int.Type()},
		Element:  &plan.Column{Name: name, Type: array.ResultType().Element()},
	}
}

// bindGenerator returns the Explode of a call and the columns of the call.
func (b *binder) bindGenerator(s *scope, input plan.Node, call *ast.Call, outer bool, names []ast.Ident) (*plan.Explode, []named, error) {
	name, outerName := strings.CutSuffix(strings.ToLower(call.Name), "_outer")
	if err := refuseModifiers(call, 0); err != nil {
		return nil, nil, err
	}
	array, err := b.generatedArray(s, call, name)
	if err != nil {
		return nil, nil, err
	}
	if name == "stack" || name == "json_tuple" {
		name = "inline"
	}
	t := array.ResultType()
	if t.Kind != vector.Array {
		return nil, nil, errorAt(call.Args[0], sqlerr.Type, "%s needs an array, not %s", call.Name, t)
	}
	explode := explodeAll(input, array, "col")
	explode.Outer = outer || outerName
	columns := []named{{"col", explode.Element}}
	switch {
	case name == "posexplode":
		columns = []named{{"pos", explode.Position}, columns[0]}
	case name == "inline" && t.Element().Kind != vector.Struct:
		return nil, nil, errorAt(call.Args[0], sqlerr.Type, "%s needs an array of structs, not %s", call.Name, t)
	case name == "inline":
		columns = nil
		for i, f := range t.Element().Fields() {
			columns = append(columns, named{f.Name, b.fieldAt(call, explode.Element, i)})
		}
	}
	if len(names) > 0 && len(names) != len(columns) {
		return nil, nil, errorAt(names[0], sqlerr.Query, "%s gives %d columns, but %d names are given", call.Name, len(columns), len(names))
	}
	for i, given := range names {
		columns[i].name = given.Name
	}
	return explode, columns, nil
}

// generatedArray returns the array whose elements are the rows of a call.
func (b *binder) generatedArray(s *scope, call *ast.Call, name string) (plan.Expr, error) {
	switch name {
	case "stack":
		rows, err := stackedRows(call)
		if err != nil {
			return nil, err
		}
		return b.bindValue(s, rows)
	case "json_tuple":
		return b.bindJSONTuple(s, call)
	}
	if err := checkArity(call, call.Name+"(array)", len(call.Args), 1, 1); err != nil {
		return nil, err
	}
	return b.bindValue(s, call.Args[0])
}

// bindJSONTuple returns an array of the one row of json_tuple(json, key, ...).
func (b *binder) bindJSONTuple(s *scope, call *ast.Call) (plan.Expr, error) {
	args, err := b.bindArgValues(s, call.Args)
	if err != nil {
		return nil, err
	}
	if err := checkArity(call, "json_tuple(json, key, ...)", len(args), 2, function.Variadic); err != nil {
		return nil, err
	}
	for _, arg := range args {
		if t := arg.expr.ResultType(); t.Kind != vector.String && t.Kind != vector.Null {
			return nil, errorAt(call, sqlerr.Type, "json_tuple needs text, not %s", t)
		}
	}
	row := &plan.Call{Function: function.JSONTuple(len(args) - 1), Pos: b.pos(call)}
	if row.Args, err = b.castArgs(call, args, row.Function.Params); err != nil {
		return nil, err
	}
	return b.call(call, "array", row)
}

// stackedRows deals the values of stack(n, x, ...) into an array of n structs, padded with NULL.
func stackedRows(call *ast.Call) (ast.Expr, error) {
	count := 0
	if len(call.Args) > 0 {
		if literal, ok := call.Args[0].(*ast.Literal); ok && literal.Kind == ast.IntegerLit {
			if value, err := literalValue(literal); err == nil && value.Type.IsInteger() {
				count = int(min(value.Word, int64(len(call.Args))))
			}
		}
	}
	if count < 1 || count >= len(call.Args) {
		return nil, errorAt(call, sqlerr.Query, "stack needs a number of rows, and at least that many values").
			WithHint("write stack(2, 'a', a, 'b', b)")
	}
	values := call.Args[1:]
	width := (len(values) + count - 1) / count
	rows := &ast.Call{At: call.At, Name: "array"}
	for r := range count {
		row := &ast.Call{At: call.At, Name: "named_struct"}
		for c := range width {
			var value ast.Expr = &ast.Literal{At: call.At, Kind: ast.NullLit}
			if i := r*width + c; i < len(values) {
				value = values[i]
			}
			row.Args = append(row.Args, &ast.Literal{At: call.At, Kind: ast.StringLit, Text: fmt.Sprint("col", c)}, value)
		}
		rows.Args = append(rows.Args, row)
	}
	return rows, nil
}

// bindGenerated returns the rows of input, each with the rows that a generator makes of it.
func (b *binder) bindGenerated(input *relation, call *ast.Call, outer bool, alias ast.Alias, e env) (*relation, error) {
	explode, columns, err := b.bindGenerator(scopeOver(input, e, call.Name), input.node, call, outer, alias.Columns)
	if err != nil {
		return nil, err
	}
	project := passThrough(explode)
	result := &relation{node: project, fields: slices.Clone(input.fields)}
	for _, column := range columns {
		result.fields = append(result.fields, field{table: alias.Name, name: column.name, column: define(project, column.name, column.expr)})
	}
	return result, b.grow(call, 1, len(result.fields))
}

func (b *binder) bindGeneratorTable(from *ast.TableFunc, e env) (*relation, error) {
	return b.bindGenerated(oneRow(), from.Call, false, ast.Alias{}, e)
}

func (b *binder) bindLateralView(view *ast.LateralView, e env) (*relation, error) {
	if !isGenerator(view.Call.Name) {
		return nil, errorAt(view.Call, sqlerr.Name, "LATERAL VIEW takes explode, posexplode, inline, stack or json_tuple, not %q", view.Call.Name)
	}
	input, err := b.bindFrom(view.Input, e)
	if err != nil {
		return nil, err
	}
	return b.bindGenerated(input, view.Call, view.Outer, view.Alias, e)
}

// expandGenerator replaces item i of the select list, if it calls a generator, by the columns of that.
func (b *binder) expandGenerator(s *scope, i int) error {
	k, written := s.block, s.block.items[i]
	call, ok := written.source.(*ast.Call)
	if !ok || written.input != nil || !isGenerator(call.Name) {
		if written.names != nil {
			return errorAt(written.names[0], sqlerr.Query, "only explode, posexplode, inline, stack and json_tuple take a list of aliases")
		}
		return nil
	}
	explode, columns, err := b.bindGenerator(s, s.from.node, call, false, written.names)
	if err != nil {
		return err
	}
	if written.aliased && written.names == nil {
		if len(columns) > 1 {
			return errorAt(call, sqlerr.Query, "%s gives %d columns, but has one alias", call.Name, len(columns)).WithHint("name them all, as in AS (a, b)")
		}
		columns[0].name = written.name
	}
	explode.Array = k.after.column(explode.Array)
	k.generators = append(k.generators, explode)
	items := make([]item, len(columns))
	for c, column := range columns {
		items[c] = item{source: call, name: column.name, aliased: true, input: column.expr}
	}
	k.items = slices.Replace(k.items, i, i+1, items...)
	return nil
}

// generate moves the generators of the select list onto node.
func (k *block) generate(node plan.Node) plan.Node {
	for _, explode := range k.generators {
		explode.Input = k.after.supply(node, explode.Array.(*plan.Column))
		explode.Kept, node = slices.Clone(explode.Input.Columns()), explode
	}
	return node
}
