// Package sqldriver is what the local and the Spark drivers share, so that database/sql passes
// arguments to both, and gets rows from both, in one way.
package sqldriver

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Statement is a parsed statement of either driver.
type Statement interface {
	// Parameters gives the name of each parameter, or "", and whether they are written $n.
	Parameters() (names []string, numbered bool)
}

// Bind appends the parameters of each statement of a script in turn. A :name takes the argument
// of that name, a $n the nth argument, and a ? the next one, as does a :name if no argument is named.
func Bind[S Statement](params []vector.Value, script []S, args []driver.NamedValue) ([]vector.Value, error) {
	if slices.ContainsFunc(args, func(arg driver.NamedValue) bool { return arg.Name != "" }) {
		return bindByName(params, script, args)
	}
	wanted := 0
	for _, statement := range script {
		names, numbered := statement.Parameters()
		first := wanted
		if numbered {
			first = 0
		}
		wanted = max(wanted, first+len(names))
		for i := first; i < min(first+len(names), len(args)); i++ {
			value, err := gotype.ValueOf(args[i].Value)
			if err != nil {
				return nil, sqlerr.Prefix(err, fmt.Sprint("argument ", i+1))
			}
			params = append(params, value)
		}
	}
	if wanted != len(args) {
		return nil, sqlerr.New(sqlerr.Query, "expected %d arguments, got %d", wanted, len(args))
	}
	return params, nil
}

// bindByName allows arguments that no parameter asks for, so that one list can serve several queries.
func bindByName[S Statement](params []vector.Value, script []S, args []driver.NamedValue) ([]vector.Value, error) {
	byName := make(map[string]any, len(args))
	for _, arg := range args {
		if arg.Name == "" {
			return nil, sqlerr.New(sqlerr.Query, "argument %d has no name, but others do", arg.Ordinal)
		}
		byName[strings.ToLower(arg.Name)] = arg.Value
	}
	for _, statement := range script {
		names, _ := statement.Parameters()
		for i, name := range names {
			if name == "" {
				return nil, sqlerr.New(sqlerr.Query, "the arguments have names, but parameter %d has none", i+1).WithHint("write it as :name")
			}
			arg, ok := byName[strings.ToLower(name)]
			if !ok {
				return nil, sqlerr.New(sqlerr.Query, "no argument is named %q", name)
			}
			value, err := gotype.ValueOf(arg)
			if err != nil {
				return nil, sqlerr.Prefix(err, "argument "+name)
			}
			params = append(params, value)
		}
	}
	return params, nil
}

// Unnamed gives the arguments of the old driver interface their positions.
func Unnamed(values []driver.Value) []driver.NamedValue {
	args := make([]driver.NamedValue, len(values))
	for i, value := range values {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	return args
}
