package exec

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startProject(node *plan.Project) (stage, error) {
	input, err := q.start(node.Input)
	columns := node.Input.Columns()
	return input.wrap(func(input operator) operator {
		return &projectOperator{input, q.projection(node.Exprs, columns)}
	}), err
}

// projection computes a list of expressions for one worker.
type projection struct {
	exprs []evaluator
	out   vector.Batch
}

func (q *query) projection(exprs []plan.Expr, columns []*plan.Column) projection {
	p := projection{exprs: make([]evaluator, len(exprs)), out: vector.Batch{Columns: make([]*vector.Vector, len(exprs))}}
	for i, expr := range exprs {
		p.exprs[i] = q.compile(expr, columns)
	}
	return p
}

func (p *projection) project(batch *vector.Batch) (_ *vector.Batch, err error) {
	for i, expr := range p.exprs {
		if p.out.Columns[i], err = expr.evaluate(batch); err != nil {
			return nil, err
		}
	}
	p.out.Len = batch.Len
	return &p.out, nil
}

type projectOperator struct {
	operator
	projection
}

func (op *projectOperator) Next() (*vector.Batch, error) {
	batch, err := op.operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	return op.project(batch)
}

func (q *query) startNumber(node *plan.Number) (stage, error) {
	input, err := q.start(node.Input)
	return input.wrap(func(input operator) operator { return &numberOperator{operator: input} }), err
}

// pieceShift leaves each piece room for its rows in a row's number.
const pieceShift = 36

type numberOperator struct {
	operator
	next    int64
	numbers vector.Vector
	out     vector.Batch
}

func (op *numberOperator) Open(piece int) error {
	op.next = int64(piece) << pieceShift
	return op.operator.Open(piece)
}

func (op *numberOperator) Next() (*vector.Batch, error) {
	batch, err := op.operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	op.numbers.Reset(vector.BigInt.Type(), batch.Len)
	for i := range op.numbers.Words {
		op.numbers.Words[i] = op.next + int64(i)
	}
	op.next += int64(batch.Len)
	return extend(&op.out, batch, &op.numbers), nil
}

// extend makes into hold the columns of batch and then more.
func extend(into, batch *vector.Batch, more ...*vector.Vector) *vector.Batch {
	into.Columns = slices.Grow(into.Columns[:0], len(batch.Columns)+len(more))
	into.Columns, into.Len = append(append(into.Columns, batch.Columns...), more...), batch.Len
	return into
}
