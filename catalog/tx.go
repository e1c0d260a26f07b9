package catalog

import (
	"slices"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Tx is the one writer of a database. Each of its methods either succeeds or changes nothing. It is
// not safe for concurrent use, but its snapshots are.
type Tx struct {
	db       *Database
	snapshot *Snapshot
	// writers hold changes that are not yet in snapshot, so that a run of inserts copies nothing.
	writers []*writer
	// touched and rewritten may name more than has changed, since undoing leaves them alone.
	touched   map[slot]bool
	rewritten map[uint64]*pageSet // by table: the pages of its tail that were changed in place
	done      bool
}

// maxWriters keeps the search for a table's writer short.
const maxWriters = 8

// Snapshot returns the database with the changes made so far.
func (tx *Tx) Snapshot() *Snapshot {
	for _, w := range tx.writers {
		o := w.finish()
		tx.put(o)
		if o.def != w.base.def || !o.table.plansLike(w.base) {
			tx.newVersion()
		}
	}
	clear(tx.writers)
	tx.writers = tx.writers[:0]
	return tx.snapshot
}

// Version changes whenever a definition does. It costs nothing, so it suits plans that read no
// table; those that do must go by the Version of their Snapshot.
func (tx *Tx) Version() uint64 { return tx.snapshot.version }

// Atomic calls change, and undoes all that it did if it fails or panics.
func (tx *Tx) Atomic(change func() error) error {
	if tx.done {
		return errFinished()
	}
	before, succeeded := tx.Snapshot(), false
	defer func() {
		if !succeeded {
			tx.snapshot, tx.writers = before, nil
		}
	}()
	err := change()
	succeeded = err == nil
	return err
}

// Commit makes the changes durable and visible. It ends the transaction even if it fails.
func (tx *Tx) Commit() error {
	if tx.done {
		return errFinished()
	}
	defer tx.Rollback()
	return tx.publish()
}

// Rollback ends the transaction, dropping what was not committed. It may be called again.
func (tx *Tx) Rollback() {
	if tx.done {
		return
	}
	tx.done, tx.writers = true, nil
	if tx.db.disk != nil {
		tx.db.disk.file.Unstage()
	}
	<-tx.db.turn
}

func (tx *Tx) publish() error {
	if tx.db.isClosed() {
		return errClosed()
	}
	tx.Snapshot()
	for place := range tx.touched {
		if o, _ := tx.snapshot.at(place); o.table != nil && o.table.wastefulDictionary(segmentRows) >= 0 {
			err := tx.alter(o, func(w *writer) error { return w.reviewCoding(segmentRows) })
			if err != nil {
				return err
			}
		}
	}
	if tx.db.disk != nil {
		if err := tx.save(); err != nil {
			return err
		}
	}
	tx.db.current.Store(tx.snapshot)
	return nil
}

// edit returns a copy of the snapshot, now the transaction's, in which a slot may be changed.
func (tx *Tx) edit(place slot) *Snapshot {
	if tx.touched == nil {
		tx.touched = map[slot]bool{}
	}
	tx.touched[place] = true
	tx.snapshot = &Snapshot{objects: tx.snapshot.objects.Clone(), version: tx.snapshot.version}
	return tx.snapshot
}

func (tx *Tx) put(o object)    { tx.edit(o.slot).objects.ReplaceOrInsert(o) }
func (tx *Tx) remove(o object) { tx.edit(o.slot).objects.Delete(o) }

// newVersion follows put or remove, while nobody else has the snapshot.
func (tx *Tx) newVersion() {
	tx.db.lastVersion++
	tx.snapshot.version = tx.db.lastVersion
}

func (tx *Tx) mayChange(temporary bool) error {
	switch {
	case tx.done:
		return errFinished()
	case tx.db.readOnly && !temporary:
		return errReadOnly()
	}
	return nil
}

// changeable returns the named object, up to date, if the transaction may change it.
func (tx *Tx) changeable(name string) (object, error) {
	o, err := tx.Snapshot().find(name)
	if err != nil {
		return o, err
	}
	return o, tx.mayChange(o.temporary)
}

// writer returns the writer for changes to the rows of a table. It stays open until the next Snapshot.
func (tx *Tx) writer(res scan.Resources, name string) (*writer, error) {
	for _, w := range tx.writers {
		if w.calledAs == name {
			return w, nil
		}
	}
	o, err := tx.snapshot.find(name)
	if err != nil {
		return nil, err
	}
	if len(tx.writers) == maxWriters || slices.ContainsFunc(tx.writers, func(w *writer) bool { return w.object.id == o.id }) {
		o, _ = tx.Snapshot().at(o.slot)
	}
	if err := tx.mayChange(o.temporary); err != nil {
		return nil, err
	}
	t, err := o.rows()
	if err != nil {
		return nil, err
	}
	if err := t.prepareIndexes(res); err != nil {
		return nil, err
	}
	w := tx.newWriter(o, t)
	w.calledAs = name
	tx.writers = append(tx.writers, w)
	return w, nil
}

// alter changes the structure of a table through a writer of its own.
func (tx *Tx) alter(o object, change func(*writer) error) error {
	t, err := o.rows()
	if err != nil {
		return err
	}
	return tx.Atomic(func() error {
		w := tx.newWriter(o, t)
		if err := change(w); err != nil {
			return err
		}
		tx.writers = append(tx.writers, w)
		tx.Snapshot()
		return nil
	})
}

func errFinished() error { return sqlerr.New(sqlerr.Transaction, "the transaction has already ended") }
