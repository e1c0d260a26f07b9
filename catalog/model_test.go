package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// The model test replays random statements on a table and on a map, and compares them now, in old
// snapshots, after rollbacks and after the file is opened again.

const idColumn, groupColumn, labelColumn, listColumn = 0, 1, 2, 3

var listType = vector.ArrayOf(text)

type modelRow struct{ place, id, group, label int }

func (r modelRow) value(column int) vector.Value {
	switch {
	case column == idColumn:
		return number(r.id)
	case column == groupColumn && r.group > 0:
		return number(r.group)
	case column == labelColumn && r.label > 0:
		return vector.StringValue(fmt.Sprintf("a longer label %d", r.label))
	case column == listColumn && r.label > 0:
		return vector.Value{Type: listType, Items: slices.Repeat([]vector.Value{r.value(labelColumn)}, r.label%3)}
	}
	return vector.Value{Null: true}
}

var modelTable = Definition{
	Name:    "Model",
	Columns: []Column{{Name: "id", Type: bigint}, {Name: "grp", Type: bigint}, {Name: "label", Type: text}, {Name: "list", Type: listType}},
	Indexes: []Index{
		{Keys: []IndexKey{{Column: idColumn}}, Primary: true},
		{Name: "by_group", Keys: []IndexKey{{Column: groupColumn, Descending: true}, {Column: labelColumn}}},
	},
}

func modelBatch(rows []modelRow) *vector.Batch {
	batch := &vector.Batch{Len: len(rows)}
	for c, def := range modelTable.Columns {
		batch.Columns = append(batch.Columns, column(def.Type, 0, len(rows), func(i int) vector.Value { return rows[i].value(c) }))
	}
	return batch
}

// model is the rows by id.
type model map[int]modelRow

func (m model) rows() []modelRow {
	return slices.SortedFunc(maps.Values(m), func(a, b modelRow) int { return a.place - b.place })
}

type modelRun struct {
	*testing.T
	*rand.Rand
	db     *Database
	places int
}

func TestAgainstModel(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			path, sealRows := "", []int{7, 100, 300}[seed%3]
			if seed >= 3 {
				path = filepath.Join(t.TempDir(), "model.winsql")
			}
			r := &modelRun{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), db: open(t, path, sealRows)}
			check(t, transact(r.db, func(tx *Tx) error { return tx.Create(modelTable, false) }))
			committed, past := model{}, map[*Snapshot]model{}
			for round := range 30 {
				committed = r.transaction(committed, past)
				if round%9 == 8 {
					runtime.GC()
					check(t, r.db.Vacuum(res))
				}
				if round%5 == 4 {
					for snapshot, m := range past {
						r.compare(snapshot, m)
					}
					clear(past)
					if path != "" {
						check(t, r.db.Close())
						r.db = open(t, path, sealRows)
					}
				}
				past[r.db.Snapshot()] = committed
			}
		})
	}
}

// transaction runs a few statements, and returns the model of what is committed afterwards.
func (r *modelRun) transaction(committed model, past map[*Snapshot]model) model {
	tx, err := r.db.Begin(context.Background())
	check(r, err)
	defer tx.Rollback()
	m := committed
	for range 1 + r.IntN(4) {
		next := maps.Clone(m)
		statement := []func(*Tx, model) bool{r.insert, r.insert, r.insert, r.update, r.delete, r.reshape}[r.IntN(6)]
		if statement(tx, next) {
			m = next
		}
		if r.IntN(4) == 0 {
			past[tx.Snapshot()] = m
		}
	}
	if r.IntN(4) == 0 {
		return committed
	}
	check(r, tx.Commit())
	r.compare(r.db.Snapshot(), m)
	return m
}

func (r *modelRun) outcome(err error, valid bool) bool {
	if valid {
		check(r, err)
	} else {
		wantError(r, err, sqlerr.Constraint, "duplicate key (id)")
	}
	return valid
}

func (r *modelRun) insert(tx *Tx, m model) bool {
	rows, valid := make([]modelRow, 1+r.IntN([]int{2, 150}[r.IntN(2)])), true
	for i := range rows {
		r.places++
		rows[i] = modelRow{place: r.places, id: 2 * r.places, group: r.IntN(100), label: r.IntN(9)}
		if i == len(rows)-1 && r.IntN(4) == 0 {
			rows[i].id -= 2 * r.IntN(50)
		}
		_, taken := m[rows[i].id]
		valid, m[rows[i].id] = valid && !taken, rows[i]
	}
	return r.outcome(tx.Append(res, []string{"model", "MODEL"}[r.IntN(2)], modelBatch(rows)), valid)
}

// pick returns some of the rows, and their numbers.
func (r *modelRun) pick(tx *Tx, m model) (rows []modelRow, ids *vector.Vector) {
	all, err := read(tx.Snapshot(), "model", scan.Request{Columns: []int{scan.RowID}})
	check(r, err)
	ids = vector.New(bigint, 0)
	from, share := r.IntN(len(m)+1), []float64{0.01, 0.3, 0.8, 1}[r.IntN(4)]
	for i, row := range m.rows() {
		if i >= from && i < from+200 && r.Float64() < share {
			rows = append(rows, row)
			ids.Append(all.Columns[0], i, i+1)
		}
	}
	return rows, ids
}

func (r *modelRun) update(tx *Tx, m model) bool {
	rows, ids := r.pick(tx, m)
	for _, row := range rows {
		delete(m, row.id)
	}
	shift, valid := -r.IntN(3), true
	for i := range rows {
		rows[i].id, rows[i].label = rows[i].id+shift, r.IntN(9)
		_, taken := m[rows[i].id]
		valid, m[rows[i].id] = valid && !taken, rows[i]
	}
	values := modelBatch(rows).Columns
	_, err := tx.Update(res, "model", []int{idColumn, labelColumn, listColumn},
		stream(batchOf(ids, values[idColumn], values[labelColumn], values[listColumn])))
	return r.outcome(err, valid)
}

func (r *modelRun) delete(tx *Tx, m model) bool {
	rows, ids := r.pick(tx, m)
	for _, row := range rows {
		delete(m, row.id)
	}
	deleted, err := tx.Delete(res, "model", stream(batchOf(ids)))
	if deleted != int64(len(rows)) {
		r.Errorf("deleted %d rows of %d", deleted, len(rows))
	}
	return r.outcome(err, true)
}

// reshape makes changes to the definition that cancel out.
func (r *modelRun) reshape(tx *Tx, _ model) bool {
	check(r, tx.Rename("model", "other"))
	check(r, tx.AddColumn(res, "other", Column{Name: "extra", Type: text}, vector.StringValue("x")))
	check(r, tx.DropIndex("by_group"))
	check(r, tx.CreateIndex(res, "other", modelTable.Indexes[1]))
	check(r, tx.DropColumn(res, "other", "EXTRA"))
	return r.outcome(tx.Rename("other", "Model"), true)
}

func (r *modelRun) compare(snapshot *Snapshot, m model) {
	r.Helper()
	rows := m.rows()
	same := func(what string, got *vector.Batch, want []modelRow) {
		r.Helper()
		if got, want := lines(got), lines(modelBatch(want)); !slices.Equal(got, want) {
			r.Fatalf("%s:\n got %v\nwant %v", what, got, want)
		}
	}
	all, err := read(snapshot, "model", scan.Request{})
	check(r, err)
	same("all rows", all, rows)

	source, err := snapshot.Table("model")
	check(r, err)
	if source.Rows() != int64(len(m)) || source.Ascending(idColumn) && !slices.IsSortedFunc(rows, func(a, b modelRow) int { return a.id - b.id }) {
		r.Fatalf("wrong statistics: %d rows of %d, ascending %v", source.Rows(), len(m), source.Ascending(idColumn))
	}
	for _, c := range []int{idColumn, groupColumn} {
		low := 1 + r.IntN([]int{2*r.places + 1, 99}[c])
		high := low + r.IntN(2)*r.IntN([]int{20, 2}[c])
		outside := func(v vector.Value) bool { return v.Null || v.Word < int64(low) || v.Word > int64(high) }
		found, err := read(snapshot, "model", scan.Request{Bounds: []scan.Bound{{Column: c, Low: number(low), High: number(high)}}})
		check(r, err)
		within := new(vector.Batch)
		for i := range found.Len {
			if !outside(found.Columns[c].Value(i)) {
				within.Append(found, i, i+1)
			}
		}
		same("bounded rows", within, slices.DeleteFunc(slices.Clone(rows), func(row modelRow) bool { return outside(row.value(c)) }))
	}

	group, direction := 1+r.IntN(99), 2*r.IntN(2)-1
	s, err := source.(scan.Indexed).ScanInOrder(res, scan.Request{Columns: []int{0, 1, 2, 3}, Bounds: equalTo(groupColumn, number(group))},
		scan.IndexOrder{Index: 1, Fixed: 1, Backward: direction < 0})
	check(r, err)
	ordered, err := collect(s)
	check(r, err)
	rows = slices.DeleteFunc(rows, func(row modelRow) bool { return row.group != group })
	slices.SortStableFunc(rows, func(a, b modelRow) int { return direction * cmp.Compare(a.label, b.label) })
	same("rows in index order", ordered, rows)
}
