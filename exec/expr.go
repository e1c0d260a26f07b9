package exec

import (
	"fmt"
	"slices"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// evaluator computes an expression for one worker. The result is valid until the next call.
type evaluator interface {
	evaluate(*vector.Batch) (*vector.Vector, error)
}

// compiler turns expressions over a list of columns into evaluators.
type compiler struct {
	query   *query
	columns []*plan.Column
	reads   []int // the positions in columns that the compiled expressions read
	mayFail bool
}

// compile returns an evaluator of expr for batches that hold columns.
func (q *query) compile(expr plan.Expr, columns []*plan.Column) evaluator {
	return (&compiler{query: q, columns: columns}).compile(expr)
}

// constant evaluates an expression that reads no column of an input.
func (q *query) constant(expr plan.Expr) (vector.Value, error) {
	switch expr := expr.(type) {
	case *plan.Constant:
		return expr.Value, nil
	case *plan.Parameter:
		return q.Parameters[expr.Index], nil
	case *plan.Column:
		return q.outer[expr], nil
	}
	result, err := q.compile(expr, nil).evaluate(&vector.Batch{Len: 1})
	if err != nil {
		return vector.Value{}, err
	}
	return result.Value(0), nil
}

// positions returns where each of wanted stands in columns.
func positions(wanted, columns []*plan.Column) []int {
	found := make([]int, len(wanted))
	for i, column := range wanted {
		found[i] = slices.Index(columns, column)
	}
	return found
}

// pick makes into hold the columns of batch at the given positions.
func pick(into, batch *vector.Batch, positions []int) *vector.Batch {
	into.Columns, into.Len = into.Columns[:0], batch.Len
	for _, position := range positions {
		into.Columns = append(into.Columns, batch.Columns[position])
	}
	return into
}

func (c *compiler) compile(expr plan.Expr) evaluator {
	switch expr := expr.(type) {
	case *plan.Column:
		if position := slices.Index(c.columns, expr); position >= 0 {
			c.reads = append(c.reads, position)
			return columnEvaluator(position)
		}
		value, ok := c.query.outer[expr]
		if !ok {
			panic(fmt.Sprintf("the plan reads column %q where no input has it", expr.Name))
		}
		return &constantEvaluator{value: value}
	case *plan.Constant:
		return &constantEvaluator{value: expr.Value}
	case *plan.Parameter:
		return &constantEvaluator{value: c.query.Parameters[expr.Index]}
	case *plan.Call:
		c.mayFail = c.mayFail || !expr.Function.NeverFails
		args := expr.Args
		if uses := expr.Function.Uses; uses > 0 {
			args = args[:uses]
		}
		call := &callEvaluator{call: expr, args: make([]argument, len(args)), vectors: make([]*vector.Vector, len(args))}
		for i, arg := range args {
			call.args[i].evaluator = c.compile(arg)
		}
		return c.byCode(call)
	case *plan.Case:
		return c.compileCase(expr)
	case *plan.Coalesce:
		return c.compileCoalesce(expr)
	case *plan.Logical:
		return c.compileLogical(expr)
	case *plan.Subquery:
		return c.compileSubquery(expr)
	case *plan.Let:
		return c.compileLet(expr)
	case *plan.It:
		c.reads = append(c.reads, len(c.columns)-1)
		return columnEvaluator(len(c.columns) - 1)
	}
	panic(fmt.Sprintf("no evaluator computes a %T", expr))
}

type columnEvaluator int

func (position columnEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	return batch.Columns[position], nil
}

type constantEvaluator struct {
	value  vector.Value
	filled *vector.Vector
	view   vector.Vector
}

func (e *constantEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	if e.filled == nil || e.filled.Len() < batch.Len {
		e.filled = vector.Constant(e.value, batch.Len)
		e.filled.Stable = true
	}
	if e.filled.Len() == batch.Len {
		return e.filled, nil
	}
	e.view.View(e.filled, 0, batch.Len)
	return &e.view, nil
}

type argument struct {
	evaluator
	decoded *vector.Vector
}

type callEvaluator struct {
	call    *plan.Call
	args    []argument
	vectors []*vector.Vector
	out     vector.Vector
}

func (e *callEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	function := e.call.Function
	e.out.Reset(function.Result, batch.Len)
	for i := range e.args {
		arg := &e.args[i]
		values, err := arg.evaluate(batch)
		if err != nil {
			return nil, err
		}
		if values.Dict != nil && !function.SeesCodes {
			if arg.decoded == nil {
				arg.decoded = new(vector.Vector)
			}
			values = values.Flat(arg.decoded)
		}
		values.FetchText()
		if !function.SeesNulls {
			e.out.AddNulls(values)
		}
		e.vectors[i] = values
	}
	if err := function.Kernel(e.vectors, &e.out); err != nil {
		return nil, sqlerr.Place(err, e.call.Pos)
	}
	return &e.out, nil
}
