package memory

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/winsql/winsql/internal/hugepage"
)

// Fresh memory costs a page fault and a clearing before its first use, which for a sort is as much
// as moving the rows. So large buffers are recycled; the garbage collector frees those that lie idle.

const pooledWords = 1 << 12 // the fewest worth recycling

// sizeClasses has four sizes to each doubling.
var sizeClasses [4 * 64]sync.Pool

func sizeClass(n int) (class, size int) {
	shift := bits.Len(uint(n-1)) - 3
	steps := (n-1)>>shift + 1
	return 4*shift + steps - 5, steps << shift
}

// Words returns n words with arbitrary values. Recycle takes them back.
func Words(n int) []int64 {
	if n < pooledWords {
		return make([]int64, n)
	}
	class, size := sizeClass(n)
	if first, ok := sizeClasses[class].Get().(*int64); ok {
		return unsafe.Slice(first, size)[:n]
	}
	return hugepage.Make[int64](size)[:n]
}

// Recycle takes back a result of Words, to which nothing may refer any more.
func Recycle(words []int64) {
	if cap(words) >= pooledWords {
		class, _ := sizeClass(cap(words))
		sizeClasses[class].Put(unsafe.SliceData(words))
	}
}

// Sized returns s with length n and arbitrary values, in the same storage if that is large enough.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Halves returns the memory of words as twice as many 32-bit integers.
func Halves(words []int64) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(words))), 2*len(words))
}
