package winsql_test

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/winsql/winsql"
)

// These measure the driver's own costs, for profiling. The comparison with other engines is in bench/.

func ticks(b *testing.B, rows, keys int) *sql.DB {
	b.ReportAllocs()
	return open(b, "", fmt.Sprintf(`CREATE TABLE ticks AS
		SELECT id %% %d AS key, id * 7919 %% 1000003 AS ts, id / 8 AS price FROM range(%d)`, keys, rows))
}

const lagOfTicks = "SELECT ts, price, lag(price) OVER (PARTITION BY key ORDER BY ts) AS prev FROM ticks"

func scanAll(b *testing.B, db *sql.DB, text string, args ...any) {
	rows, err := db.Query(text, args...)
	if err != nil {
		b.Fatal(err)
	}
	var ts int64
	var price float64
	var prev sql.NullFloat64
	for err == nil && rows.Next() {
		err = rows.Scan(&ts, &price, &prev)
	}
	if err != nil || rows.Err() != nil {
		b.Fatal(err, rows.Err())
	}
}

func BenchmarkSmallQuery(b *testing.B) {
	db := ticks(b, 100, 5)
	for b.Loop() {
		scanAll(b, db, lagOfTicks)
	}
}

func BenchmarkOneKeyByIndex(b *testing.B) {
	db, key := ticks(b, 1_000_000, 10_000), 0
	execute(b, db, "CREATE INDEX by_key ON ticks (key, ts)")
	for b.Loop() {
		key = (key + 37) % 10_000
		scanAll(b, db, lagOfTicks+" WHERE key = ?", key)
	}
}

func BenchmarkScanMillion(b *testing.B) {
	db := ticks(b, 1_000_000, 1000)
	for b.Loop() {
		scanAll(b, db, lagOfTicks)
	}
}

func BenchmarkQueryMillion(b *testing.B) {
	type tick struct {
		TS    int64
		Price float64
		Prev  *float64
	}
	db := ticks(b, 1_000_000, 1000)
	for b.Loop() {
		for _, err := range winsql.Query[tick](b.Context(), db, lagOfTicks) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkPreparedInsert(b *testing.B) {
	b.ReportAllocs()
	tx := begin(b, open(b, "", "CREATE TABLE t (id INT, symbol STRING, price DOUBLE)"), nil)
	insert, err := tx.Prepare("INSERT INTO t VALUES (?, ?, ?)")
	must(b, err)
	for id := 0; b.Loop(); id++ {
		if _, err := insert.Exec(id, "ACME", 1.5); err != nil {
			b.Fatal(err)
		}
	}
}
