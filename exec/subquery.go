package exec

// The subqueries that the planner could not turn into joins, or had no need to. Each runs when a row
// first needs it: once in the statement if it has no parameters, else once for each distinct list of
// arguments that a worker meets.

import (
	"slices"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (c *compiler) compileSubquery(expr *plan.Subquery) evaluator {
	c.mayFail = true
	args := projection{exprs: make([]evaluator, len(expr.Args)), out: vector.Batch{Columns: make([]*vector.Vector, len(expr.Args))}}
	for i, arg := range expr.Args {
		args.exprs[i] = c.compile(arg)
	}
	switch {
	case expr.Kind == plan.InSubquery:
		return &inEvaluator{query: c.query, expr: expr, operand: args.exprs[0]}
	case len(expr.Args) == 0:
		return &onceEvaluator{query: c.query, expr: expr}
	}
	return &applyEvaluator{query: c.query.alone(), expr: expr, args: args}
}

// answer runs a subquery and appends its value to out.
func (q *query) answer(expr *plan.Subquery, out *vector.Vector) error {
	value := vector.BoolValue(false)
	var visit func(*vector.Batch) (more bool, err error)
	switch expr.Kind {
	case plan.ExistsSubquery:
		visit = func(*vector.Batch) (bool, error) {
			value.Word = 1
			return false, nil
		}
	case plan.AnySubquery:
		visit = func(batch *vector.Batch) (bool, error) {
			value.Word = vector.Bit(len(trueRows(nil, batch.Columns[0])) > 0)
			value.Null = value.Word == 0 && (value.Null || batch.Columns[0].HasNulls())
			return value.Word == 0, nil
		}
	case plan.ArraySubquery:
		return q.answerArray(expr, out)
	default:
		value = vector.NullValue(out.Type)
		rows := 0
		visit = func(batch *vector.Batch) (bool, error) {
			if rows += batch.Len; rows > 1 {
				return false, tooManyRows(expr.Pos)
			}
			value = batch.Columns[0].Value(0)
			return true, nil
		}
	}
	err := q.read(expr.Source(), visit)
	out.AppendValue(value)
	return err
}

func (q *query) answerArray(expr *plan.Subquery, out *vector.Vector) error {
	account := q.Memory.Open()
	defer account.Close()
	elements := vector.New(out.Type.Element(), 0)
	err := q.read(expr.Source(), func(batch *vector.Batch) (bool, error) {
		elements.Append(batch.Columns[0], 0, batch.Len)
		return true, account.Reserve(batch.Bytes(), "a lateral subquery")
	})
	array := vector.New(out.Type, 1)
	array.ShareElements(elements)
	array.SetSpan(0, 0, elements.Len())
	out.Append(array, 0, 1)
	return err
}

// onceEvaluator computes a subquery that has no arguments.
type onceEvaluator struct {
	query    *query
	expr     *plan.Subquery
	constant *constantEvaluator
}

type keptValue struct{ vector.Value }

func (keptValue) close() {}

func (e *onceEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	if e.constant == nil {
		kept, err := keep(e.query, e.expr.Subplan, func() (keptValue, error) {
			out := vector.New(e.expr.ResultType(), 0)
			err := e.query.answer(e.expr, out)
			return keptValue{out.Value(0)}, err
		})
		if err != nil {
			return nil, err
		}
		e.constant = &constantEvaluator{value: kept.Value}
	}
	return e.constant.evaluate(batch)
}

// applyEvaluator computes a correlated subquery.
type applyEvaluator struct {
	query *query
	expr  *plan.Subquery
	args  projection

	seen    *hashtable.Table
	answers *vector.Vector // by id in seen
	bytes   int64
	ids     []int32
	out     vector.Vector
}

// maxMemoBytes bounds the answers that a worker remembers. Past it, it starts afresh.
const maxMemoBytes = 8 << 20

func (e *applyEvaluator) evaluate(batch *vector.Batch) (*vector.Vector, error) {
	args, err := e.args.project(batch)
	if err != nil {
		return nil, err
	}
	if e.seen == nil || e.bytes+e.seen.Bytes() > maxMemoBytes {
		e.seen, e.answers, e.bytes = hashtable.New(args.Types(), 0), vector.New(e.expr.ResultType(), 0), 0
		e.query.outer = make(map[*plan.Column]vector.Value, len(args.Columns))
	}
	known := e.answers.Len()
	e.ids = memory.Sized(e.ids, batch.Len)
	e.seen.Insert(args.Columns, e.ids)
	for row, id := range e.ids {
		if int(id) < e.answers.Len() {
			continue
		}
		for i, param := range e.expr.Params {
			e.query.outer[param] = args.Columns[i].Value(row)
		}
		if err := e.query.answer(e.expr, e.answers); err != nil {
			e.seen = nil
			return nil, err
		}
	}
	if known < e.answers.Len() {
		e.bytes += e.answers.Slice(known, e.answers.Len()).Bytes()
	}
	e.out.Gather(e.answers, e.ids)
	return &e.out, nil
}

// inEvaluator looks values up in the rows of a subquery that has no parameters.
type inEvaluator struct {
	query   *query
	expr    *plan.Subquery
	operand evaluator
	set     *valueSet
	finder  *hashtable.Finder
	ids     []int32
	out     vector.Vector
}

type valueSet struct {
	*hashtable.Table
	account *memory.Account
	hasNull bool
}

func (set *valueSet) close() { set.account.Close() }

func (q *query) valueSet(source plan.Source) (*valueSet, error) {
	set := &valueSet{Table: hashtable.New(plan.Types(source.Reads), 0), account: q.Memory.Open()}
	var ids []int32
	err := q.read(source, func(batch *vector.Batch) (bool, error) {
		ids = slices.Grow(ids[:0], batch.Len)
		set.Insert(batch.Columns, ids)
		set.hasNull = set.hasNull || batch.Columns[0].HasNulls()
		return true, set.account.Reserve(set.Bytes()-set.account.Held(), "a subquery after IN")
	})
	if err != nil {
		set.close()
	}
	return set, err
}

func (e *inEvaluator) evaluate(batch *vector.Batch) (_ *vector.Vector, err error) {
	if e.finder == nil {
		if e.set, err = keep(e.query, e.expr.Subplan, func() (*valueSet, error) { return e.query.valueSet(e.expr.Source()) }); err != nil {
			return nil, err
		}
		e.finder = e.set.NewFinder()
	}
	e.out.Reset(vector.Boolean.Type(), batch.Len)
	if e.set.Len() == 0 {
		clear(e.out.Words)
		return &e.out, nil
	}
	values, err := e.operand.evaluate(batch)
	if err != nil {
		return nil, err
	}
	e.ids = memory.Sized(e.ids, batch.Len)
	e.finder.Find([]*vector.Vector{values}, e.ids)
	for i, id := range e.ids {
		e.out.Words[i] = vector.Bit(id >= 0)
	}
	if e.set.hasNull {
		for i := range e.out.MakeNulls() {
			e.out.Nulls[i] = e.ids[i] < 0
		}
	}
	e.out.AddNulls(values)
	return &e.out, nil
}
