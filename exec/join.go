package exec

// A join holds its right input in a joinTable and streams the left past it:
//
//	right -> spool -> joinTable          (join_table.go)
//	left  -> probeOperator -> rows       (join_probe.go)
//
// A join with no keys is the same, with all of the right under one key. If the table does not fit in
// memory, both inputs are split by the hash of their keys and joined part by part (join_spill.go).

import (
	"slices"
	"sync/atomic"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// join is a plan.Join with the columns that its operators read.
type join struct {
	*plan.Join
	left []*plan.Column
	// held is the columns of the right as they are spooled: its keys, then those of the input.
	held []*plan.Column
}

func (j *join) heldKeys() []*plan.Column { return j.held[:len(j.Keys)] }

func (j *join) leftKeys() []plan.Expr {
	keys := make([]plan.Expr, len(j.Keys))
	for i, key := range j.Keys {
		keys[i] = key.Left
	}
	return keys
}

func (q *query) startJoin(node *plan.Join) (stage, error) {
	right := &plan.Project{Input: node.Right}
	for _, key := range node.Keys {
		right.Output = append(right.Output, &plan.Column{Type: key.Right.ResultType()})
		right.Exprs = append(right.Exprs, key.Right)
	}
	for _, column := range node.Right.Columns() {
		right.Output, right.Exprs = append(right.Output, column), append(right.Exprs, column)
	}
	j := &join{Join: node, left: node.Left.Columns(), held: right.Output}

	var side *buildSide
	var err error
	if node.Retain {
		side, err = keep(q, node, func() (*buildSide, error) { return q.build(j, right) })
	} else {
		side, err = q.build(j, right)
	}
	if err != nil {
		return stage{}, err
	}
	s, err := q.probe(j, side)
	switch {
	case node.Retain:
		return s, err
	case err != nil:
		side.close()
		return stage{}, err
	}
	return s.releasing(side.close), nil
}

// buildSide is the right input of a join: a table, or the spooled rows if that would not fit.
type buildSide struct {
	table *joinTable
	rows  *spooled
	bytes int64
	// What NOT IN needs to know of all the rows, even where it sees only a part.
	empty, hasNullKey bool
}

func (side *buildSide) close() {
	if side.table != nil {
		side.table.close()
	} else {
		side.rows.spool.Close()
	}
}

func (q *query) build(j *join, right plan.Node) (_ *buildSide, err error) {
	rows, err := q.spool(right)
	if err != nil {
		return nil, err
	}
	side := &buildSide{rows: rows, empty: rows.rows == 0}
	if err = side.measure(q, j); err == nil {
		account := q.Memory.Open()
		// A join that is repeated would spill each time, so it may take the memory of work that cannot.
		fits := account.TryReserve(side.bytes) || j.Retain && account.Reserve(side.bytes, "a join") == nil
		if !fits && len(j.Keys) > 0 {
			return side, nil
		}
		side.table, err = newJoinTable(q, j, rows, account, side.bytes)
	}
	rows.spool.Close()
	side.rows = nil
	return side, err
}

// indexBytesPerRow estimates what a joinTable needs for each row, beyond the row itself.
const indexBytesPerRow = 40

func (side *buildSide) measure(q *query, j *join) error {
	return side.rows.each(q, func(batch *vector.Batch) {
		side.bytes += batch.Bytes() + int64(batch.Len)*indexBytesPerRow
		side.hasNullKey = side.hasNullKey || j.NullAware && batch.Columns[0].HasNulls()
	})
}

func (q *query) probe(j *join, side *buildSide) (stage, error) {
	needsMatch := j.Kind == plan.InnerJoin || j.Kind == plan.RightJoin || j.Kind == plan.SemiJoin
	if side.empty && needsMatch || side.hasNullKey {
		return stage{}, nil
	}
	if side.table == nil {
		return q.joinSpilled(j, side)
	}
	left, err := q.start(j.Left)
	if err != nil {
		return stage{}, err
	}
	return q.joinInMemory(j, left, side.table, j.NullAware && !side.empty)
}

// joinInMemory takes over the stage of the left input.
func (q *query) joinInMemory(j *join, left stage, table *joinTable, dropNullKeys bool) (stage, error) {
	var matched []atomic.Bool
	if j.Kind.PadsLeft() {
		matched = make([]atomic.Bool, table.rows.Len)
	}
	probed := left.wrap(func(input operator) operator {
		op := newProbeOperator(q, j, input, table)
		op.matchedRight, op.dropNullKeys = matched, dropNullKeys
		return q.sliced(op)
	})
	if matched == nil {
		return probed, nil
	}
	// No row is known to be unmatched before the last is probed, and no piece may wait for another.
	pairs, err := q.spoolStage(probed)
	if err != nil {
		return stage{}, err
	}
	unmatched := stage{pieces: (len(matched) + unmatchedPieceRows - 1) / unmatchedPieceRows, operator: func() operator {
		return &unmatchedOperator{query: q, table: table, matched: matched, out: newPairing(j, j.Output)}
	}}
	return concat(pairs.replay(), unmatched).releasing(pairs.spool.Close), nil
}

const unmatchedPieceRows = 1 << 16

// unmatchedOperator gives the rows of a table that no row matched.
type unmatchedOperator struct {
	query   *query
	table   *joinTable
	matched []atomic.Bool
	at, end int
	rows    []int32
	out     pairing
}

func (op *unmatchedOperator) Open(piece int) error {
	op.at, op.end = piece*unmatchedPieceRows, min(len(op.matched), (piece+1)*unmatchedPieceRows)
	return nil
}

func (op *unmatchedOperator) Next() (*vector.Batch, error) {
	for op.rows = op.rows[:0]; op.at < op.end && len(op.rows) < op.query.BatchSize; op.at++ {
		if !op.matched[op.at].Load() {
			op.rows = append(op.rows, int32(op.at))
		}
	}
	if len(op.rows) == 0 {
		return nil, nil
	}
	return op.out.ofRight(op.table.rows, op.rows), nil
}

func (op *unmatchedOperator) Close() {}

// pairing assembles some of the columns of pairs of rows.
type pairing struct {
	columns []pairedColumn
	out     vector.Batch
}

type pairedColumn struct {
	plan        *plan.Column
	left, right int // the position on each side, or -1
	gathered    vector.Vector
}

func newPairing(j *join, columns []*plan.Column) pairing {
	p := pairing{make([]pairedColumn, len(columns)), vector.Batch{Columns: make([]*vector.Vector, len(columns))}}
	for i, column := range columns {
		p.columns[i] = pairedColumn{plan: column, left: slices.Index(j.left, column), right: slices.Index(j.held[len(j.Keys):], column)}
	}
	return p
}

// of returns the given rows of both sides. With nil leftRows, left passes through as it is.
func (p *pairing) of(left *vector.Batch, leftRows []int32, right *vector.Batch, rightRows []int32) *vector.Batch {
	for i := range p.columns {
		column := &p.columns[i]
		p.out.Columns[i] = &column.gathered
		switch {
		case column.right >= 0:
			column.gathered.Gather(right.Columns[column.right], rightRows)
		case column.left < 0:
		case leftRows == nil:
			p.out.Columns[i] = left.Columns[column.left]
		default:
			column.gathered.Gather(left.Columns[column.left], leftRows)
		}
	}
	p.out.Len = len(leftRows)
	if leftRows == nil {
		p.out.Len = left.Len
	}
	return &p.out
}

// ofRight returns the given rows of the right, with nulls for the left.
func (p *pairing) ofRight(right *vector.Batch, rows []int32) *vector.Batch {
	for i := range p.columns {
		column := &p.columns[i]
		p.out.Columns[i] = &column.gathered
		if column.right >= 0 {
			column.gathered.Gather(right.Columns[column.right], rows)
		} else {
			column.gathered.Fill(vector.NullValue(column.plan.Type), len(rows))
		}
	}
	p.out.Len = len(rows)
	return &p.out
}
