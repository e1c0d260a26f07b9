package window

import (
	"slices"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// Call evaluates one window call, for one block after another.
type Call struct {
	*plan.WindowCall
	scope     Scope
	analytic  analytic.Evaluator
	aggregate aggregate.Evaluator

	block     *Block
	frames    framer
	width     int
	constants map[plan.Expr]*constant
	rows      aggregate.Rows
	args      []analytic.Argument
	before    aggregate.Groups // the rows that a stream has dropped
}

// Scope is what the expressions of a call refer to.
type Scope struct {
	Columns  []*plan.Column // of each block
	Order    []plan.SortKey // the keys after the partition's
	Constant func(plan.Expr) (vector.Value, error)
	Memory   *memory.Account
}

type constant struct {
	one      *vector.Vector
	expanded *vector.Vector
}

// NewCall returns a call that has no block yet.
func NewCall(call *plan.WindowCall, scope Scope) *Call {
	c := &Call{WindowCall: call, scope: scope}
	if call.Function != nil {
		c.analytic = call.Function.NewEvaluator()
	} else {
		c.aggregate = call.Aggregate.NewEvaluator()
	}
	return c
}

func usesFrame(call *plan.WindowCall) bool { return call.Function == nil || call.Function.UsesFrame }

// UsesPeers reports whether a call needs to know which rows tie.
func UsesPeers(call *plan.WindowCall) bool {
	if !usesFrame(call) {
		return call.Function.UsesPeers
	}
	frame := call.Frame
	return frame.Unit == plan.GroupsUnit || frame.Exclude == plan.ExcludeGroup || frame.Exclude == plan.ExcludeTies ||
		frame.Unit == plan.RangeUnit && (frame.Start.Kind == plan.CurrentRow || frame.End.Kind == plan.CurrentRow)
}

// argument returns the values of an expression, which may be nil, in the block.
func (c *Call) argument(expr plan.Expr) (analytic.Argument, error) {
	if expr == nil {
		return analytic.Argument{}, nil
	}
	if column, ok := expr.(*plan.Column); ok {
		if at := slices.Index(c.scope.Columns, column); at >= 0 {
			return analytic.Argument{Vector: c.block.Columns[at]}, nil
		}
	}
	if c.constants[expr] == nil {
		value, err := c.scope.Constant(expr)
		if err != nil {
			return analytic.Argument{}, err
		}
		if c.constants == nil {
			c.constants = map[plan.Expr]*constant{}
		}
		c.constants[expr] = &constant{one: vector.Constant(value, 1)}
	}
	return analytic.Argument{Vector: c.constants[expr].one, Constant: true}, nil
}

// columns appends a vector with a value for every row for each of exprs.
func (c *Call) columns(columns []*vector.Vector, exprs ...plan.Expr) ([]*vector.Vector, error) {
	for _, expr := range exprs {
		arg, err := c.argument(expr)
		if err != nil {
			return nil, err
		}
		if known := c.constants[expr]; arg.Constant {
			if known.expanded == nil || known.expanded.Len() < c.block.Len {
				known.expanded = arg.Expand(c.block.Len, new(vector.Vector))
			}
			arg.Vector = known.expanded.Slice(0, c.block.Len)
		}
		columns = append(columns, arg.Vector)
	}
	return columns, nil
}

// Load starts on a block, which must not change while the call's cursors are in use.
func (c *Call) Load(block *Block) error {
	c.block = block
	return sqlerr.Place(c.load(), c.Pos)
}

func (c *Call) load() (err error) {
	c.frames.partitions, c.frames.peers, c.frames.key = c.block.Partitions(), nil, nil
	if UsesPeers(c.WindowCall) {
		c.frames.peers = c.block.Runs(c.block.partition + c.Peers)
	}
	if c.Key != nil {
		keys, err := c.columns(nil, c.Key)
		if err != nil {
			return err
		}
		c.frames.key = keys[0]
	}
	if usesFrame(c.WindowCall) {
		if err := c.loadFrame(); err != nil {
			return err
		}
	}
	if c.rows.Order, err = c.columns(c.rows.Order[:0], c.Order...); err != nil {
		return err
	}
	if c.analytic != nil {
		return c.loadAnalytic()
	}
	return c.loadAggregate()
}

func (c *Call) loadFrame() (err error) {
	f := &c.frames
	if f.start, err = c.argument(c.Frame.Start.Offset); err != nil {
		return err
	}
	if f.end, err = c.argument(c.Frame.End.Offset); err != nil {
		return err
	}
	return f.load(c.Frame, len(c.scope.Order) > 0 && c.scope.Order[0].Descending)
}

func (c *Call) loadAnalytic() error {
	c.args = c.args[:0]
	for _, expr := range c.Args {
		arg, err := c.argument(expr)
		if err != nil {
			return err
		}
		c.args = append(c.args, arg)
	}
	return c.analytic.Load(analytic.Job{
		Len: c.block.Len, Args: c.args, Order: c.rows.Order, Key: c.frames.key,
		Partitions: c.frames.partitions, Peers: c.frames.peers, Total: c.block.Total, Sort: c.block.Sort, Memory: c.scope.Memory,
	})
}

func (c *Call) loadAggregate() (err error) {
	if c.rows.Args, err = c.columns(c.rows.Args[:0], c.Args...); err != nil {
		return err
	}
	if c.rows.Len = c.block.Len; c.Filter != nil {
		filters, err := c.columns(nil, c.Filter)
		if err != nil {
			return err
		}
		c.rows.Filter = filters[0]
	}
	if c.width = 0; c.block.Sort != nil {
		c.width = c.frames.width(c.block.Len)
	}
	return c.aggregate.Load(aggregate.Job{
		Rows: c.rows, Sliding: c.frames.sliding, Width: c.width,
		Team: c.block.Team, Sort: c.block.Sort, Memory: c.scope.Memory, Before: c.before,
	})
}

// Skips reports whether a cursor can skip the rows of other threads for little. It is known after Load.
func (c *Call) Skips() bool {
	return c.aggregate == nil || c.frames.sliding && (c.Aggregate.NewGroups != nil || c.width <= aggregate.WideFrame)
}

// Cursor gives the results of a call to one goroutine.
type Cursor struct {
	call      *Call
	aggregate aggregate.Cursor
	request   analytic.Request
	frames    frameBuffers
	part      vector.Vector
}

// NewCursor returns a cursor that is at its start.
func (c *Call) NewCursor() *Cursor {
	cursor := &Cursor{call: c}
	if c.aggregate != nil {
		cursor.aggregate = c.aggregate.NewCursor()
	}
	return cursor
}

// Rewind must be called first, and again after each Load.
func (c *Cursor) Rewind() {
	if c.aggregate != nil {
		c.aggregate.Rewind()
	}
}

// framesAtOnce keeps frames, states and results in the first cache.
const framesAtOnce = 1024

// Evaluate resets out to the results of rows lo to hi, which come after those asked for before.
func (c *Cursor) Evaluate(lo, hi int, out *vector.Vector) error {
	// Lists that are built together share their elements, which copying would undo.
	if !usesFrame(c.call.WindowCall) || c.aggregate != nil && !c.call.frames.sliding || hi-lo <= framesAtOnce || c.call.Output.Type.Kind == vector.Array {
		return sqlerr.Place(c.evaluate(lo, hi, out), c.call.Pos)
	}
	out.Empty(c.call.Output.Type, nil, hi-lo)
	for ; lo < hi; lo += framesAtOnce {
		if err := c.evaluate(lo, min(hi, lo+framesAtOnce), &c.part); err != nil {
			return sqlerr.Place(err, c.call.Pos)
		}
		out.Append(&c.part, 0, c.part.Len())
	}
	return nil
}

func (c *Cursor) evaluate(lo, hi int, out *vector.Vector) error {
	if err := c.call.block.Team.Err(); err != nil {
		return err
	}
	if usesFrame(c.call.WindowCall) {
		c.request.Frames = c.call.frames.compute(lo, hi, &c.frames)
	}
	if c.aggregate != nil {
		return c.aggregate.Evaluate(c.request.Frames, out)
	}
	c.request.Lo, c.request.Hi = lo, hi
	return c.call.analytic.Evaluate(&c.request, out)
}
