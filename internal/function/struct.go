package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Structs",
		define("struct([x, ...])", "A struct whose fields are named after its arguments, or col1, col2 and so on.", bindStruct).alias("row"),
		define("named_struct([name, x, ...])", "A struct from pairs of a constant name and a value.", bindNamedStruct),
		operator(".", 2, "s.name", "A field of a struct, or the array of that field of an array of structs.", bindField).alias("struct_extract"),
	)
}

// packing makes a struct of every step-th argument, from the first step-th on.
func packing(step int) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		for f, field := range out.Children {
			pass(args[(f+1)*step-1], field)
		}
	}).withNulls().withCodes()
}

func bindStruct(call Call) (*Bound, error) {
	fields := make([]vector.Field, len(call.Args))
	for i, arg := range call.Args {
		if fields[i] = (vector.Field{Name: arg.Name, Type: arg.Type}); arg.Name == "" {
			fields[i].Name = "col" + strconv.Itoa(i+1)
		}
	}
	return packing(1).bound(vector.StructOf(fields...), call.types()...), nil
}

func bindNamedStruct(call Call) (*Bound, error) {
	if len(call.Args)%2 != 0 {
		return nil, sqlerr.New(sqlerr.Type, "named_struct takes an even number of arguments: a name and a value for each field")
	}
	fields := make([]vector.Field, len(call.Args)/2)
	for f := range fields {
		name, err := call.name(2 * f)
		if err != nil {
			return nil, err
		}
		fields[f] = vector.Field{Name: name, Type: call.Args[2*f+1].Type}
	}
	return packing(2).bound(vector.StructOf(fields...), call.types()...), nil
}

// name returns an argument that must be constant text.
func (c Call) name(i int) (string, error) {
	if c.Args[i].Type.Kind != vector.String {
		return "", c.wrongArgument(i, "constant text")
	}
	value, err := c.constant(i, textType)
	if err == nil && value.Null {
		err = sqlerr.New(sqlerr.Type, "argument %d of %s must not be NULL", i+1, c.Name)
	}
	return value.Text, err
}

func bindField(call Call) (*Bound, error) {
	name, err := call.name(1)
	if err != nil {
		return nil, err
	}
	t := call.Args[0].Type
	holder := t
	if t.Kind == vector.Array {
		holder = t.Element()
	}
	if holder.Kind != vector.Struct {
		return nil, sqlerr.New(sqlerr.Type, "cannot read the field %q of a value of type %s, which is not a struct", name, typeName(t))
	}
	matches := func(field vector.Field) bool { return strings.EqualFold(field.Name, name) }
	index := slices.IndexFunc(holder.Fields(), matches)
	if index < 0 {
		var names []string
		for _, field := range holder.Fields() {
			names = append(names, field.Name)
		}
		return nil, sqlerr.New(sqlerr.Name, "%s has no field %q", holder, name).Suggest(name, names)
	}
	if slices.ContainsFunc(holder.Fields()[index+1:], matches) {
		return nil, sqlerr.New(sqlerr.Name, "the field %q is ambiguous in %s", name, holder)
	}
	bound := Field(t, index)
	bound.Name, bound.Params, bound.Uses = ".", call.types(), 1
	return bound, nil
}

// Field returns the function that reads a field of a struct, or of each struct of an array.
func Field(t vector.Type, index int) *Bound {
	var bound *Bound
	if t.Kind == vector.Struct {
		bound = whole(func(args []*vector.Vector, out *vector.Vector) { readField(args[0], index, out) }).bound(t.Fields()[index].Type, t)
	} else {
		field := t.Element().Fields()[index].Type
		bound = whole(func(args []*vector.Vector, out *vector.Vector) {
			structs := args[0].Elements()
			values := vector.New(field, structs.Len())
			readField(structs, index, values)
			copy(out.Words, args[0].Words)
			out.ShareElements(values)
		}).bound(vector.ArrayOf(field), t)
	}
	bound.Name = "field" + strconv.Itoa(index+1)
	return bound
}

// readField makes out, which has been Reset, hold a field, null wherever its struct is.
func readField(structs *vector.Vector, index int, out *vector.Vector) {
	out.AddNulls(structs)
	pass(structs.Children[index], out)
}
