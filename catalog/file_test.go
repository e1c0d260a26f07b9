package catalog

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/store"
	"github.com/winsql/winsql/internal/vector"
)

var (
	writeSample = flag.Bool("write-sample", false, "add the sample file of the current format version to testdata")
	flips       = flag.Int("flips", 150, "how many damaged copies of a file to open")
)

// fillSample stores a little of everything that a file can hold.
func fillSample(t testing.TB, db *Database) {
	point := vector.StructOf(vector.Field{Name: "x", Type: vector.Double.Type()}, vector.Field{Name: "tags", Type: listType})
	types := []vector.Type{
		bigint, text, vector.Boolean.Type(), vector.TinyInt.Type(), vector.SmallInt.Type(), vector.Int.Type(),
		vector.DecimalOf(10, 2), vector.DecimalOf(30, 4), vector.Double.Type(), vector.Binary.Type(), vector.Date.Type(),
		vector.Timestamp.Type(), vector.IntervalOf(vector.Year, vector.Month), vector.IntervalOf(vector.Day, vector.Second), point,
	}
	def := Definition{Name: "Every Type", Indexes: []Index{
		{Keys: []IndexKey{{Column: 0}}, Primary: true},
		{Name: "by_text", Keys: []IndexKey{{Column: 1, Descending: true}, {Column: 10}}},
	}}
	batch := &vector.Batch{Len: 10}
	for c, columnType := range types {
		def.Columns = append(def.Columns, Column{Name: fmt.Sprint("c", c), Type: columnType})
		batch.Columns = append(batch.Columns, column(columnType, 0, batch.Len, func(i int) vector.Value {
			label := vector.StringValue(fmt.Sprint("é", i%3))
			value := vector.Value{Null: c > 0 && i == c%10, Word: int64(i * 7 % 13), Text: label.Text}
			switch columnType.Kind {
			case vector.Boolean:
				value.Word %= 2
			case vector.Decimal:
				value.Wide = decimal128.New(int64(i-5), uint64(i))
			case vector.Double:
				value.Word = vector.FloatValue(float64(i) / 4).Word
			case vector.Struct:
				value.Items = []vector.Value{vector.FloatValue(float64(i)), {Items: slices.Repeat([]vector.Value{label}, i%3)}}
			}
			return value
		}))
	}
	def.Columns[2].Default = "true"
	check(t, transact(db, func(tx *Tx) error {
		check(t, tx.Create(def, false))
		check(t, tx.Create(Definition{Name: "one", Kind: View, Query: "SELECT 1", Columns: []Column{{Name: "a"}}}, false))
		return tx.Append(res, def.Name, batch)
	}))
	check(t, transact(db, func(tx *Tx) error {
		_, err := tx.Delete(res, def.Name, stream(batchOf(vector.FromSlice(bigint, []int64{rowNumber(0, 1), rowNumber(2, 0)}))))
		return err
	}))
}

// dump prints everything in a database file.
func dump(path string, readOnly bool) (_ string, err error) {
	db, err := Open(Options{Path: path, ReadOnly: readOnly, Memory: res.Memory})
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var out strings.Builder
	for _, def := range db.Snapshot().Definitions() {
		fmt.Fprintf(&out, "%s %q %q\n%v\n%+v\n", def.Kind, def.Name, def.Query, def.Columns, def.Indexes)
		if def.Kind == Table {
			rows, err := read(db.Snapshot(), def.Name, scan.Request{})
			if err != nil {
				return "", err
			}
			fmt.Fprintln(&out, strings.Join(lines(rows), "\n"))
		}
	}
	return out.String(), nil
}

func fileBytes(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// A sample is never rewritten: each stands for the files that its release left with users.
func TestSampleOfEveryFormatVersionOpens(t *testing.T) {
	sample := func(version int) string { return fmt.Sprintf("testdata/format%d", version) }
	if path := sample(store.FormatVersion); *writeSample {
		db := open(t, path+".winsql", 4)
		fillSample(t, db)
		check(t, db.Close())
		contents, err := dump(path+".winsql", true)
		check(t, err)
		check(t, os.WriteFile(path+".txt", []byte(contents), 0o644))
	}
	for version := 1; version <= store.FormatVersion; version++ {
		path := filepath.Join(t.TempDir(), "sample.winsql")
		check(t, os.WriteFile(path, fileBytes(t, sample(version)+".winsql"), 0o600))
		got, err := dump(path, false)
		check(t, err)
		if want := strings.ReplaceAll(string(fileBytes(t, sample(version)+".txt")), "\r", ""); got != want {
			t.Errorf("version %d:\n%s\nwant:\n%s", version, got, want)
		}
	}
}

func TestDamageIsReportedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "damaged.winsql")
	db := open(t, path, 4)
	fillSample(t, db)
	db.sealRows = 1000
	createNumbers(t, db, 3500)
	check(t, db.Close())
	whole := fileBytes(t, path)
	want, err := dump(path, true)
	check(t, err)

	refused := 0
	try := func(what string, data []byte) {
		check(t, os.WriteFile(path, data, 0o600))
		got, err := dump(path, false)
		if err != nil {
			refused++
			wantError(t, err, sqlerr.Corrupt, "damaged.winsql")
		} else if got != want {
			t.Fatalf("%s changed the contents silently", what)
		}
		if !bytes.Equal(fileBytes(t, path), data) {
			t.Fatalf("after %s the file was changed", what)
		}
	}
	for size := 1; size < len(whole); size += 8189 {
		try(fmt.Sprint("truncation to ", size), whole[:size])
	}
	random, used := rand.New(rand.NewPCG(7, 7)), len(bytes.TrimRight(whole, "\x00"))
	for range *flips {
		// Half of the flips fall where pages keep their structure.
		at := random.IntN(used)
		if random.IntN(2) == 0 {
			at = at&^4095 + random.IntN(96)
		}
		data := slices.Clone(whole)
		data[at] ^= 1 << random.IntN(8)
		try(fmt.Sprint("a flip at ", at), data)
	}
	if refused < *flips/5 {
		t.Errorf("only %d damaged files were refused", refused)
	}
}

func TestTruncationWhileOpenIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		return // which does not truncate a mapped file
	}
	path := filepath.Join(t.TempDir(), "t.winsql")
	db := open(t, path, 1000)
	createNumbers(t, db, 3500)
	check(t, os.Truncate(path, 0))
	_, err := read(db.Snapshot(), "t", scan.Request{})
	wantError(t, err, sqlerr.Corrupt, "truncated")
	wantError(t, transact(db, func(tx *Tx) error { return tx.Append(res, "t", numbers(0, 1)) }), sqlerr.Corrupt, "truncated")
}

func TestVacuumShrinksTheFileUnderAnOldSnapshot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.winsql")
	db := open(t, path, segmentRows)
	createNumbers(t, db, 8*segmentRows)
	check(t, db.Close())
	db = open(t, path, segmentRows)
	old, before := db.Snapshot(), len(fileBytes(t, path))
	check(t, transact(db, func(tx *Tx) error { return tx.Drop("t") }))
	check(t, db.Vacuum(res))
	if after := len(fileBytes(t, path)); after > before/10 {
		t.Errorf("the file went from %d to %d bytes", before, after)
	}
	rows, err := read(old, "t", scan.Request{})
	check(t, err)
	if !slices.Equal(rows.Columns[0].Words, numbers(0, 8*segmentRows).Columns[0].Words) {
		t.Error("the old snapshot lost its rows")
	}
}

func TestSmallWriteStoresLittleWhateverTheTable(t *testing.T) {
	for _, rows := range []int{10, 5*segmentRows + 60_000} {
		path := filepath.Join(t.TempDir(), "t.winsql")
		db := open(t, path, segmentRows)
		createNumbers(t, db, rows)
		before := fileBytes(t, path)
		check(t, transact(db, func(tx *Tx) error { return tx.Append(res, "t", numbers(0, 1)) }))
		after, changed := fileBytes(t, path), 0
		before = append(before, make([]byte, len(after)-len(before))...)
		for at := 0; at < len(after); at += 4096 {
			changed += int(vector.Bit(!bytes.Equal(before[at:at+4096], after[at:at+4096])))
		}
		if changed > 12 {
			t.Errorf("one row more than %d changed %d pages", rows, changed)
		}
	}
}

func TestScansStayWithinTheBudget(t *testing.T) {
	path, small := filepath.Join(t.TempDir(), "t.winsql"), resources(8<<20)
	db, err := Open(Options{Path: path, Memory: small.Memory})
	check(t, err)
	createNumbers(t, db, 6*segmentRows+1)
	for n := 0; n < 6*segmentRows; n += segmentRows {
		row, err := read(db.Snapshot(), "t", scan.Request{Bounds: equalTo(0, number(n))})
		check(t, err)
		if used := small.Memory.Used(); row.Len != 1 || used == 0 || used > 1<<20 {
			t.Errorf("%d rows, and %d bytes in the cache", row.Len, used)
		}
	}
	wantError(t, transact(db, func(tx *Tx) error { return tx.CreateIndex(small, "t", Index{Name: "i", Keys: []IndexKey{{}}}) }),
		sqlerr.Limit, "memory limit of 8MB")
	check(t, db.Close())
	if used := small.Memory.Used(); used != 0 {
		t.Errorf("%d bytes are still reserved", used)
	}
}

func TestUniqueKeysHoldBeforeTheIndexIsBuilt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.winsql")
	db := open(t, path, 10_000)
	createNumbers(t, db, 30_001, Index{Keys: []IndexKey{{}}, Unique: true})
	check(t, db.Close())
	db = open(t, path, 10_000)
	insert := func(keys ...int64) error {
		return transact(db, func(tx *Tx) error { return tx.Append(res, "t", batchOf(vector.FromSlice(bigint, keys))) })
	}
	check(t, insert(40_000, 40_001))
	wantError(t, insert(50_000, 50_000), sqlerr.Constraint, "(50000)")
	wantError(t, insert(123), sqlerr.Constraint, "(123)")
	if tableOf(t, db, "t").indexesBuilt() {
		t.Error("a few small inserts built the index")
	}
	for range 20 {
		wantError(t, insert(-1, 40_001), sqlerr.Constraint, "(40001)")
	}
	check(t, insert(-1))
	if !tableOf(t, db, "t").indexesBuilt() {
		t.Error("many scans did not build the index")
	}
}

func FuzzRecords(f *testing.F) {
	var definition, sealed encoder
	definition.definition(&modelTable)
	sealed.segment(&segment{rows: 9, deleted: &bitmap{5}, dead: 2, chunks: []chunk{{blob: &store.Blob{ID: 1}}}})
	f.Add([]byte(definition))
	f.Add([]byte(sealed))
	f.Fuzz(func(t *testing.T, data []byte) {
		d := decoder{data: data}
		if def := d.definition(); d.complete() {
			var first, second encoder
			first.definition(def)
			second.definition((&decoder{data: first}).definition())
			if !bytes.Equal(first, second) {
				t.Errorf("%+v does not survive a round trip", def)
			}
		}
		d = decoder{data: data}
		if s := d.segment(1, func(id uint64) *store.Blob { return &store.Blob{ID: id} }); d.complete() && len(s.liveRows(nil, 0, s.rows)) != s.rows-s.dead {
			t.Errorf("a segment of %d rows has %d deleted", s.rows, s.dead)
		}
	})
}

func TestColumnLengthIsStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.winsql")
	db := open(t, path, 8)
	columns := []Column{{Name: "id", Type: bigint}, {Name: "code", Type: text, Length: 2}}
	check(t, transact(db, func(tx *Tx) error { return tx.Create(Definition{Name: "t", Columns: columns}, false) }))
	check(t, db.Close())
	err := transact(open(t, path, 8), func(tx *Tx) error {
		return tx.Append(res, "t", batchOf(column(bigint, 0, 1, number), vector.Constant(vector.StringValue("abc"), 1)))
	})
	wantError(t, err, sqlerr.Constraint, "VARCHAR(2)")
}
