package store

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// releasePages takes the mapped pages of the file out of the process's resident memory; they stay
// in the system's cache. Touching the first page of each of many blobs maps far more than that page.
func releasePages(tx *bolt.Tx, h *handle) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, h.Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED)
}
