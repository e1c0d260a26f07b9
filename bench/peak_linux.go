package main

import (
	"os"
	"syscall"
)

// finalPeak returns the most memory that an ended process held.
func finalPeak(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss << 10 }
