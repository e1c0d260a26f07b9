package winsql

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// bind appends the parameters of each statement of a script in turn. A :name takes the argument
// of that name, a $n the nth argument, and a ? the next one, as does a :name if no argument is named.
func bind(params []vector.Value, script []*engine.Statement, args []driver.NamedValue) ([]vector.Value, error) {
	if slices.ContainsFunc(args, func(arg driver.NamedValue) bool { return arg.Name != "" }) {
		return bindByName(params, script, args)
	}
	wanted := 0
	for _, statement := range script {
		first := wanted
		if statement.Numbered {
			first = 0
		}
		wanted = max(wanted, first+len(statement.Params))
		for i := first; i < min(first+len(statement.Params), len(args)); i++ {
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
func bindByName(params []vector.Value, script []*engine.Statement, args []driver.NamedValue) ([]vector.Value, error) {
	byName := make(map[string]any, len(args))
	for _, arg := range args {
		if arg.Name == "" {
			return nil, sqlerr.New(sqlerr.Query, "argument %d has no name, but others do", arg.Ordinal)
		}
		byName[strings.ToLower(arg.Name)] = arg.Value
	}
	for _, statement := range script {
		for i, name := range statement.Params {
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

// lastArgument takes off a last argument of type T. The native API reaches a connection by passing
// one, since that is the only way that works through a *sql.DB, a *sql.Conn and a *sql.Tx alike.
func lastArgument[T any](args []driver.NamedValue) (last T, rest []driver.NamedValue, ok bool) {
	if len(args) > 0 {
		if last, ok = args[len(args)-1].Value.(T); ok {
			return last, args[:len(args)-1], true
		}
	}
	return last, args, false
}
