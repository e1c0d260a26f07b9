package planner

import (
	"fmt"
	"slices"

	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// Some clauses are defined by window calls and functions. The planner writes those as syntax, over
// columns that it names by their places, and binds that as it would a user's.

func ordinalName(i int) string { return fmt.Sprint("col", i+1) }

// ordinalRef names field i for selectByOrdinal.
func ordinalRef(at ast.Node, i int) ast.Expr {
	return &ast.Name{At: ast.At(at.Pos()), Parts: []string{ordinalName(i)}}
}

// ordinalRefs names fields lo up to hi.
func ordinalRefs(at ast.Node, lo, hi int) (refs []ast.Expr) {
	for i := lo; i < hi; i++ {
		refs = append(refs, ordinalRef(at, i))
	}
	return refs
}

// selectByOrdinal binds a select list that the planner made up. Its ties are no fault of the user's,
// so it gives no notices, and the user's functions do not replace those that it calls.
func (b *binder) selectByOrdinal(at ast.Node, from *relation, exprs []ast.Expr) (*relation, error) {
	for i := range from.fields {
		from.fields[i].name = ordinalName(i)
	}
	sel := &ast.Select{At: ast.At(at.Pos())}
	for _, e := range exprs {
		sel.Items = append(sel.Items, ast.Item{Expr: e})
	}
	defer func(options Options) { b.Options = options }(b.Options)
	b.Scalars, b.Aggregates = nil, nil
	result, err := b.bindSelect(sel, from, nil, env{})
	if err != nil {
		return nil, err
	}
	for node := result.node; node != from.node; node = *node.Inputs()[0] {
		if node, ok := node.(*windows); ok {
			for _, call := range node.calls {
				call.written = nil
			}
		}
	}
	return result, nil
}

// withColumn returns input with one more column, which holds e. Its operands are columns of input.
func (b *binder) withColumn(input plan.Node, e ast.Expr, operands []*plan.Column) (plan.Node, *plan.Column, error) {
	from, hadName := &relation{node: input}, plan.ColumnSet{}
	for _, column := range slices.Concat(operands, input.Columns()) {
		from.fields, hadName[column] = append(from.fields, field{column: column}), column.Name != ""
	}
	result, err := b.selectByOrdinal(e, from, append(ordinalRefs(e, len(operands), len(from.fields)), e))
	if err != nil {
		return nil, nil, err
	}
	for _, f := range result.fields {
		if f.column.Name == f.name && !hadName[f.column] { // made-up text would only confuse EXPLAIN
			f.column.Name = ""
		}
	}
	return result.node, result.fields[len(result.fields)-1].column, nil
}

// withFormula is withColumn for an expression in SQL, which names its operands col1, col2 and so on.
func (b *binder) withFormula(at ast.Node, input plan.Node, formula string, operands []*plan.Column) (node plan.Node, column *plan.Column, err error) {
	err = b.borrow(at, func() error {
		e, err := parser.ParseExpr(formula)
		if err == nil {
			node, column, err = b.withColumn(input, e, operands)
		}
		return err
	})
	return node, column, err
}

// numberRows adds the number of each row in its partition.
func (b *binder) numberRows(at ast.Node, input plan.Node, partition []*plan.Column, order []plan.SortKey) (plan.Node, *plan.Column, error) {
	window := &ast.Window{At: ast.At(at.Pos()), PartitionBy: ordinalRefs(at, 0, len(partition))}
	for i, key := range order {
		item := ast.OrderItem{Expr: ordinalRef(at, len(partition)+i), Desc: key.Descending, Nulls: ast.NullsFirst}
		if key.NullsLast {
			item.Nulls = ast.NullsLast
		}
		window.OrderBy = append(window.OrderBy, item)
	}
	call := &ast.Call{At: window.At, Name: "row_number", Over: window}
	return b.withColumn(input, call, slices.Concat(partition, keyColumns(order)))
}
