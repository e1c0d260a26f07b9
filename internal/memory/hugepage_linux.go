package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages is only a hint, so its failure does not matter.
func preferHugePages(words []int64) {
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words)), unix.MADV_HUGEPAGE)
}
