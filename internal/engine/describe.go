package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
)

// Relation is a table, a view or a registered source.
type Relation struct {
	Name string
	Kind string // "table", "view", "file", or "go" for a program's data
}

// Relations lists what FROM can name, in order of name.
func (s *Session) Relations() []Relation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return relations(s.snapshot())
}

func relations(snapshot *catalog.Snapshot) (list []Relation) {
	for _, def := range snapshot.Definitions() {
		kind := "table"
		switch {
		case def.Kind == catalog.View:
			kind = "view"
		case def.Path != "":
			kind = "file"
		case def.Source != nil:
			kind = "go"
		}
		list = append(list, Relation{def.Name, kind})
	}
	return list
}

// Columns returns the columns of a relation. It may have to read a file.
func (s *Session) Columns(ctx context.Context, name string) (fields []vector.Field, err error) {
	err = s.do(ctx, false, func(r *run) error {
		p, err := r.build(selectAll(plainName(name)), &resolver{run: r})
		if err == nil {
			fields = p.fields
		}
		return err
	})
	return fields, err
}

func plainName(name string) *ast.Name { return &ast.Name{Parts: []string{name}} }

func (r *run) showTables(show *ast.ShowTables) error {
	matches := matcher(show.Pattern)
	var rows [][]string
	for _, relation := range relations(r.snapshot) {
		if matches(relation.Name) {
			rows = append(rows, []string{relation.Name, relation.Kind})
		}
	}
	r.list([]string{"name", "kind"}, rows)
	return nil
}

func (r *run) showFunctions(show *ast.ShowFunctions) error {
	matches := matcher(show.Pattern)
	var rows [][]string
	for _, doc := range r.db.functions.Load().withBuiltins() {
		for _, name := range append([]string{doc.Name}, doc.Aliases...) {
			if matches(name) {
				rows = append(rows, []string{name, doc.Category, doc.Signature, doc.Help})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	r.list([]string{"name", "category", "signature", "help"}, rows)
	return nil
}

// matcher reads a pattern of SHOW: * or % stands for any text, and | separates alternatives.
func matcher(pattern string) func(name string) bool {
	if pattern == "" {
		pattern = "*"
	}
	expression := strings.NewReplacer(`\*`, ".*", "%", ".*", `\|`, "|").Replace(regexp.QuoteMeta(pattern))
	compiled, err := regexp.Compile("(?is)^(?:" + expression + ")$")
	return func(name string) bool { return err == nil && compiled.MatchString(name) }
}

func (r *run) describe(describe *ast.Describe) error {
	query, def := describe.Query, new(catalog.Definition)
	if query == nil {
		query = selectAll(describe.Table)
	}
	p, err := r.build(query, &resolver{run: r})
	if err == nil && describe.Table != nil {
		def, err = r.find(describe.Table)
	}
	if err != nil {
		return err
	}
	rows := make([][]string, len(p.fields))
	for i, field := range p.fields {
		rows[i] = []string{field.Name, field.Type.String(), ""}
		if def.Kind == catalog.Table && i < len(def.Columns) {
			rows[i][2] = constraints(def, i)
			if length := def.Columns[i].Length; length > 0 {
				rows[i][1] = fmt.Sprintf("varchar(%d)", length)
			}
		}
	}
	r.list([]string{"col_name", "data_type", "comment"}, rows)
	return nil
}

// constraints spells what a table says of a column besides its type. An index is shown at its first key.
func constraints(def *catalog.Definition, column int) string {
	var parts []string
	if def.Columns[column].NotNull {
		parts = append(parts, "NOT NULL")
	}
	if text := def.Columns[column].Default; text != "" {
		parts = append(parts, "DEFAULT "+text)
	}
	for _, index := range def.Indexes {
		if index.Keys[0].Column == column {
			parts = append(parts, spellIndex(def, index))
		}
	}
	return strings.Join(parts, ", ")
}

func spellIndex(def *catalog.Definition, index catalog.Index) string {
	keys := make([]string, len(index.Keys))
	for i, key := range index.Keys {
		if keys[i] = ast.QuoteName(def.Columns[key.Column].Name); key.Descending {
			keys[i] += " DESC"
		}
	}
	kind := "INDEX " + ast.QuoteName(index.Name)
	switch {
	case index.Primary:
		kind = "PRIMARY KEY"
	case index.Name == "":
		kind = "UNIQUE"
	case index.Unique:
		kind = "UNIQUE " + kind
	}
	return kind + " (" + strings.Join(keys, ", ") + ")"
}
