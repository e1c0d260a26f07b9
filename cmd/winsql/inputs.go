package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/shell"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
)

// inputs is what the file arguments stand for.
type inputs struct {
	database   string
	tables     []fileTable
	stdinTaken bool // standard input holds SQL, or is the terminal of the shell
}

type fileTable struct{ name, path string }

var namedPath = regexp.MustCompile(`^([\pL_][\pL\pN_]*)=(.+)$`)

func parseInputs(args []string) (in inputs, _ error) {
	for _, arg := range args {
		if strings.EqualFold(filepath.Ext(arg), ".winsql") {
			if in.database != "" {
				return in, sqlerr.New(sqlerr.File, "only one database can be open, and both %s and %s were given", in.database, arg)
			}
			in.database = arg
			continue
		}
		table := fileTable{format.TableName(arg), arg}
		// A partition folder such as year=2024 is a path, not a name and a path.
		first, _, _ := strings.Cut(filepath.ToSlash(arg), "/")
		if match := namedPath.FindStringSubmatch(arg); match != nil && !exists(first) {
			table = fileTable{match[1], match[2]}
		}
		if other := in.find(table.name); other >= 0 {
			return in, sqlerr.New(sqlerr.Name, "both %s and %s would be the table %s", in.tables[other].path, table.path, table.name).
				WithHint("name one as NAME=PATH, or quote a glob to read its files as one table")
		}
		in.tables = append(in.tables, table)
	}
	return in, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (in *inputs) find(name string) int {
	return slices.IndexFunc(in.tables, func(t fileTable) bool { return strings.EqualFold(t.name, name) })
}

func (in *inputs) hasStdin() bool {
	return slices.ContainsFunc(in.tables, func(t fileTable) bool { return t.path == "-" })
}

// offerStdin makes standard input the table stdin if a script uses that name.
func (in *inputs) offerStdin(scripts []shell.Script) {
	if in.stdinTaken || in.find("stdin") >= 0 || shell.IsTerminal(os.Stdin) {
		return
	}
	for _, script := range scripts {
		isStdin := func(t parser.Token) bool { return strings.EqualFold(script.Text[t.Start:t.End], "stdin") }
		if slices.ContainsFunc(parser.Scan(script.Text), isStdin) {
			in.tables = append(in.tables, fileTable{"stdin", "-"})
			return
		}
	}
}

func (in *inputs) load(ctx context.Context, backend shell.Backend) error {
	for _, table := range in.tables {
		if err := backend.Load(ctx, table.name, table.path); err != nil {
			return err
		}
	}
	return nil
}
