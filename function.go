package winsql

import (
	"context"
	"reflect"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// RegisterFunc adds a scalar function to the whole database, or replaces one that was added. In is
// its argument, or a struct whose fields are its arguments. A row with a NULL argument gives NULL
// without a call, unless that argument is a pointer, a slice or a sql.Null.
//
// fn is called from several goroutines at once, and must give equal results for equal arguments.
func RegisterFunc[In, Out any](ctx context.Context, db Querier, name string, fn func(In) (Out, error)) error {
	s, err := newSignature[In, Out](name)
	if err != nil {
		return err
	}
	bound := &function.Bound{Name: name, Params: s.args.Types, Result: s.result.Type, SeesNulls: true, Volatile: len(s.args.Types) == 0}
	bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
		inputs, places, err := gotype.ReadArguments[In](s.args, args, out.Len(), nil)
		if err != nil {
			return sqlerr.Prefix(err, name)
		}
		results := make([]Out, len(inputs))
		for i, input := range inputs {
			if results[i], err = fn(input); err != nil {
				return sqlerr.New(sqlerr.Data, "%s: %w", name, err)
			}
		}
		return s.result.LoadAt(gotype.SliceCells(results), places, out)
	}
	scalar := &function.Scalar{Doc: s.doc, MinArgs: len(s.args.Types), MaxArgs: len(s.args.Types)}
	scalar.Bind = func(call function.Call) (*function.Bound, error) { return bound, s.check(call) }
	return withConn(ctx, db, func(c *conn) error { return c.db.AddScalar(scalar) })
}

// Aggregate is an aggregate function in three steps. Merging is what lets it run on all cores, and
// over any window frame at a constant or logarithmic cost per row. The steps are called from
// several goroutines at once.
type Aggregate[In, State, Out any] struct {
	// Lift returns the state of one row. In is as for [RegisterFunc], and a row is left out where
	// that would give NULL.
	Lift func(In) State
	// Merge returns the state of the rows of earlier followed by those of later. It must be
	// associative, and must not change either state or what they point to.
	Merge func(earlier, later State) State
	// Finish returns the result for a state. Without any row the result is NULL.
	Finish func(State) Out
}

// RegisterAggregate adds an aggregate to the whole database, for GROUP BY and for windows.
func RegisterAggregate[In, State, Out any](ctx context.Context, db Querier, name string, steps Aggregate[In, State, Out]) error {
	if steps.Lift == nil || steps.Merge == nil || steps.Finish == nil {
		return sqlerr.New(sqlerr.Query, "the aggregate %s needs Lift, Merge and Finish", name)
	}
	s, err := newSignature[In, Out](name)
	if err != nil {
		return err
	}
	monoid := steps.monoid(s)
	declared := &aggregate.Function{Doc: s.doc, MinArgs: len(s.args.Types), MaxArgs: len(s.args.Types)}
	declared.Bind = func(call aggregate.Call) (*aggregate.Bound, error) {
		return monoid.Bind(call, s.args.Types, s.result.Type), s.check(call.Call)
	}
	return withConn(ctx, db, func(c *conn) error { return c.db.AddAggregate(declared) })
}

// partial is a State that may also stand for no rows, or for a row that could not be read.
type partial[State any] struct {
	state   State
	hasRows bool
	err     error
}

func (a Aggregate[In, State, Out]) monoid(s signature) aggregate.Monoid[partial[State]] {
	return aggregate.Monoid[partial[State]]{
		SeesNulls: true,
		Ordered:   true,
		Lift: func(rows aggregate.Rows, lo int, states []partial[State]) {
			var block vector.Batch
			block.View(&vector.Batch{Columns: rows.Args}, lo, lo+len(states))
			inputs, places, err := gotype.ReadArguments[In](s.args, block.Columns, block.Len, func(i int) bool {
				return rows.Filter != nil && (rows.Filter.IsNull(lo+i) || rows.Filter.Words[lo+i] == 0)
			})
			for i, place := range places {
				if states[i] = (partial[State]{err: err}); err == nil && place >= 0 {
					states[i] = partial[State]{state: a.Lift(inputs[place]), hasRows: true}
				}
			}
		},
		Merge: aggregate.Merging(func(earlier, later partial[State]) partial[State] {
			switch {
			case earlier.err != nil, later.err == nil && !later.hasRows:
				return earlier
			case later.err != nil, !earlier.hasRows:
				return later
			}
			return partial[State]{state: a.Merge(earlier.state, later.state), hasRows: true}
		}),
		Finish: func(states []partial[State], out *vector.Vector) error {
			results, places := make([]Out, 0, len(states)), make([]int32, len(states))
			for i, p := range states {
				if p.err != nil {
					return sqlerr.Prefix(p.err, s.doc.Name)
				}
				if places[i] = -1; p.hasRows {
					places[i], results = int32(len(results)), append(results, a.Finish(p.state))
				}
			}
			return s.result.LoadAt(gotype.SliceCells(results), places, out)
		},
	}
}

// signature is the SQL side of a Go function.
type signature struct {
	doc    function.Doc
	args   gotype.Arguments
	result gotype.Mapping
}

func newSignature[In, Out any](name string) (s signature, err error) {
	if s.args, err = gotype.MapArguments(reflect.TypeFor[In]()); err == nil {
		s.result, err = gotype.Map(reflect.TypeFor[Out]())
	}
	s.doc = function.Doc{Name: name, Category: "registered", Signature: name + s.args.String(), Help: "A Go function that gives " + s.result.Type.String() + "."}
	return s, sqlerr.Prefix(err, "function "+name)
}

// check refuses an argument that would lose its fraction, or that is of quite another type.
func (s signature) check(call function.Call) error {
	for i, arg := range call.Args {
		from, to := arg.Type, s.args.Types[i]
		if !function.Implicit(from, to) || to.IsInteger() && (from.Kind == vector.Double || from.Scale > 0) {
			return sqlerr.New(sqlerr.Type, "argument %d of %s must be %s, not %s", i+1, s.doc.Name, to, from)
		}
	}
	return nil
}
