package gotype

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"slices"
	"strings"
	"time"
)

// structField is a field of a Go struct that stands for a column, or for a field of a STRUCT.
type structField struct {
	name    string
	sqlType string // from its tag
	typ     reflect.Type
	offset  uintptr
}

// structFields lists the exported fields of a struct and of the structs that it embeds. The tag
// db gives a field another name, or with "-" leaves it out.
func structFields(t reflect.Type) []structField {
	var fields []structField
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("db"), ",")
		switch {
		case name == "-":
		case f.Anonymous && name == "" && IsRecord(f.Type):
			for _, inner := range structFields(f.Type) {
				// As in Go, a field of the outer struct hides an embedded one.
				if own, ok := t.FieldByName(inner.name); !ok || len(own.Index) > 1 {
					inner.offset += f.Offset
					fields = append(fields, inner)
				}
			}
		case f.IsExported():
			if name == "" {
				name = f.Name
			}
			fields = append(fields, structField{name, f.Tag.Get("sqltype"), f.Type, f.Offset})
		}
	}
	return fields
}

// findField returns the field for a column: one of its name in any case, or failing that one that
// differs only by underscores, as PrevClose does from prev_close.
func findField(fields []structField, name string) int {
	if i := slices.IndexFunc(fields, func(f structField) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		return i
	}
	name = strings.ReplaceAll(name, "_", "")
	return slices.IndexFunc(fields, func(f structField) bool { return strings.EqualFold(f.name, name) })
}

// IsRecord reports whether t is a struct that stands for several values, unlike time.Time or a
// type that converts itself.
func IsRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]() && !isValuer(t) && !isScanner(t)
}

func isValuer(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[driver.Valuer]())
}

func isScanner(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[sql.Scanner]())
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// isNullable reports whether t is sql.Null or one of its like: a value, then Valid.
func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && isValuer(t) && t.Field(0).IsExported() &&
		t.Field(1).Name == "Valid" && t.Field(1).Type.Kind() == reflect.Bool && t.PkgPath() == "database/sql"
}
