package exec

import (
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// spooled is all the rows of a node, in order.
type spooled struct {
	spool   *memory.Spool
	batches []memory.Kept
	rows    int
}

// spool runs a node to its end and keeps its rows, on disk if memory is short. The caller closes
// the result's spool.
func (q *query) spool(node plan.Node) (*spooled, error) {
	s, err := q.start(node)
	if err != nil {
		return nil, err
	}
	return q.spoolStage(s)
}

// spoolStage is spool for a stage, which it closes.
func (q *query) spoolStage(s stage) (*spooled, error) {
	defer s.close()
	all := &spooled{spool: q.Memory.NewSpool()}
	byPiece := make([][]memory.Kept, s.pieces)
	err := s.drain(q, func(_, piece int, batch *vector.Batch) error {
		kept, err := all.spool.Add(batch)
		byPiece[piece] = append(byPiece[piece], kept)
		return err
	})
	if err != nil {
		all.spool.Close()
		return nil, err
	}
	for _, piece := range byPiece {
		for _, kept := range piece {
			all.batches = append(all.batches, kept)
			all.rows += kept.Len
		}
	}
	return all, nil
}

func (all *spooled) close() { all.spool.Close() }

// each gives the batches to visit in order.
func (all *spooled) each(q *query, visit func(*vector.Batch)) error {
	var scratch vector.Batch
	return q.Alone().For(len(all.batches), func(_, i int) error {
		batch, err := all.spool.Load(all.batches[i], &scratch)
		if err == nil {
			visit(batch)
		}
		return err
	})
}

// whole returns the rows as one batch, which the caller must not change.
func (all *spooled) whole(q *query, types []vector.Type) (*vector.Batch, error) {
	if len(all.batches) == 1 {
		return all.spool.Load(all.batches[0], new(vector.Batch))
	}
	whole := &vector.Batch{Columns: make([]*vector.Vector, len(types)), Len: all.rows}
	team := q.Team
	if all.rows <= batchesPerPiece*DefaultBatchSize {
		team = team.Alone()
	}
	group := 1 // columns to a task
	if all.spool.Spilled() {
		group = max(1, len(types))
	}
	return whole, team.Ranges(len(types), group, func(_, lo, hi int) error {
		for c := lo; c < hi; c++ {
			whole.Columns[c] = vector.New(types[c], 0)
		}
		return all.each(q, func(batch *vector.Batch) {
			for c := lo; c < hi; c++ {
				column, part := whole.Columns[c], batch.Columns[c]
				if column.Len() == 0 {
					column.Empty(types[c], part.Dict, all.rows)
				}
				column.Append(part, 0, batch.Len)
			}
		})
	})
}

// batchesPerPiece is how many spooled batches a worker takes at a time.
const batchesPerPiece = 16

// replay returns a stage that reads the rows again. Closing it leaves the spool open.
func (all *spooled) replay() stage {
	return stage{
		pieces:   (len(all.batches) + batchesPerPiece - 1) / batchesPerPiece,
		operator: func() operator { return &replayOperator{all: all} },
	}
}

type replayOperator struct {
	all     *spooled
	rest    []memory.Kept
	scratch vector.Batch
}

func (op *replayOperator) Open(piece int) error {
	op.rest = op.all.batches[piece*batchesPerPiece : min(len(op.all.batches), (piece+1)*batchesPerPiece)]
	return nil
}

func (op *replayOperator) Next() (*vector.Batch, error) {
	if len(op.rest) == 0 {
		return nil, nil
	}
	kept := op.rest[0]
	op.rest = op.rest[1:]
	return op.all.spool.Load(kept, &op.scratch)
}

func (op *replayOperator) Close() {}
