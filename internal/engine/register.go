package engine

import (
	"context"
	"os"
	"strings"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// Register makes a source a temporary table, replacing what was registered by that name.
func (s *Session) Register(ctx context.Context, name string, source scan.Source) error {
	def := catalog.Definition{Name: name, Source: source}
	for _, field := range source.Fields() {
		def.Columns = append(def.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	return s.register(ctx, def)
}

// RegisterFile is Register for a file, a glob or a folder, which is not read until a query uses it.
// The path is the program's, so the limits on the files of SQL do not apply.
func (s *Session) RegisterFile(ctx context.Context, name, path string) error {
	if path != "-" && !strings.ContainsAny(path, "*?[~") {
		if _, err := os.Stat(path); err != nil {
			return file.Failure("read", path, err)
		}
	}
	return s.register(ctx, catalog.Definition{Name: name, Path: path})
}

func (s *Session) register(ctx context.Context, def catalog.Definition) error {
	def.Kind, def.Temporary = catalog.External, true
	return s.do(ctx, true, func(r *run) error {
		if old := r.snapshot.Lookup(def.Name); old != nil && old.Kind != catalog.External {
			return sqlerr.New(sqlerr.Name, "a %s named %q already exists", old.Kind, old.Name)
		}
		return r.writer.Create(def, true)
	})
}

// appendedRows stands for the source of Append. It is known by its address, which no SQL can write.
var appendedRows = plainName("the appended rows")

// Append inserts the rows of a source into the columns of a table that have the names of its own.
// A name also finds a column that differs only by underscores.
func (s *Session) Append(ctx context.Context, table string, source scan.Source) error {
	return s.do(ctx, true, func(r *run) error {
		insert := &ast.Insert{Table: plainName(table), Query: selectAll(appendedRows)}
		def, err := r.findTable(insert.Table)
		if err != nil {
			return err
		}
		for _, field := range source.Fields() {
			insert.Columns = append(insert.Columns, ast.Ident{Name: columnFor(def, field.Name)})
		}
		p, err := r.build(insert, &resolver{run: r, extra: source})
		if err == nil {
			_, err = r.writer.Insert(r.Resources, p.Table, r.batches(p))
		}
		return err
	})
}

func columnFor(def *catalog.Definition, name string) string {
	if _, err := def.Column(name); err != nil {
		for _, column := range def.Columns {
			if strings.EqualFold(strings.ReplaceAll(column.Name, "_", ""), name) {
				return column.Name
			}
		}
	}
	return name
}
