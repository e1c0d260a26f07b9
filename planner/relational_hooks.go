package planner

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

func (b *binder) bindJoin(join *ast.Join, _ env) (*relation, error) {
	return nil, errorAt(join, sqlerr.Unsupported, "joins have not landed yet")
}

func (b *binder) bindSetOp(op *ast.SetOp, _ env) (*relation, error) {
	return nil, errorAt(op, sqlerr.Unsupported, "set operations have not landed yet")
}

func (b *binder) bindLateralView(view *ast.LateralView, _ env) (*relation, error) {
	return nil, errorAt(view, sqlerr.Unsupported, "LATERAL VIEW has not landed yet")
}

func isGenerator(name string) bool { return name == "explode" }

func (b *binder) bindGeneratorTable(from *ast.TableFunc, _ env) (*relation, error) {
	return nil, errorAt(from, sqlerr.Unsupported, "explode has not landed yet")
}

// bindSubquery binds *ast.Subquery, *ast.Exists, *ast.Quantified and *ast.In with a query.
func (b *binder) bindSubquery(_ *scope, e ast.Expr) (plan.Expr, error) {
	return nil, errorAt(e, sqlerr.Unsupported, "subqueries have not landed yet")
}
