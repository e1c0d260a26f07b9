package lower

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
)

// scope holds the named windows of a SELECT. Spark's cannot build on each other, and refuse to
// lend a frame to lag or rank, so each call gets its window spelled out.
type scope struct {
	names    []string
	declared map[string]*ast.Window
	resolved map[string]*ast.Window // nil while being resolved
}

func (l *lowering) openScope(s *ast.Select, order []ast.OrderItem) {
	windows := &scope{declared: map[string]*ast.Window{}, resolved: map[string]*ast.Window{}}
	for _, named := range s.Windows {
		key := strings.ToLower(named.Name.Name)
		if windows.declared[key] != nil {
			l.fail(sqlerr.At(named.Name.Pos(), sqlerr.Name, "window %q is defined twice", named.Name.Name))
		}
		windows.names, windows.declared[key] = append(windows.names, named.Name.Name), named.Window
	}
	assign := func(node ast.Node) bool {
		if c, ok := node.(*ast.Call); ok && c.Over != nil {
			l.scopes[c] = windows
		}
		_, subquery := node.(*ast.Query)
		return !subquery
	}
	ast.Walk(s, assign)
	for _, key := range order {
		ast.Walk(key.Expr, assign)
	}
}

// resolve returns a copy of w that builds on no other.
func (l *lowering) resolve(w *ast.Window, windows *scope) *ast.Window {
	whole := &ast.Window{At: w.At, PartitionBy: w.PartitionBy, OrderBy: w.OrderBy, Frame: w.Frame}
	if w.Base.Name == "" {
		return whole
	}
	base := l.named(w.Base, windows)
	switch {
	case len(w.PartitionBy) > 0:
		l.fail(sqlerr.At(w.Pos(), sqlerr.Query, "a window that builds on %q cannot have its own PARTITION BY", w.Base.Name))
	case len(w.OrderBy) > 0 && len(base.OrderBy) > 0:
		l.fail(sqlerr.At(w.Pos(), sqlerr.Query, "window %q already has an ORDER BY", w.Base.Name))
	case w.Frame != nil && base.Frame != nil:
		l.fail(sqlerr.At(w.Pos(), sqlerr.Query, "window %q already has a frame", w.Base.Name))
	}
	whole.PartitionBy = base.PartitionBy
	if len(w.OrderBy) == 0 {
		whole.OrderBy = base.OrderBy
	}
	if w.Frame == nil {
		whole.Frame = base.Frame
	}
	return whole
}

func (l *lowering) named(name ast.Ident, windows *scope) *ast.Window {
	key := strings.ToLower(name.Name)
	if windows == nil {
		windows = &scope{}
	}
	switch w, started := windows.resolved[key]; {
	case w != nil:
		return w
	case started:
		l.fail(sqlerr.At(name.Pos(), sqlerr.Query, "window %q builds on itself", name.Name))
	case windows.declared[key] == nil:
		l.fail(sqlerr.At(name.Pos(), sqlerr.Name, "unknown window %q", name.Name).Suggest(name.Name, windows.names))
	default:
		windows.resolved[key] = nil
		w = l.resolve(windows.declared[key], windows)
		windows.resolved[key] = w
		return w
	}
	return &ast.Window{}
}

var (
	// frameless functions ignore a frame locally; Spark refuses one.
	frameless = setOf("lag lead row_number rank dense_rank percent_rank cume_dist ntile")
	// peerRanks give the same for rows that tie, so they need no order of rows.
	peerRanks = setOf("rank dense_rank percent_rank cume_dist")
	// pickers return the value of one row, null or not, unless they ignore nulls.
	pickers = setOf("first first_value last last_value any_value nth_value")
)

// windowCall lowers c, which is a copy of original that may be changed.
func (l *lowering) windowCall(original, c *ast.Call) ast.Expr {
	w := l.resolve(c.Over, l.scopes[original])
	if c.Over = w; frameless[c.Name] {
		w.Frame = nil
	}
	if len(w.OrderBy) == 0 && peerRanks[c.Name] {
		w.OrderBy = []ast.OrderItem{{Expr: integer(0)}}
	}
	switch {
	case len(w.OrderBy) == 0 && (frameless[c.Name] || c.Name == "nth_value"):
		l.fail(refusal(c, c.Name+" over a window with no ORDER BY").WithHint("a cluster keeps no order of rows"))
	case c.Distinct:
		l.refuse(c, "DISTINCT in a window call")
	case c.From == ast.FromLast:
		l.refuse(c, "FROM LAST")
	}
	c.From, w.Frame = ast.FromUnstated, l.frame(w.Frame)
	if w.Frame != nil && w.Frame.Unit == ast.Range && len(w.OrderBy) == 1 {
		key := w.OrderBy[0]
		key.Expr = l.fitKey(l.fitKey(key.Expr, w.Frame.Start), w.Frame.End)
		w.OrderBy = []ast.OrderItem{key}
	}
	if c.Name == "median" { // Spark's takes no frame
		c.Name, c.Args = "percentile", append(c.Args, &ast.Literal{Kind: ast.DoubleLit, Text: "0.5"})
	}
	if c.Filter != nil {
		l.filter(c)
	}
	if c.Name == "lag" || c.Name == "lead" {
		return l.offsetCall(original, c)
	}
	if last := len(c.Args) - 1; c.Name == "ntile" && last == 0 || c.Name == "nth_value" && last == 1 {
		c.Args[last] = l.count(c.Args[last])
	}
	return final(l, c)
}

func (l *lowering) frame(original *ast.Frame) *ast.Frame {
	if original == nil {
		return nil
	}
	f := *original
	if f.Unit == ast.Groups {
		l.refuse(&f, "a GROUPS frame")
	}
	if f.Exclude != ast.ExcludeNoOthers {
		l.refuse(&f, "EXCLUDE")
	}
	for _, bound := range []*ast.Bound{&f.Start, &f.End} {
		if !isConstant(bound.Offset) {
			l.refuse(bound.Offset, "a frame bound that differs by row")
		}
		// Spark would read a negative bound as one in the other direction.
		if value, ok := l.constant(bound.Offset); ok && (value.Null || isNegative(value)) {
			l.fail(sqlerr.At(bound.Offset.Pos(), sqlerr.Query, "a frame bound cannot be negative or NULL"))
		}
		if f.Unit == ast.Rows {
			bound.Offset = l.distance(bound.Offset)
		}
	}
	return &f
}

// fitKey widens the key of a RANGE frame to hold a bound with a fraction. Spark casts the bound to
// the key's type, which would cut 0.5 to 0.
func (l *lowering) fitKey(key ast.Expr, bound ast.Bound) ast.Expr {
	value, _ := l.constant(bound.Offset)
	zero := &ast.Literal{Kind: ast.DoubleLit, Text: "0"}
	switch value.Type.Kind {
	case vector.Double:
	case vector.Decimal:
		zero.Kind, zero.Text = ast.DecimalLit, "0."+strings.Repeat("0", int(value.Type.Scale))
	default:
		return key
	}
	return &ast.Binary{Op: ast.Add, Left: key, Right: zero}
}

// filter hides the rows that FILTER drops behind nulls, which aggregates skip.
func (l *lowering) filter(c *ast.Call) {
	condition := c.Filter
	masked := func(e ast.Expr) ast.Expr {
		if star, all := e.(*ast.Star); all && star.Replace == nil {
			e = integer(1)
		}
		return &ast.Case{Whens: []ast.When{{Cond: condition, Then: e}}}
	}
	switch c.Filter = nil; {
	case len(c.Args) == 0 && len(c.OrderBy) == 0, frameless[c.Name], pickers[c.Name] && c.Nulls != ast.IgnoreNulls:
		l.refuse(c, "FILTER on "+c.Name+" over a window")
	case c.WithinGroup && c.Name != "string_agg" && c.Name != "listagg":
		c.OrderBy = slices.Clone(c.OrderBy)
		c.OrderBy[0].Expr = masked(c.OrderBy[0].Expr)
	case c.Name == "min_by" || c.Name == "max_by":
		c.Args[len(c.Args)-1] = masked(c.Args[len(c.Args)-1])
	case len(c.Args) > 0:
		c.Args[0] = masked(c.Args[0])
	}
}
