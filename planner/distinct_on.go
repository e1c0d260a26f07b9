package planner

import (
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// bindDistinctOn returns the keys of DISTINCT ON, which take aliases and positions as ORDER BY does.
func (b *binder) bindDistinctOn(s *scope, written []ast.Expr) ([]*plan.Column, error) {
	items := make([]ast.OrderItem, len(written))
	for i, e := range written {
		items[i].Expr = e
	}
	keys, _, err := b.bindOrderBy(s, items, false)
	return keyColumns(keys), err
}

// firstOfEach keeps the first row of each partition, in the form that the rule top_n looks for.
func (b *binder) firstOfEach(at ast.Node, input plan.Node, partition []*plan.Column, order []plan.SortKey) (plan.Node, error) {
	numbered, number, err := b.numberRows(at, input, partition, order)
	if err != nil {
		return nil, err
	}
	first, err := b.call(at, "=", number, &plan.Constant{Value: vector.WordValue(number.Type, 1)})
	return &plan.Filter{Input: numbered, Condition: first}, err
}
