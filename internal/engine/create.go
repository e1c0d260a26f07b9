package engine

import (
	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
)

// newDefinition starts the definition of a table or a view. It is nil if IF NOT EXISTS finds the name taken.
func (r *run) newDefinition(name *ast.Name, kind catalog.Kind, temporary, ifNotExists bool) (*catalog.Definition, error) {
	plain, err := objectName(name)
	if err != nil {
		return nil, err
	}
	if old := r.snapshot.Lookup(plain); ifNotExists && old != nil && (old.Temporary || !temporary) {
		return nil, nil
	}
	return &catalog.Definition{Name: plain, Kind: kind, Temporary: temporary}, nil
}

// create adds a table or a view, which later steps of the statement then find by its name.
func (r *run) create(def *catalog.Definition, replace bool) error {
	if old := r.snapshot.Lookup(def.Name); old != nil && old.Temporary && !def.Temporary {
		return sqlerr.New(sqlerr.Name, "a temporary %s named %q already exists", old.Kind, old.Name).WithHint("drop it, or choose another name")
	}
	return r.writer.Create(*def, replace)
}

func (r *run) createTable(create *ast.CreateTable) error {
	def, err := r.newDefinition(create.Name, catalog.Table, create.Temporary, create.IfNotExists)
	if def == nil {
		return err
	}
	var rows *cachedPlan
	if create.Query == nil {
		def.Columns, _, err = r.defineColumns(create.Columns)
	} else if rows, err = r.plan(create.Query); err == nil {
		def.Columns, err = queryColumns(rows.fields, create)
	}
	if err != nil {
		return err
	}
	for _, key := range create.Keys {
		index := catalog.Index{Unique: true, Primary: key.Primary}
		for _, name := range key.Columns {
			column, err := def.Column(name.Name)
			if err != nil {
				return sqlerr.Place(err, name.Pos())
			}
			index.Keys = append(index.Keys, catalog.IndexKey{Column: column})
		}
		def.Indexes = append(def.Indexes, index)
	}
	if err = r.create(def, create.OrReplace); err == nil && rows != nil {
		r.Affected, err = r.writer.Insert(r.Resources, def.Name, r.batches(rows))
	}
	return sqlerr.Place(err, create.Name.Pos())
}

// defineColumns returns columns, and the value that the default of each has now.
func (r *run) defineColumns(written []*ast.ColumnDef) (columns []catalog.Column, defaults []vector.Value, _ error) {
	for _, c := range written {
		t, err := planner.Type(c.Type)
		if err != nil {
			return nil, nil, err
		}
		value := vector.NullValue(t)
		if c.Default != nil {
			if err := refuseParameters(c.Default, "a DEFAULT"); err != nil {
				return nil, nil, err
			}
			if value, err = planner.Default(c.Default, t, r.options(r.db.functions.Load())); err != nil {
				return nil, nil, sqlerr.Place(err, c.Default.Pos())
			}
		}
		columns = append(columns, catalog.Column{Name: c.Name, Type: t, NotNull: c.NotNull, Default: c.DefaultText, Length: c.Type.Length})
		defaults = append(defaults, value)
	}
	return columns, defaults, nil
}

// refuseParameters checks SQL that is kept as text, to run later without this run's values.
func refuseParameters(kept ast.Node, what string) (err error) {
	ast.Walk(kept, func(node ast.Node) bool {
		if _, ok := node.(*ast.Param); ok && err == nil {
			err = sqlerr.At(node.Pos(), sqlerr.Query, "%s cannot have parameters", what)
		}
		return err == nil
	})
	return err
}

func queryColumns(fields []vector.Field, create *ast.CreateTable) ([]catalog.Column, error) {
	if len(create.Columns) > 0 && len(create.Columns) != len(fields) {
		return nil, errColumnCount(create.Name, len(create.Columns), len(fields))
	}
	columns := make([]catalog.Column, len(fields))
	for i, field := range fields {
		columns[i] = catalog.Column{Name: field.Name, Type: field.Type}
		if len(create.Columns) > 0 {
			columns[i].Name = create.Columns[i].Name
		}
	}
	return columns, nil
}

func errColumnCount(name *ast.Name, named, given int) error {
	return sqlerr.At(name.Pos(), sqlerr.Query, "%q names %d columns, but its query gives %d", name.String(), named, given)
}

func (r *run) createView(create *ast.CreateView) error {
	def, err := r.newDefinition(create.Name, catalog.View, create.Temporary, create.IfNotExists)
	if def == nil {
		return err
	}
	if err := refuseParameters(create.Query, "a view"); err != nil {
		return err
	}
	p, err := r.build(create.Query, &resolver{run: r})
	if err != nil {
		return err
	}
	if len(create.Columns) > 0 && len(create.Columns) != len(p.fields) {
		return errColumnCount(create.Name, len(create.Columns), len(p.fields))
	}
	for _, name := range p.reads {
		switch read := r.snapshot.Lookup(name); {
		case read == r.snapshot.Lookup(def.Name) && (create.OrReplace || def.Temporary && !read.Temporary):
			return sqlerr.At(create.Name.Pos(), sqlerr.Query, "view %q would read itself", def.Name)
		case read.Temporary && !def.Temporary && r.db.config.Path != "":
			return sqlerr.At(create.Name.Pos(), sqlerr.Query, "a stored view cannot read %q, which is temporary", name).
				WithHint("use CREATE TEMPORARY VIEW")
		}
	}
	def.Query = create.Text
	for _, name := range create.Columns {
		def.Columns = append(def.Columns, catalog.Column{Name: name.Name})
	}
	return sqlerr.Place(r.create(def, create.OrReplace), create.Name.Pos())
}

func (r *run) createIndex(create *ast.CreateIndex) error {
	def, err := r.findTable(create.Table)
	if err != nil || create.IfNotExists && r.snapshot.IndexOwner(create.Name.Name) != nil {
		return err
	}
	index := catalog.Index{Name: create.Name.Name, Unique: create.Unique}
	for _, key := range create.Columns {
		column, err := def.Column(key.Name.Name)
		if err != nil {
			return sqlerr.Place(err, key.Name.Pos())
		}
		index.Keys = append(index.Keys, catalog.IndexKey{Column: column, Descending: key.Desc})
	}
	return sqlerr.Place(r.writer.CreateIndex(r.Resources, def.Name, index), create.Name.Pos())
}
