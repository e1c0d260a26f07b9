package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

var recordText = regexp.MustCompile(`(?ms)^(?:query|statement) [^\n]*\n(.*?)\n(?:----|$)`)

const fuzzTables = `
	CREATE TABLE df (c1 STRING, c2 BIGINT);
	INSERT INTO df VALUES ('a', 1), ('a', NULL), (NULL, 3);
	CREATE TABLE prices (ticker STRING, day DATE, close INT, PRIMARY KEY (ticker, day));
	INSERT INTO prices VALUES ('A', '2025-03-05', 101), ('A', '2025-03-03', 100);
	CREATE TABLE t AS SELECT id, id / 2 AS x, 1.5 * id AS d, array(id) AS a, struct(id) AS s, timestamp_seconds(id) AS ts FROM range(4);
	CREATE VIEW v AS SELECT *, lag(x) OVER (ORDER BY id) AS prev FROM t`

// FuzzSQL checks that no text, on its way through the parser, the planner and the executor, gives
// anything but rows or an error that blames the text.
func FuzzSQL(f *testing.F) {
	for _, name := range []string{"lag_lead", "windows_more", "ddl", "dml"} {
		script, err := os.ReadFile(filepath.Join("..", "..", "sqllogictest", "testdata", name+".slt"))
		if err != nil {
			f.Fatal(err)
		}
		for _, match := range recordText.FindAllSubmatch(script, -1) {
			f.Add(string(match[1]))
		}
	}
	f.Add("SELECT a[0], s.id, sum(d) OVER (ORDER BY ts RANGE INTERVAL 1 SECOND PRECEDING), ? FROM v LEFT JOIN df ON id = c2 LIMIT ?")
	f.Add("WITH w AS (SELECT id % 2 k, median(x) FROM t GROUP BY ROLLUP (1)) SELECT * FROM w WHERE k IN (SELECT c2 FROM df) UNION SELECT 1, 2")
	f.Fuzz(func(t *testing.T, text string) {
		db, err := Open(Config{Threads: 1, MemoryLimit: 64 << 20, TempDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if err := runScript(t.Context(), db, fuzzTables); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		err = runScript(ctx, db, text)
		if e, typed := errors.AsType[*sqlerr.Error](err); err != nil && (!typed || e.Kind == sqlerr.Internal) {
			t.Fatalf("%s: %v", text, err)
		}
		if used := db.MemoryUsed(); used != 0 {
			t.Fatalf("%s: %d bytes stay reserved", text, used)
		}
	})
}

func runScript(ctx context.Context, db *Database, text string) error {
	s := db.Session()
	defer s.Close()
	s.CollectNotices = true
	script, err := db.Prepare(text)
	for i := 0; i < len(script) && err == nil; i++ {
		params := make([]vector.Value, min(len(script[i].Params), 100))
		for p := range params {
			params[p] = vector.WordValue(vector.BigInt.Type(), 1)
		}
		_, err = s.Exec(ctx, script[i], params)
	}
	return err
}
