//go:build cgo

package main

import (
	_ "github.com/duckdb/duckdb-go/v2"
	_ "github.com/mattn/go-sqlite3"
	_ "modernc.org/sqlite"
)
