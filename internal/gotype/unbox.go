package gotype

import (
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/vector"
)

// Unbox is the inverse of Box: it gives the value of type t that a driver's value stands for.
func Unbox(boxed any, t vector.Type) (_ vector.Value, err error) {
	value := vector.Value{Type: t}
	list, isList := boxed.([]any)
	fields, isStruct := boxed.(map[string]any)
	switch {
	case isList && t.Kind == vector.Array:
		value.Items = make([]vector.Value, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			value.Items[i], err = Unbox(list[i], t.Element())
		}
	case isStruct && t.Kind == vector.Struct:
		value.Items = make([]vector.Value, len(t.Fields()))
		seen := map[string]bool{}
		for i := 0; i < len(value.Items) && err == nil; i++ {
			key := t.Fields()[i].Name
			for seen[key] {
				key += repeatedName
			}
			seen[key] = true
			value.Items[i], err = Unbox(fields[key], t.Fields()[i].Type)
		}
	default:
		if value, err = ValueOf(boxed); err == nil {
			return function.CastValue(value, t)
		}
	}
	return value, err
}
