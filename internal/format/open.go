package format

import (
	"github.com/winsql/winsql/internal/scan"
)

// Source is the rows of some files. Close it after the statement.
type Source interface {
	scan.Source
	Close()
}

// Open reads a file, a pattern or a folder as a table.
func Open(resources scan.Resources, access *Access, path, name string, options Options, wanted func(column string) bool) (Source, error) {
	if _, err := access.locate(path); err != nil {
		return nil, err
	}
	_, err := named(name)
	return nil, err
}
