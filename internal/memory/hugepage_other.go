//go:build !linux

package memory

func preferHugePages([]int64) {}
