package planner

import (
	"slices"

	"github.com/winsql/winsql/planner/plan"
)

// routeAtJoin decides where the conditions of a filter over a join, and those of the join itself,
// are checked. It leaves in the join those that must stay there, and returns the rest.
func routeAtJoin(join *plan.Join, filter []plan.Expr) (left, right, above []plan.Expr) {
	leftColumns, rightColumns := plan.SetOf(join.Left.Columns()), plan.SetOf(join.Right.Columns())
	stopPadding(join, filter, leftColumns, rightColumns)
	var on []plan.Expr
	if join.Condition != nil {
		on = plan.Conjuncts(join.Condition)
	}
	for _, condition := range filter {
		switch {
		case plan.IsVolatile(condition):
			above = append(above, condition)
		case join.Kind == plan.InnerJoin:
			on = append(on, condition)
		case !join.Kind.PadsLeft() && !rightColumns.Meets(condition) && !plan.Reads(condition, func(c *plan.Column) bool { return c == join.Mark }):
			left = append(left, condition)
		case join.Kind == plan.RightJoin && !leftColumns.Meets(condition):
			right = append(right, condition)
		default:
			above = append(above, condition)
		}
	}
	// Failing the join's own condition drops a row only from a side whose unmatched rows are dropped.
	dropsLeft := join.Kind == plan.InnerJoin || join.Kind == plan.RightJoin || join.Kind == plan.SemiJoin
	dropsRight := !join.Kind.PadsLeft()
	on = factorAlternatives(on)
	on = append(on, impliedAcross(on, slices.Concat(on, left, right), leftColumns, rightColumns, dropsLeft, dropsRight)...)
	var kept []plan.Expr
	for _, condition := range on {
		switch {
		case plan.IsVolatile(condition):
			kept = append(kept, condition)
		case dropsLeft && !rightColumns.Meets(condition):
			left = append(left, condition)
		case dropsRight && !leftColumns.Meets(condition):
			right = append(right, condition)
		default:
			kept = append(kept, condition)
		}
	}
	join.Condition = plan.And(kept...)
	return left, right, above
}

// stopPadding simplifies an outer join whose padded rows the filter above would drop.
func stopPadding(join *plan.Join, filter []plan.Expr, left, right plan.ColumnSet) {
	if join.Kind == plan.InnerJoin || join.Kind > plan.FullJoin {
		return
	}
	rejected := func(side plan.ColumnSet) bool {
		return slices.ContainsFunc(filter, func(condition plan.Expr) bool { return rejectsNulls(condition, side) })
	}
	padsLeft, padsRight := join.Kind.PadsLeft() && !rejected(left), join.Kind.PadsRight() && !rejected(right)
	switch {
	case padsLeft && padsRight:
	case padsLeft:
		join.Kind = plan.RightJoin
	case padsRight:
		join.Kind = plan.LeftJoin
	default:
		join.Kind = plan.InnerJoin
	}
}

// rejectsNulls reports whether a condition cannot be true when all of the columns are null.
func rejectsNulls(condition plan.Expr, columns plan.ColumnSet) bool {
	switch e := condition.(type) {
	case *plan.Logical:
		if e.Or {
			return !slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return !rejectsNulls(arg, columns) })
		}
		return slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return rejectsNulls(arg, columns) })
	case *plan.Call:
		if e.Function.Name == "isnotnull" {
			condition = e.Args[0]
		}
	}
	return isNullWith(condition, columns)
}

// isNullWith reports whether e is sure to be null when all of the columns are.
func isNullWith(e plan.Expr, columns plan.ColumnSet) bool {
	switch e := e.(type) {
	case *plan.Column:
		return columns[e]
	case *plan.Call:
		return !e.Function.SeesNulls && slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return isNullWith(arg, columns) })
	}
	return false
}

// factorAlternatives turns (a AND b) OR (a AND c) into a and (b OR c), which may bare a join key.
func factorAlternatives(conditions []plan.Expr) []plan.Expr {
	factored := make([]plan.Expr, 0, len(conditions))
	for _, condition := range conditions {
		or, ok := condition.(*plan.Logical)
		if !ok || !or.Or {
			factored = append(factored, condition)
			continue
		}
		common := slices.DeleteFunc(plan.Conjuncts(or.Args[0]), plan.MayFail)
		for _, alternative := range or.Args[1:] {
			if len(common) > 0 {
				parts := exprSet(plan.Conjuncts(alternative))
				common = slices.DeleteFunc(common, func(e plan.Expr) bool { return !parts.Get(e) })
			}
		}
		if len(common) == 0 {
			factored = append(factored, condition)
			continue
		}
		factored = append(factored, common...)
		rests, isCommon := make([]plan.Expr, len(or.Args)), exprSet(common)
		for i, alternative := range or.Args {
			rests[i] = plan.And(slices.DeleteFunc(plan.Conjuncts(alternative), isCommon.Get)...)
		}
		if !slices.Contains(rests, nil) {
			factored = append(factored, &plan.Logical{Or: true, Args: rests})
		}
	}
	return factored
}

func exprSet(exprs []plan.Expr) *plan.ExprMap[bool] {
	set := new(plan.ExprMap[bool])
	for _, e := range exprs {
		set.Add(e, true)
	}
	return set
}

// impliedAcross derives b < 5 from a = b in on and a < 5 in known, for the sides that can use it.
func impliedAcross(on, known []plan.Expr, left, right plan.ColumnSet, toLeft, toRight bool) (implied []plan.Expr) {
	partner := map[*plan.Column]plan.Expr{}
	for _, condition := range on {
		key, _ := joinKey(condition, left, right)
		l, lIsColumn := key.Left.(*plan.Column)
		r, rIsColumn := key.Right.(*plan.Column)
		if lIsColumn && rIsColumn && toRight {
			partner[l] = r
		}
		if lIsColumn && rIsColumn && toLeft {
			partner[r] = l
		}
	}
	if len(partner) == 0 {
		return nil
	}
	var seen *plan.ExprMap[bool]
	for _, condition := range known {
		call, ok := condition.(*plan.Call)
		if !ok || mirrored[call.Function.Name] == "" || plan.MayFail(call) {
			continue
		}
		for i, arg := range call.Args {
			if column, ok := arg.(*plan.Column); !ok || partner[column] == nil || !plan.IsFixed(call.Args[1-i]) {
				continue
			}
			if seen == nil {
				seen = exprSet(known)
			}
			if derived := plan.Substitute(call, partner); !seen.Get(derived) {
				seen.Add(derived, true)
				implied = append(implied, derived)
			}
		}
	}
	return implied
}

// mirrored maps each comparison to the one that means the same with its operands swapped.
var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
