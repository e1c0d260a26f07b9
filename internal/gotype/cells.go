package gotype

import (
	"reflect"
	"unsafe"
)

// Cells is a run of Go values of one type that lie a fixed distance apart: the elements of a
// slice, or one field of each of them. It is the only thing here that does pointer arithmetic.
type Cells struct {
	base   unsafe.Pointer
	stride uintptr
	Len    int
}

// CellsOf returns the elements of a slice.
func CellsOf(slice reflect.Value) Cells {
	return Cells{slice.UnsafePointer(), slice.Type().Elem().Size(), slice.Len()}
}

// SliceCells is CellsOf for a slice whose type is known.
func SliceCells[T any](slice []T) Cells {
	var element T
	return Cells{unsafe.Pointer(unsafe.SliceData(slice)), unsafe.Sizeof(element), len(slice)}
}

// newCells returns n zero values of type t.
func newCells(t reflect.Type, n int) Cells {
	return CellsOf(reflect.MakeSlice(reflect.SliceOf(t), n, n))
}

// Slice returns cells lo to hi.
func (c Cells) Slice(lo, hi int) Cells {
	if lo == hi {
		return Cells{}
	}
	return Cells{c.address(lo), c.stride, hi - lo}
}

// Field returns the field at an offset in each of the cells, which are structs.
func (c Cells) Field(offset uintptr) Cells {
	if c.Len == 0 {
		return Cells{}
	}
	return Cells{unsafe.Add(c.base, offset), c.stride, c.Len}
}

func (c Cells) address(i int) unsafe.Pointer { return unsafe.Add(c.base, uintptr(i)*c.stride) }

// value returns cell i, which has type t, as a value that can be set.
func (c Cells) value(t reflect.Type, i int) reflect.Value {
	return reflect.NewAt(t, c.address(i)).Elem()
}

// cell returns cell i, which has the memory layout of T.
func cell[T any](c Cells, i int) *T { return (*T)(c.address(i)) }

// dense returns the cells as a slice, if they lie side by side.
func dense[T any](c Cells) ([]T, bool) {
	var element T
	if c.stride != unsafe.Sizeof(element) {
		return nil, false
	}
	return unsafe.Slice((*T)(c.base), c.Len), true
}
