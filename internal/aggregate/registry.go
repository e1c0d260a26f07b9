package aggregate

import (
	"strings"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

var (
	functions []*Function
	byName    = map[string]*Function{}
)

// Lookup returns the aggregate with a name in lower case, or nil.
func Lookup(name string) *Function { return byName[name] }

// All returns every aggregate.
func All() []*Function { return functions }

// declare registers an aggregate under the name that its signature starts with.
func declare(signature, help string, minArgs, maxArgs int, bind func(Call) (*Bound, error), aliases ...string) {
	name, _, _ := strings.Cut(signature, "(")
	doc := function.Doc{Name: name, Aliases: aliases, Category: "aggregate", Signature: signature, Help: help}
	f := &Function{Doc: doc, MinArgs: minArgs, MaxArgs: maxArgs}
	f.Bind = func(call Call) (*Bound, error) {
		bound, err := bind(call)
		if err == nil {
			bound.Name = f.Name + bound.Name + call.variant()
		}
		return bound, err
	}
	functions = append(functions, f)
	for _, name := range append(aliases, f.Name) {
		byName[name] = f
	}
}

// variant spells what tells two calls of one function apart, besides their arguments.
func (c Call) variant() (text string) {
	if c.Distinct {
		text += " distinct"
	}
	if c.IgnoreNulls {
		text += " ignore nulls"
	}
	for _, key := range c.Order {
		text += " " + key.String()
	}
	return text
}

func (o Order) String() string {
	direction, nulls := "asc", "first"
	if o.Descending {
		direction = "desc"
	}
	if o.NullsLast {
		nulls = "last"
	}
	return direction + " nulls " + nulls
}

func (c Call) types() []vector.Type {
	types := make([]vector.Type, len(c.Args))
	for i, arg := range c.Args {
		types[i] = arg.Type
	}
	return types
}

func (c Call) wrongType(wanted string, got vector.Type) error {
	return sqlerr.New(sqlerr.Type, "%s needs %s, not %s", c.Name, wanted, got)
}

// constant returns the value of an argument, named by what, that must be the same for all rows.
func (c Call) constant(arg int, what string) (vector.Value, error) {
	value, ok, err := c.Args[arg].Constant()
	if err == nil && !ok {
		err = sqlerr.New(sqlerr.Type, "the %s of %s must be a constant", what, c.Name)
	}
	return value, err
}

// doubles returns DOUBLE for each argument, if all can be read as numbers.
func (c Call) doubles() ([]vector.Type, error) {
	types := c.types()
	for i, t := range types {
		if !readsAsNumber(t) {
			return nil, c.wrongType("a number", t)
		}
		types[i] = vector.Double.Type()
	}
	return types, nil
}

func readsAsNumber(t vector.Type) bool {
	return t.IsNumeric() || t.Kind == vector.String || t.Kind == vector.Null
}
