// Package function holds the scalar functions, operators and casts, with Spark's rules for their types.
package function

import (
	"time"

	"github.com/winsql/winsql/internal/vector"
)

// Doc is a function's entry in the reference.
type Doc struct {
	Name      string
	Aliases   []string
	Category  string
	Signature string // such as "round(x [, digits])"
	Help      string // one line
}

// Variadic as MaxArgs allows any number of arguments.
const Variadic = -1

// Scalar declares a function of the values of one row. An operator is a Scalar named by its symbol.
type Scalar struct {
	Doc
	MinArgs, MaxArgs int
	// Bind checks the arguments, whose number is right, and chooses the code for their types. It is
	// nil for the functions that the planner builds, since they do not evaluate every argument.
	Bind func(Call) (*Bound, error)
}

// Call is what is known of a call when its query is planned.
type Call struct {
	Name string // in lower case, as called
	Args []Arg
	// Now returns the time at which the statement started. Using it keeps the plan out of the cache.
	Now func() time.Time
	// ParseType reads the SQL name of a type, for a function that takes one as text.
	ParseType func(string) (vector.Type, error)
}

// Arg is what is known of an argument when its query is planned.
type Arg struct {
	Type vector.Type
	Name string // its alias or column name, if it has one
	// Literal is its value if it is a constant of the text. Use it freely, as to compile a pattern.
	Literal *vector.Value
	// Parameter is set if its value depends only on parameters. Calling it keeps the plan out of the
	// cache, so do so only where the value decides the type.
	Parameter func() (vector.Value, error)
}

// Constant returns the value of an argument that must be the same for all rows.
func (a Arg) Constant() (value vector.Value, ok bool, err error) {
	switch {
	case a.Literal != nil:
		return *a.Literal, true, nil
	case a.Parameter != nil:
		value, err = a.Parameter()
		return value, err == nil, err
	}
	return value, false, nil
}

// Bound is a function for particular types of argument. It is immutable and shared by all workers.
type Bound struct {
	// Name identifies the code: two Bounds with equal names, Params and Result compute the same.
	Name   string
	Params []vector.Type // the planner casts each argument to its type here
	Result vector.Type
	Kernel Kernel
	// Uses, if above zero, is how many arguments the kernel reads. The others are literals that it
	// already holds, as with a long IN list, and need not be evaluated.
	Uses int

	SeesNulls  bool // a null argument need not give a null
	SeesCodes  bool // text arguments may arrive coded
	NeverFails bool // so it may run on rows that a CASE or a filter would have kept from it
	Volatile   bool // it may give other values for the same arguments, as rand does
}

// Kernel computes a function for a batch of rows.
//
// The arguments are read-only and as long as out; a constant arrives repeated. out has been Reset
// to the result type. Unless the function SeesNulls, out is already null wherever an argument is,
// and the kernel may compute or skip those rows but must not fail on them. A kernel may instead
// make out a View of an argument or of one of its fields.
type Kernel func(args []*vector.Vector, out *vector.Vector) error
