//go:build !linux

package store

import bolt "go.etcd.io/bbolt"

// releasePages leaves it to the system to trim the mapped pages of the file.
func releasePages(*bolt.Tx, *handle) {}
