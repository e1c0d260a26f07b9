package function

import (
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// The types that declarations name.
var (
	anyType       = vector.Null.Type() // as a parameter: the argument keeps its own type
	boolType      = vector.Boolean.Type()
	intType       = vector.Int.Type()
	longType      = vector.BigInt.Type()
	doubleType    = vector.Double.Type()
	textType      = vector.String.Type()
	binaryType    = vector.Binary.Type()
	dateType      = vector.Date.Type()
	timestampType = vector.Timestamp.Type()
	monthsType    = vector.IntervalOf(vector.Year, vector.Month)
	durationType  = vector.IntervalOf(vector.Day, vector.Second)
	textsType     = vector.ArrayOf(textType)
)

// parameters lists the types of a function's arguments. The last stands for any further ones.
type parameters []vector.Type

func takes(types ...vector.Type) parameters { return types }

// gives returns the binder of a function whose types and code are the same for every call.
func (p parameters) gives(result vector.Type, body code) binder {
	return func(call Call) (*Bound, error) { return p.bind(call, result, body) }
}

// givesFresh is gives for code that has state, such as a cache, which each call gets anew.
func (p parameters) givesFresh(result vector.Type, body func() code) binder {
	return func(call Call) (*Bound, error) { return p.bind(call, result, body()) }
}

// bind checks that each argument converts implicitly to its parameter.
func (p parameters) bind(call Call, result vector.Type, body code) (*Bound, error) {
	params := make([]vector.Type, len(call.Args))
	for i, arg := range call.Args {
		if params[i] = p[min(i, len(p)-1)]; params[i].Kind == vector.Null {
			params[i] = arg.Type
		} else if !Implicit(arg.Type, params[i]) {
			return nil, call.wrongArgument(i, typeName(params[i]))
		}
	}
	return body.bound(result, params...), nil
}

// tolerant turns a function into its try_ form, which gives null where it would fail on a value.
func tolerant(bind binder) binder {
	return func(call Call) (*Bound, error) {
		bound, err := bind(call)
		if err == nil {
			bound.Kernel = ignoreFailures(bound.Kernel)
		}
		return bound, err
	}
}

// byCount chooses a binder by the number of arguments: the first takes least of them.
func byCount(least int, binders ...binder) binder {
	return func(call Call) (*Bound, error) { return binders[min(len(call.Args)-least, len(binders)-1)](call) }
}

// byKind uses special if argument i is of a kind, and otherwise usual.
func byKind(i int, kind vector.Kind, special, usual binder) binder {
	return func(call Call) (*Bound, error) {
		if call.Args[i].Type.Kind == kind {
			return special(call)
		}
		return usual(call)
	}
}

func (c Call) types() []vector.Type {
	types := make([]vector.Type, len(c.Args))
	for i, arg := range c.Args {
		types[i] = arg.Type
	}
	return types
}

// sameForAllRows reports whether an argument is a literal or depends only on parameters.
func (a Arg) sameForAllRows() bool { return a.Literal != nil || a.Parameter != nil }

// literalAs returns a literal argument as type t. A cast that fails is left for a row to meet.
func (a Arg) literalAs(t vector.Type) (vector.Value, bool) {
	if a.Literal == nil {
		return vector.Value{}, false
	}
	value, err := CastValue(*a.Literal, t)
	return value, err == nil
}

// constant returns argument i as type t, for a function whose type depends on its value.
func (c Call) constant(i int, t vector.Type) (vector.Value, error) {
	value, ok, err := c.Args[i].Constant()
	if err != nil {
		return value, err
	}
	if !ok || !Implicit(value.Type, t) {
		return value, sqlerr.New(sqlerr.Type, "argument %d of %s must be a constant of type %s", i+1, c.Name, typeName(t))
	}
	return CastValue(value, t)
}

func (c Call) wrongArgument(i int, wanted string) error {
	return sqlerr.New(sqlerr.Type, "argument %d of %s must be %s, not of type %s", i+1, c.Name, wanted, typeName(c.Args[i].Type))
}

// wrongTypes is the error for arguments that do not go together.
func (c Call) wrongTypes() *sqlerr.Error {
	names := make([]string, len(c.Args))
	for i, arg := range c.Args {
		names[i] = typeName(arg.Type)
	}
	return sqlerr.New(sqlerr.Type, "cannot apply %s to the types %s", c.Name, strings.Join(names, " and "))
}

func typeName(t vector.Type) string {
	if t.Fields() != nil {
		return t.String()
	}
	return strings.ToUpper(t.String())
}
