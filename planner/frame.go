package planner

import (
	"math"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

var frameUnits = [...]plan.FrameUnit{ast.Rows: plan.RowsUnit, ast.Range: plan.RangeUnit, ast.Groups: plan.GroupsUnit}

func equalFrames(a, b plan.Frame) bool {
	return a.Unit == b.Unit && a.Exclude == b.Exclude && a.Start.Kind == b.Start.Kind && a.End.Kind == b.End.Kind &&
		plan.Equal(a.Start.Offset, b.Start.Offset) && plan.Equal(a.End.Offset, b.End.Offset)
}

// coversPartition reports whether a frame is the whole partition for every row.
func coversPartition(frame plan.Frame) bool {
	return frame.Start.Kind == plan.UnboundedPreceding && frame.End.Kind == plan.UnboundedFollowing && frame.Exclude == plan.ExcludeNoOthers
}

// checkEdges refuses a frame, which may be nil, whose end comes before its start by their kinds.
func checkEdges(frame *ast.Frame) error {
	// An offset of zero is the current row.
	kind := func(bound ast.Bound) ast.BoundKind {
		if literal, ok := bound.Offset.(*ast.Literal); ok && literal.Text == "0" {
			return ast.CurrentRow
		}
		return bound.Kind
	}
	switch {
	case frame == nil:
	case frame.Start.Kind == ast.UnboundedFollowing:
		return errorAt(frame, sqlerr.Query, "a frame cannot start at UNBOUNDED FOLLOWING")
	case frame.End.Kind == ast.UnboundedPreceding:
		return errorAt(frame, sqlerr.Query, "a frame cannot end at UNBOUNDED PRECEDING")
	case frame.Start.Kind > frame.End.Kind && kind(frame.Start) > kind(frame.End):
		return errorAt(frame, sqlerr.Query, "the frame ends before it starts").WithHint("write BETWEEN the earlier bound AND the later one")
	}
	return nil
}

// bindFrame sets the frame of a call, and its key if the frame has RANGE offsets. use is the window
// as the call writes it.
func (b *binder) bindFrame(s *scope, use *ast.Window, w boundWindow, c *windowCall) error {
	written, frame := w.Frame, &c.Frame
	if written == nil {
		if frame.End.Kind = plan.CurrentRow; len(w.keys) == 0 {
			frame.End.Kind = plan.UnboundedFollowing
		}
		return nil
	}
	if written.Unit == ast.Groups && len(w.keys) == 0 {
		return errorAt(written, sqlerr.Query, "a GROUPS frame needs an ORDER BY")
	}
	base, err := s.block.windows.enter(use)
	if err != nil {
		return err
	}
	defer base.leave()
	frame.Unit, frame.Exclude = frameUnits[written.Unit], plan.Exclusion(written.Exclude)
	if frame.Start, err = b.bindEdge(s, w, written.Start); err != nil {
		return err
	}
	if frame.End, err = b.bindEdge(s, w, written.End); err != nil {
		return err
	}
	if written.Unit != ast.Range || frame.Start.Offset == nil && frame.End.Offset == nil {
		return nil
	}
	key, err := b.alignRange(written, w.keys[0], frame)
	if err == nil {
		c.Key = s.block.after.column(key)
	}
	return err
}

func (b *binder) bindEdge(s *scope, w boundWindow, written ast.Bound) (edge plan.Edge, err error) {
	edge.Kind = plan.EdgeKind(written.Kind)
	at, unit := written.Offset, w.Frame.Unit
	if at == nil {
		return edge, nil
	}
	if edge.Offset, err = b.bindValue(s, at); err != nil {
		return edge, err
	}
	if value, ok := b.literal(edge.Offset); ok && (value.Null || isNegative(value)) {
		return edge, errorAt(at, sqlerr.Query, "the offset of a frame must not be negative or NULL")
	}
	t := edge.Offset.ResultType()
	if unit == ast.Range {
		err = checkRangeOffset(at, w.keys, t)
	} else if !t.IsInteger() {
		err = errorAt(at, sqlerr.Type, "the offset of a %s frame must be an integer, not %s", unit, t)
	}
	if err == nil && t.IsInteger() && (unit != ast.Range || w.keys[0].ResultType().Kind != vector.Decimal) {
		edge.Offset, err = b.cast(at, edge.Offset, vector.BigInt.Type())
	}
	return edge, err
}

func isNegative(value vector.Value) bool {
	switch value.Type.Layout() {
	case vector.FloatLayout:
		return value.Float() < 0 || math.IsNaN(value.Float())
	case vector.WideLayout:
		return value.Wide.Sign() < 0
	}
	return value.Word < 0
}

func checkRangeOffset(at ast.Node, keys []plan.Expr, offset vector.Type) error {
	if len(keys) != 1 {
		return errorAt(at, sqlerr.Query, "a RANGE frame with an offset needs exactly one ORDER BY key, not %d", len(keys)).
			WithHint("to count rows, use ROWS")
	}
	key, interval := keys[0].ResultType(), offset.Kind == vector.Interval
	var fits bool
	var wanted string
	switch {
	case key.IsNumeric():
		fits, wanted = offset.IsNumeric(), "a number"
	case key.Kind == vector.Date:
		fits, wanted = interval || offset.IsInteger(), "an INTERVAL or a number of days"
	case key.Kind == vector.Timestamp:
		fits, wanted = interval, "an INTERVAL"
	case key.Kind == vector.Interval:
		fits, wanted = interval && key.CountsMonths() == offset.CountsMonths(), "an INTERVAL of the same kind"
	default:
		return errorAt(at, sqlerr.Type, "a RANGE frame with an offset needs an ORDER BY key that is a number, a date, a timestamp or an interval, not %s", key).
			WithHint("cast the key, or count rows with ROWS")
	}
	if !fits {
		return errorAt(at, sqlerr.Type, "the offset of a RANGE frame over %s must be %s, not %s", key, wanted, offset)
	}
	return nil
}

// alignRange brings a numeric key and the offsets of frame to one type, unless all are integers.
func (b *binder) alignRange(at ast.Node, key plan.Expr, frame *plan.Frame) (plan.Expr, error) {
	exprs, integers := []plan.Expr{key}, key.ResultType().IsInteger()
	plan.MapEach(func(offset plan.Expr) plan.Expr {
		exprs, integers = append(exprs, offset), integers && offset.ResultType().IsInteger()
		return offset
	}, &frame.Start.Offset, &frame.End.Offset)
	if integers || !key.ResultType().IsNumeric() {
		return key, nil
	}
	if err := b.unify(at, exprs); err != nil {
		return nil, err
	}
	if frame.Start.Offset != nil {
		frame.Start.Offset = exprs[1]
	}
	if frame.End.Offset != nil {
		frame.End.Offset = exprs[len(exprs)-1]
	}
	return exprs[0], nil
}
