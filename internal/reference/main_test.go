package main

import (
	"os"
	"testing"
)

func TestPageIsCurrent(t *testing.T) {
	written, err := os.ReadFile("../../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(written) != page() {
		t.Error("docs/functions.md is out of date: run go generate ./internal/reference")
	}
}
