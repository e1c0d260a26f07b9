package frame

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// Call calls any scalar, aggregate or window function by name. A string argument is text, so
// write columns with [Col].
func Call(name string, args ...Value) Column {
	var b builder
	return b.column(&ast.Call{Name: name, Args: exprs(&b, args)})
}

// callOn calls a function whose first argument is a column.
func callOn(name string, first ColumnOrName, rest ...Value) Column {
	return Call(name, append([]Value{column(first)}, rest...)...)
}

// amend returns c, which must be a call, with a clause added.
func (c Column) amend(clause string, add func(*builder, *ast.Call)) Column {
	var b builder
	call, ok := b.expr(c).(*ast.Call)
	switch {
	case b.err != nil:
		return c
	case !ok || call.Over != nil && clause == "Over":
		return Column{err: sqlerr.New(sqlerr.Query, "%s needs a call of a function, not %s", clause, c)}
	}
	amended := *call
	add(&b, &amended)
	c.expr, c.err = &amended, b.err
	return c
}

// IgnoreNulls makes a call such as Lag or Last skip null values.
func (c Column) IgnoreNulls() Column {
	return c.amend("IgnoreNulls", func(_ *builder, call *ast.Call) { call.Nulls = ast.IgnoreNulls })
}

// Distinct makes an aggregate count each value once.
func (c Column) Distinct() Column {
	return c.amend("Distinct", func(_ *builder, call *ast.Call) { call.Distinct = true })
}

// Filter makes an aggregate count only the rows where condition is true.
func (c Column) Filter(condition Column) Column {
	return c.amend("Filter", func(b *builder, call *ast.Call) { call.Filter = b.expr(condition) })
}

// Lag is the value in an earlier row. An offset may follow, 1 if not, and then a default for where
// there is no such row. The offset may differ by row, or be an interval.
func Lag(c ColumnOrName, offsetAndDefault ...Value) Column {
	return callOn("lag", c, offsetAndDefault...)
}

// Lead is Lag for a later row.
func Lead(c ColumnOrName, offsetAndDefault ...Value) Column {
	return callOn("lead", c, offsetAndDefault...)
}

// RowNumber numbers the rows of a partition from 1.
func RowNumber() Column { return Call("row_number") }

// Rank is the row number of a row's first peer.
func Rank() Column { return Call("rank") }

// DenseRank is Rank without gaps.
func DenseRank() Column { return Call("dense_rank") }

// PercentRank is Rank scaled to run from 0 to 1.
func PercentRank() Column { return Call("percent_rank") }

// CumeDist is the share of a partition up to a row's last peer.
func CumeDist() Column { return Call("cume_dist") }

// NTile numbers n nearly equal buckets of a partition.
func NTile(n int) Column { return Call("ntile", n) }

// NthValue is the value in row n of the frame, counting from 1.
func NthValue(c ColumnOrName, n Value) Column { return callOn("nth_value", c, n) }

// First is the value in the first row of a frame or a group.
func First(c ColumnOrName) Column { return callOn("first", c) }

// Last is the value in the last row of a frame or a group.
func Last(c ColumnOrName) Column { return callOn("last", c) }

// Count counts the values that are not null, or with "*" the rows.
func Count(c ColumnOrName) Column { return callOn("count", c) }

// Sum adds the values.
func Sum(c ColumnOrName) Column { return callOn("sum", c) }

// Avg is the mean of the values.
func Avg(c ColumnOrName) Column { return callOn("avg", c) }

// Min is the least value.
func Min(c ColumnOrName) Column { return callOn("min", c) }

// Max is the greatest value.
func Max(c ColumnOrName) Column { return callOn("max", c) }

// Round rounds half up to a number of decimal places.
func Round(c ColumnOrName, digits int) Column { return callOn("round", c, digits) }

// ToDate reads a date from ISO text, or by the pattern that follows.
func ToDate(c ColumnOrName, pattern ...Value) Column { return callOn("to_date", c, pattern...) }

// DateDiff is the number of days from start to end.
func DateDiff(end, start ColumnOrName) Column { return callOn("datediff", end, column(start)) }

// Coalesce is the first of its arguments that is not null.
func Coalesce(list ...ColumnOrName) Column {
	var b builder
	return b.column(&ast.Call{Name: "coalesce", Args: exprs(&b, columns(list))})
}

// Struct makes a struct whose fields are named as the columns are.
func Struct(fields ...ColumnOrName) Column {
	var b builder
	return b.column(&ast.Struct{Fields: b.items(columns(fields))})
}
