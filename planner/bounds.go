package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// boundScans tells each Scan the ranges that the Filters right above it allow, so that it can use
// statistics or an index. The Filters stay.
func (o *optimizer) boundScans(root plan.Node) plan.Node {
	var visit func(node plan.Node, conditions []plan.Expr)
	visit = func(node plan.Node, conditions []plan.Expr) {
		switch node := node.(type) {
		case *plan.Filter:
			visit(node.Input, append(conditions, plan.Conjuncts(node.Condition)...))
		case *plan.Scan:
			for _, condition := range conditions {
				boundScan(node, condition)
			}
		default:
			for _, input := range node.Inputs() {
				visit(*input, nil)
			}
		}
	}
	visit(root, nil)
	return root
}

func boundScan(node *plan.Scan, condition plan.Expr) {
	column, low, high := limitsOf(condition, func(column *plan.Column) bool { return slices.Contains(node.Output, column) })
	if column == nil {
		return
	}
	bound := plan.Bound{Field: node.Fields[slices.Index(node.Output, column)], Low: narrowed(low, column.Type), High: narrowed(high, column.Type)}
	if bound.Low == nil && bound.High == nil {
		return
	}
	for i := range node.Bounds {
		switch other := &node.Bounds[i]; {
		case other.Field != bound.Field:
		case other.Low == nil && bound.High == nil:
			other.Low = bound.Low
			return
		case other.High == nil && bound.Low == nil:
			other.High = bound.High
			return
		}
	}
	node.Bounds = append(node.Bounds, bound)
}

// narrowed converts the end of a range, which may be nil, to the type of its column. Rounding either
// way loses no value of that type. It returns nil if there is no such conversion.
func narrowed(end plan.Expr, to vector.Type) plan.Expr {
	if end == nil {
		return nil
	}
	end, _ = castTo(end, to, 0) // an open end is always right
	return end
}

// limitsOf returns a column that lies from low to high, both included, wherever condition is true.
// The ends, either of which may be nil, do not depend on the row; local tells the row's columns.
func limitsOf(condition plan.Expr, local func(*plan.Column) bool) (column *plan.Column, low, high plan.Expr) {
	call, ok := condition.(*plan.Call)
	if !ok || len(call.Args) < 2 {
		return nil, nil, nil
	}
	name, column, ends := call.Function.Name, widenedColumn(call.Args[0]), call.Args[1:]
	flipped := name != "in" && (column == nil || !local(column))
	if flipped {
		column, ends = widenedColumn(call.Args[1]), call.Args[:1]
	}
	varies := func(end plan.Expr) bool {
		return plan.Reads(end, local) || plan.IsVolatile(end) || containsA[*plan.Subquery](end)
	}
	if column == nil || !local(column) || slices.ContainsFunc(ends, varies) {
		return nil, nil, nil
	}
	switch name {
	case "=":
		low, high = ends[0], ends[0]
	case "<", "<=":
		high = ends[0]
	case ">", ">=":
		low = ends[0]
	case "in":
		low, high = extreme("least", ends), extreme("greatest", ends)
	}
	if flipped {
		low, high = high, low
	}
	return column, low, high
}

// widenedColumn returns the column that e is, perhaps under a cast that keeps values exact, or nil.
func widenedColumn(e plan.Expr) *plan.Column {
	if call, ok := e.(*plan.Call); ok && call.Function.Name == "cast" {
		from, to := call.Args[0].ResultType(), call.Function.Result
		exact := from.IsInteger() && (to.IsInteger() || to.Kind == vector.Decimal || to.Kind == vector.Double && from.Kind < vector.BigInt) ||
			from.Kind == vector.Decimal && to.Kind == vector.Decimal && from.Scale <= to.Scale ||
			from.Kind == vector.Date && to.Kind == vector.Timestamp
		if exact {
			e = call.Args[0]
		}
	}
	column, _ := e.(*plan.Column)
	return column
}

// extreme returns the least or the greatest of values of one type, or nil if they have no order.
func extreme(name string, values []plan.Expr) plan.Expr {
	if len(values) == 1 {
		return values[0]
	}
	bound, err := function.Resolve(function.Call{Name: name, Args: slices.Repeat([]function.Arg{{Type: values[0].ResultType()}}, len(values))})
	if err != nil || !bound.Params[0].Equal(values[0].ResultType()) {
		return nil
	}
	return fold(&plan.Call{Function: bound, Args: values})
}
