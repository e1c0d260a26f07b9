package planner

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// bindRowID binds monotonically_increasing_id() as a window call, which gives the same numbers on any
// number of threads.
func (b *binder) bindRowID(s *scope, call *ast.Call) (plan.Expr, error) {
	if err := refuseModifiers(call, 0); err != nil {
		return nil, err
	}
	if err := checkArity(call, call.Name+"()", len(call.Args), 0, 0); err != nil {
		return nil, err
	}
	if !s.windows {
		return nil, errorAt(call, sqlerr.Query, "%s cannot stand in %s", call.Name, s.clause).WithHint("compute it in a subquery")
	}
	number, err := b.bindCall(s, &ast.Call{At: call.At, Name: "row_number", Over: &ast.Window{At: call.At}})
	if err != nil {
		return nil, err
	}
	return b.call(call, "-", number, bigint(1))
}
