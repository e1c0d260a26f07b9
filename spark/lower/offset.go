package lower

// Locally the value and the default of lag meet at their common type, unless one is text. Spark
// casts the default to the value's type, so that lag(n, 1, 0.5) fills with 0. Types are known only
// to the server, so the value is sent as
//
//	if(false, greatest(value, default, marker), value)
//
// which has the common type and costs nothing to run. Unlike other ways to find a common type,
// greatest fails in analysis when only one side is text, and there Spark's own rule is right. Its
// error quotes the marker, by which Retry finds the call, to send it plain the next time.

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
)

const markerText = "winsql default "

var marker = regexp.MustCompile(markerText + `(\d+)`)

// Retry reports whether an error from Spark's analysis of SQL came from the lowering, in which case
// SQL now gives another text to try.
func (s *Statement) Retry(message string) bool {
	cause, _, _ := strings.Cut(message, "due to data type mismatch")
	markers := marker.FindAllStringSubmatch(cause, -1)
	if !strings.HasPrefix(cause, "[DATATYPE_MISMATCH") || !strings.Contains(cause, `resolve "greatest(`) || markers == nil {
		return false
	}
	n, _ := strconv.Atoi(markers[len(markers)-1][1]) // the outermost call's comes last
	retry := n <= len(s.guarded) && !s.unfit[n]
	s.unfit[n] = true
	return retry
}

// offsetCall lowers lag or lead.
func (l *lowering) offsetCall(original, c *ast.Call) ast.Expr {
	if len(c.Args) == 0 || len(c.Args) > 3 { // Spark would take none, or a fourth for IGNORE NULLS
		l.fail(sqlerr.At(c.Pos(), sqlerr.Type, "%s takes 1 to 3 arguments, not %d", c.Name, len(c.Args)))
	}
	if len(c.Args) < 2 {
		return final(l, c)
	}
	if len(c.Args) == 3 && !takesAnyType(c.Args[2]) {
		if l.guarded[original] == 0 {
			l.guarded[original] = len(l.guarded) + 1
		}
		if n := l.guarded[original]; !l.unfit[n] {
			marked := &ast.Binary{Op: ast.Eq, Left: text(markerText + strconv.Itoa(n)), Right: text("")}
			common := call("greatest", c.Args[0], c.Args[2], call("if", marked, null(c), null(c)))
			c.Args[0] = call("if", boolean(false), common, c.Args[0])
		}
	}
	return l.withOffset(c, c.Args[1])
}

func takesAnyType(e ast.Expr) bool {
	literal, ok := e.(*ast.Literal)
	return ok && (literal.Kind == ast.NullLit || literal.Kind == ast.StringLit)
}

// withOffset returns c at the given offset. Spark takes only a constant, so a CASE that chooses
// among constants becomes one that chooses among calls.
func (l *lowering) withOffset(c *ast.Call, offset ast.Expr) ast.Expr {
	at := func(offset ast.Expr) *ast.Call {
		shifted := *c
		shifted.Args = append([]ast.Expr{c.Args[0], l.distance(offset)}, c.Args[2:]...)
		return final(l, &shifted)
	}
	if o, ok := offset.(*ast.Case); ok {
		choice := &ast.Case{Operand: o.Operand}
		for _, when := range o.Whens {
			choice.Whens = append(choice.Whens, ast.When{Cond: when.Cond, Then: l.withOffset(c, when.Then)})
		}
		if o.Else != nil {
			choice.Else = l.withOffset(c, o.Else)
		}
		return choice
	}
	switch value, ok := l.constant(offset); {
	case ok && value.Null:
		return call("if", boolean(false), at(integer(1)), null(offset))
	case ok && value.Type.Kind == vector.Interval:
		l.refuse(offset, c.Name+" by an INTERVAL")
	}
	if !isConstant(offset) {
		l.fail(refusal(offset, "an offset that differs by row").WithHint("a CASE that chooses among constants can"))
	}
	return at(offset)
}
