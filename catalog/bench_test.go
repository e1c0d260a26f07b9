package catalog

import (
	"context"
	"testing"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

const benchRows = 1_000_000

var historyIndex = Index{Name: "history", Keys: []IndexKey{{Column: 0}, {Column: 1}}}

// historyTable makes table t, in which each customer has 100 rows spread over a million.
func historyTable(b *testing.B) *Database {
	db := open(b, "", segmentRows)
	check(b, transact(db, func(tx *Tx) error {
		check(b, tx.Create(Definition{Name: "t", Columns: []Column{{Name: "customer", Type: bigint}, {Name: "day", Type: bigint}, {Name: "note", Type: text}}}, false))
		return tx.Append(res, "t", batchOf(
			column(bigint, 0, benchRows, func(i int) vector.Value { return number(i * 7919 % (benchRows / 100)) }),
			column(bigint, 0, benchRows, func(i int) vector.Value { return number(i * 104729 % 1000003) }),
			vector.Constant(vector.StringValue("note"), benchRows)))
	}))
	return db
}

func historyRow() *vector.Batch {
	return batchOf(vector.Constant(number(1), 1), vector.Constant(number(2), 1), vector.Constant(vector.StringValue("a"), 1))
}

func BenchmarkAppendInTransaction(b *testing.B) {
	tx, err := historyTable(b).Begin(context.Background())
	check(b, err)
	defer tx.Rollback()
	for row := historyRow(); b.Loop(); {
		if err := tx.Append(res, "t", row); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkAppendAndCommit(b *testing.B) {
	for db, row := historyTable(b), historyRow(); b.Loop(); {
		if err := transact(db, func(tx *Tx) error { return tx.Append(res, "t", row) }); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCreateIndex(b *testing.B) {
	for db := historyTable(b); b.Loop(); {
		check(b, transact(db, func(tx *Tx) error {
			check(b, tx.CreateIndex(res, "t", historyIndex))
			return tx.DropIndex(historyIndex.Name)
		}))
	}
}

func BenchmarkOneKey(b *testing.B) {
	db := historyTable(b)
	check(b, transact(db, func(tx *Tx) error { return tx.CreateIndex(res, "t", historyIndex) }))
	table, request := tableOf(b, db, "t"), scan.Request{Columns: []int{1, 2}, Bounds: equalTo(0, number(42))}
	for b.Loop() {
		s, err := table.Scan(res, request)
		if err == nil {
			err = eachBatch(s, func(*vector.Batch) {})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
