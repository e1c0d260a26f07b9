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
	defer s.close()
	all := &spooled{spool: q.Memory.NewSpool()}
	byPiece := make([][]memory.Kept, s.pieces)
	err = s.drain(q, func(_, piece int, batch *vector.Batch) error {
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
