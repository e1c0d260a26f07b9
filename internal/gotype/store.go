package gotype

import (
	"database/sql"
	"reflect"
	"strings"

	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Store writes the rows of a vector to as many cells, which hold zero values. It is safe for
// concurrent use.
type Store func(from *vector.Vector, to Cells) error

// NewStore returns the Store for SQL values of one type and Go values of another. A null is an
// error unless the Go type can stand for one.
func NewStore(from vector.Type, t reflect.Type) (Store, error) {
	store, err := storeValues(from, t, 0)
	if err != nil {
		return nil, err
	}
	return refusingNulls(store, t), nil
}

func holdsNull(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface || isNullable(t)
}

func refusingNulls(store Store, t reflect.Type) Store {
	if holdsNull(t) || isScanner(t) {
		return store
	}
	return func(from *vector.Vector, to Cells) error {
		if from.HasNulls() {
			return sqlerr.New(sqlerr.Data, "a Go %s cannot hold NULL", t).WithHint("use a pointer or sql.Null")
		}
		return store(from, to)
	}
}

// NewLenientStore is NewStore, except that a null leaves its cell as it is.
func NewLenientStore(from vector.Type, t reflect.Type) (Store, error) { return storeValues(from, t, 0) }

func storeValues(from vector.Type, t reflect.Type, depth int) (Store, error) {
	s, isScalar := scalarOf(t)
	switch {
	case depth > 4*maxDepth:
		return nil, errRecursive(t)
	case isNullable(t):
		return storeNullable(from, t, depth)
	case isScanner(t):
		return storeBoxed(t, func(cell reflect.Value, value any) error {
			if err := cell.Addr().Interface().(sql.Scanner).Scan(value); err != nil {
				return sqlerr.New(sqlerr.Data, "scanning into a %s: %w", t, err)
			}
			return nil
		}), nil
	case from.Kind == vector.Null:
		return func(*vector.Vector, Cells) error { return nil }, nil
	case isScalar:
		return storeScalar(from, t, s)
	case ScanType(from).AssignableTo(t):
		return storeBoxed(t, func(cell reflect.Value, value any) error {
			if value != nil {
				cell.Set(reflect.ValueOf(value))
			}
			return nil
		}), nil
	case t.Kind() == reflect.Pointer:
		return storePointer(from, t, depth)
	case t.Kind() == reflect.Slice && from.Kind == vector.Array:
		return storeSlice(from, t, depth)
	case t.Kind() == reflect.Struct && from.Kind == vector.Struct:
		return storeStruct(from, t, depth)
	}
	return nil, errMismatch(from, t)
}

func errMismatch(from vector.Type, t reflect.Type) error {
	return sqlerr.New(sqlerr.Type, "a Go %s cannot hold a %s", t, from).WithHint("change the Go type, or CAST in the query")
}

// storeScalar allows the casts that drop nothing, and those from text, which check each value.
func storeScalar(from vector.Type, t reflect.Type, s scalar) (Store, error) {
	to := s.sqlType
	whole := from.IsInteger() || from.Kind == vector.Decimal && from.Scale == 0
	switch {
	case from.Equal(to), from.IsInteger() && to.IsInteger(), from.Layout() == vector.TextLayout && to.Layout() == vector.TextLayout,
		from.Kind == vector.Interval && to.Kind == vector.Interval && !from.CountsMonths():
		return s.store, nil
	case from.Kind == vector.String && to.Kind == vector.Interval:
		return storeParsedDurations(s), nil
	case from.Kind == vector.String, to.Kind == vector.String, whole && to.IsNumeric(),
		from.IsNumeric() && to.Kind == vector.Double, from.IsTemporal() && to.IsTemporal():
		cast, err := function.Cast(from, to, false)
		return func(from *vector.Vector, to Cells) error {
			var values vector.Vector
			if err := cast.Apply([]*vector.Vector{from}, to.Len, &values); err != nil {
				return err
			}
			return s.store(&values, to)
		}, err
	}
	return nil, errMismatch(from, t)
}

// storeParsedDurations reads intervals as Box writes them, whatever their units.
func storeParsedDurations(s scalar) Store {
	return func(from *vector.Vector, to Cells) error {
		values := vector.New(durationType, to.Len)
		values.AddNulls(from)
		for i := range values.Words {
			ok := from.IsNull(i)
			for first := vector.Day; first <= vector.Second; first++ {
				for last := first; last <= vector.Second && !ok; last++ {
					if text := from.Text(i); strings.HasPrefix(text, "INTERVAL") {
						values.Words[i], ok = vector.ParseInterval(text, vector.IntervalOf(first, last))
					}
				}
			}
			if !ok {
				return sqlerr.New(sqlerr.Data, "%q is not an interval of days to seconds", from.Text(i))
			}
		}
		return s.store(values, to)
	}
}

func storeBoxed(t reflect.Type, set func(cell reflect.Value, value any) error) Store {
	return func(from *vector.Vector, to Cells) error {
		for i := range to.Len {
			if err := set(to.value(t, i), boxRow(from, i)); err != nil {
				return err
			}
		}
		return nil
	}
}

func storeNullable(from vector.Type, t reflect.Type, depth int) (Store, error) {
	inner, err := storeValues(from, t.Field(0).Type, depth+1)
	valid := t.Field(1).Offset
	return func(from *vector.Vector, to Cells) error {
		for i := range to.Len {
			*cell[bool](to.Field(valid), i) = !from.IsNull(i)
		}
		return inner(from, to)
	}, err
}

func storePointer(from vector.Type, t reflect.Type, depth int) (Store, error) {
	inner, err := storeValues(from, t.Elem(), depth+1)
	return func(from *vector.Vector, to Cells) error {
		from, rows := present(from)
		targets := newCells(t.Elem(), len(rows))
		for i, row := range rows {
			*cell[*byte](to, int(row)) = cell[byte](targets, i)
		}
		return inner(from, targets)
	}, err
}

// present returns the values of v that are not null, and their rows.
func present(v *vector.Vector) (*vector.Vector, []int32) {
	rows := make([]int32, 0, v.Len())
	for i := range v.Len() {
		if !v.IsNull(i) {
			rows = append(rows, int32(i))
		}
	}
	if len(rows) == v.Len() {
		return v, rows
	}
	values := new(vector.Vector)
	values.Gather(v, rows)
	return values, rows
}

func storeSlice(from vector.Type, t reflect.Type, depth int) (Store, error) {
	inner, err := storeValues(from.Element(), t.Elem(), depth+1)
	inner = refusingNulls(inner, t.Elem())
	return func(from *vector.Vector, to Cells) error {
		for i := range to.Len {
			if from.IsNull(i) {
				continue
			}
			lo, hi := from.Span(i)
			list := reflect.MakeSlice(t, hi-lo, hi-lo)
			if err := inner(from.Elements().Slice(lo, hi), CellsOf(list)); err != nil {
				return err
			}
			to.value(t, i).Set(list)
		}
		return nil
	}, err
}

func storeStruct(from vector.Type, t reflect.Type, depth int) (Store, error) {
	columns, err := storeFields(from.Fields(), t, "field", depth)
	return func(from *vector.Vector, to Cells) error {
		if !from.HasNulls() {
			return columns(from.Children, to)
		}
		// The fields under a null are arbitrary, and must not fail.
		for i := range to.Len {
			if !from.IsNull(i) {
				if err := columns(from.Slice(i, i+1).Children, to.Slice(i, i+1)); err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}

// RowStore is a Store for whole rows.
type RowStore func(columns []*vector.Vector, to Cells) error

// NewRowStore returns the RowStore for a struct that has a field for each column, or for any type
// that can hold the only column.
func NewRowStore(columns []vector.Field, t reflect.Type) (RowStore, error) {
	if IsRecord(t) {
		store, err := storeFields(columns, t, "column", 0)
		if err == nil || len(columns) != 1 || columns[0].Type.Kind != vector.Struct {
			return store, err
		}
	}
	if len(columns) != 1 {
		return nil, sqlerr.New(sqlerr.Type, "a Go %s cannot hold %d columns", t, len(columns)).WithHint("use a struct")
	}
	store, err := NewStore(columns[0].Type, t)
	return func(columns []*vector.Vector, to Cells) error { return store(columns[0], to) }, err
}

func storeFields(columns []vector.Field, t reflect.Type, noun string, depth int) (RowStore, error) {
	fields := structFields(t)
	stores, offsets, taken := make([]Store, len(columns)), make([]uintptr, len(columns)), make([]bool, len(fields))
	for i, column := range columns {
		f := findField(fields, column.Name)
		if f < 0 {
			return nil, sqlerr.New(sqlerr.Name, "%s has no field for the %s %q", t, noun, column.Name)
		}
		if taken[f] {
			return nil, sqlerr.New(sqlerr.Name, "two %ss would go to the field %s of %s", noun, fields[f].name, t)
		}
		store, err := storeValues(column.Type, fields[f].typ, depth+1)
		if err != nil {
			return nil, sqlerr.Prefix(err, noun+" "+column.Name)
		}
		stores[i], offsets[i], taken[f] = refusingNulls(store, fields[f].typ), fields[f].offset, true
	}
	return func(values []*vector.Vector, to Cells) error {
		for i, store := range stores {
			if err := store(values[i], to.Field(offsets[i])); err != nil {
				return sqlerr.Prefix(err, noun+" "+columns[i].Name)
			}
		}
		return nil
	}, nil
}
