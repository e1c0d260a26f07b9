// Package exec runs plans: Volcano operators over batches of typed columns.
//
// Each plan node becomes a stage. Starting a stage does its blocking work, such as building a hash
// table or scattering rows for a sort, and tells how many pieces its rows come in. Every worker then
// gets its own chain of operators, opens it on one piece after another and pulls batches. Pieces are
// numbered in row order, and the numbers restore that order where it matters.
package exec

import (
	"fmt"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// DefaultBatchSize is the number of rows that operators pass at a time.
const DefaultBatchSize = 2048

// Environment is what one run of a plan works with.
type Environment struct {
	scan.Resources
	BatchSize  int
	Parameters []vector.Value
	// Table returns the current rows of a table. If it is nil, scans read the rows as of planning.
	Table func(name string) (scan.Source, error)
	// Profile, if set, collects the rows and the time of each node.
	Profile *Profile
	// Notice, if set, is told of likely mistakes that the data shows. Workers may call it at once.
	Notice func(text string)
}

// query is a run of a plan, or of the part of one that a subquery or a recursion repeats.
type query struct {
	Environment
	outer map[*plan.Column]vector.Value     // the parameters of the subquery that is running
	work  map[*plan.WorkTable]*vector.Batch // the last levels of the enclosing recursions
	kept  *keeper
	// computed codes the text that calls compute from coded text, alike on all workers.
	computed *vector.Dictionary
}

// alone returns the query for work that is already on a worker, and is no step of the progress.
func (q *query) alone() *query {
	alone := *q
	alone.Team, alone.Progress = q.Alone(), nil
	return &alone
}

// operator gives the rows of a node to one worker.
type operator interface {
	// Open moves to the start of a piece. A worker opens pieces in rising order, and a piece is
	// opened only after all earlier pieces have been, by some worker.
	Open(piece int) error
	// Next returns the next rows of the piece, or nil at its end. The batch has the node's columns
	// and at least one row, and is valid until the next call, except for vectors that are Stable.
	// The caller must not change it.
	Next() (*vector.Batch, error)
	Close()
}

// stage is a node that has been started. It holds what the node's operators share.
type stage struct {
	pieces int
	// operator returns a new operator. Workers call it at once.
	operator func() operator
	// release, which may be nil, frees the stage and its inputs after all operators are closed.
	release func()
}

func (s stage) close() {
	if s.release != nil {
		s.release()
	}
}

// wrap returns a stage with the same pieces, whose operators stand on those of s.
func (s stage) wrap(over func(input operator) operator) stage {
	return stage{s.pieces, func() operator { return over(s.operator()) }, s.release}
}

// releasing returns s with one more thing to free, after what it frees already.
func (s stage) releasing(release func()) stage {
	return stage{s.pieces, s.operator, func() { s.close(); release() }}
}

// start does the blocking work of a node and its inputs. On an error nothing is left to close.
func (q *query) start(node plan.Node) (stage, error) {
	if q.Profile != nil {
		return q.Profile.observe(node, func() (stage, error) { return q.startNode(node) })
	}
	return q.startNode(node)
}

func (q *query) startNode(node plan.Node) (stage, error) {
	switch node := node.(type) {
	case *plan.Scan:
		return q.startScan(node)
	case *plan.Values:
		return q.startValues(node)
	case *plan.Range:
		return q.startRange(node)
	case *plan.Filter:
		return q.startFilter(node)
	case *plan.Project:
		return q.startProject(node)
	case *plan.Number:
		return q.startNumber(node)
	case *plan.Limit:
		return q.startLimit(node)
	case *plan.Sort:
		return q.startSort(node)
	case *plan.Window:
		return q.startWindow(node)
	case *plan.Totals:
		return q.startTotals(node)
	case *plan.TopN:
		return q.startTopN(node)
	case *plan.Aggregate:
		return q.startAggregate(node)
	case *replayNode:
		return node.rows.replay(), nil
	case *plan.Join:
		return q.startJoin(node)
	case *plan.Union:
		return q.startUnion(node)
	case *plan.Expand:
		return q.startExpand(node)
	case *plan.Explode:
		return q.startExplode(node)
	case *plan.Recursive:
		return q.startRecursive(node)
	case *plan.WorkScan:
		return q.startWorkScan(node)
	case *plan.SharedScan:
		return q.startSharedScan(node)
	case *started:
		return node.stage, nil
	}
	return stage{}, fmt.Errorf("no operator runs a %T", node)
}

// started lets a stage be the input of a node that an operator makes up as it runs.
type started struct {
	stage   stage
	columns []*plan.Column
}

func (n *started) Columns() []*plan.Column            { return n.columns }
func (n *started) Inputs() []*plan.Node               { return nil }
func (n *started) MapExprs(func(plan.Expr) plan.Expr) {}
func (n *started) Describe(*plan.Printer) string      { return "" }

// read starts a source and gives its batches to visit in order, for as long as it wants more.
func (q *query) read(source plan.Source, visit func(*vector.Batch) (more bool, err error)) error {
	s, err := q.startSource(source)
	if err != nil {
		return err
	}
	defer s.close()
	rows := s.inOrder(q)
	defer rows.close()
	for {
		batch, err := rows.next()
		if batch == nil || err != nil {
			return err
		}
		if more, err := visit(batch); !more || err != nil {
			return err
		}
	}
}

// drain starts a node and gives all of its batches to sink; see stage.drain.
func (q *query) drain(node plan.Node, sink func(worker, piece int, batch *vector.Batch) error) error {
	s, err := q.start(node)
	if err != nil {
		return err
	}
	defer s.close()
	return s.drain(q, sink)
}

// drain reads all pieces on all workers, which call sink at once. The batches of one piece come in
// order from one worker.
func (s stage) drain(q *query, sink func(worker, piece int, batch *vector.Batch) error) error {
	operators := make([]operator, min(q.Threads, s.pieces))
	defer func() {
		for _, op := range operators {
			if op != nil {
				op.Close()
			}
		}
	}()
	q.Progress.Expect(s.pieces)
	return q.For(s.pieces, func(worker, piece int) error {
		if operators[worker] == nil {
			operators[worker] = s.operator()
		}
		defer q.Progress.Advance()
		return q.readPiece(operators[worker], piece, func(batch *vector.Batch) error { return sink(worker, piece, batch) })
	})
}

func (q *query) readPiece(op operator, piece int, sink func(*vector.Batch) error) error {
	if err := op.Open(piece); err != nil {
		return err
	}
	for {
		batch, err := op.Next()
		if batch == nil || err != nil {
			return err
		}
		if err := sink(batch); err != nil {
			return err
		}
		if err := q.Err(); err != nil {
			return err
		}
	}
}
