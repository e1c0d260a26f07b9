package frame

import (
	"math"

	"github.com/winsql/winsql/parser/ast"
)

// Window says which rows a window function sees. Its zero value is all rows.
type Window struct {
	spec ast.Window
	err  error
}

// The special bounds of RowsBetween and RangeBetween.
const (
	UnboundedPreceding int64 = math.MinInt64
	CurrentRow         int64 = 0
	UnboundedFollowing int64 = math.MaxInt64
)

// PartitionBy returns a window with a partition for each value of the keys.
func PartitionBy(keys ...ColumnOrName) Window { return Window{}.PartitionBy(keys...) }

// OrderBy returns a window over all rows in the order of the keys.
func OrderBy(keys ...ColumnOrName) Window { return Window{}.OrderBy(keys...) }

// PartitionBy sets the keys of the partitions.
func (w Window) PartitionBy(keys ...ColumnOrName) Window {
	b := builder{w.err}
	w.spec.PartitionBy = exprs(&b, columns(keys))
	return Window{w.spec, b.err}
}

// OrderBy sets the order within a partition.
func (w Window) OrderBy(keys ...ColumnOrName) Window {
	b := builder{w.err}
	w.spec.OrderBy = b.order(columns(keys))
	return Window{w.spec, b.err}
}

// RowsBetween sets a frame from start to end rows away, both included. Earlier rows are negative.
func (w Window) RowsBetween(start, end int64) Window { return w.between(ast.Rows, start, end) }

// RangeBetween sets a frame by the distance along the one order key. A bound is a number, a
// time.Duration or [Months], and is negative for earlier rows.
func (w Window) RangeBetween(start, end Value) Window { return w.between(ast.Range, start, end) }

func (w Window) between(unit ast.FrameUnit, start, end Value) Window {
	b := builder{w.err}
	w.spec.Frame = &ast.Frame{Unit: unit, Start: b.bound(start), End: b.bound(end)}
	return Window{w.spec, b.err}
}

func (b *builder) bound(distance Value) ast.Bound {
	switch distance {
	case UnboundedPreceding:
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case UnboundedFollowing:
		return ast.Bound{Kind: ast.UnboundedFollowing}
	case CurrentRow, 0:
		return ast.Bound{Kind: ast.CurrentRow}
	}
	offset := b.expr(distance)
	switch e := offset.(type) {
	case *ast.Literal:
		if e.Text != "" && e.Text[0] == '-' {
			return ast.Bound{Kind: ast.Preceding, Offset: &ast.Literal{Kind: e.Kind, Text: e.Text[1:]}}
		}
	case *ast.Interval:
		if e.Amount < 0 {
			return ast.Bound{Kind: ast.Preceding, Offset: &ast.Interval{From: e.From, To: e.To, Amount: -e.Amount}}
		}
	case *ast.Unary:
		if e.Op == ast.Neg {
			return ast.Bound{Kind: ast.Preceding, Offset: e.X}
		}
	}
	return ast.Bound{Kind: ast.Following, Offset: offset}
}

// Over evaluates a window function or an aggregate over a window.
func (c Column) Over(w Window) Column {
	return c.amend("Over", func(b *builder, call *ast.Call) { call.Over, b.err = &w.spec, w.err })
}
