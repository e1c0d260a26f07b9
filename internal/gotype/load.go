package gotype

import (
	"reflect"
	"slices"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/planner"
)

// Mapping reads Go values of one type as SQL values. It is safe for concurrent use.
type Mapping struct {
	Type   vector.Type
	Fields []Member // of a struct
	fill   func(from Cells, out *vector.Vector) error
	// borrow, if set, returns a vector that is the cells themselves, or nil if they lie apart.
	borrow func(from Cells) *vector.Vector
}

// Member is a field of a Go struct.
type Member struct {
	Mapping
	Offset uintptr
}

// Load resets out to the values in the cells.
func (m *Mapping) Load(from Cells, out *vector.Vector) error {
	out.Reset(m.Type, from.Len)
	return m.fill(from, out)
}

// LoadAt resets out to the cells at the given places, which rise. A negative place gives a null.
func (m *Mapping) LoadAt(from Cells, places []int32, out *vector.Vector) error {
	if from.Len == len(places) {
		return m.Load(from, out)
	}
	var values vector.Vector
	if err := m.Load(from, &values); err != nil {
		return err
	}
	out.Gather(&values, places)
	return nil
}

// View is Load, except that out shares the memory of cells that already are as a vector holds them.
func (m *Mapping) View(from Cells, out *vector.Vector) error {
	if m.borrow != nil {
		if borrowed := m.borrow(from); borrowed != nil {
			out.View(borrowed, 0, from.Len)
			return nil
		}
	}
	return m.Load(from, out)
}

// Map returns the mapping of a Go type.
func Map(t reflect.Type) (Mapping, error) { return mapType(t, nil) }

func mapType(t reflect.Type, enclosing []reflect.Type) (Mapping, error) {
	if slices.Contains(enclosing, t) {
		return Mapping{}, errRecursive(t)
	}
	enclosing = append(slices.Clip(enclosing), t)
	s, isScalar := scalarOf(t)
	switch {
	case isNullable(t):
		return mapNullable(t, enclosing)
	case isValuer(t):
		return mapValuer(t, vector.String.Type()), nil
	case isScalar:
		return Mapping{Type: s.sqlType, fill: s.load, borrow: borrower(t, s.sqlType)}, nil
	case t.Kind() == reflect.Pointer:
		return mapPointer(t, enclosing)
	case t.Kind() == reflect.Slice:
		return mapSlice(t, enclosing)
	case t.Kind() == reflect.Struct:
		return mapStruct(t, enclosing)
	}
	return Mapping{}, sqlerr.New(sqlerr.Type, "the Go type %s has no SQL type", t)
}

func errRecursive(t reflect.Type) error {
	return sqlerr.New(sqlerr.Type, "the Go type %s contains itself", t).WithHint("leave the field out with the tag `db:\"-\"`")
}

func borrower(t reflect.Type, sqlType vector.Type) func(Cells) *vector.Vector {
	switch {
	case sqlType.Kind == vector.BigInt && t.Size() == 8:
		return borrowing[int64](sqlType)
	case t.Kind() == reflect.Float64:
		return borrowing[float64](sqlType)
	case t.Kind() == reflect.String:
		return borrowing[string](sqlType)
	}
	return nil
}

func borrowing[T vector.Scalar](t vector.Type) func(Cells) *vector.Vector {
	return func(from Cells) *vector.Vector {
		if values, ok := dense[T](from); ok {
			return vector.FromSlice(t, values)
		}
		return nil
	}
}

func mapNullable(t reflect.Type, enclosing []reflect.Type) (Mapping, error) {
	inner, err := mapType(t.Field(0).Type, enclosing)
	valid := t.Field(1).Offset
	return Mapping{Type: inner.Type, fill: func(from Cells, out *vector.Vector) error {
		for i := range from.Len {
			if !*cell[bool](from.Field(valid), i) {
				out.SetNull(i)
			}
		}
		return inner.fill(from, out)
	}}, err
}

// mapValuer maps a type that converts itself. Nothing tells what it gives, so each value is cast.
func mapValuer(t reflect.Type, to vector.Type) Mapping {
	return Mapping{Type: to, fill: func(from Cells, out *vector.Vector) error {
		out.Reset(to, 0)
		for i := range from.Len {
			value, err := ValueOf(from.value(t, i).Addr().Interface())
			if err == nil {
				value, err = function.CastValue(value, to)
			}
			if err != nil {
				return err
			}
			out.AppendValue(value)
		}
		return nil
	}}
}

func mapPointer(t reflect.Type, enclosing []reflect.Type) (Mapping, error) {
	inner, err := mapType(t.Elem(), enclosing)
	return Mapping{Type: inner.Type, fill: func(from Cells, out *vector.Vector) error {
		targets := reflect.MakeSlice(reflect.SliceOf(t.Elem()), from.Len, from.Len)
		rows, present := make([]int32, from.Len), 0
		for i := range rows {
			if rows[i] = -1; *cell[*byte](from, i) != nil {
				targets.Index(present).Set(from.value(t, i).Elem())
				rows[i], present = int32(present), present+1
			}
		}
		return inner.LoadAt(CellsOf(targets).Slice(0, present), rows, out)
	}}, err
}

func mapSlice(t reflect.Type, enclosing []reflect.Type) (Mapping, error) {
	inner, err := mapType(t.Elem(), enclosing)
	return Mapping{Type: vector.ArrayOf(inner.Type), fill: func(from Cells, out *vector.Vector) error {
		all := reflect.MakeSlice(t, 0, from.Len)
		for i := range from.Len {
			list := from.value(t, i)
			if list.IsNil() {
				out.SetNull(i)
			}
			out.SetSpan(i, all.Len(), all.Len()+list.Len())
			all = reflect.AppendSlice(all, list)
		}
		return inner.Load(CellsOf(all), out.Elements())
	}}, err
}

func mapStruct(t reflect.Type, enclosing []reflect.Type) (Mapping, error) {
	var members []Member
	var fields []vector.Field
	for _, f := range structFields(t) {
		mapping, err := mapField(f, enclosing)
		if err != nil {
			return Mapping{}, sqlerr.Prefix(err, "field "+f.name)
		}
		members, fields = append(members, Member{mapping, f.offset}), append(fields, vector.Field{Name: f.name, Type: mapping.Type})
	}
	if members == nil {
		return Mapping{}, sqlerr.New(sqlerr.Type, "the Go type %s has no exported field", t)
	}
	return Mapping{Type: vector.StructOf(fields...), Fields: members, fill: func(from Cells, out *vector.Vector) error {
		for i, member := range members {
			if err := member.Load(from.Field(member.Offset), out.Children[i]); err != nil {
				return sqlerr.Prefix(err, "field "+fields[i].Name)
			}
		}
		return nil
	}}, nil
}

// mapField maps a field, casting it to the type in its tag if it has one.
func mapField(f structField, enclosing []reflect.Type) (Mapping, error) {
	if f.sqlType == "" {
		return mapType(f.typ, enclosing)
	}
	written, err := parser.ParseType(f.sqlType)
	if err != nil {
		return Mapping{}, sqlerr.Unplace(err)
	}
	to, err := planner.Type(written)
	if err != nil {
		return Mapping{}, sqlerr.Unplace(err)
	}
	if isValuer(f.typ) || f.typ.Kind() == reflect.Interface {
		return mapValuer(f.typ, to), nil
	}
	inner, err := mapType(f.typ, enclosing)
	if err != nil || inner.Type.Equal(to) {
		return inner, err
	}
	cast, err := function.Cast(inner.Type, to, false)
	return Mapping{Type: to, fill: func(from Cells, out *vector.Vector) error {
		var values vector.Vector
		if err := inner.Load(from, &values); err != nil {
			return err
		}
		return cast.Apply([]*vector.Vector{&values}, from.Len, out)
	}}, err
}
