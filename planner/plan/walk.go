package plan

import "slices"

// Walk calls visit for e and, if that returns true, walks the operands of e.
func Walk(e Expr, visit func(Expr) bool) {
	if !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Case:
		for _, branch := range e.Branches {
			Walk(branch.When, visit)
			Walk(branch.Then, visit)
		}
		Walk(e.Else, visit)
	case *Let:
		Walk(e.Value, visit)
		Walk(e.Body, visit)
	default:
		for _, operand := range Operands(e) {
			Walk(operand, visit)
		}
	}
}

// Operands returns the parts of e in the order of evaluation. The caller must not change the slice.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Coalesce:
		return e.Args
	case *Logical:
		return e.Args
	case *Subquery:
		return e.Args
	case *Let:
		return []Expr{e.Value, e.Body}
	case *Case:
		operands := make([]Expr, 0, 2*len(e.Branches)+1)
		for _, branch := range e.Branches {
			operands = append(operands, branch.When, branch.Then)
		}
		return append(operands, e.Else)
	}
	return nil
}

// MapOperands returns e with f applied to each operand. Expressions never change, so it returns a
// copy if any operand differs.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	old := Operands(e)
	var operands []Expr
	for i, operand := range old {
		if mapped := f(operand); mapped != operand {
			if operands == nil {
				operands = slices.Clone(old)
			}
			operands[i] = mapped
		}
	}
	if operands == nil {
		return e
	}
	switch e := e.(type) {
	case *Call:
		return &Call{Function: e.Function, Args: operands, Pos: e.Pos}
	case *Coalesce:
		return &Coalesce{Args: operands}
	case *Logical:
		return &Logical{Or: e.Or, Args: operands}
	case *Subquery:
		return &Subquery{Subplan: e.Subplan, Args: operands}
	case *Let:
		return &Let{Value: operands[0], Body: operands[1]}
	}
	branches := make([]Branch, len(operands)/2)
	for i := range branches {
		branches[i] = Branch{When: operands[2*i], Then: operands[2*i+1]}
	}
	return &Case{Branches: branches, Else: operands[len(operands)-1]}
}

// Substitute returns e with each column that is a key of with replaced.
func Substitute(e Expr, with map[*Column]Expr) Expr {
	if column, ok := e.(*Column); ok && with[column] != nil {
		return with[column]
	}
	return MapOperands(e, func(operand Expr) Expr { return Substitute(operand, with) })
}

// Contains reports whether test is true of e or of any part of it.
func Contains(e Expr, test func(Expr) bool) (found bool) {
	Walk(e, func(part Expr) bool {
		found = found || test(part)
		return !found
	})
	return found
}

// Reads reports whether test is true of a column that e reads.
func Reads(e Expr, test func(*Column) bool) bool {
	return Contains(e, func(part Expr) bool {
		column, ok := part.(*Column)
		return ok && test(column)
	})
}

// MayFail reports whether e can raise an error.
func MayFail(e Expr) bool {
	return Contains(e, func(part Expr) bool {
		call, ok := part.(*Call)
		_, isSubquery := part.(*Subquery)
		return isSubquery || ok && !call.Function.NeverFails
	})
}

// IsVolatile reports whether e may give another value each time.
func IsVolatile(e Expr) bool { return Contains(e, isVolatileCall) }

func isVolatileCall(e Expr) bool {
	if subquery, ok := e.(*Subquery); ok {
		return subquery.Volatile
	}
	call, ok := e.(*Call)
	return ok && call.Function.Volatile
}

// IsFixed reports whether e has one value for a whole run: it reads no column and is not volatile.
func IsFixed(e Expr) bool {
	return !Contains(e, func(part Expr) bool {
		_, isColumn := part.(*Column)
		return isColumn || isVolatileCall(part)
	})
}

// Conjuncts returns the conditions whose AND is e, in order. The caller owns the slice.
func Conjuncts(e Expr) []Expr { return appendConjuncts(nil, e) }

func appendConjuncts(list []Expr, e Expr) []Expr {
	and, ok := e.(*Logical)
	if !ok || and.Or {
		return append(list, e)
	}
	for _, arg := range and.Args {
		list = appendConjuncts(list, arg)
	}
	return list
}

// And returns the AND of conditions, or nil if there are none.
func And(conditions ...Expr) Expr {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return &Logical{Args: conditions}
}

// Exprs returns columns as expressions.
func Exprs(columns []*Column) []Expr {
	exprs := make([]Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}

// ColumnSet is a set of columns.
type ColumnSet map[*Column]bool

// SetOf returns the set of columns.
func SetOf(columns []*Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	for _, column := range columns {
		set[column] = true
	}
	return set
}

// Add adds the columns that e reads. It returns e, so that it can be given to MapExprs.
func (s ColumnSet) Add(e Expr) Expr {
	Walk(e, func(part Expr) bool {
		if column, ok := part.(*Column); ok {
			s[column] = true
		}
		return true
	})
	return e
}

// Covers reports whether e reads only columns of s.
func (s ColumnSet) Covers(e Expr) bool { return !Reads(e, func(c *Column) bool { return !s[c] }) }

// Meets reports whether e reads a column of s.
func (s ColumnSet) Meets(e Expr) bool { return Reads(e, func(c *Column) bool { return s[c] }) }

// Keep returns, in a new slice, those of columns that are in s.
func (s ColumnSet) Keep(columns []*Column) []*Column {
	kept := make([]*Column, 0, min(len(s), len(columns)))
	for _, column := range columns {
		if s[column] {
			kept = append(kept, column)
		}
	}
	return kept
}

// WalkNodes calls visit for node and for all nodes below it, parents first.
func WalkNodes(node Node, visit func(Node)) {
	visit(node)
	for _, input := range node.Inputs() {
		WalkNodes(*input, visit)
	}
}
