package exec

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

func (q *query) startUnion(node *plan.Union) (stage, error) {
	branches := make([]stage, 0, len(node.Branches))
	for _, branch := range node.Branches {
		s, err := q.startSource(branch)
		if err != nil {
			concat(branches...).close()
			return stage{}, err
		}
		branches = append(branches, s)
	}
	return concat(branches...), nil
}

func (q *query) startSource(source plan.Source) (stage, error) {
	s, err := q.start(source.Node)
	return s.picking(source), err
}

// picking narrows the stage of a source's node to the columns that are read.
func (s stage) picking(source plan.Source) stage {
	columns := source.Node.Columns()
	if slices.Equal(source.Reads, columns) {
		return s
	}
	read := positions(source.Reads, columns)
	return s.wrap(func(input operator) operator { return &pickOperator{operator: input, positions: read} })
}

type pickOperator struct {
	operator
	positions []int
	out       vector.Batch
}

func (op *pickOperator) Next() (*vector.Batch, error) {
	batch, err := op.operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	return pick(&op.out, batch, op.positions), nil
}

// concat returns a stage with the pieces of each of stages in turn.
func concat(stages ...stage) stage {
	firsts := make([]int, len(stages)+1)
	for i, s := range stages {
		firsts[i+1] = firsts[i] + s.pieces
	}
	return stage{
		pieces:   firsts[len(stages)],
		operator: func() operator { return &concatOperator{stages: stages, firsts: firsts} },
		release: func() {
			for _, s := range stages {
				s.close()
			}
		},
	}
}

type concatOperator struct {
	operator // of stages[current], or nil
	stages   []stage
	firsts   []int // the first piece of each stage
	current  int
}

func (op *concatOperator) Open(piece int) error {
	next, _ := slices.BinarySearch(op.firsts, piece+1)
	if op.operator == nil || op.current != next-1 {
		op.Close()
		op.current, op.operator = next-1, op.stages[next-1].operator()
	}
	return op.operator.Open(piece - op.firsts[op.current])
}

func (op *concatOperator) Close() {
	if op.operator != nil {
		op.operator.Close()
		op.operator = nil
	}
}
