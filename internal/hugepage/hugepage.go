// Package hugepage allocates large slices in huge pages where the system has them. They take far fewer
// faults to fill, and fewer misses to read at random.
package hugepage

import "unsafe"

const pageBytes = 2 << 20

// Make is make([]T, n).
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(s[0])); size >= pageBytes {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size))
	}
	return s
}

// Grow is slices.Grow, except that it at least doubles, where append would copy a large slice many times.
func Grow[T any](s []T, more int) []T {
	if more <= cap(s)-len(s) {
		return s
	}
	return append(Make[T](len(s) + max(more, len(s)))[:0], s...)
}
