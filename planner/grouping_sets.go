package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

const maxGroupingSets = 4096

// groupingSets is a GROUP BY with ROLLUP, CUBE or GROUPING SETS. An Expand repeats each row for each
// set, and one Aggregate groups by all the keys and by the number of the set.
type groupingSets struct {
	inputs []*plan.Column // the keys before the Expand; those after it are at the same places in its output
	sets   [][]int        // places in inputs
	expand plan.Expand
}

func isGroupingSets(e ast.Expr) bool {
	_, ok := e.(*ast.GroupingSets)
	return ok
}

func (b *binder) bindGroupingSets(s *scope, list []ast.Expr) (err error) {
	k, gs := s.block, new(groupingSets)
	if gs.sets, err = b.setsOfList(s, gs, list); err != nil {
		return err
	}
	gs.expand.Sets = make([][]plan.Expr, len(gs.sets))
	g := k.grouping
	g.sets = gs
	for place, input := range gs.inputs {
		key := g.addSetKey(input.Name, func(set int) plan.Expr {
			if slices.Contains(gs.sets[set], place) {
				return input
			}
			return null(input.Type)
		})
		g.columns.Add(input, key)
		if d := k.before.pending[input]; d != nil {
			g.columns.Add(d.expr, key)
		}
	}
	g.addSetKey("grouping_set", func(set int) plan.Expr { return bigint(int64(set)) })
	return b.grow(list[0], 0, len(gs.sets)*len(gs.inputs))
}

// addSetKey adds a key that has its own value in each set.
func (g *grouping) addSetKey(name string, value func(set int) plan.Expr) *plan.Column {
	expand := &g.sets.expand
	for set := range expand.Sets {
		expand.Sets[set] = append(expand.Sets[set], value(set))
	}
	key := &plan.Column{Name: name, Type: value(0).ResultType()}
	expand.Output, g.keys = append(expand.Output, key), append(g.keys, key)
	g.columns.Add(key, key)
	return key
}

// setsOfList returns the sets of a list of elements: each way to take one set from each element.
func (b *binder) setsOfList(s *scope, gs *groupingSets, list []ast.Expr) ([][]int, error) {
	product := [][]int{nil}
	for _, written := range list {
		factor, err := b.setsOf(s, gs, written)
		if err != nil {
			return nil, err
		}
		if product, err = multiplySets(written, product, factor); err != nil {
			return nil, err
		}
	}
	return product, nil
}

func multiplySets(at ast.Node, left, right [][]int) (product [][]int, _ error) {
	if len(left)*len(right) > maxGroupingSets {
		return nil, tooManySets(at)
	}
	for _, l := range left {
		for _, r := range right {
			product = append(product, slices.Concat(l, r))
		}
	}
	return product, nil
}

func tooManySets(at ast.Node) error {
	return errorAt(at, sqlerr.Limit, "GROUP BY has more than %d grouping sets", maxGroupingSets)
}

func (b *binder) setsOf(s *scope, gs *groupingSets, written ast.Expr) (sets [][]int, _ error) {
	clause, ok := written.(*ast.GroupingSets)
	if !ok {
		e, err := b.bindGroupKey(s, written)
		if err != nil {
			return nil, err
		}
		column := s.block.before.column(e)
		if !slices.Contains(gs.inputs, column) {
			gs.inputs = append(gs.inputs, column)
		}
		return [][]int{{slices.Index(gs.inputs, column)}}, nil
	}
	if clause.Kind != ast.Sets {
		sets = [][]int{nil}
	}
	for _, element := range clause.Elements {
		own, err := b.setsOfList(s, gs, element)
		if err != nil {
			return nil, err
		}
		switch clause.Kind {
		case ast.Rollup:
			sets = append(sets, slices.Concat(sets[len(sets)-1], own[0]))
		case ast.Cube:
			sets, err = multiplySets(clause, sets, [][]int{own[0], nil})
		default:
			sets = append(sets, own...)
		}
		if err != nil || len(sets) > maxGroupingSets {
			return nil, tooManySets(clause)
		}
	}
	return sets, nil
}

// bindGroupingCall binds grouping(key) and grouping_id(keys).
func (b *binder) bindGroupingCall(s *scope, call *ast.Call, name string) (plan.Expr, error) {
	if !s.aggregates || s.block.grouping.sets == nil {
		return nil, errorAt(call, sqlerr.Query, "%s can be used only on the groups of ROLLUP, CUBE or GROUPING SETS", name)
	}
	g, result := s.block.grouping, vector.BigInt.Type()
	if err := refuseModifiers(call, 0); err != nil {
		return nil, err
	}
	if name == "grouping" && len(call.Args) == 1 {
		result = vector.TinyInt.Type()
	} else if name == "grouping" && len(call.Args) == 0 {
		return nil, checkArity(call, "grouping(key)", 0, 1, 1)
	}
	var places []int
	for _, arg := range call.Args {
		e, err := b.bindExpr(s, arg)
		if err != nil {
			return nil, err
		}
		place := slices.Index(g.keys, g.columns.Get(e))
		if place < 0 || place >= len(g.sets.inputs) {
			return nil, errorAt(arg, sqlerr.Query, "an argument of %s must be a key of GROUP BY", name)
		}
		places = append(places, place)
	}
	if places == nil {
		for place := range g.sets.inputs {
			places = append(places, place)
		}
	}
	if len(places) > 63 {
		return nil, errorAt(call, sqlerr.Limit, "%s covers more than 63 keys", name)
	}
	// The value depends only on the set, whose number is the last key.
	bits := vector.Value{Type: vector.ArrayOf(result)}
	for _, set := range g.sets.sets {
		var word int64
		for _, place := range places {
			word = word<<1 | vector.Bit(!slices.Contains(set, place))
		}
		bits.Items = append(bits.Items, vector.WordValue(result, word))
	}
	return b.call(call, "[]", &plan.Constant{Value: bits}, g.keys[len(g.keys)-1])
}

// build repeats the rows of input, whose computed columns st defines, for an Aggregate that reads reads.
func (gs *groupingSets) build(st *stage, input plan.Node, reads []*plan.Column) plan.Node {
	keys := plan.SetOf(gs.expand.Output)
	passed := slices.DeleteFunc(distinctColumns(reads), func(column *plan.Column) bool { return keys[column] })
	gs.expand.Input = st.supply(input, slices.Concat(gs.inputs, passed)...)
	gs.expand.Output = append(gs.expand.Output, passed...)
	for i, set := range gs.expand.Sets {
		gs.expand.Sets[i] = append(set, plan.Exprs(passed)...)
	}
	return &gs.expand
}
