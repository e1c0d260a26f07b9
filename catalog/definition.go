package catalog

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Kind is what a name stands for.
type Kind uint8

// The kinds of object.
const (
	Table    Kind = iota // rows that the database holds
	View                 // a query
	External             // rows held elsewhere: Go data or a file; read-only and always temporary
)

func (k Kind) String() string { return [...]string{"table", "view", "registered table"}[k] }

// Definition describes a table or a view. One that a Snapshot returns must not be changed.
type Definition struct {
	Name string
	Kind Kind
	// Temporary objects are never stored, and hide a stored object of the same name.
	Temporary bool
	Columns   []Column // of a view: only names, or none; of a file: none
	Indexes   []Index

	Query  string      // the SQL of a View
	Source scan.Source // the rows of an External, or nil
	Path   string      // the file of an External without a Source, to be opened by each query
}

// Column is a column of a table.
type Column struct {
	Name    string
	Type    vector.Type
	NotNull bool
	Default string // SQL, or ""
	Length  int    // the most characters of a VARCHAR(n), or 0 for any number
}

// Index is an ordered index. Those that enforce PRIMARY KEY and UNIQUE have no name.
type Index struct {
	Name            string
	Keys            []IndexKey
	Unique, Primary bool
}

// IndexKey is a column of an index. Nulls come first, or last if Descending.
type IndexKey struct {
	Column     int
	Descending bool
}

// Column returns the position of the named column.
func (d *Definition) Column(name string) (int, error) {
	if at := slices.IndexFunc(d.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); at >= 0 {
		return at, nil
	}
	names := make([]string, len(d.Columns))
	for i, column := range d.Columns {
		names[i] = column.Name
	}
	return 0, sqlerr.New(sqlerr.Name, "%s %q has no column %q", d.Kind, d.Name, name).Suggest(name, names)
}

// Fields returns the names and types of the columns.
func (d *Definition) Fields() []vector.Field {
	fields := make([]vector.Field, len(d.Columns))
	for i, column := range d.Columns {
		fields[i] = vector.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}

// index returns the position of the named index, or -1.
func (d *Definition) index(name string) int {
	return slices.IndexFunc(d.Indexes, func(index Index) bool {
		return index.Name != "" && strings.EqualFold(index.Name, name)
	})
}

func (d *Definition) clone() *Definition {
	clone := *d
	clone.Columns, clone.Indexes = slices.Clone(d.Columns), slices.Clone(d.Indexes)
	for i := range clone.Indexes {
		clone.Indexes[i].Keys = slices.Clone(clone.Indexes[i].Keys)
	}
	return &clone
}

// normalize fills in what the rest of the definition implies, and checks it.
func (d *Definition) normalize() error {
	if d.Kind == External {
		d.Temporary = true
		if d.Source != nil {
			d.Columns = nil
			for _, field := range d.Source.Fields() {
				d.Columns = append(d.Columns, Column{Name: field.Name, Type: field.Type})
			}
		}
	}
	if d.Kind == Table && len(d.Columns) == 0 {
		return sqlerr.New(sqlerr.Query, "table %q needs at least one column", d.Name)
	}
	seen := make(map[string]bool, len(d.Columns))
	for _, column := range d.Columns {
		if seen[fold(column.Name)] {
			return sqlerr.New(sqlerr.Name, "%s %q already has a column %q", d.Kind, d.Name, column.Name).
				WithHint("give each column a name of its own")
		}
		seen[fold(column.Name)] = true
	}
	return d.normalizeIndexes()
}

func (d *Definition) normalizeIndexes() error {
	hasPrimary := false
	for i := range d.Indexes {
		index := &d.Indexes[i]
		if len(index.Keys) == 0 || slices.ContainsFunc(index.Keys, func(key IndexKey) bool {
			return key.Column < 0 || key.Column >= len(d.Columns)
		}) {
			return sqlerr.New(sqlerr.Internal, "an index of table %q names no column of it", d.Name)
		}
		if !index.Primary {
			continue
		}
		if hasPrimary {
			return sqlerr.New(sqlerr.Query, "table %q has more than one PRIMARY KEY", d.Name).
				WithHint("write PRIMARY KEY (a, b) for a key of several columns")
		}
		hasPrimary, index.Unique = true, true
		for _, key := range index.Keys {
			d.Columns[key.Column].NotNull = true
		}
	}
	return nil
}

// describe names an index for a message.
func (index Index) describe() string {
	switch {
	case index.Name != "":
		return `index "` + index.Name + `"`
	case index.Primary:
		return "the PRIMARY KEY"
	}
	return "a UNIQUE constraint"
}

func (index Index) covers(column int) bool {
	return slices.ContainsFunc(index.Keys, func(key IndexKey) bool { return key.Column == column })
}

func fold(name string) string { return strings.ToLower(name) }
