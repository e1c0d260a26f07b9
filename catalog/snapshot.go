package catalog

import (
	"github.com/google/btree"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Snapshot is the database at one moment. It never changes and needs no release.
type Snapshot struct {
	objects *btree.BTreeG[object]
	version uint64
}

// slot is the place of an object in a snapshot.
type slot struct {
	name      string // folded
	temporary bool
}

// object is a table or a view in a snapshot.
type object struct {
	slot
	id    uint64 // stays the same when the object is changed or renamed
	def   *Definition
	table *table
	load  func() (*table, error) // instead of table, until a stored table is first changed
}

func newSnapshot() *Snapshot {
	return &Snapshot{objects: btree.NewG(8, func(a, b object) bool {
		return a.name < b.name || a.name == b.name && a.temporary && !b.temporary
	})}
}

// Version changes whenever plans must be made anew: when a definition changes, when a column starts
// or stops ascending, and when a table grows or shrinks by an order of magnitude.
func (s *Snapshot) Version() uint64 { return s.version }

// Lookup returns the definition of a table or a view, or nil.
func (s *Snapshot) Lookup(name string) *Definition {
	o, _ := s.lookup(name)
	return o.def
}

// Find is Lookup with an error for an unknown name.
func (s *Snapshot) Find(name string) (*Definition, error) {
	o, err := s.find(name)
	return o.def, err
}

// Definitions returns the tables and views in order of name, without those that are hidden.
func (s *Snapshot) Definitions() (defs []*Definition) {
	all := s.all()
	for i, o := range all {
		if i == 0 || all[i-1].name != o.name {
			defs = append(defs, o.def)
		}
	}
	return defs
}

// Table returns the rows of a Table, or of an External that has a Source.
func (s *Snapshot) Table(name string) (scan.Source, error) {
	o, err := s.find(name)
	if err != nil {
		return nil, err
	}
	if o.def.Source != nil {
		return o.def.Source, nil
	}
	t, err := o.rows()
	if err != nil {
		return nil, err
	}
	return t, nil
}

// IndexOwner returns the table that has the named index, or nil.
func (s *Snapshot) IndexOwner(index string) *Definition { return s.indexOwner(index).def }

func (s *Snapshot) indexOwner(index string) (owner object) {
	s.objects.Ascend(func(o object) bool {
		if o.def.index(index) >= 0 {
			owner = o
		}
		return owner.def == nil
	})
	return owner
}

func (s *Snapshot) at(place slot) (object, bool) { return s.objects.Get(object{slot: place}) }

func (s *Snapshot) lookup(name string) (object, bool) {
	name = fold(name)
	if o, ok := s.at(slot{name, true}); ok {
		return o, true
	}
	return s.at(slot{name, false})
}

func (s *Snapshot) find(name string) (object, error) {
	if o, ok := s.lookup(name); ok {
		return o, nil
	}
	var names []string
	for _, o := range s.all() {
		names = append(names, o.def.Name)
	}
	return object{}, sqlerr.New(sqlerr.Name, "there is no table or view named %q", name).Suggest(name, names)
}

func (s *Snapshot) all() (all []object) {
	s.objects.Ascend(func(o object) bool {
		all = append(all, o)
		return true
	})
	return all
}

// rows returns the table of an object, reading it from the file if that has not been done.
func (o object) rows() (*table, error) {
	switch {
	case o.table != nil:
		return o.table, nil
	case o.load != nil:
		return o.load()
	}
	return nil, sqlerr.New(sqlerr.Query, "%q is a %s, whose rows the database does not hold", o.def.Name, o.def.Kind).
		WithHint("copy it into a table with CREATE TABLE ... AS SELECT")
}
