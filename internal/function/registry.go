package function

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
)

var (
	declared []*Scalar
	byName   = make(map[string]*Scalar, 512)
)

// binder is the type of Scalar.Bind.
type binder = func(Call) (*Bound, error)

// register adds a family of functions. Each file of functions calls it once.
func register(category string, family ...*Scalar) {
	for _, scalar := range family {
		scalar.Category = category
		byName[scalar.Name] = scalar
		for _, alias := range scalar.Aliases {
			byName[alias] = scalar
		}
	}
	declared = append(declared, family...)
}

// define declares a function. Its signature gives its name and its number of arguments: those in
// square brackets are optional, and "..." allows any number more.
func define(signature, help string, bind binder) *Scalar {
	name, list, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	count := func(list string) int {
		if list = strings.TrimSuffix(list, ", ..."); list == "" {
			return 0
		}
		return 1 + strings.Count(list, ",")
	}
	required, _, _ := strings.Cut(list, "[")
	scalar := &Scalar{Doc: Doc{Name: name, Signature: signature, Help: help}, MinArgs: count(required), MaxArgs: count(list), Bind: bind}
	if strings.Contains(list, "...") {
		scalar.MaxArgs = Variadic
	}
	return scalar
}

// operator declares an operator, which is written as form.
func operator(symbol string, operands int, form, help string, bind binder) *Scalar {
	return &Scalar{Doc: Doc{Name: symbol, Signature: form, Help: help}, MinArgs: operands, MaxArgs: operands, Bind: bind}
}

func (s *Scalar) alias(names ...string) *Scalar {
	s.Aliases = names
	return s
}

// Lookup returns the function or operator with a lower-case name or alias, or nil.
func Lookup(name string) *Scalar { return byName[name] }

// All returns every function and operator, by name.
func All() []*Scalar {
	return slices.SortedFunc(slices.Values(declared), func(a, b *Scalar) int { return cmp.Compare(a.Name, b.Name) })
}

// Names returns every name and alias, in order.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Resolve binds a call of the function or operator that it names.
func Resolve(call Call) (*Bound, error) {
	if scalar := Lookup(call.Name); scalar != nil && scalar.Bind != nil {
		return scalar.Resolve(call)
	}
	if err := Refusal(call.Name); err != nil {
		return nil, err
	}
	return nil, sqlerr.New(sqlerr.Name, "unknown function %q", call.Name).Suggest(call.Name, Names())
}

// Resolve checks the number of arguments and binds a call.
func (s *Scalar) Resolve(call Call) (*Bound, error) {
	if err := s.CheckCount(call.Name, len(call.Args)); err != nil {
		return nil, err
	}
	bound, err := s.Bind(call)
	if err == nil && bound.Name == "" {
		bound.Name = s.Name
	}
	return bound, err
}

// CheckCount returns an error unless the function, called as name, takes that many arguments.
func (s *Scalar) CheckCount(name string, count int) error {
	if count >= s.MinArgs && (count <= s.MaxArgs || s.MaxArgs == Variadic) {
		return nil
	}
	wanted, last := fmt.Sprintf("%d to %d", s.MinArgs, s.MaxArgs), s.MaxArgs
	switch s.MaxArgs {
	case s.MinArgs:
		wanted = fmt.Sprint(s.MinArgs)
	case Variadic:
		wanted, last = fmt.Sprint("at least ", s.MinArgs), s.MinArgs
	}
	if wanted += " argument"; last != 1 {
		wanted += "s"
	}
	return sqlerr.New(sqlerr.Type, "%s takes %s, not %d", name, wanted, count).WithHint("write %s", s.Signature)
}

// Refusal returns the reason why a function of Spark is absent on purpose, or nil.
func Refusal(name string) error {
	switch name {
	case "map", "map_from_arrays", "map_from_entries", "map_keys", "map_values", "map_entries", "map_concat",
		"map_contains_key", "map_filter", "map_zip_with", "str_to_map", "transform_keys", "transform_values":
		return sqlerr.New(sqlerr.Unsupported, "%s is not supported, as there is no MAP type", name).
			WithHint("use an array of structs")
	case "transform", "filter", "forall", "aggregate", "reduce", "zip_with":
		return sqlerr.New(sqlerr.Unsupported, "%s is not supported, as there are no lambdas", name).
			WithHint("explode the array, and collect the result with collect_list")
	}
	return nil
}
