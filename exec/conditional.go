package exec

import (
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// guarded is a part of a CASE, COALESCE, AND or OR, which must fail only on rows that reach it.
type guarded struct {
	evaluator
	reads   []int
	mayFail bool
	subset  vector.Batch
	result  vector.Vector
}

func (c *compiler) guard(expr plan.Expr) *guarded {
	inner := compiler{query: c.query, columns: c.columns}
	part := &guarded{evaluator: inner.compile(expr)}
	slices.Sort(inner.reads)
	part.reads, part.mayFail = slices.Compact(inner.reads), inner.mayFail
	c.reads, c.mayFail = append(c.reads, part.reads...), c.mayFail || part.mayFail
	return part
}

// evaluateRows returns one value for each of the given rows, which are in rising order.
func (g *guarded) evaluateRows(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	if len(rows) == batch.Len {
		return g.evaluate(batch)
	}
	if g.subset.Columns == nil {
		g.subset.Columns = make([]*vector.Vector, len(batch.Columns))
		for _, position := range g.reads {
			g.subset.Columns[position] = new(vector.Vector)
		}
	}
	for _, position := range g.reads {
		g.subset.Columns[position].Gather(batch.Columns[position], rows)
	}
	g.subset.Len = len(rows)
	return g.evaluate(&g.subset)
}

// allRows returns the rows 0 to n, in buffer if that is large enough.
func allRows(buffer []int32, n int) []int32 {
	buffer = memory.Sized(buffer, n)
	for i := range buffer {
		buffer[i] = int32(i)
	}
	return buffer
}

// trueRows returns the rows at which a BOOLEAN is true, in buffer if that is large enough.
func trueRows(buffer []int32, condition *vector.Vector) []int32 {
	buffer = memory.Sized(buffer, condition.Len())
	count := 0
	if nulls := condition.Nulls; nulls != nil {
		for i, word := range condition.Words {
			buffer[count] = int32(i)
			count += int(word & vector.Bit(!nulls[i]))
		}
		return buffer[:count]
	}
	for i, word := range condition.Words {
		buffer[count] = int32(i)
		count += int(word & 1)
	}
	return buffer[:count]
}

type caseEvaluator struct {
	result        vector.Type
	whens, thens  []*guarded // thens has the ELSE at its end
	open, matched []int32
	out           vector.Vector
}

func (c *compiler) compileCase(expr *plan.Case) evaluator {
	e := &caseEvaluator{result: expr.ResultType()}
	for _, branch := range expr.Branches {
		e.whens, e.thens = append(e.whens, c.guard(branch.When)), append(e.thens, c.guard(branch.Then))
	}
	e.thens = append(e.thens, c.guard(expr.Else))
	return e
}

func (e *caseEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	e.out.Reset(e.result, batch.Len)
	e.open = allRows(e.open, batch.Len)
	for b, then := range e.thens {
		rows := e.open
		if b < len(e.whens) {
			condition, err := e.whens[b].evaluateRows(batch, e.open)
			if err != nil {
				return nil, err
			}
			rows = e.split(condition)
		}
		if len(rows) == 0 {
			continue
		}
		values, err := then.evaluateRows(batch, rows)
		if err != nil || len(rows) == batch.Len {
			return values, err
		}
		e.out.Scatter(values, rows)
		if len(e.open) == 0 {
			break
		}
	}
	return &e.out, nil
}

// split takes out of the open rows those whose condition is true, and returns them.
func (e *caseEvaluator) split(condition *vector.Vector) []int32 {
	open := e.open
	matched := memory.Sized(e.matched, len(open))
	taken := 0
	for i, word := range condition.Words {
		row := open[i]
		matched[taken], open[i-taken] = row, row
		taken += int(word & vector.Bit(!condition.IsNull(i)))
	}
	e.matched, e.open = matched[:taken], open[:len(open)-taken]
	return e.matched
}

type coalesceEvaluator struct {
	args []*guarded
	open []int32
	out  vector.Vector
}

func (c *compiler) compileCoalesce(expr *plan.Coalesce) evaluator {
	e := new(coalesceEvaluator)
	for _, arg := range expr.Args {
		e.args = append(e.args, c.guard(arg))
	}
	return e
}

func (e *coalesceEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	e.open = allRows(e.open, batch.Len)
	for a, arg := range e.args {
		values, err := arg.evaluateRows(batch, e.open)
		if err != nil || a == 0 && values.Nulls == nil {
			return values, err
		}
		if a == 0 {
			e.out.Reset(values.Type, 0)
			e.out.Append(values, 0, batch.Len)
		} else {
			e.out.Scatter(values, e.open)
		}
		left := 0
		for i, null := range values.Nulls {
			e.open[left] = e.open[i]
			left += int(vector.Bit(null))
		}
		if e.open = e.open[:left]; left == 0 {
			e.out.Nulls = nil
			break
		}
	}
	return &e.out, nil
}

type logicalEvaluator struct {
	decisive int64 // the value that settles a row: true for OR, false for AND
	args     []*guarded
	open     []int32
	out      vector.Vector
}

func (c *compiler) compileLogical(expr *plan.Logical) evaluator {
	e := &logicalEvaluator{decisive: vector.Bit(expr.Or)}
	for _, arg := range expr.Args {
		e.args = append(e.args, c.guard(arg))
	}
	return e
}

func (e *logicalEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	// Until the end, a word says whether its row is settled, and a null that it has met a null.
	e.out.Reset(vector.Boolean.Type(), batch.Len)
	settled := e.out.Words
	clear(settled)
	for a, arg := range e.args {
		values, err := e.evaluateOpen(arg, batch, a == 0)
		if err != nil {
			return nil, err
		}
		if values == nil {
			break
		}
		e.out.AddNulls(values)
		settle(settled, values, e.decisive)
	}
	for i := range e.out.Nulls {
		e.out.Nulls[i] = vector.Bit(e.out.Nulls[i])&^settled[i] != 0
	}
	for i := range settled {
		settled[i] ^= 1 - e.decisive
	}
	return &e.out, nil
}

func settle(settled []int64, values *vector.Vector, decisive int64) {
	words, flip := values.Words[:len(settled)], 1-decisive
	if values.Nulls == nil {
		for i, word := range words {
			settled[i] |= (word ^ flip) & 1
		}
		return
	}
	for i, null := range values.Nulls[:len(settled)] {
		settled[i] |= (words[i] ^ flip) & vector.Bit(!null)
	}
}

// evaluateOpen evaluates arg for at least the rows that are not settled, or returns nil if all are.
// The result has a value for every row.
func (e *logicalEvaluator) evaluateOpen(arg *guarded, batch *vector.Batch, first bool) (*vector.Vector, error) {
	if first {
		return arg.evaluate(batch)
	}
	if !slices.Contains(e.out.Words, 0) {
		return nil, nil
	}
	if !arg.mayFail {
		return arg.evaluate(batch)
	}
	open := memory.Sized(e.open, batch.Len)
	count := 0
	for i, settled := range e.out.Words {
		open[count] = int32(i)
		count += int(1 - settled)
	}
	e.open = open[:count]
	values, err := arg.evaluateRows(batch, e.open)
	if err != nil || count == batch.Len {
		return values, err
	}
	arg.result.Reset(values.Type, batch.Len)
	arg.result.Scatter(values, e.open)
	return &arg.result, nil
}
