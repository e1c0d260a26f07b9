package spark_test

// These tests need a server with no tables: set WINSQL_TEST_SPARK to what server.sh start prints.

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/winsql/winsql"
	"github.com/winsql/winsql/frame"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/spark"
	"github.com/winsql/winsql/sqllogictest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openCluster(t *testing.T) *sql.DB {
	url := os.Getenv("WINSQL_TEST_SPARK")
	if url == "" {
		t.Skip("WINSQL_TEST_SPARK names no Spark server")
	}
	db := must(sql.Open(spark.DriverName, url))
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func openLocal(t *testing.T, dsn string) *sql.DB {
	db := must(winsql.Open(dsn))
	t.Cleanup(func() { db.Close() })
	return db
}

type table struct {
	columns []string // with their types
	rows    [][]any
}

func query(t *testing.T, db *sql.DB, text string, args ...any) (result table) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), text, args...)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	defer rows.Close()
	for _, column := range must(rows.ColumnTypes()) {
		result.columns = append(result.columns, column.Name()+" "+column.DatabaseTypeName())
	}
	for rows.Next() {
		row, targets := make([]any, len(result.columns)), make([]any, len(result.columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		result.rows = append(result.rows, row)
	}
	if err := rows.Err(); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

func checkSame(t *testing.T, local, cluster *sql.DB, text string, args ...any) {
	t.Helper()
	if here, there := query(t, local, text, args...), query(t, cluster, text, args...); !reflect.DeepEqual(here, there) {
		t.Errorf("%s\n  local %v\ncluster %v", text, here, there)
	}
}

// firstQueries cuts a script after n queries.
func firstQueries(script string, n int) string {
	parts := strings.SplitN(script, "\nquery ", n+2)
	return strings.Join(parts[:min(len(parts), n+1)], "\nquery ")
}

// TestSuites holds both engines to the same answers. The cluster may refuse what the manual lists.
func TestSuites(t *testing.T) {
	cluster, manual := openCluster(t), string(must(os.ReadFile("../docs/cluster.md")))
	if tables := query(t, cluster, "SHOW TABLES").rows; len(tables) > 0 {
		t.Fatalf("the suites create and drop tables, so the server must have none: %v", tables)
	}
	for _, path := range []string{
		"../sqllogictest/testdata/lag_lead.slt", "../sqllogictest/testdata/recipes.slt", "../../shared/suites/windows_spark.slt",
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content, err := os.ReadFile(path)
			if errors.Is(err, os.ErrNotExist) {
				t.Skip(err)
			}
			script := firstQueries(string(must(content, err)), 200)
			local := sqllogictest.Runner{Open: func() (*sql.DB, error) { return winsql.Open("") }}
			for _, failure := range must(local.Run(t.Context(), path, script)).Failures {
				t.Errorf("locally: %v", failure)
			}
			remote := sqllogictest.Runner{Open: func() (*sql.DB, error) { return openCluster(t), nil }}
			report := must(remote.Run(t.Context(), path, script))
			for _, failure := range report.Failures {
				if what := refused(failure.Err); what != "" && strings.Contains(strings.ReplaceAll(manual, "`", ""), what) {
					t.Logf("line %d is refused: %s", failure.Line, what)
				} else {
					t.Error(failure)
				}
			}
			t.Logf("%d records agree", report.Passed)
			for _, row := range query(t, cluster, "SHOW TABLES").rows {
				must(cluster.Exec("DROP TABLE " + ast.QuoteName(row[1].(string))))
			}
		})
	}
}

// refused returns what a refusal names, without the function that it happened to.
func refused(err error) string {
	var e *winsql.Error
	if !errors.As(err, &e) || e.Kind != winsql.KindUnsupported {
		return ""
	}
	what, ok := strings.CutSuffix(e.Message, " cannot run on a Spark cluster")
	if at := strings.Index(what, "over a window with"); at >= 0 {
		what = what[at:]
	}
	if !ok {
		return ""
	}
	return what
}

const everyType = `SELECT id, id = 1 AS b, 1Y AS y, 2S AS s, 3 AS i, id * 0.5D AS f, 1.25 AS m, 12345678901234567890.123 AS wide,
	'é''\d' || id AS text, X'00ff' AS bytes, DATE '1500-01-02' AS d, TIMESTAMP '1969-01-02 03:04:05.6' AS ts, NULL AS nothing,
	INTERVAL 14 MONTHS AS months, INTERVAL '1 02' DAY TO HOUR AS hours, nullif(id, 1) AS "odd ` + "`" + `name",
	if(id = 1, NULL, struct(id AS z, array(struct(DATE '2024-01-01' AS d), NULL) AS a)) AS nested FROM range(3)`

func TestLoweringsMeanTheSame(t *testing.T) {
	cluster, folder := openCluster(t), t.TempDir()
	local, file := openLocal(t, "?files="+folder), ast.QuoteString(filepath.Join(folder, "it's`.parquet"))
	const view = `CREATE TEMP VIEW t AS SELECT id, id % 3 AS g, nullif(id % 4, 2) AS x, 's' || id AS s FROM range(12)`
	must(local.Exec(view + "; COPY t TO " + file))
	must(cluster.Exec(view))
	for _, text := range []string{
		everyType,
		"SELECT * FROM " + file + " ORDER BY id",
		`SELECT '${env:HOME}', '\\', ':p1 ?', "id" FROM t ORDER BY id`,
		`SELECT lag(x IGNORE NULLS) OVER b, rank() OVER (b ROWS 1 PRECEDING), rank() OVER a, sum(x) OVER (b ROWS 3000000000 PRECEDING)
			FROM t WINDOW a AS (PARTITION BY g), b AS (a ORDER BY id) ORDER BY id`,
		`SELECT lag(x, 1, 0.5) OVER w, lag(s, 1, 0) OVER w, lead(x, 1, '7') OVER w, lead(lag(s, 1, 1) OVER w, 1, 2) OVER w,
			lag(x, NULL, 0) OVER w, lag(x, CASE g WHEN 1 THEN 2 WHEN 2 THEN -1 END, 9) OVER w FROM t WINDOW w AS (ORDER BY id) ORDER BY id`,
		`SELECT count(*) FILTER (WHERE g = 1) OVER w, max_by(s, id) FILTER (WHERE g = 1) OVER w, corr(x, id) FILTER (WHERE g < 0) OVER w,
			last(x IGNORE NULLS) FILTER (WHERE g = 1) OVER w FROM t WINDOW w AS (ORDER BY id) ORDER BY id`,
		"SELECT s, lag(x) OVER (ORDER BY id) AS p FROM t QUALIFY p > 0 AND g < 2 ORDER BY t.id DESC LIMIT 1 + 2",
		"SELECT id, lag(x) OVER (ORDER BY id) AS x FROM t QUALIFY x > 0 ORDER BY id",
		"SELECT id, -g AS g FROM t QUALIFY rank() OVER (ORDER BY g) = 1 ORDER BY id",
		"SELECT s FROM t ORDER BY row_number() OVER (PARTITION BY g ORDER BY id DESC), id",
		`SELECT sum(id) OVER (ORDER BY id RANGE BETWEEN 0.5 FOLLOWING AND 2.6 FOLLOWING), median(x) OVER (ORDER BY id ROWS 2 PRECEDING),
			count(*) OVER (ORDER BY id DESC RANGE BETWEEN 2.5D PRECEDING AND 0.5D PRECEDING) FROM t ORDER BY id`,
		"SELECT DISTINCT t.g FROM t QUALIFY row_number() OVER (ORDER BY id) > 1 ORDER BY t.g",
		"SELECT g, sum(x) FROM t GROUP BY g HAVING g >= 0 QUALIFY rank() OVER (ORDER BY max(id)) <= 2 ORDER BY count(x), 1",
		"SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY g ORDER BY id) = 2 UNION ALL SELECT * FROM t WHERE id IN () ORDER BY ALL",
		"SELECT g = ANY (SELECT 1), string_agg(s, ',' ORDER BY id DESC), CAST(0.1 AS FLOAT) FROM t GROUP BY g ORDER BY g",
		"SELECT extract(year FROM DATE '2024-02-03'), timestampadd(DAY, 1, TIMESTAMP '2024-02-03'), trim(LEADING 'x' FROM 'xax')",
	} {
		checkSame(t, local, cluster, text)
	}
}

func TestParameters(t *testing.T) {
	cluster, local := openCluster(t), openLocal(t, "")
	for _, value := range []any{
		nil, true, int64(math.MinInt64), 0.1, math.Inf(1), `'; \' \\ \n ${env:HOME} :p1 é`, []byte{0, 255},
		time.Date(2024, 1, 2, 3, 4, 5, 6000, time.UTC), 90 * time.Minute,
	} {
		checkSame(t, local, cluster, "SELECT ? AS v", value)
	}
	checkSame(t, local, cluster, `SELECT lag(id, :n, :n) OVER (ORDER BY id) a, sum(id) OVER (ORDER BY id ROWS :n PRECEDING) b,
		ntile(:n) OVER (ORDER BY id) c FROM range(9) ORDER BY id LIMIT :most`, sql.Named("most", 5), sql.Named("n", 2))
	for _, text := range []string{
		"SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN ? PRECEDING AND 5 FOLLOWING) FROM range(3)",
		"SELECT sum(id) OVER (ORDER BY id RANGE BETWEEN ? PRECEDING AND 5 FOLLOWING) FROM range(3)",
	} {
		if _, err := cluster.Exec(text, -1); err == nil || !strings.Contains(err.Error(), "negative") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestUpload(t *testing.T) {
	cluster, local := openCluster(t), openLocal(t, "")
	for _, source := range []string{everyType, everyType + " WHERE false", "SELECT id FROM range(10000)"} {
		must(local.Exec("CREATE OR REPLACE TEMP VIEW `my view` AS " + source))
		if err := spark.Upload(t.Context(), cluster, "my view", must(local.Query(source))); err != nil {
			t.Fatal(err)
		}
		checkSame(t, local, cluster, "SELECT * FROM `my view` ORDER BY id")
	}
	if _, err := openCluster(t).Exec("SELECT * FROM `my view`"); err == nil {
		t.Error("another session sees the view")
	}
}

func TestFrame(t *testing.T) {
	collect := func(db *sql.DB) []frame.Row {
		w := frame.PartitionBy("g").OrderBy(frame.Col("id").AscNullsLast())
		df := frame.SQL(db, "SELECT id, id % 2 AS g FROM range(6)").Repartition(2, "g")
		cached := must(df.WithColumn("previous", frame.Lag("id", 2, -1).Over(w)).Cache(t.Context()))
		rows := must(cached.OrderBy("id").Collect(t.Context()))
		if err := cached.Unpersist(t.Context()); err != nil {
			t.Error(err)
		}
		return rows
	}
	if there, here := collect(openCluster(t)), collect(openLocal(t, "")); len(here) != 6 || !reflect.DeepEqual(here, there) {
		t.Errorf("  local %v\ncluster %v", here, there)
	}
}

func TestStreamsInBoundedMemory(t *testing.T) {
	const count, limit = 5_000_000, 150 << 20
	rows := must(openCluster(t).Query(fmt.Sprintf("SELECT id, id * 0.5D, repeat('x', 20) || id FROM range(%d)", count)))
	defer rows.Close()
	var stats runtime.MemStats
	var seen, peak uint64
	for ; rows.Next(); seen++ {
		if seen%100_000 == 0 {
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.Sys-stats.HeapReleased)
		}
	}
	if t.Logf("peak memory %d MB", peak>>20); rows.Err() != nil || seen != count || peak > limit {
		t.Errorf("%d rows in %d MB, error %v", seen, peak>>20, rows.Err())
	}
}

// The server has one core, so a job left running would hold up the next query for hours.
func TestCancelFreesTheServer(t *testing.T) {
	cluster := openCluster(t)
	query(t, cluster, "SELECT count(*) FROM range(9)")
	for _, patience := range []time.Duration{time.Millisecond, 20 * time.Millisecond, 2 * time.Second} {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		_, err := cluster.ExecContext(ctx, "SELECT max(hash(id)) FROM range(10000000000000)")
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v", err)
		}
		time.Sleep(500 * time.Millisecond) // for a job that was missed to start
		ctx, cancel = context.WithTimeout(t.Context(), 10*time.Second)
		start := time.Now()
		_, err = cluster.ExecContext(ctx, "SELECT count(*) FROM range(9)")
		if cancel(); err != nil {
			t.Fatalf("after a cancel at %v: %v", patience, err)
		}
		t.Logf("the next query took %v", time.Since(start))
	}
}
