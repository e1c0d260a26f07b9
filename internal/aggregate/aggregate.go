// Package aggregate holds the aggregate functions. Each is written once and serves both GROUP BY
// and every window frame.
package aggregate

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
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

// Keys returns the sort keys that columns stand for.
func Keys(orders []Order, columns []*vector.Vector) []order.Key {
	keys := make([]order.Key, len(orders))
	for i, o := range orders {
		keys[i] = order.Key{Values: columns[i], Descending: o.Descending, NullsLast: o.NullsLast}
	}
	return keys
}

// Rows is the input of an aggregate.
type Rows struct {
	Len    int
	Args   []*vector.Vector // text may be coded
	Order  []*vector.Vector // one for each key of Call.Order
	Filter *vector.Vector   // of FILTER (WHERE ...), or nil; only rows where it is true count
}

// Slice returns rows lo to hi.
func (r Rows) Slice(lo, hi int) Rows {
	slice := Rows{Len: hi - lo}
	for _, arg := range r.Args {
		slice.Args = append(slice.Args, arg.Slice(lo, hi))
	}
	for _, key := range r.Order {
		slice.Order = append(slice.Order, key.Slice(lo, hi))
	}
	if r.Filter != nil {
		slice.Filter = r.Filter.Slice(lo, hi)
	}
	return slice
}

// markCounted sets a mark for each row: 1 if it passes the filter and none of columns is null, or else 0.
func (r Rows) markCounted(marks []int32, columns []*vector.Vector) {
	for i := range marks {
		marks[i] = 1
	}
	if r.Filter != nil {
		for i, word := range r.Filter.Words {
			marks[i] = int32(word)
		}
		clearNulls(marks, r.Filter, 0)
	}
	for _, column := range columns {
		clearNulls(marks, column, 0)
	}
}

// Groups holds one state for each of a number of groups.
type Groups interface {
	// Resize sets the number of groups. Added groups have seen no row.
	Resize(groups int)
	// Add adds row i to group groups[i], in order. With nil groups it adds all rows to group 0.
	Add(rows Rows, groups []int32)
	// Absorb adds state from[i] of other, which has the same Bound and later rows, to group into[i].
	Absorb(into []int32, other Groups, from []int32)
	// Results resets out to the results of groups lo to hi.
	Results(lo, hi int, out *vector.Vector) error
}

// Frames gives each result its rows: Start[i] up to End[i], with 0 <= Start[i] <= End[i] <= Len.
type Frames struct {
	Start, End []int32
	// With EXCLUDE, rows HoleStart[i] up to HoleEnd[i] are left out, except for row Keep[i] if Keep
	// is not nil and Keep[i] is not negative. The hole lies within the frame, and Keep within the hole.
	HoleStart, HoleEnd, Keep []int32
}

// Spans returns the rows of frame i, in order.
func (f Frames) Spans(i int) (spans [3]order.Span) {
	if f.HoleStart == nil {
		spans[0] = order.Span{Lo: f.Start[i], Hi: f.End[i]}
		return spans
	}
	spans[0], spans[2] = order.Span{Lo: f.Start[i], Hi: f.HoleStart[i]}, order.Span{Lo: f.HoleEnd[i], Hi: f.End[i]}
	if f.Keep != nil && f.Keep[i] >= 0 {
		spans[1] = order.Span{Lo: f.Keep[i], Hi: f.Keep[i] + 1}
	}
	return spans
}

// Job is the rows, in window order, of one or more whole partitions or groups.
type Job struct {
	Rows
	// Sliding says that Start, End, HoleStart and HoleEnd never decrease from one frame to the next.
	Sliding bool
	// Whole says that the only frame is all the rows.
	Whole bool
	// Width is the number of rows in a typical frame of a large job, or zero if that is not known.
	Width int
	// Team has several threads only for a large partition, whose preparation is worth sharing.
	Team   parallel.Team
	Sort   order.Shared    // nil unless the job is large
	Memory *memory.Account // for large structures; the caller releases them after the job
	// Before is set when the rows continue a partition too large for memory. Its group 0 stands for
	// the earlier rows, which belong to every frame. It is used only if NewGroups is set.
	Before Groups
}

// WideFrame is the Width from which a cursor pays much to start anew after the rows of other threads.
const WideFrame = 4096

// Evaluator computes an aggregate over frames.
type Evaluator interface {
	// Load starts on a job, reusing the buffers of the one before.
	Load(Job) error
	// NewCursor returns a cursor for one goroutine. Several may work on a job at once.
	NewCursor() Cursor
}

// Cursor evaluates frames. Sliding frames may come in any number of calls, and may start anywhere or
// skip ahead. Others should come in one call, so that they can be put in a good order.
type Cursor interface {
	// Rewind must be called first, and again after each Load.
	Rewind()
	// Evaluate resets out to the result for each frame.
	Evaluate(frames Frames, out *vector.Vector) error
}
