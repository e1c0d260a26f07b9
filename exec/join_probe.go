package exec

import (
	"slices"
	"sync/atomic"

	"github.com/winsql/winsql/exec/hashtable"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// probeOperator joins the rows of its input to a table. It looks up a batch at a time, and then goes
// through the pairs that share a key, a batch of pairs at a time. The batches that it gives may be
// empty, or twice too large.
type probeOperator struct {
	operator
	query        *query
	join         *join
	table        *joinTable
	matchedRight []atomic.Bool // nil unless the join pads the left
	dropNullKeys bool

	keys            projection
	finder          *hashtable.ShardedFinder
	condition, test *pairEvaluator // may be nil
	out             pairing

	batch   *vector.Batch // being joined, or nil
	ids     []int32       // for each of its rows: the id of its key, or -1
	matches vector.Vector // and, as a BOOLEAN, whether it has had a match
	row     int           // the first that has pairs to come
	taken   int           // how many of its pairs have come
	padded  int           // the first that may yet have to be padded

	lefts, rights             []int32 // the pairs at hand
	paddedLefts, paddedRights []int32
}

func newProbeOperator(q *query, j *join, input operator, table *joinTable) *probeOperator {
	op := &probeOperator{
		operator: input, query: q, join: j, table: table, out: newPairing(j, j.Output),
		keys: q.projection(j.leftKeys(), j.left), condition: newPairEvaluator(q, j, j.Condition), test: newPairEvaluator(q, j, j.Test),
	}
	if table.index != nil {
		op.finder = table.index.NewFinder()
	}
	return op
}

func (op *probeOperator) Open(piece int) error {
	op.batch = nil
	return op.operator.Open(piece)
}

func (op *probeOperator) Next() (_ *vector.Batch, err error) {
	if op.batch == nil || op.row == op.batch.Len {
		if op.batch, err = op.operator.Next(); op.batch == nil || err != nil {
			return nil, err
		}
		if err := op.lookUp(); err != nil {
			return nil, err
		}
	}
	switch {
	case !op.join.Kind.Pairs():
		return op.existence()
	case op.table.unique() && op.condition == nil:
		return op.uniquePairs(), nil
	}
	return op.pairs()
}

func (op *probeOperator) lookUp() error {
	op.row, op.taken, op.padded = 0, 0, 0
	op.ids = memory.Sized(op.ids, op.batch.Len)
	op.matches.Reset(vector.Boolean.Type(), op.batch.Len)
	clear(op.matches.Words)
	if op.finder == nil {
		clear(op.ids)
		return nil
	}
	keys, err := op.keys.project(op.batch)
	if err != nil {
		return err
	}
	op.finder.Find(keys.Columns, op.ids)
	for k, key := range keys.Columns {
		if !op.join.Keys[k].NullsEqual {
			for i, null := range key.Nulls {
				op.ids[i] |= -int32(vector.Bit(null))
			}
		}
	}
	if op.dropNullKeys {
		for i, null := range keys.Columns[0].Nulls {
			op.matches.Words[i] = vector.Bit(null)
		}
	}
	return nil
}

// uniquePairs joins the whole batch, no row of which has two matches.
func (op *probeOperator) uniquePairs() *vector.Batch {
	op.row = op.batch.Len
	op.noteMatched(op.ids)
	if op.join.Kind.PadsRight() || !slices.Contains(op.ids, -1) {
		return op.out.of(op.batch, nil, op.table.rows, op.ids)
	}
	lefts, n := memory.Sized(op.lefts, len(op.ids)), int64(0)
	for row, id := range op.ids {
		lefts[n], op.ids[n] = int32(row), id
		n += vector.Bit(id >= 0)
	}
	op.lefts = lefts[:n]
	return op.emit(op.lefts, op.ids[:n])
}

func (op *probeOperator) noteMatched(rights []int32) {
	if op.matchedRight == nil {
		return
	}
	for _, row := range rights {
		if row >= 0 && !op.matchedRight[row].Load() {
			op.matchedRight[row].Store(true)
		}
	}
}

var noRows = new(vector.Batch)

// emit returns pairs, whose lefts never decrease. If they hold each row once, the batch passes through.
func (op *probeOperator) emit(lefts, rights []int32) *vector.Batch {
	if len(lefts) == 0 {
		return noRows
	}
	if len(lefts) == op.batch.Len && isIdentity(lefts) {
		lefts = nil
	}
	return op.out.of(op.batch, lefts, op.table.rows, rights)
}

func isIdentity(rows []int32) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return true
}

// nextPairs sets lefts and rights to the next pairs that share a key and meet the condition.
func (op *probeOperator) nextPairs() error {
	lefts, rights := op.lefts[:0], op.rights[:0]
	room, firstOnly := op.query.BatchSize, !op.join.Kind.Pairs()
	for op.row < len(op.ids) && len(lefts) < room {
		switch id := op.ids[op.row]; {
		case id < 0 || firstOnly && op.matches.Words[op.row] != 0:
		case op.table.unique():
			lefts, rights = append(lefts, int32(op.row)), append(rights, id)
		default:
			rest := op.table.byKey[int(op.table.starts[id])+op.taken : op.table.starts[id+1]]
			n := min(len(rest), room-len(lefts))
			for _, right := range rest[:n] {
				lefts, rights = append(lefts, int32(op.row)), append(rights, right)
			}
			if op.taken += n; n < len(rest) {
				continue
			}
		}
		op.row, op.taken = op.row+1, 0
	}
	op.lefts, op.rights = lefts, rights
	if op.condition == nil || len(lefts) == 0 {
		return nil
	}
	met, err := op.condition.evaluate(op)
	if err != nil {
		return err
	}
	op.condition.rows = trueRows(op.condition.rows, met)
	for n, pair := range op.condition.rows {
		lefts[n], rights[n] = lefts[pair], rights[pair]
	}
	op.lefts, op.rights = lefts[:len(op.condition.rows)], rights[:len(op.condition.rows)]
	return nil
}

func (op *probeOperator) pairs() (*vector.Batch, error) {
	if err := op.nextPairs(); err != nil {
		return nil, err
	}
	op.noteMatched(op.rights)
	if !op.join.Kind.PadsRight() {
		return op.emit(op.lefts, op.rights), nil
	}
	matches := op.matches.Words
	op.paddedLefts, op.paddedRights = op.paddedLefts[:0], op.paddedRights[:0]
	for i, left := range op.lefts {
		if matches[left] != 0 && op.join.Kind == plan.SingleJoin {
			return nil, tooManyRows(op.join.Pos)
		}
		matches[left] = 1
		op.padBefore(int(left))
		op.paddedLefts, op.paddedRights = append(op.paddedLefts, left), append(op.paddedRights, op.rights[i])
	}
	op.padBefore(op.row)
	return op.emit(op.paddedLefts, op.paddedRights), nil
}

func tooManyRows(pos sqlerr.Pos) error {
	return sqlerr.At(pos, sqlerr.Data, "a subquery that is used as a value gave more than one row").
		WithHint("aggregate its rows, or add ORDER BY and LIMIT 1")
}

// padBefore gives a null partner to the rows before end that have had no match.
func (op *probeOperator) padBefore(end int) {
	for ; op.padded < end; op.padded++ {
		if op.matches.Words[op.padded] == 0 {
			op.paddedLefts, op.paddedRights = append(op.paddedLefts, int32(op.padded)), append(op.paddedRights, -1)
		}
	}
}

// existence answers a semi, anti or mark join for the whole batch.
func (op *probeOperator) existence() (*vector.Batch, error) {
	if err := op.findMatches(); err != nil {
		return nil, err
	}
	if op.join.Kind == plan.MarkJoin {
		out := op.out.of(op.batch, nil, nil, nil)
		if position := slices.Index(op.join.Output, op.join.Mark); position >= 0 {
			out.Columns[position] = &op.matches
		}
		return out, nil
	}
	if op.join.Kind == plan.AntiJoin {
		for i := range op.matches.Words {
			op.matches.Words[i] ^= 1
		}
	}
	op.lefts = trueRows(op.lefts, &op.matches)
	return op.emit(op.lefts, nil), nil
}

func (op *probeOperator) findMatches() error {
	matches := op.matches.Words
	if op.join.IgnoresRepeats() && op.table.rows.Len > 0 {
		for i, id := range op.ids {
			matches[i] |= vector.Bit(id >= 0)
		}
		op.row = len(op.ids)
	}
	for op.row < len(op.ids) {
		if err := op.nextPairs(); err != nil {
			return err
		}
		if op.test == nil {
			for _, left := range op.lefts {
				matches[left] = 1
			}
		} else if err := op.testPairs(); err != nil {
			return err
		}
		if err := op.query.Err(); err != nil {
			return err
		}
	}
	return nil
}

// testPairs ORs the test of each pair into the match of its row.
func (op *probeOperator) testPairs() error {
	if len(op.lefts) == 0 {
		return nil
	}
	tests, err := op.test.evaluate(op)
	if err != nil {
		return err
	}
	matches, unknown := op.matches.Words, op.matches.MakeNulls()
	for i, left := range op.lefts {
		if tests.IsNull(i) {
			unknown[left] = matches[left] == 0
		} else if tests.Words[i] != 0 {
			matches[left], unknown[left] = 1, false
		}
	}
	return nil
}

// pairEvaluator computes an expression for pairs of rows, gathering only the columns that it reads.
type pairEvaluator struct {
	expr    evaluator
	columns pairing
	rows    []int32
}

func newPairEvaluator(q *query, j *join, expr plan.Expr) *pairEvaluator {
	if expr == nil {
		return nil
	}
	c := compiler{query: q, columns: slices.Concat(j.left, j.held)}
	c.compile(expr)
	slices.Sort(c.reads)
	var read []*plan.Column
	for _, position := range slices.Compact(c.reads) {
		read = append(read, c.columns[position])
	}
	return &pairEvaluator{expr: q.compile(expr, read), columns: newPairing(j, read)}
}

func (e *pairEvaluator) evaluate(op *probeOperator) (*vector.Vector, error) {
	return e.expr.evaluate(e.columns.of(op.batch, op.lefts, op.table.rows, op.rights))
}
