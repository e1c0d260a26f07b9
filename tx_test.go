package winsql_test

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/winsql/winsql"
)

const count = "SELECT count(*) FROM t"

func TestRollbackUndoesEverything(t *testing.T) {
	db := open(t, "", numbers)
	tx := begin(t, db, nil)
	execute(t, tx, "INSERT INTO t VALUES (?, ?); UPDATE t SET v = 0; ALTER TABLE t ADD COLUMN w INT; CREATE TABLE u AS SELECT 1 AS a", 5, 50)
	must(t, winsql.RegisterColumns(t.Context(), tx, "g", winsql.Col("a", []int{1})))
	expect(t, tx, "5 0", "SELECT count(*), sum(v) FROM t, g, u")
	expect(t, db, "4 100", "SELECT count(*), sum(v) FROM t")
	expectError(t, failure(tx.Exec("COMMIT")), winsql.KindTransaction, "sql.Tx")
	must(t, tx.Rollback())
	expect(t, db, "t table", "SHOW TABLES")
	expect(t, db, "4 40", "SELECT * FROM t WHERE id > 3")
}

func TestFailedStatementKeepsTheTransaction(t *testing.T) {
	db := open(t, "", "CREATE TABLE t (id INT PRIMARY KEY)")
	tx := begin(t, db, nil)
	execute(t, tx, "INSERT INTO t VALUES (?)", 1)
	expectError(t, failure(tx.Exec("INSERT INTO t VALUES (?), (?)", 2, 1)), winsql.KindConstraint, "1")
	execute(t, tx, "INSERT INTO t VALUES (?)", 2)
	must(t, tx.Commit())
	expect(t, db, "1; 2", "SELECT * FROM t")
}

func TestReadersKeepTheirSnapshotAndNeverWait(t *testing.T) {
	db := open(t, "", numbers)
	writer := begin(t, db, nil)
	execute(t, writer, "DELETE FROM t WHERE id > 1")
	reader, readOnly := begin(t, db, nil), begin(t, db, &sql.TxOptions{ReadOnly: true})
	expect(t, reader, "4", count)
	must(t, writer.Commit())
	expect(t, reader, "4", count)
	expect(t, readOnly, "4", count)
	expect(t, db, "1", count)
	expectError(t, failure(readOnly.Exec("DELETE FROM t")), winsql.KindTransaction, "read-only")
	must(t, errors.Join(reader.Commit(), readOnly.Commit()))
}

func TestWritersQueueUnderTheirContext(t *testing.T) {
	db := open(t, "", numbers)
	holder := begin(t, db, nil)
	execute(t, holder, "UPDATE t SET v = v + 1")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := db.ExecContext(ctx, "DELETE FROM t"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	waiter, err := db.BeginTx(ctx, nil)
	if err == nil {
		_, err = waiter.Exec("DELETE FROM t")
	}
	if err == nil {
		t.Error("a write outlasted the context of its transaction")
	}

	done := make(chan error)
	go func() { done <- failure(db.Exec("UPDATE t SET v = v * 2")) }()
	must(t, holder.Commit())
	must(t, <-done)
	expect(t, db, "22", "SELECT v FROM t WHERE id = 1")
}

func TestNoUpdateIsLost(t *testing.T) {
	db := open(t, "", numbers, "CREATE TABLE log (v INT)")
	tx := begin(t, db, nil)
	expect(t, tx, "4", count)
	execute(t, db, "INSERT INTO log VALUES (1)")
	execute(t, tx, "UPDATE log SET v = v + 1")
	must(t, tx.Commit())

	tx = begin(t, db, nil)
	expect(t, tx, "2", "SELECT v FROM log")
	execute(t, db, "UPDATE log SET v = 10")
	execute(t, tx, "INSERT INTO log VALUES (0)")
	expectError(t, failure(tx.Exec("UPDATE log SET v = 3")), winsql.KindTransaction, "try again")
	expectError(t, failure(tx.Exec("DELETE FROM log")), winsql.KindTransaction, "try again")
	must(t, tx.Commit())
	expect(t, db, "10; 0", "SELECT v FROM log")
}

func TestInsertWhileIterating(t *testing.T) {
	db := open(t, "?batch_size=3", "CREATE TABLE t AS SELECT * FROM range(20)")
	double := func(querier winsql.Querier) {
		for id, err := range winsql.Query[int](t.Context(), querier, "SELECT id FROM t") {
			must(t, err)
			execute(t, querier, "INSERT INTO t VALUES (?)", id)
		}
	}
	double(db)
	tx := begin(t, db, nil)
	double(tx)
	double(tx)
	must(t, tx.Commit())
	expect(t, db, "160 1520", "SELECT count(*), sum(id) FROM t")
}

func TestTransactionsInSQLAndThePool(t *testing.T) {
	db := open(t, "", numbers)
	conn, err := db.Conn(t.Context())
	must(t, err)
	execute(t, conn, "BEGIN")
	execute(t, conn, "DELETE FROM t")
	must(t, conn.Close())
	execute(t, db, "INSERT INTO t VALUES (5, 50)")
	expectError(t, failure(db.Exec("ROLLBACK")), winsql.KindTransaction, "no transaction")
	expect(t, db, "5", count)

	for _, text := range []string{"BEGIN", "DELETE FROM t", "ROLLBACK", "BEGIN", "DELETE FROM t WHERE id = 5", "COMMIT"} {
		execute(t, db, text)
	}
	expect(t, db, "4", count)

	other, err := db.Conn(t.Context())
	must(t, err)
	defer other.Close()
	execute(t, db, "BEGIN; DELETE FROM t")
	expectError(t, failure(other.ExecContext(t.Context(), "INSERT INTO t VALUES (5, 50)")), winsql.KindTransaction, "rolled back")
	execute(t, other, "INSERT INTO t VALUES (5, 50)")
	expectError(t, failure(db.Exec("COMMIT")), winsql.KindTransaction, "no transaction")
	expect(t, db, "5", count)
}

// Every transaction adds two rows that sum to zero, so a reader that saw half of one would notice.
func TestManyGoroutines(t *testing.T) {
	db := open(t, "?threads=2&batch_size=64", "CREATE TABLE t (owner INT, v INT)", "CREATE TABLE counter AS SELECT 0L AS n")
	var pairs, increments atomic.Int64
	actions := []func(ctx context.Context, owner int) error{
		func(ctx context.Context, _ int) error {
			var sum int
			err := db.QueryRowContext(ctx, "SELECT coalesce(sum(s), 0) FROM (SELECT sum(v) OVER (PARTITION BY owner) AS s FROM t)").Scan(&sum)
			if sum != 0 {
				t.Errorf("a reader saw a sum of %d", sum)
			}
			return err
		},
		func(ctx context.Context, owner int) error {
			return inTx(ctx, db, nil, &pairs, func(tx *sql.Tx) error {
				return errors.Join(failure(tx.Exec("INSERT INTO t VALUES (?, 1)", owner)), failure(tx.Exec("INSERT INTO t VALUES (?, -1)", owner)))
			})
		},
		func(ctx context.Context, _ int) error {
			return inTx(ctx, db, &sql.TxOptions{Isolation: sql.LevelSerializable}, &increments, func(tx *sql.Tx) error {
				var n int
				if err := tx.QueryRow("SELECT n FROM counter").Scan(&n); err != nil {
					return err
				}
				return failure(tx.Exec("UPDATE counter SET n = ?", n+1))
			})
		},
		func(ctx context.Context, owner int) error {
			return failure(db.ExecContext(ctx, "UPDATE t SET v = -v WHERE owner = ?", owner))
		},
	}
	var workers sync.WaitGroup
	for owner := range 64 {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(7, uint64(owner)))
			for range 25 {
				limit := time.Minute
				if random.IntN(4) == 0 {
					limit = time.Duration(random.IntN(500)) * time.Microsecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				if err := actions[random.IntN(len(actions))](ctx, owner); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
				cancel()
			}
		})
	}
	workers.Wait()
	expect(t, db, "true true", "SELECT count(*) = ?, (SELECT n FROM counter) = ? FROM t", 2*pairs.Load(), increments.Load())
}

func inTx(ctx context.Context, db *sql.DB, options *sql.TxOptions, commits *atomic.Int64, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	if err = tx.Commit(); err == nil {
		commits.Add(1)
	}
	return err
}
