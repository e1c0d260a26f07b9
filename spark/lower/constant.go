package lower

import (
	"math"
	"time"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
)

// farthest stands for any greater distance in rows. Spark adds it to a row's number in 32 bits.
const farthest = math.MaxInt32 / 2

func isConstant(e ast.Expr) bool {
	constant := true
	ast.Walk(e, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.Name, *ast.Query, *ast.Window, *ast.Star:
			constant = false
		}
		return constant
	})
	return constant
}

// constant works out the value of e, if that can be done here. If not, Spark may yet, or says why not.
func (l *lowering) constant(e ast.Expr) (vector.Value, bool) {
	if e == nil || !isConstant(e) {
		return vector.Value{}, false
	}
	value, err := planner.Constant(e, planner.Options{Parameters: l.params, Now: time.Now()})
	return value, err == nil
}

func isNegative(v vector.Value) bool {
	if v.Type.Kind == vector.Double {
		return v.Float() < 0
	}
	return v.Word < 0 || v.Wide.Sign() < 0
}

// count returns a number that Spark takes only as an INT, such as a LIMIT.
func (l *lowering) count(e ast.Expr) ast.Expr {
	value, ok := l.constant(e)
	switch {
	case e == nil || ok && !value.Type.IsInteger(): // Spark's error is then the right one
		return e
	case ok && !value.Null && int64(int32(value.Word)) == value.Word:
		return integer(int(value.Word))
	}
	return &ast.Cast{X: e, Type: &ast.Type{Name: "INT"}}
}

// distance is count for an offset in rows, which may be any BIGINT.
func (l *lowering) distance(e ast.Expr) ast.Expr {
	if value, ok := l.constant(e); ok && !value.Null && value.Type.IsInteger() {
		return integer(int(min(max(value.Word, -farthest), farthest)))
	}
	return l.count(e)
}
