package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Create adds a view, an external table or an empty table. With replace it takes the place of an
// object of the same name and lifetime, but a view never replaces stored rows.
func (tx *Tx) Create(definition Definition, replace bool) error {
	def := definition.clone()
	if err := def.normalize(); err != nil {
		return err
	}
	if err := tx.mayChange(def.Temporary); err != nil {
		return err
	}
	return tx.Atomic(func() error {
		o := object{slot: slot{fold(def.Name), def.Temporary}, id: tx.db.newID(), def: def}
		if old, taken := tx.snapshot.at(o.slot); taken {
			if !replace || old.def.Kind != def.Kind && !def.Temporary {
				return errTaken(old.def)
			}
			tx.remove(old)
		}
		for _, index := range def.Indexes {
			if err := tx.checkIndexName(index.Name); err != nil {
				return err
			}
		}
		if def.Kind == Table {
			o.table = tx.db.newTable(def)
		}
		tx.put(o)
		tx.newVersion()
		return nil
	})
}

// Drop removes a table, with its indexes, or a view.
func (tx *Tx) Drop(name string) error {
	o, err := tx.changeable(name)
	if err != nil {
		return err
	}
	tx.remove(o)
	tx.newVersion()
	return nil
}

// Rename gives a table or a view another name.
func (tx *Tx) Rename(name, to string) error {
	o, err := tx.changeable(name)
	if err != nil {
		return err
	}
	renamed := o
	renamed.name, renamed.def = fold(to), o.def.clone()
	renamed.def.Name = to
	if other, taken := tx.snapshot.at(renamed.slot); taken && other.id != o.id {
		return errTaken(other.def)
	}
	if o.def.Kind == Table {
		t, err := o.rows()
		if err != nil {
			return err
		}
		copied := *t
		copied.def, renamed.table, renamed.load = renamed.def, &copied, nil
	}
	tx.remove(o)
	tx.put(renamed)
	tx.newVersion()
	return nil
}

// redefine is alter for a change to the definition, which change may edit in place.
func (tx *Tx) redefine(table string, change func(*writer) error) error {
	o, err := tx.changeable(table)
	if err != nil {
		return err
	}
	return tx.alter(o, func(w *writer) error {
		w.def = w.def.clone()
		if err := change(w); err != nil {
			return err
		}
		w.fields = w.def.Fields()
		return w.def.normalize()
	})
}

// AddColumn adds a last column, in which the rows already there get fill: null, or of its type.
func (tx *Tx) AddColumn(res scan.Resources, table string, column Column, fill vector.Value) error {
	return tx.redefine(table, func(w *writer) error {
		if column.NotNull && fill.Null && w.live > 0 {
			return sqlerr.New(sqlerr.Constraint, "column %q is NOT NULL, but the rows of table %q have no value for it",
				column.Name, w.def.Name).WithHint("give it a DEFAULT")
		}
		at := len(w.def.Columns)
		w.def.Columns = append(w.def.Columns, column)
		w.dicts = append(slices.Clip(w.dicts), tx.db.newDictionary(column.Type))
		w.growing = append(w.growing, nil)
		fill.Type = column.Type
		if err := w.checkLength(&column, vector.Constant(fill, 1)); err != nil {
			return err
		}
		constant := w.conform(at, vector.Constant(fill, w.longestSegment()))
		shared := stable(constant.Clone())
		return w.rewriteSegments(func(s *segment, sealed bool) error {
			values := shared.Slice(0, s.rows)
			if !sealed {
				values = values.Clone()
			}
			s.chunks = append(s.chunks, chunk{})
			if err := w.setChunk(s, sealed, at, values); err != nil {
				return err
			}
			return res.Err()
		})
	})
}

// DropColumn removes a column that no index uses.
func (tx *Tx) DropColumn(res scan.Resources, table, column string) error {
	return tx.redefine(table, func(w *writer) error {
		at, err := w.def.Column(column)
		if err != nil {
			return err
		}
		for _, index := range w.def.Indexes {
			if index.covers(at) {
				return sqlerr.New(sqlerr.Constraint, "cannot drop column %q, which is part of %s", column, index.describe()).
					WithHint("drop the index first, or copy the other columns into a new table")
			}
			for k, key := range index.Keys {
				if key.Column > at {
					index.Keys[k].Column--
				}
			}
		}
		w.def.Columns = slices.Delete(w.def.Columns, at, at+1)
		w.dicts = slices.Delete(slices.Clone(w.dicts), at, at+1)
		w.growing = slices.Delete(w.growing, at, at+1)
		return w.rewriteSegments(func(s *segment, _ bool) error {
			s.chunks = slices.Delete(s.chunks, at, at+1)
			return res.Err()
		})
	})
}

// RenameColumn gives a column another name.
func (tx *Tx) RenameColumn(table, column, to string) error {
	return tx.redefine(table, func(w *writer) error {
		at, err := w.def.Column(column)
		if err == nil {
			w.def.Columns[at].Name = to
		}
		return err
	})
}

// CreateIndex adds an index to a table. Index names are unique in the whole database.
func (tx *Tx) CreateIndex(res scan.Resources, table string, index Index) error {
	if err := tx.checkIndexName(index.Name); err != nil {
		return err
	}
	index.Keys = slices.Clone(index.Keys)
	return tx.redefine(table, func(w *writer) error {
		w.def.Indexes = append(w.def.Indexes, index)
		if err := w.def.normalize(); err != nil {
			return err
		}
		w.trees = append(w.trees, newTree(nil))
		_, err := w.entries(res, len(w.trees)-1)
		return err
	})
}

// DropIndex removes a named index.
func (tx *Tx) DropIndex(name string) error {
	owner := tx.Snapshot().indexOwner(name)
	if owner.def == nil {
		return sqlerr.New(sqlerr.Name, "there is no index named %q", name)
	}
	if err := tx.mayChange(owner.temporary); err != nil {
		return err
	}
	return tx.alter(owner, func(w *writer) error {
		at := w.def.index(name)
		w.def = w.def.clone()
		w.def.Indexes, w.trees = slices.Delete(w.def.Indexes, at, at+1), slices.Delete(w.trees, at, at+1)
		return nil
	})
}

func (tx *Tx) checkIndexName(name string) error {
	if name == "" {
		return nil
	}
	if owner := tx.snapshot.IndexOwner(name); owner != nil {
		return sqlerr.New(sqlerr.Name, "index %q already exists, on table %q", name, owner.Name)
	}
	return nil
}

func errTaken(def *Definition) error {
	return sqlerr.New(sqlerr.Name, "%s %q already exists", def.Kind, def.Name).
		WithHint("drop it first, or choose another name")
}
