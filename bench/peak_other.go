//go:build !linux

package main

import "os"

// finalPeak returns 0, for unknown.
func finalPeak(*os.ProcessState) int64 { return 0 }
