package format

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/sqlerr"
)

// found is a file that a path stands for.
type found struct {
	path    string   // as the disk knows it
	folders []string // those on the way to it that the user did not spell out
	listed  bool     // found in a folder, not by its name or a pattern
}

// finder lists files in the order of their paths.
type finder struct {
	disk  disk
	team  parallel.Team
	files []found
}

// find returns the files that a path, a folder or a pattern stands for. A file whose name holds a
// wildcard is found by that name.
func (a *Access) find(team parallel.Team, given string) ([]found, error) {
	path, err := a.locate(given)
	if err != nil {
		return nil, err
	}
	f := finder{disk: a.disk, team: team}
	info, err := a.disk.Stat(path)
	switch {
	case err == nil && !info.IsDir():
		return []found{{path: path}}, nil
	case err == nil:
		err = f.match(path, nil, nil)
	case strings.ContainsAny(path, wildcards):
		split := strings.LastIndex(filepath.ToSlash(path[:strings.IndexAny(path, wildcards)]), "/") + 1
		err = f.match(path[:split], nil, strings.Split(filepath.ToSlash(filepath.Clean(path[split:])), "/"))
	case errors.Is(err, fs.ErrNotExist):
		return nil, f.missing(given, path)
	}
	if err == nil && len(f.files) == 0 {
		return nil, sqlerr.New(sqlerr.File, "no files found in %s", given)
	}
	slices.SortFunc(f.files, func(a, b found) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(f.files, func(a, b found) bool { return a.path == b.path }), file.Failure("read", given, err)
}

const wildcards = "*?["

// match adds the files below a folder that fit the parts of a pattern, or all of them if it has none.
func (f *finder) match(folder string, folders, pattern []string) error {
	entries, err := f.list(folder)
	if err != nil {
		return err
	}
	anyDepth := len(pattern) > 0 && pattern[0] == "**"
	if anyDepth {
		if err := f.match(folder, folders, pattern[1:]); err != nil || len(pattern) == 1 {
			return err
		}
	}
	for _, entry := range entries {
		name, path, rest := entry.Name(), filepath.Join(folder, entry.Name()), pattern
		named := len(pattern) > 0 && !anyDepth
		// Spark leaves _SUCCESS, _temporary and .crc files beside its data.
		hidden := name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=")
		if hidden && (!named || pattern[0][0] != name[0]) {
			continue
		}
		if named {
			fits, err := filepath.Match(pattern[0], name)
			if err != nil {
				return err
			}
			if rest = pattern[1:]; !fits && pattern[0] != name {
				continue
			}
		}
		kind := entry.Type()
		if kind&fs.ModeSymlink != 0 {
			info, err := f.disk.Stat(path)
			if err != nil {
				return file.Failure("read", path, err)
			}
			if kind = info.Mode(); info.IsDir() && !named {
				continue // it could lead in a circle
			}
		}
		if kind.IsDir() {
			if err := f.match(path, append(slices.Clip(folders), name), rest); err != nil {
				return err
			}
		} else if kind.IsRegular() && len(rest) == 0 {
			f.files = append(f.files, found{path, folders, !named})
		}
	}
	return nil
}

func (f *finder) list(folder string) ([]fs.DirEntry, error) {
	if err := f.team.Err(); err != nil {
		return nil, err
	}
	opened, err := f.disk.OpenFile(cmp.Or(folder, "."), os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return opened.ReadDir(-1)
}

// missing reports a file that does not exist, and suggests a neighbour of it.
func (f *finder) missing(given, path string) error {
	folder, name := filepath.Split(path)
	entries, _ := f.list(folder) // without them there is just no suggestion
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return sqlerr.New(sqlerr.File, "cannot read %s: %w", given, fs.ErrNotExist).Suggest(name, names)
}
