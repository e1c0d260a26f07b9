//go:build !windows

package memory

import (
	"errors"
	"os"
)

func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "winsql-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
