package catalog

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func TestRepeatedTextStaysCodedAndUniqueTextDoesNot(t *testing.T) {
	const rows = 2*segmentRows + 100
	random := rand.New(rand.NewPCG(1, 2))
	texts := func(value func(i int) int) *vector.Vector {
		return column(text, 0, rows, func(i int) vector.Value { return vector.StringValue(fmt.Sprint(value(i))) })
	}
	foreign, codes := new(vector.Dictionary), make([]int64, rows)
	foreign.Intern(texts(func(int) int { return random.IntN(1000) }).Texts, codes)
	batch := batchOf(vector.FromCodes(text, foreign, codes), texts(func(int) int { return random.IntN(500_000) }), texts(func(i int) int { return i }))

	for _, path := range []string{"", filepath.Join(t.TempDir(), "coded.winsql")} {
		db := open(t, path, segmentRows)
		check(t, transact(db, func(tx *Tx) error {
			check(t, tx.Create(Definition{Name: "t", Columns: []Column{{Name: "few", Type: text}, {Name: "many", Type: text}, {Name: "unique", Type: text}}}, false))
			return tx.Append(res, "t", batch)
		}))
		if path != "" {
			check(t, db.Close())
			db = open(t, path, segmentRows)
		}
		table, at := tableOf(t, db, "t"), 0
		s, err := table.Scan(res, scan.Request{Columns: []int{0, 1, 2}})
		check(t, err)
		check(t, eachBatch(s, func(got *vector.Batch) {
			for c, v := range got.Columns {
				if v.Dict != table.dicts[c].codes() || (v.Dict != nil) != (c < 2) || v.Nulls != nil || path == "" && !v.Stable {
					t.Fatalf("column %d at row %d: coded %v, stable %v", c, at, v.Dict != nil, v.Stable)
				}
				for i := range got.Len {
					if v.Text(i) != batch.Columns[c].Text(at+i) {
						t.Fatalf("column %d, row %d: got %q", c, at+i, v.Text(i))
					}
				}
			}
			at += got.Len
		}))
		if at != rows {
			t.Errorf("read %d rows of %d", at, rows)
		}
	}
}

func TestBoundsSkipRows(t *testing.T) {
	db := open(t, "", 1000)
	check(t, transact(db, func(tx *Tx) error {
		check(t, tx.Create(Definition{Name: "t", Columns: []Column{{Name: "rising", Type: bigint}, {Name: "falling", Type: bigint}, {Name: "cyclic", Type: bigint}}}, false))
		check(t, tx.Append(res, "t", batchOf(column(bigint, 0, 10_000, number),
			column(bigint, 0, 10_000, func(i int) vector.Value { return number(-i) }),
			column(bigint, 0, 10_000, func(i int) vector.Value { return number(i % 500) }))))
		return tx.CreateIndex(res, "t", Index{Name: "i", Keys: []IndexKey{{Column: 2}}})
	}))
	open := vector.Value{Null: true}
	for name, test := range map[string]struct {
		bounds []scan.Bound
		rows   int
	}{
		"binary search":     {equalTo(0, number(4321)), 1},
		"zones":             {equalTo(1, number(-4321)), 1000},
		"nothing":           {equalTo(1, number(1)), 0},
		"index":             {equalTo(2, number(7)), 20},
		"index, open range": {[]scan.Bound{{Column: 2, Low: number(498), High: open}}, 40},
		"not selective":     {[]scan.Bound{{Column: 2, Low: open, High: number(250)}}, 10_000},
	} {
		got, err := read(db.Snapshot(), "t", scan.Request{Bounds: test.bounds})
		if err != nil || got.Len != test.rows {
			t.Errorf("%s: read %d rows, want %d: %v", name, got.Len, test.rows, err)
		}
	}
}

func TestVersionChangesWhenAColumnStopsAscending(t *testing.T) {
	db := open(t, "", 4)
	createNumbers(t, db, 8)
	for _, test := range []struct {
		n         int
		ascending bool
	}{{7, true}, {8, true}, {3, false}} {
		before := db.Snapshot().Version()
		check(t, transact(db, func(tx *Tx) error { return tx.Append(res, "t", numbers(test.n, test.n+1)) }))
		if same := db.Snapshot().Version() == before; same != test.ascending || tableOf(t, db, "t").Ascending(0) != test.ascending {
			t.Errorf("after %d: same version %v, want both it and Ascending to be %v", test.n, same, test.ascending)
		}
	}
}

func TestSingleRowAppendsDoNotAllocate(t *testing.T) {
	db := open(t, "", segmentRows)
	check(t, transact(db, func(tx *Tx) error {
		check(t, tx.Create(Definition{Name: "T", Columns: []Column{{Name: "n", Type: bigint}, {Name: "s", Type: text}}}, false))
		row := batchOf(vector.Constant(number(1), 1), vector.Constant(vector.StringValue("a"), 1))
		if allocations := testing.AllocsPerRun(1000, func() { check(t, tx.Append(res, "T", row)) }); allocations > 0 {
			t.Errorf("%v allocations for each row", allocations)
		}
		return nil
	}))
}

func TestDeletedRowsGiveUpTheirSpace(t *testing.T) {
	db := open(t, "", 100)
	createNumbers(t, db, 1000)
	check(t, transact(db, func(tx *Tx) error {
		_, err := tx.Delete(res, "t", stream(batchOf(column(bigint, 0, 900, func(i int) vector.Value {
			return number(int(rowNumber(i/90, i%90)))
		}))))
		return err
	}))
	if longest := tableOf(t, db, "t").longestSegment(); longest != 10 {
		t.Errorf("a segment still has %d rows", longest)
	}
	check(t, db.Vacuum(res))
	if table := tableOf(t, db, "t"); len(table.segments) != 0 || table.tail.rows != 100 {
		t.Errorf("%d segments and %d rows in the tail after VACUUM", len(table.segments), table.tail.rows)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	db := open(t, "", 4)
	createNumbers(t, db, 6, Index{Keys: []IndexKey{{Column: 0}}, Primary: true})
	null := vector.NullValue(bigint)
	check(t, transact(db, func(tx *Tx) error {
		check(t, tx.AddColumn(res, "t", Column{Name: "m", Type: bigint}, number(1)))
		check(t, tx.Create(Definition{Name: "v", Kind: View, Query: "SELECT 1"}, false))
		before := tx.Snapshot()
		byM := []IndexKey{{Column: 1}}
		wantError(t, tx.Create(Definition{Name: "T", Kind: View}, true), sqlerr.Name, `table "t" already exists`)
		wantError(t, tx.Rename("v", "t"), sqlerr.Name, "already exists")
		wantError(t, tx.Drop("tt"), sqlerr.Name, `did you mean "t"?`)
		wantError(t, tx.RenameColumn("t", "m", "N"), sqlerr.Name, `already has a column "N"`)
		wantError(t, tx.DropColumn(res, "t", "n"), sqlerr.Constraint, "PRIMARY KEY")
		wantError(t, tx.AddColumn(res, "t", Column{Name: "k", Type: bigint, NotNull: true}, null), sqlerr.Constraint, "DEFAULT")
		wantError(t, tx.CreateIndex(res, "t", Index{Name: "u", Keys: byM, Unique: true}), sqlerr.Constraint, "duplicate key (m) = (1)")
		wantError(t, tx.Append(res, "t", batchOf(vector.Constant(null, 1), vector.Constant(null, 1))), sqlerr.Constraint, "NOT NULL")
		wantError(t, tx.Append(res, "v", numbers(0, 1)), sqlerr.Query, "is a view")
		wantError(t, tx.DropIndex("u"), sqlerr.Name, "no index")
		if tx.Snapshot().Version() != before.Version() || tx.Snapshot().Lookup("t") != before.Lookup("t") {
			t.Error("a refused statement changed the definitions")
		}
		return nil
	}))
}

func TestTemporaryObjectsHideStoredOnesAndAreNotStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.winsql")
	db := open(t, path, 4)
	createNumbers(t, db, 6)
	hide := func(tx *Tx) error {
		check(t, tx.Create(Definition{Name: "T", Temporary: true, Columns: []Column{{Name: "n", Type: bigint}}}, false))
		return tx.Append(res, "t", numbers(0, 9))
	}
	check(t, transact(db, hide))
	if defs := db.Snapshot().Definitions(); len(defs) != 1 || tableOf(t, db, "t").Rows() != 9 {
		t.Errorf("the temporary table does not hide the stored one: %v", defs)
	}
	check(t, db.Close())

	db, err := Open(Options{Path: path, ReadOnly: true, Memory: res.Memory})
	check(t, err)
	defer db.Close()
	if rows := tableOf(t, db, "t").Rows(); rows != 6 {
		t.Errorf("the stored table has %d rows", rows)
	}
	wantError(t, transact(db, func(tx *Tx) error { return tx.Append(res, "t", numbers(0, 1)) }), sqlerr.Transaction, "read-only")
	wantError(t, db.Vacuum(res), sqlerr.Transaction, "read-only")
	check(t, transact(db, hide))
}

func TestWritersQueueUnderTheirContext(t *testing.T) {
	db := open(t, "", 4)
	first, err := db.Begin(context.Background())
	check(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	_, err = db.Begin(ctx)
	wantError(t, err, sqlerr.Canceled, "waiting")
	check(t, db.Close())
	_, err = db.Begin(context.Background())
	wantError(t, err, sqlerr.Transaction, "closed")
	wantError(t, first.Commit(), sqlerr.Transaction, "closed")
}

func TestReadersSeeWholeCommits(t *testing.T) {
	for _, path := range []string{"", filepath.Join(t.TempDir(), "t.winsql")} {
		db := open(t, path, 64)
		createNumbers(t, db, 300, Index{Keys: []IndexKey{{Column: 0}}, Unique: true})
		var running sync.WaitGroup
		for worker := range 6 {
			running.Go(func() {
				for round := range 10 {
					err := transact(db, func(tx *Tx) error {
						source, err := tx.Snapshot().Table("t")
						if err != nil {
							return err
						}
						return tx.Append(res, "t", numbers(int(source.Rows()), int(source.Rows())+10))
					})
					if err == nil && worker == 0 && round%4 == 0 {
						err = db.Vacuum(res)
					}
					all, allErr := read(db.Snapshot(), "t", scan.Request{})
					one, oneErr := read(db.Snapshot(), "t", scan.Request{Bounds: []scan.Bound{{Low: number(0), High: number(290)}}})
					if err != nil || allErr != nil || oneErr != nil || all.Len%10 != 0 || one.Len < 291 ||
						!slices.Equal(all.Columns[0].Words, numbers(0, all.Len).Columns[0].Words) {
						t.Errorf("a reader saw part of a commit, or: %v, %v, %v", err, allErr, oneErr)
						return
					}
				}
			})
		}
		running.Wait()
		if rows := tableOf(t, db, "t").Rows(); rows != 900 {
			t.Errorf("%d rows, want 900", rows)
		}
	}
}
