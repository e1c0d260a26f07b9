// Package aggregate holds the aggregate functions. Each is written once and serves both GROUP BY
// and every window frame.
package aggregate

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

// Function declares an aggregate.
type Function struct {
	function.Doc
	MinArgs, MaxArgs int
	// Bind checks the arguments, whose number is right, and chooses the code for their types.
	Bind func(Call) (*Bound, error)
}

// Call is what is known of a call when its query is planned. count(*) has no arguments.
type Call struct {
	function.Call
	Distinct    bool
	IgnoreNulls bool
	// Order is the ORDER BY among the arguments, or of WITHIN GROUP.
	Order       []Order
	WithinGroup bool
}

// Order is a key that orders the rows of an aggregate.
type Order struct {
	Type                  vector.Type
	Descending, NullsLast bool
}

// Bound is an aggregate for particular arguments, with its DISTINCT, IGNORE NULLS and order. It is
// immutable and shared by all workers.
type Bound struct {
	// Name identifies the code: two Bounds with equal names, Params and Result compute the same.
	Name   string
	Params []vector.Type // the planner casts each argument to its type here
	Result vector.Type

	// NewGroups is set if a state of fixed size can stand for any rows.
	NewGroups func() Groups
	// Ordered says that the order in which rows and states meet can change the result.
	Ordered bool
	// NewEvaluator returns an evaluator for one goroutine, to be used for one Rows after another.
	NewEvaluator func() Evaluator
}

// Rows is the input of an aggregate.
type Rows struct {
	Len    int
	Args   []*vector.Vector // text may be coded
	Order  []*vector.Vector // one for each key of Call.Order
	Filter *vector.Vector   // of FILTER (WHERE ...), or nil; only rows where it is true count
}

// Groups holds one state for each of a number of groups.
type Groups interface {
	// Resize sets the number of groups. Added groups have seen no row.
	Resize(groups int)
	// Add adds row i to group groups[i], in order. With nil groups it adds all rows to group 0.
	Add(rows Rows, groups []int32) error
	// Merge adds state from[i] of other, which has the same Bound and later rows, to group into[i].
	Merge(into []int32, other Groups, from []int32)
	// Finish resets out to the results of groups lo to hi.
	Finish(lo, hi int, out *vector.Vector) error
}

// Frames gives each result its rows: Start[i] up to End[i], with 0 <= Start[i] <= End[i] <= Len.
type Frames struct {
	Start, End []int32
	// With EXCLUDE, rows HoleStart[i] up to HoleEnd[i] are left out, except for row Keep[i] if Keep
	// is not nil and Keep[i] is not negative. The hole lies within the frame, and Keep within the hole.
	HoleStart, HoleEnd, Keep []int32
}

// Shape is what is known of all the frames that an evaluator will be asked for.
type Shape struct {
	// Sliding says that Start, End, HoleStart and HoleEnd never decrease from one result to the next.
	Sliding bool
	// Growing says, further, that a frame starts where the one before did, or at or after its end.
	// Running frames, whole partitions and the groups of GROUP BY are such.
	Growing bool
	Holes   bool
}

// Job is the rows, in window order, of one or more whole partitions or groups.
type Job struct {
	Rows
	Shape
	// Team has several threads only for a large partition, whose preparation is worth sharing.
	Team   parallel.Team
	Memory *memory.Account // for large structures; the caller releases them after the job
	// Before is set when the rows continue a partition too large for memory. Its group 0 stands for
	// the earlier rows, which belong to every frame. It is used only if NewGroups is set.
	Before Groups
}

// Evaluator computes an aggregate over frames.
type Evaluator interface {
	// Load starts on a job, reusing the buffers of the one before.
	Load(Job) error
	// Cursor returns the cursor of a worker below Team.Threads, at its start. Cursors of different
	// workers may be fetched and used at once.
	Cursor(worker int) Cursor
}

// Cursor evaluates a run of frames in order, a few thousand at a time. The run may start anywhere.
type Cursor interface {
	// Evaluate resets out to the result for each frame.
	Evaluate(frames Frames, out *vector.Vector) error
}
