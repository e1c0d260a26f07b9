package analytic

import (
	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// Job is the rows, in window order, of one or more partitions.
type Job struct {
	Len        int
	Args       []Argument
	Order      []*vector.Vector // one for each key of Call.Order
	Key        *vector.Vector   // if the function UsesKey
	Partitions order.Runs
	Peers      order.Runs // if the function UsesPeers
	// Total is the size of the partition if these are only some of its rows, and otherwise zero.
	Total  int
	Sort   order.Shared    // nil unless the job is large
	Memory *memory.Account // for large structures; the caller releases them after the job
}

// Argument is a value for each row, or, if it is Constant, one value for all of them.
type Argument struct {
	*vector.Vector
	Constant bool
}

// Row returns where the value for a row of the job stands.
func (a Argument) Row(row int) int {
	if a.Constant {
		return 0
	}
	return row
}

// At returns the word for a row, and whether it is not null.
func (a Argument) At(row int) (word int64, ok bool) {
	row = a.Row(row)
	return a.Words[row], !a.IsNull(row)
}

// Expand returns a vector with a value for each of n rows, which is scratch if a is constant.
func (a Argument) Expand(n int, scratch *vector.Vector) *vector.Vector {
	if !a.Constant {
		return a.Vector
	}
	scratch.Fill(a.Value(0), n)
	return scratch
}

// Evaluator computes a window function.
type Evaluator interface {
	// Load starts on a job, reusing the buffers of the one before.
	Load(Job) error
	// Evaluate resets out to the results for the rows of a request. Goroutines may call it at once.
	Evaluate(request *Request, out *vector.Vector) error
}

// Request asks for the results of rows Lo to Hi, and lends the buffers of one goroutine.
type Request struct {
	Lo, Hi int
	Frames aggregate.Frames // of those rows, if the function UsesFrame

	rows, edges []int32
	scratch     vector.Vector
}

// Streamer is an Evaluator that can work through a partition too large for memory, in jobs that
// overlap. A function that UsesFrame need not be one, as its frames say what it needs.
type Streamer interface {
	// Settled returns how many rows, from the first, have results that later rows cannot change.
	Settled() int
	// Needs returns the first row that the results from row on depend upon.
	Needs(row int) int
	// Drop says that the next job will start with this row of the current one.
	Drop(row int)
}

// present numbers the rows that count: those that are not null, or all of them.
type present struct {
	before []int32 // for each row, and the end, how many rows before it count
	rows   []int32
}

// load leaves out the rows that are null in any of columns.
func (p *present) load(n int, columns ...*vector.Vector) {
	p.before, p.rows = memory.Sized(p.before, n+1), memory.Sized(p.rows, n+1)
	var merged vector.Vector
	var nulls []bool
	for _, column := range columns {
		if merged.AddNulls(column); merged.Nulls != nil {
			nulls = merged.Nulls
		}
	}
	count := int32(0)
	for row := range n {
		p.before[row], p.rows[count] = count, int32(row)
		if count++; nulls != nil {
			count -= int32(vector.Bit(nulls[row]))
		}
	}
	p.before[n], p.rows = count, p.rows[:count]
}

// spans returns frame i in the numbers of the rows that count, and how many of those it holds.
func (p *present) spans(frames aggregate.Frames, i int) (spans [3]order.Span, size int32) {
	for part, span := range frames.Spans(i) {
		spans[part] = order.Span{Lo: p.before[span.Lo], Hi: p.before[span.Hi]}
		size += spans[part].Hi - spans[part].Lo
	}
	return spans, size
}
