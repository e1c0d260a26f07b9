// Package analytic holds the functions that exist only over a window, such as lag and rank.
package analytic

import (
	"strings"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Function declares a window function.
type Function struct {
	function.Doc
	MinArgs, MaxArgs int
	// What a call may say besides its arguments. The planner refuses the rest.
	TakesIgnoreNulls, TakesFromLast, TakesOrder bool
	// Bind checks the arguments, whose number is right, and chooses the code for their types.
	Bind func(Call) (*Bound, error)
}

// Call is what is known of a call when its query is planned.
type Call struct {
	function.Call
	IgnoreNulls, FromLast bool
	Keys                  []aggregate.Order // the ORDER BY of the window
	Order                 []aggregate.Order // the ORDER BY among the arguments
}

// Ranking is a way to number rows in order.
type Ranking uint8

// The rankings that a filter can turn into a top-N.
const (
	NoRanking Ranking = iota
	RowNumber
	Rank
	DenseRank
)

// Bound is a window function for particular arguments. It is immutable and shared by all workers.
type Bound struct {
	// Name identifies the code: two Bounds with equal names, Params and Result compute the same.
	Name   string
	Params []vector.Type // the planner casts each argument to its type here
	Result vector.Type

	UsesFrame bool // otherwise the frame of its window is ignored
	UsesKey   bool // it reads the window's single order key
	UsesPeers bool // it needs to know which rows tie
	// IgnoresTieOrder says that the order among rows that tie cannot change its results.
	IgnoresTieOrder bool
	Ranking         Ranking

	// NewEvaluator returns an evaluator for one goroutine, to be used for one Job after another.
	NewEvaluator func() Evaluator
}

var (
	functions []*Function
	byName    = map[string]*Function{}
)

// declare registers a function under the name that its signature starts with.
func declare(signature, help string, f Function, aliases ...string) {
	name, _, _ := strings.Cut(signature, "(")
	f.Doc = function.Doc{Name: name, Aliases: aliases, Category: "window", Signature: signature, Help: help}
	bind := f.Bind
	f.Bind = func(call Call) (*Bound, error) {
		bound, err := bind(call)
		if err != nil {
			return nil, err
		}
		bound.Name = name
		if call.IgnoreNulls {
			bound.Name += " ignore nulls"
		}
		if call.FromLast {
			bound.Name += " from last"
		}
		for _, key := range call.Order {
			bound.Name += " " + key.String()
		}
		return bound, nil
	}
	functions, byName[name] = append(functions, &f), &f
	for _, alias := range aliases {
		byName[alias] = &f
	}
}

// key returns the single order key of the window, if accepts allows its type, which wanted describes.
func (c Call) key(wanted string, accepts func(vector.Type) bool) (aggregate.Order, error) {
	if len(c.Keys) != 1 {
		return aggregate.Order{}, sqlerr.New(sqlerr.Query, "%s needs a window ordered by exactly one key, %s", c.Name, wanted)
	}
	if !accepts(c.Keys[0].Type) {
		return aggregate.Order{}, typeError("%s needs a window ordered by %s, not by %s", c.Name, wanted, c.Keys[0].Type)
	}
	return c.Keys[0], nil
}

// integer returns the type that an argument which counts rows, named by what, is cast to.
func (c Call) integer(arg int, what string) (vector.Type, error) {
	if t := c.Args[arg].Type; !t.IsInteger() && t.Kind != vector.Null && (t.Kind != vector.Decimal || t.Scale > 0) {
		return t, typeError("the %s of %s must be an integer, not %s", what, c.Name, t)
	}
	return vector.BigInt.Type(), nil
}

// number returns the type that a numeric argument is cast to.
func (c Call) number(arg int) (vector.Type, error) {
	if t := c.Args[arg].Type; !t.IsNumeric() && t.Kind != vector.Null && t.Kind != vector.String {
		return t, typeError("%s needs a number, not %s", c.Name, t)
	}
	return vector.Double.Type(), nil
}

// refuseBelowOne fails for an argument that is written as an integer below one.
func (c Call) refuseBelowOne(arg int, what string) error {
	if literal := c.Args[arg].Literal; literal != nil && literal.Type.IsInteger() && !literal.Null && literal.Word < 1 {
		return typeError("the %s of %s must be at least 1, not %d", what, c.Name, literal.Word)
	}
	return nil
}

// Lookup returns the window function with a name in lower case, or nil.
func Lookup(name string) *Function { return byName[name] }

// All returns every window function.
func All() []*Function { return functions }

func typeError(format string, args ...any) error { return sqlerr.New(sqlerr.Type, format, args...) }
