// Package analytic holds the functions that exist only over a window, such as lag and rank.
package analytic

import (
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

func register(f Function) {
	f.Category = "window"
	functions = append(functions, &f)
	for _, name := range append(f.Aliases, f.Name) {
		byName[name] = &f
	}
}

// Lookup returns the window function with a name in lower case, or nil.
func Lookup(name string) *Function { return byName[name] }

// All returns every window function.
func All() []*Function { return functions }

func typeError(format string, args ...any) error { return sqlerr.New(sqlerr.Type, format, args...) }
