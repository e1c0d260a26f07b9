package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// maxJoinedTables bounds one FROM clause, whose planning takes time for each pair of tables.
const maxJoinedTables = 1000

var joinKinds = map[ast.JoinKind]plan.JoinKind{
	ast.InnerJoin: plan.InnerJoin, ast.CrossJoin: plan.InnerJoin, ast.LeftJoin: plan.LeftJoin, ast.RightJoin: plan.RightJoin,
	ast.FullJoin: plan.FullJoin, ast.SemiJoin: plan.SemiJoin, ast.AntiJoin: plan.AntiJoin,
}

// newJoin returns a join that gives all the columns that it can.
func newJoin(kind plan.JoinKind, left, right plan.Node, condition plan.Expr) *plan.Join {
	join := &plan.Join{Kind: kind, Left: left, Right: right, Condition: condition}
	if kind.Pairs() {
		join.Output = slices.Concat(left.Columns(), right.Columns())
	} else {
		join.Output = slices.Clone(left.Columns())
	}
	return join
}

func (b *binder) bindJoin(join *ast.Join, e env) (*relation, error) {
	if countTables(join) > maxJoinedTables {
		return nil, errorAt(join, sqlerr.Limit, "FROM joins more than %d tables", maxJoinedTables)
	}
	left, err := b.bindFrom(join.Left, e)
	if err != nil {
		return nil, err
	}
	kind, rightEnv, lateral := joinKinds[join.Kind], e, isLateral(join.Right)
	if table, ok := join.Right.(*ast.TableFunc); ok && isGenerator(table.Call.Name) && kind <= plan.LeftJoin && isUnconditional(join) {
		return b.bindGenerated(left, table.Call, kind == plan.LeftJoin, table.Alias, e)
	}
	if lateral {
		rightEnv = scopeOver(left, e, "FROM").inner()
	}
	right, err := b.bindFrom(join.Right, rightEnv)
	if err != nil {
		return nil, err
	}
	lateral = lateral && slices.ContainsFunc(freeColumns(right.node), func(c *plan.Column) bool { return slices.Contains(left.node.Columns(), c) })
	if lateral && (kind > plan.LeftJoin || join.AsOf) {
		return nil, errorAt(join.Right, sqlerr.Query, "only an inner, cross or left join can read the tables on its left")
	}
	result := &relation{fields: slices.Concat(left.fields, right.fields)}
	shared, err := sharedFields(join, left, right)
	if err != nil {
		return nil, err
	}
	condition, err := b.bindJoinCondition(join, scopeOver(result, e, "ON"), shared)
	if err != nil {
		return nil, err
	}
	switch {
	case join.AsOf:
		err = b.joinAsOf(join, result, left.node, right.node, condition)
	case lateral:
		err = b.joinLateral(join, result, left.node, right, condition)
	default:
		node := newJoin(kind, left.node, right.node, condition)
		node.Pos, result.node = b.pos(join), node
	}
	if err != nil {
		return nil, err
	}
	if !kind.Pairs() {
		result.fields = result.fields[:len(left.fields)]
	}
	if err := b.mergeShared(join, result, shared); err != nil {
		return nil, err
	}
	return result, b.grow(join, 0, len(result.fields))
}

func countTables(from ast.Relation) int {
	if join, ok := from.(*ast.Join); ok {
		return countTables(join.Left) + countTables(join.Right)
	}
	return 1
}

// isLateral reports whether an item of FROM may read those before it.
func isLateral(from ast.Relation) bool {
	switch from := from.(type) {
	case *ast.Derived:
		return from.Lateral
	case *ast.TableFunc:
		return true
	case *ast.Join:
		return isLateral(from.Left) || isLateral(from.Right)
	}
	return false
}

func isUnconditional(join *ast.Join) bool {
	return !join.Natural && !join.AsOf && join.Using == nil && (join.On == nil || strings.EqualFold(ast.SQL(join.On), "true"))
}

// sharedField is a column of USING or NATURAL: its places among the fields of both sides together.
type sharedField struct{ left, right int }

func sharedFields(join *ast.Join, left, right *relation) ([]sharedField, error) {
	names := join.Using
	if join.Natural {
		for _, f := range left.fields {
			if found, _ := right.lookup("", f.name); found != nil && !f.hidden {
				names = append(names, ast.Ident{At: join.At, Name: f.name})
			}
		}
	}
	find := func(r *relation, side string, name ast.Ident) (int, error) {
		switch found, ambiguous := r.lookup("", name.Name); {
		case found == nil:
			return 0, errorAt(name, sqlerr.Name, "the %s side of the join has no column %q", side, name.Name).Suggest(name.Name, r.names())
		case ambiguous:
			return 0, errorAt(name, sqlerr.Name, "column %q is ambiguous on the %s side of the join", name.Name, side).WithHint("join with ON instead")
		default:
			return slices.Index(r.fields, *found), nil
		}
	}
	var shared []sharedField
	for _, name := range names {
		l, err := find(left, "left", name)
		if err != nil {
			return nil, err
		}
		r, err := find(right, "right", name)
		if err != nil {
			return nil, err
		}
		pair := sharedField{l, len(left.fields) + r}
		if slices.Contains(shared, pair) {
			return nil, errorAt(name, sqlerr.Name, "the join names column %q twice", name.Name)
		}
		shared = append(shared, pair)
	}
	return shared, nil
}

func (b *binder) bindJoinCondition(join *ast.Join, s *scope, shared []sharedField) (_ plan.Expr, err error) {
	if len(shared) == 0 {
		return b.bindCondition(s, join.On)
	}
	conditions := make([]plan.Expr, len(shared))
	for i, pair := range shared {
		operator := "="
		if join.AsOf && i == len(shared)-1 {
			operator = ">="
		}
		if conditions[i], err = b.call(join, operator, s.from.fields[pair.left].column, s.from.fields[pair.right].column); err != nil {
			return nil, err
		}
	}
	return plan.And(conditions...), nil
}

// mergeShared puts one field for each shared pair at the front, and hides the pair.
func (b *binder) mergeShared(join *ast.Join, result *relation, shared []sharedField) error {
	merged := make([]field, len(shared))
	var coalesced *plan.Project
	for i, pair := range shared {
		left := &result.fields[pair.left]
		merged[i], left.hidden = field{name: left.name, column: left.column}, true
		if pair.right >= len(result.fields) {
			continue
		}
		right := &result.fields[pair.right]
		right.hidden = true
		switch join.Kind {
		case ast.RightJoin:
			merged[i].column = right.column
		case ast.FullJoin:
			args := []plan.Expr{left.column, right.column}
			if err := b.unify(join, args); err != nil {
				return err
			}
			if coalesced == nil {
				coalesced = passThrough(result.node)
				result.node = coalesced
			}
			merged[i].column = define(coalesced, left.name, &plan.Coalesce{Args: args})
		}
	}
	if len(shared) > 0 {
		result.fields, result.byName = append(merged, result.fields...), nil
	}
	return nil
}

// define adds a column to a projection.
func define(project *plan.Project, name string, e plan.Expr) *plan.Column {
	column := &plan.Column{Name: name, Type: e.ResultType()}
	project.Output, project.Exprs = append(project.Output, column), append(project.Exprs, e)
	return column
}

// redefine makes r stand on a projection of node, in which each column of values has a successor.
func (r *relation) redefine(node plan.Node, values map[*plan.Column]plan.Expr) {
	project := passThrough(node)
	successors := map[*plan.Column]*plan.Column{}
	for i, f := range r.fields {
		if values[f.column] == nil {
			continue
		}
		if successors[f.column] == nil {
			successors[f.column] = define(project, f.column.Name, values[f.column])
		}
		r.fields[i].column = successors[f.column]
	}
	r.node = project
}
