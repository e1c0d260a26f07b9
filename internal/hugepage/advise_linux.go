package hugepage

import "golang.org/x/sys/unix"

// advise gives only a hint, so its failure does not matter.
func advise(bytes []byte) { _ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) }
