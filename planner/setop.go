package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

func (b *binder) bindSetOp(op *ast.SetOp, e env) (*relation, error) {
	bodies := []ast.Body{op.Left, op.Right}
	if op.Kind == ast.Union && !op.ByName {
		bodies = unionBranches(nil, op, op.All)
	}
	sides, err := b.bindBodies(bodies, e)
	if err != nil {
		return nil, err
	}
	if op.ByName {
		if err := alignByName(sides, bodies); err != nil {
			return nil, err
		}
	}
	types, err := commonTypes(op, nil, sides, bodies)
	if err != nil {
		return nil, err
	}
	sources, err := b.conformAll(op, sides, types)
	if err != nil {
		return nil, err
	}
	var result plan.Source
	if op.Kind == ast.Union {
		union := newUnion(sources)
		result = plan.Source{Node: union, Reads: union.Output}
	} else if result, err = b.matchRows(op, sources[0], sources[1]); err != nil {
		return nil, err
	}
	if !op.All {
		result.Node = &plan.Aggregate{Input: result.Node, Keys: distinctColumns(slices.Clone(result.Reads))}
	}
	return namedLike(sides[0], result), nil
}

// namedLike returns a source as a relation with the names of model.
func namedLike(model *relation, source plan.Source) *relation {
	r := &relation{node: source.Node, fields: make([]field, len(source.Reads))}
	for i, column := range source.Reads {
		r.fields[i] = field{name: model.fields[i].name, column: column}
	}
	return r
}

// unionBranches appends the queries that a chain of unions combines by position.
func unionBranches(branches []ast.Body, body ast.Body, all bool) []ast.Body {
	if op, ok := body.(*ast.SetOp); ok && op.Kind == ast.Union && !op.ByName && (op.All || !all) {
		return append(unionBranches(branches, op.Left, all), op.Right)
	}
	return append(branches, body)
}

func (b *binder) bindBodies(bodies []ast.Body, e env) (_ []*relation, err error) {
	sides := make([]*relation, len(bodies))
	for i, body := range bodies {
		if sides[i], err = b.bindBody(body, e); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

// commonTypes returns the types at which the columns of sides meet each other and known, if not nil.
func commonTypes(op *ast.SetOp, known []vector.Type, sides []*relation, bodies []ast.Body) ([]vector.Type, error) {
	types := slices.Clone(known)
	if known == nil {
		types = plan.Types(sides[0].columns())
	}
	for s, side := range sides {
		if len(side.fields) != len(types) {
			return nil, errorAt(bodies[s], sqlerr.Query, "the queries of %s must have the same number of columns, but have %d and %d", op.Kind, len(types), len(side.fields))
		}
		for i, f := range side.fields {
			common, err := function.CommonType(types[i], f.column.Type)
			if err != nil {
				return nil, errorAt(bodies[s], sqlerr.Type, "column %d of %s cannot be both %s and %s", i+1, op.Kind, types[i], f.column.Type).
					WithHint("cast one of them")
			}
			types[i] = common
		}
	}
	return types, nil
}

// conformAll casts the columns of each side to types.
func (b *binder) conformAll(at ast.Node, sides []*relation, types []vector.Type) ([]plan.Source, error) {
	sources := make([]plan.Source, len(sides))
	for s, side := range sides {
		sources[s] = plan.Source{Node: side.node, Reads: side.columns()}
		var project *plan.Project
		for i, f := range side.fields {
			if f.column.Type.Equal(types[i]) {
				continue
			}
			cast, err := b.cast(at, f.column, types[i])
			if err != nil {
				return nil, err
			}
			if project == nil {
				project = passThrough(side.node)
				sources[s].Node = project
			}
			sources[s].Reads[i] = define(project, f.name, cast)
		}
	}
	return sources, nil
}

func newUnion(branches []plan.Source) *plan.Union {
	return &plan.Union{Branches: branches, Output: copyColumns(branches[0].Reads)}
}

// copyColumns returns new columns with the same names and types.
func copyColumns(columns []*plan.Column) []*plan.Column {
	copies := make([]*plan.Column, len(columns))
	for i, column := range columns {
		copies[i] = &plan.Column{Name: column.Name, Type: column.Type}
	}
	return copies
}

// matchRows returns the rows of left that INTERSECT or EXCEPT keeps, with their repeats. Under ALL
// the copies of a row are numbered, so that each can match only one copy on the other side.
func (b *binder) matchRows(op *ast.SetOp, left, right plan.Source) (_ plan.Source, err error) {
	width, kind := len(left.Reads), plan.SemiJoin
	if op.Kind == ast.Except {
		kind = plan.AntiJoin
	}
	if op.All {
		if left, err = b.numberCopies(op, left); err != nil {
			return left, err
		}
		if right, err = b.numberCopies(op, right); err != nil {
			return right, err
		}
	}
	join := newJoin(kind, left.Node, right.Node, nil)
	for i, column := range left.Reads {
		join.Keys = append(join.Keys, plan.JoinKey{Left: column, Right: right.Reads[i], NullsEqual: true})
	}
	return plan.Source{Node: join, Reads: left.Reads[:width]}, nil
}

func (b *binder) numberCopies(op *ast.SetOp, source plan.Source) (plan.Source, error) {
	numbered, number, err := b.numberRows(op, source.Node, source.Reads, nil)
	return plan.Source{Node: numbered, Reads: append(slices.Clip(source.Reads), number)}, err
}
