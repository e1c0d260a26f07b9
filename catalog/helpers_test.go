package catalog

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

var (
	bigint = vector.BigInt.Type()
	text   = vector.String.Type()
	res    = resources(1 << 30)
)

func resources(limit int64) scan.Resources {
	return scan.Resources{Team: parallel.Team{Context: context.Background(), Threads: 2}, Memory: memory.NewBudget(limit, "")}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, kind sqlerr.Kind, part string) {
	t.Helper()
	if e, ok := errors.AsType[*sqlerr.Error](err); !ok || e.Kind != kind || !strings.Contains(e.Error(), part) {
		t.Fatalf("got %v, want a %s error with %q", err, kind, part)
	}
}

// open opens a database whose segments hold sealRows rows, until the test ends.
func open(t testing.TB, path string, sealRows int) *Database {
	t.Helper()
	db, err := Open(Options{Path: path, Memory: res.Memory})
	check(t, err)
	db.sealRows = sealRows
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func transact(db *Database, change func(*Tx) error) error {
	tx, err := db.Begin(context.Background())
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func number(n int) vector.Value { return vector.WordValue(bigint, int64(n)) }

// column returns a vector with value(i) for each i from lo to hi.
func column(t vector.Type, lo, hi int, value func(i int) vector.Value) *vector.Vector {
	v := vector.New(t, 0)
	for i := lo; i < hi; i++ {
		v.AppendValue(value(i))
	}
	return v
}

func batchOf(columns ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Columns: columns, Len: columns[0].Len()}
}

func stream(batches ...*vector.Batch) Batches {
	return func(yield func(*vector.Batch, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

func eachBatch(s scan.Scan, visit func(*vector.Batch)) error {
	defer s.Close()
	reader := s.NewReader()
	defer reader.Close()
	for piece := range s.Pieces() {
		if err := reader.Open(piece); err != nil {
			return err
		}
		for {
			batch, err := reader.Next()
			if err != nil {
				return err
			} else if batch == nil {
				break
			}
			visit(batch)
		}
	}
	return nil
}

// read returns the rows of a table that a scan gives: the columns asked for, or else all.
func read(snapshot *Snapshot, name string, request scan.Request) (*vector.Batch, error) {
	source, err := snapshot.Table(name)
	if err != nil {
		return nil, err
	}
	if request.Columns == nil {
		for c := range source.Fields() {
			request.Columns = append(request.Columns, c)
		}
	}
	s, err := source.Scan(res, request)
	if err != nil {
		return nil, err
	}
	return collect(s)
}

func collect(s scan.Scan) (*vector.Batch, error) {
	all := new(vector.Batch)
	return all, eachBatch(s, func(batch *vector.Batch) { all.Append(batch, 0, batch.Len) })
}

// lines prints each row of a batch.
func lines(batch *vector.Batch) (lines []string) {
	for row := range batch.Len {
		var line []byte
		for _, v := range batch.Columns {
			if v.IsNull(row) {
				line = append(line, "NULL|"...)
			} else {
				line = append(v.AppendText(line, row), '|')
			}
		}
		lines = append(lines, string(line))
	}
	return lines
}

func tableOf(t testing.TB, db *Database, name string) *table {
	t.Helper()
	source, err := db.Snapshot().Table(name)
	check(t, err)
	return source.(*table)
}

func equalTo(column int, value vector.Value) []scan.Bound {
	return []scan.Bound{{Column: column, Low: value, High: value}}
}

// createNumbers makes table t, of the numbers below rows in one column n.
func createNumbers(t testing.TB, db *Database, rows int, indexes ...Index) {
	t.Helper()
	check(t, transact(db, func(tx *Tx) error {
		check(t, tx.Create(Definition{Name: "t", Columns: []Column{{Name: "n", Type: bigint}}, Indexes: indexes}, false))
		return tx.Append(res, "t", numbers(0, rows))
	}))
}

func numbers(lo, hi int) *vector.Batch { return batchOf(column(bigint, lo, hi, number)) }
