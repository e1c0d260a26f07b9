package engine

import (
	"strings"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// find returns the definition of a table or a view.
func (r *run) find(name *ast.Name) (*catalog.Definition, error) {
	plain, err := objectName(name)
	if err != nil {
		return nil, err
	}
	def, err := r.snapshot.Find(plain)
	return def, sqlerr.Place(err, name.Pos())
}

// findTable is find for a table whose rows the database holds.
func (r *run) findTable(name *ast.Name) (*catalog.Definition, error) {
	def, err := r.find(name)
	if err == nil && def.Kind != catalog.Table {
		return nil, sqlerr.At(name.Pos(), sqlerr.Query, "%q is a %s, which cannot be changed", def.Name, def.Kind)
	}
	return def, err
}

func (r *run) drop(drop *ast.Drop) error {
	if drop.Kind == ast.IndexObject {
		return r.dropIndex(drop)
	}
	def, err := r.find(drop.Name)
	switch {
	case err != nil && drop.IfExists:
		return nil
	case err != nil:
		return err
	case def.Kind == catalog.View && drop.Kind != ast.ViewObject:
		return sqlerr.At(drop.Name.Pos(), sqlerr.Query, "%q is a view", def.Name).WithHint("use DROP VIEW")
	case def.Kind != catalog.View && drop.Kind == ast.ViewObject:
		return sqlerr.At(drop.Name.Pos(), sqlerr.Query, "%q is a table", def.Name).WithHint("use DROP TABLE")
	}
	return sqlerr.Place(r.writer.Drop(def.Name), drop.Name.Pos())
}

func (r *run) dropIndex(drop *ast.Drop) error {
	name, err := objectName(drop.Name)
	if err != nil {
		return err
	}
	owner := r.snapshot.IndexOwner(name)
	if owner == nil && drop.IfExists {
		return nil
	}
	if owner != nil && drop.Table != nil && !strings.EqualFold(owner.Name, drop.Table.Last()) {
		return sqlerr.At(drop.Table.Pos(), sqlerr.Name, "index %q is on table %q", name, owner.Name)
	}
	return sqlerr.Place(r.writer.DropIndex(name), drop.Name.Pos())
}

func (r *run) addColumns(add *ast.AddColumns) error {
	def, err := r.findTable(add.Table)
	if err != nil {
		return err
	}
	columns, defaults, err := r.defineColumns(add.Columns)
	for i := 0; i < len(columns) && err == nil; i++ {
		err = sqlerr.Place(r.writer.AddColumn(r.Resources, def.Name, columns[i], defaults[i]), add.Columns[i].Pos())
	}
	return err
}

func (r *run) dropColumns(drop *ast.DropColumns) error {
	def, err := r.findTable(drop.Table)
	if err != nil {
		return err
	}
	for _, name := range drop.Columns {
		if _, err := def.Column(name.Name); err != nil && drop.IfExists {
			continue
		}
		if err := r.writer.DropColumn(r.Resources, def.Name, name.Name); err != nil {
			return sqlerr.Place(err, name.Pos())
		}
	}
	return nil
}

func (r *run) renameColumn(rename *ast.RenameColumn) error {
	def, err := r.findTable(rename.Table)
	if err != nil {
		return err
	}
	if _, err := def.Column(rename.Old.Name); err != nil {
		return sqlerr.Place(err, rename.Old.Pos())
	}
	return sqlerr.Place(r.writer.RenameColumn(def.Name, rename.Old.Name, rename.New.Name), rename.New.Pos())
}

func (r *run) renameTable(rename *ast.RenameTable) error {
	def, err := r.find(rename.Table)
	if err != nil {
		return err
	}
	to, err := objectName(rename.New)
	if err != nil {
		return err
	}
	return sqlerr.Place(r.writer.Rename(def.Name, to), rename.New.Pos())
}
