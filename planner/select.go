package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// block is a SELECT while it is bound. All of its clauses are bound before any of its nodes is
// built, because each clause can add aggregates, windows and computed columns to those below it.
type block struct {
	items    []item
	grouping *grouping // nil if the query does not aggregate
	// Rows have one set of computed columns before grouping, and another after it.
	before, after *stage
	windows       windowSet
	generators    []*plan.Explode
	timeWindow    *timeWindow    // or nil
	outer         plan.ColumnSet // the columns of enclosing queries that it reads
}

// item is a column of the select list.
type item struct {
	source  ast.Expr
	name    string
	aliased bool
	names   []ast.Ident // the aliases of a generator that has several
	input   plan.Expr   // its value before grouping: known for a star, else found when asked for
	expr    plan.Expr   // its value after grouping
	column  *plan.Column
	// windowed says that it holds a window function, itself or through an alias.
	windowed bool
}

func newBlock() *block {
	k := new(block)
	k.before = &stage{block: k}
	k.after = k.before
	return k
}

func (b *binder) bindSelect(sel *ast.Select, from *relation, order []ast.OrderItem, e env) (*relation, error) {
	k := newBlock()
	input := scope{env: e, from: from, block: k}
	if err := b.listItems(input.in("the select list"), sel.Items); err != nil {
		return nil, err
	}
	where, err := b.bindCondition(input.in("WHERE"), sel.Where)
	if err != nil {
		return nil, err
	}
	if err := k.windows.define(sel.Windows); err != nil {
		return nil, err
	}
	if input.from, err = b.defineTimeWindow(input, sel); err != nil {
		return nil, err
	}
	if b.isGrouped(sel, order) {
		if err := b.bindGroupBy(input, sel); err != nil {
			return nil, err
		}
	}
	output := input
	output.aggregates, output.windows, output.aliases = k.grouping != nil, true, laterAliases
	if err := b.bindItems(output.in("the select list")); err != nil {
		return nil, err
	}
	output.visible, output.aliases, output.windows = len(k.items), afterKeys, false
	having, err := b.bindCondition(output.in("HAVING"), sel.Having)
	if err != nil {
		return nil, err
	}
	output.windows = true
	qualify, err := b.bindCondition(output.in("QUALIFY"), sel.Qualify)
	if err != nil {
		return nil, err
	}
	if err := b.checkUnusedWindows(output, sel.Windows); err != nil {
		return nil, err
	}
	output.aliases = firstAliases
	keys, sorted, err := b.bindOrderBy(output.in("ORDER BY"), order, sel.Distinct)
	if err != nil {
		return nil, err
	}
	distinctOn, err := b.bindDistinctOn(output.in("DISTINCT ON"), sel.DistinctOn)
	if err != nil {
		return nil, err
	}

	node := k.before.filter(from.node, where)
	if k.timeWindow != nil {
		if node, err = b.addTimeWindow(k, node); err != nil {
			return nil, err
		}
	}
	if k.grouping != nil {
		node = k.grouping.build(k.before, node)
	}
	node = k.after.filter(k.generate(node), having)
	// Every window must see the rows that QUALIFY drops.
	node = k.after.filter(k.after.supply(node, k.windows.outputs...), qualify)
	if len(sel.DistinctOn) > 0 {
		node = k.after.supply(node, append(keyColumns(keys), distinctOn...)...)
		if node, err = b.firstOfEach(sel, node, distinctOn, keys); err != nil {
			return nil, err
		}
	}
	result := &relation{fields: make([]field, len(k.items))}
	for i, item := range k.items {
		result.fields[i] = field{name: item.name, column: item.column}
	}
	columns := distinctColumns(result.columns())
	if sel.Distinct {
		node = &plan.Aggregate{Input: k.after.supply(node, columns...), Keys: slices.Clone(columns)}
	}
	node = sorted.supply(node, append(keyColumns(keys), columns...)...)
	if len(keys) > 0 {
		node = &plan.Sort{Input: node, Keys: keys, Output: columns}
	} else if !slices.Equal(node.Columns(), columns) {
		node = &plan.Project{Input: node, Output: columns, Exprs: plan.Exprs(columns)}
	}
	result.node = node
	return result, nil
}

// in returns a copy of s for a clause.
func (s scope) in(clause string) *scope {
	s.clause = clause
	return &s
}

// distinctColumns drops repeats from columns, in place.
func distinctColumns(columns []*plan.Column) []*plan.Column {
	seen := make(plan.ColumnSet, len(columns))
	return slices.DeleteFunc(columns, func(column *plan.Column) bool {
		repeat := seen[column]
		seen[column] = true
		return repeat
	})
}

// listItems names the items and expands the stars, so that ordinals and aliases can be resolved.
func (b *binder) listItems(s *scope, list []ast.Item) error {
	k := s.block
	k.items = make([]item, 0, len(list))
	for _, written := range list {
		star, ok := written.Expr.(*ast.Star)
		if !ok {
			k.items = append(k.items, item{source: written.Expr, name: itemName(written), aliased: written.Alias.Name != "", names: written.Columns})
			continue
		}
		columns, err := b.expandStar(s, star)
		if err != nil {
			return err
		}
		for _, column := range columns {
			if column.replacement != nil {
				k.items = append(k.items, item{source: column.replacement, name: column.name, aliased: true})
			} else {
				k.items = append(k.items, item{source: star, name: column.name, input: column.expr})
			}
		}
	}
	if len(k.items) == 0 {
		return errorAt(list[0].Expr, sqlerr.Query, "EXCEPT leaves no column to select")
	}
	return nil
}

func itemName(written ast.Item) string {
	if written.Alias.Name != "" {
		return written.Alias.Name
	}
	return ast.Label(written.Expr)
}

func (b *binder) bindItems(s *scope) (err error) {
	k := s.block
	for i := 0; i < len(k.items); i++ {
		s.visible = i
		if err := b.expandGenerator(s, i); err != nil {
			return err
		}
		item := &k.items[i]
		uses := k.windows.uses
		e := item.input
		if e == nil {
			if e, err = b.bindExpr(s, item.source); err != nil {
				return err
			}
		}
		if item.expr, err = s.grouped(item.source, e); err != nil {
			return err
		}
		item.column, item.windowed = k.after.column(item.expr), k.windows.uses > uses
		call, _ := item.source.(*ast.Call)
		if item.column.Name == "" || item.aliased && call != nil && strings.EqualFold(item.column.Name, call.Name) {
			item.column.Name = item.name
		}
	}
	return nil
}

func (k *block) hasAlias(name string) bool {
	return slices.ContainsFunc(k.items, func(item item) bool { return item.aliased && strings.EqualFold(item.name, name) })
}

// resolveAlias returns the item of the select list with which a name starts, or nil.
func (b *binder) resolveAlias(s *scope, name *ast.Name) (plan.Expr, error) {
	k, found := s.block, -1
	for i := range k.items[:s.visible] {
		item := &k.items[i]
		if !item.aliased && s.aliases < afterKeys || !strings.EqualFold(item.name, name.Parts[0]) {
			continue
		}
		if found >= 0 && (item.column == nil || item.column != k.items[found].column) {
			return nil, errorAt(name, sqlerr.Name, "%q is ambiguous: the select list has it twice", name.Parts[0])
		}
		found = i
	}
	switch {
	case found < 0:
		return nil, nil
	case s.aliases == inputAliases:
		e, err := b.itemInput(s, found)
		if err != nil {
			return nil, err
		}
		return k.before.operand(e), nil
	case k.items[found].windowed:
		if !s.windows {
			return nil, misplacedWindow(s, name)
		}
		k.windows.uses++
	}
	return k.items[found].column, nil
}

// itemInput returns the value of an item before grouping. s must take inputAliases.
func (b *binder) itemInput(s *scope, i int) (_ plan.Expr, err error) {
	item := &s.block.items[i]
	if item.input != nil {
		return item.input, nil
	}
	earlier := *s
	earlier.visible = i
	item.input, err = b.bindExpr(&earlier, item.source)
	return item.input, err
}

// ordinal returns the place in the select list that e stands for, or -1 if it is not an integer.
func (k *block) ordinal(e ast.Expr, clause string) (int, error) {
	literal, ok := e.(*ast.Literal)
	if !ok || literal.Kind != ast.IntegerLit {
		return -1, nil
	}
	value, err := literalValue(literal)
	if err != nil || value.Word < 1 || value.Word > int64(len(k.items)) || !value.Type.IsInteger() {
		return -1, errorAt(e, sqlerr.Query, "%s position %s is not in the select list, which ends at %d", clause, literal.Text, len(k.items))
	}
	return int(value.Word) - 1, nil
}

// bindOrderBy returns the keys of a query's ORDER BY, and the stage that computes them.
func (b *binder) bindOrderBy(s *scope, order []ast.OrderItem, distinct bool) ([]plan.SortKey, *stage, error) {
	k, sorted := s.block, s.block.after
	var selected *grouping
	if distinct {
		sorted, selected = &stage{block: k}, new(grouping)
		for _, item := range k.items {
			selected.columns.Add(item.expr, item.column)
			selected.columns.Add(item.column, item.column)
		}
	}
	var keys []plan.SortKey
	for _, written := range order {
		if _, all := written.Expr.(*ast.Star); all {
			for _, item := range k.items {
				keys = append(keys, sortKey(item.column, written))
			}
			continue
		}
		i, err := k.ordinal(written.Expr, s.clause)
		if err != nil {
			return nil, nil, err
		}
		if i >= 0 {
			keys = append(keys, sortKey(k.items[i].column, written))
			continue
		}
		e, err := b.bindValue(s, written.Expr)
		if err != nil {
			return nil, nil, err
		}
		if distinct {
			var missing *plan.Column
			if e, missing = selected.rewrite(e, func(column *plan.Column) bool { return !k.outer[column] }); missing != nil {
				return nil, nil, errorAt(written.Expr, sqlerr.Query, "with SELECT DISTINCT, ORDER BY can use only what is selected")
			}
		}
		if _, constant := e.(*plan.Constant); !constant {
			keys = append(keys, sortKey(sorted.column(e), written))
		}
	}
	return distinctKeys(keys, nil), sorted, nil
}

func sortKey(column *plan.Column, written ast.OrderItem) plan.SortKey {
	nullsLast := written.Nulls == ast.NullsLast || written.Nulls == ast.NullsDefault && written.Desc
	return plan.SortKey{Column: column, Descending: written.Desc, NullsLast: nullsLast}
}

// distinctKeys drops, in place, the keys that cannot order anything: repeats, and columns that are
// the same in all rows to be compared.
func distinctKeys(keys []plan.SortKey, same []*plan.Column) []plan.SortKey {
	seen := plan.SetOf(same)
	return slices.DeleteFunc(keys, func(key plan.SortKey) bool {
		repeat := seen[key.Column]
		seen[key.Column] = true
		return repeat
	})
}

func keyColumns(keys []plan.SortKey) []*plan.Column {
	columns := make([]*plan.Column, len(keys))
	for i, key := range keys {
		columns[i] = key.Column
	}
	return columns
}
