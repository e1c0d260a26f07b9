package gotype

import (
	"reflect"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

// Arguments is the input of a Go function: the fields of a struct, or else a single value.
type Arguments struct {
	Types []vector.Type
	each  []argument
}

type argument struct {
	store     Store
	offset    uintptr
	takesNull bool
}

// MapArguments returns the arguments that a Go type stands for.
func MapArguments(t reflect.Type) (Arguments, error) {
	fields := []structField{{name: t.String(), typ: t}}
	if IsRecord(t) {
		fields = structFields(t)
	}
	var args Arguments
	for _, f := range fields {
		mapping, err := mapField(f, nil)
		if err != nil {
			return Arguments{}, err
		}
		store, err := NewLenientStore(mapping.Type, f.typ)
		if err != nil {
			return Arguments{}, err
		}
		args.Types, args.each = append(args.Types, mapping.Type), append(args.each, argument{store, f.offset, holdsNull(f.typ)})
	}
	return args, nil
}

// String lists the types in brackets.
func (a Arguments) String() string {
	names := make([]string, len(a.Types))
	for i, t := range a.Types {
		names[i] = t.String()
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// ReadArguments converts n rows to the Go type that a was mapped from. It leaves out the rows that
// have a null where that type cannot, and those that skip, if set, names. places has the index of
// each row among inputs, or -1.
func ReadArguments[T any](a Arguments, columns []*vector.Vector, n int, skip func(row int) bool) (inputs []T, places []int32, _ error) {
	places = make([]int32, n)
	rows := make([]int32, 0, n)
	for row := range places {
		wanted := skip == nil || !skip(row)
		for i, column := range columns {
			wanted = wanted && (a.each[i].takesNull || !column.IsNull(row))
		}
		if places[row] = -1; wanted {
			places[row], rows = int32(len(rows)), append(rows, int32(row))
		}
	}
	inputs = make([]T, len(rows))
	for i, column := range columns {
		if len(rows) < n {
			column = new(vector.Vector)
			column.Gather(columns[i], rows)
		}
		if err := a.each[i].store(column, SliceCells(inputs).Field(a.each[i].offset)); err != nil {
			return nil, places, err
		}
	}
	return inputs, places, nil
}
