package planner

// window(time, ...) and session_window(time, gap) give each row a struct of the start and the end of
// its window. As in Spark, the struct is one more column of FROM, added after WHERE, and a row with no
// time is dropped. Sliding windows repeat a row with an Explode, and sessions are numbered by session_id.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// maxOverlap is the most sliding windows that one row may be in.
const maxOverlap = 100_000

// timeWindow is the time window of a SELECT, which has at most one.
type timeWindow struct {
	call   *ast.Call
	time   plan.Expr
	spans  timeSpans
	column *plan.Column
}

// timeSpans is the lengths of a call in microseconds. A session has only its gap, as size.
type timeSpans struct {
	session             bool
	size, slide, offset int64
}

// firstTimeWindow returns the first call of window or session_window in GROUP BY or the select list, or nil.
func (b *binder) firstTimeWindow(sel *ast.Select) (first *ast.Call) {
	found := func(node ast.Node) bool {
		if call, ok := node.(*ast.Call); ok && first == nil && call.IsTimeWindow() {
			if name := strings.ToLower(call.Name); b.scalarNamed(name) == nil && b.aggregateNamed(name) == nil {
				first = call
			}
		}
		return first != nil
	}
	_ = slices.ContainsFunc(sel.GroupBy, func(key ast.Expr) bool { return hasPart(key, found) }) ||
		slices.ContainsFunc(sel.Items, func(item ast.Item) bool { return hasPart(item.Expr, found) })
	return first
}

// defineTimeWindow returns the FROM of s with the column of the SELECT's time window, if it has one.
func (b *binder) defineTimeWindow(s scope, sel *ast.Select) (*relation, error) {
	call := b.firstTimeWindow(sel)
	if call == nil {
		return s.from, nil
	}
	w, err := b.readTimeWindow(s, call)
	if err != nil {
		return nil, err
	}
	w.column, s.block.timeWindow = &plan.Column{Name: ast.Label(call), Type: function.TimeWindowType}, w
	taken, _ := s.from.lookup("", w.column.Name)
	added := field{name: w.column.Name, column: w.column, hidden: taken != nil}
	return &relation{node: s.from.node, fields: append(slices.Clip(s.from.fields), added)}, nil
}

// bindTimeWindow binds a call, which must be the same as the first of its SELECT.
func (b *binder) bindTimeWindow(s *scope, call *ast.Call) (plan.Expr, error) {
	if s.block == nil || s.block.timeWindow == nil {
		return nil, errorAt(call, sqlerr.Query, "%s cannot stand in %s", call.Name, s.clause).WithHint("call it in GROUP BY or the select list")
	}
	first := s.block.timeWindow
	if call == first.call {
		return first.column, nil
	}
	w, err := b.readTimeWindow(scope{env: s.env, from: s.from, block: s.block}, call)
	if err != nil {
		return nil, err
	}
	if w.spans != first.spans || !plan.Equal(w.time, first.time) {
		return nil, errorAt(call, sqlerr.Query, "a SELECT can have only one time window, and this has %s", ast.SQL(first.call)).
			WithHint("compute the other in a subquery")
	}
	return first.column, nil
}

func (b *binder) readTimeWindow(input scope, call *ast.Call) (*timeWindow, error) {
	w := &timeWindow{call: call, spans: timeSpans{session: strings.EqualFold(call.Name, "session_window")}}
	signature, most := "window(time, size [, slide [, offset]])", 4
	if w.spans.session {
		signature, most = "session_window(time, gap)", 2
	}
	if err := refuseModifiers(call, 0); err != nil {
		return nil, err
	}
	if err := checkArity(call, signature, len(call.Args), 2, most); err != nil {
		return nil, err
	}
	args, err := b.bindExprs(input.in("the arguments of "+call.Name), call.Args)
	if err != nil {
		return nil, err
	}
	if w.time, err = b.eventTime(call, args[0]); err != nil {
		return nil, err
	}
	spans := &w.spans
	for i, length := range []*int64{&spans.size, &spans.slide, &spans.offset}[:len(args)-1] {
		if *length, err = b.duration(call, call.Args[i+1], args[i+1]); err != nil {
			return nil, err
		}
	}
	if len(args) == 2 {
		spans.slide = spans.size
	}
	return w, spans.check(call)
}

func (t timeSpans) check(call *ast.Call) error {
	switch {
	case t.size <= 0:
		return errorAt(call.Args[1], sqlerr.Query, "the length of %s must be above zero", call.Name)
	case t.slide <= 0 || t.slide > t.size:
		return errorAt(call.Args[2], sqlerr.Query, "the slide of %s must be above zero, and at most its length", call.Name)
	case t.offset <= -t.slide || t.offset >= t.slide:
		return errorAt(call.Args[3], sqlerr.Query, "the offset of %s must be shorter than its slide", call.Name)
	case t.overlap() > maxOverlap:
		return errorAt(call.Args[2], sqlerr.Limit, "with this slide a row is in more than %d windows", maxOverlap)
	}
	return nil
}

func (t timeSpans) overlap() int64 { return (t.size-1)/t.slide + 1 }

// eventTime returns the first argument as a TIMESTAMP. An earlier window stands for its last moment.
func (b *binder) eventTime(call *ast.Call, e plan.Expr) (plan.Expr, error) {
	switch t := e.ResultType(); {
	case t.Equal(function.TimeWindowType):
		return b.call(call, "window_time", e)
	case t.IsTemporal() || t.Kind == vector.String || t.Kind == vector.Null:
		return b.cast(call.Args[0], e, vector.Timestamp.Type())
	default:
		return nil, errorAt(call.Args[0], sqlerr.Type, "%s needs a timestamp, not %s", call.Name, t)
	}
}

// duration returns the microseconds of a constant interval, or of text such as '10 minutes'.
func (b *binder) duration(call *ast.Call, at ast.Node, e plan.Expr) (int64, error) {
	if !plan.IsFixed(e) || containsA[*plan.Subquery](e) {
		return 0, errorAt(at, sqlerr.Unsupported, "the lengths of %s must be constants", call.Name)
	}
	value, err := b.evaluate(e)
	if err != nil {
		return 0, sqlerr.Place(err, at.Pos())
	}
	if value.Type.Kind == vector.String && !value.Null {
		written, _ := parser.ParseExpr("INTERVAL " + ast.QuoteString(value.Text))
		if interval, ok := written.(*ast.Interval); ok {
			value = intervalValue(interval)
		}
	}
	if value.Null || value.Type.Kind != vector.Interval || value.Type.CountsMonths() {
		return 0, errorAt(at, sqlerr.Type, "%s needs a length of time such as '10 minutes', in weeks or smaller units", call.Name)
	}
	return value.Word, nil
}

// addTimeWindow adds the column of a block's time window to its rows.
func (b *binder) addTimeWindow(k *block, rows plan.Node) (plan.Node, error) {
	w := k.timeWindow
	time := k.before.column(w.time)
	known, err := b.call(w.call, "isnotnull", time)
	if err != nil {
		return nil, err
	}
	var bounds *plan.Column
	if rows = k.before.filter(rows, known); w.spans.session {
		rows, bounds, err = b.addSessions(k, rows, time)
	} else {
		rows, bounds, err = b.addFixedWindows(w, rows, time)
	}
	if err != nil {
		return nil, err
	}
	project := passThrough(rows)
	project.Output, project.Exprs = append(project.Output, w.column), append(project.Exprs, bounds)
	return project, nil
}

func (b *binder) addFixedWindows(w *timeWindow, rows plan.Node, time *plan.Column) (plan.Node, *plan.Column, error) {
	t := w.spans
	// How far the time is into the last window that holds it.
	into := fmt.Sprintf("pmod(unix_micros(col1) - %d, %d)", t.offset, t.slide)
	operands := []*plan.Column{time}
	if t.slide < t.size {
		earlier := vector.Value{Type: vector.ArrayOf(vector.BigInt.Type())}
		for i := t.overlap() - 1; i >= 0; i-- {
			earlier.Items = append(earlier.Items, bigint(i*t.slide).Value)
		}
		if err := b.grow(w.call, 0, len(earlier.Items)); err != nil {
			return nil, nil, err
		}
		explode := explodeAll(rows, &plan.Constant{Value: earlier}, "earlier")
		rows, operands, into = explode, append(operands, explode.Element), "("+into+" + col2)"
	}
	if t.size%t.slide != 0 { // the earliest window may have ended
		marked, holds, err := b.withFormula(w.call, rows, fmt.Sprintf("%s < %d", into, t.size), operands)
		if err != nil {
			return nil, nil, err
		}
		rows = &plan.Filter{Input: marked, Condition: holds}
	}
	start := "timestamp_micros(unix_micros(col1) - " + into + ")"
	return b.withFormula(w.call, rows, boundsFormula(start, start, t.size), operands)
}

// addSessions finds the sessions among the rows that share the other keys of GROUP BY.
func (b *binder) addSessions(k *block, rows plan.Node, time *plan.Column) (plan.Node, *plan.Column, error) {
	w := k.timeWindow
	if k.grouping == nil || !slices.Contains(k.grouping.keys, w.column) {
		return nil, nil, errorAt(w.call, sqlerr.Query, "session_window must be a key of a plain GROUP BY").
			WithHint("to number the session of each row, use session_id(gap) OVER (ORDER BY time)")
	}
	operands, partition := []*plan.Column{time}, "PARTITION BY 0"
	for _, key := range k.grouping.keys {
		if key == w.column {
			continue
		}
		if k.before.restsOn(key, w.column) {
			return nil, nil, errorAt(w.call, sqlerr.Query, "the other keys of GROUP BY divide the sessions, so they cannot use session_window")
		}
		partition += ", " + ordinalName(len(operands))
		operands = append(operands, key)
	}
	session := fmt.Sprintf(" OVER (%[1]s, session_id(INTERVAL %[2]d MICROSECONDS) OVER (%[1]s ORDER BY col1))", partition, w.spans.size)
	return b.withFormula(w.call, k.before.supply(rows, operands...), boundsFormula("min(col1)"+session, "max(col1)"+session, w.spans.size), operands)
}

// boundsFormula is a window that runs from start until some microseconds after last.
func boundsFormula(start, last string, micros int64) string {
	return fmt.Sprintf("named_struct('start', %s, 'end', %s + INTERVAL %d MICROSECONDS)", start, last, micros)
}
