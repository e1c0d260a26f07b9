package lower_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/spark/lower"
)

func statement(t *testing.T, sql string) *lower.Statement {
	t.Helper()
	statements, err := parser.Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	return lower.New(statements[0].Command, []vector.Value{vector.WordValue(vector.BigInt.Type(), 2)})
}

// The wanted texts leave out the backquotes around every name.
func TestLowering(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{
			"SELECT lag(x IGNORE NULLS) OVER (b ROWS 1 PRECEDING) FROM t WINDOW a AS (PARTITION BY k), b AS (a ORDER BY d)",
			"SELECT lag(x) IGNORE NULLS OVER (PARTITION BY k ORDER BY d) AS lag(x) IGNORE NULLS OVER (b ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t",
		},
		{
			"SELECT count(*) FILTER (WHERE x > $1) OVER (ROWS $1 + 1 PRECEDING) n FROM 'a.parquet' LIMIT 5000000000",
			"SELECT count(CASE WHEN x > :p1 THEN 1 END) OVER (ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) AS n FROM parquet.a.parquet LIMIT CAST(5000000000 AS INT)",
		},
		{
			"SELECT x AS y FROM t QUALIFY rank() OVER (ORDER BY d) = 1 ORDER BY t.d, y, 1",
			"SELECT * EXCEPT (winsql$1, winsql$2) FROM (SELECT x AS y, rank() OVER (ORDER BY d) = 1 AS winsql$1, t.d AS winsql$2 FROM t) WHERE winsql$1 ORDER BY winsql$2, y, 1",
		},
		{
			"SELECT lead(x, CASE WHEN k THEN 2 ELSE 1 END) OVER (ORDER BY d) n FROM t",
			"SELECT CASE WHEN k THEN lead(x, 2) OVER (ORDER BY d) ELSE lead(x, 1) OVER (ORDER BY d) END AS n FROM t",
		},
		{
			"SELECT x::FLOAT a, 1F b, x IN () c, x <> ALL (SELECT y) d, datediff(day, x, y) e, string_agg(x ORDER BY y) f",
			"SELECT CAST(x AS DOUBLE) AS a, 1D AS b, false AS c, x NOT IN (SELECT y) AS d, timestampdiff(DAY, x, y) AS e, string_agg(x) WITHIN GROUP (ORDER BY y) AS f",
		},
		{"CREATE TEMP TABLE c AS SELECT * FROM t", "CACHE TABLE c AS SELECT * FROM t"},
		{"CREATE TABLE t (a CHAR(3), b ARRAY<VARCHAR(3)>)", "CREATE TABLE t (a VARCHAR(3), b ARRAY<STRING>)"},
		{"SELECT arg_min(x, k) a, arg_max_null(x, k) b FROM t", "SELECT min_by(x, nvl2(x, k, NULL)) AS a, max_by(x, k) AS b FROM t"},
		{"SELECT window(d, INTERVAL 2 SECONDS, '1 second') FROM t", "SELECT window(d, '2000000 microseconds', '1 second') AS window FROM t"},
		{"DELETE FROM t", "TRUNCATE TABLE t"},
	} {
		got, err := statement(t, c.sql).SQL()
		if got = strings.ReplaceAll(got, "`", ""); err != nil || got != c.want {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.sql, got, err, c.want)
		}
	}
}

func TestQuoting(t *testing.T) {
	got, err := statement(t, "SELECT '\\d''${env:HOME}' AS \"a`b\"").SQL()
	if want := "SELECT '\\\\d\\'\\u0024{env:HOME}' AS `a``b`"; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestRetry(t *testing.T) {
	s := statement(t, "SELECT lag(n, 1, 0.5) OVER (ORDER BY n) a, lag(s, 1, 0) OVER (ORDER BY n) b FROM t")
	if _, err := s.SQL(); err != nil {
		t.Fatal(err)
	}
	const message = `[DATATYPE_MISMATCH.DATA_DIFF_TYPES] Cannot resolve "greatest(s, 0, (IF((winsql default 2 = ), NULL, NULL)))" ` +
		"due to data type mismatch: ...\nProject [winsql default 1]"
	if !s.Retry(message) || s.Retry(message) || s.Retry("[DIVIDE_BY_ZERO] winsql default 1") {
		t.Error("exactly the first failure of the guard is worth a retry")
	}
	if got, _ := s.SQL(); !strings.Contains(got, "greatest(`n`, 0.5") || !strings.Contains(got, "lag(`s`, 1, 0)") {
		t.Errorf("got %s", got)
	}
}

func TestRefusals(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT sum(x) OVER (ORDER BY d GROUPS 1 PRECEDING)":                "GROUPS",
		"SELECT sum(x) OVER (ORDER BY d ROWS 1 PRECEDING EXCLUDE TIES)":     "EXCLUDE",
		"SELECT sum(x) OVER (ORDER BY d ROWS n PRECEDING)":                  "differs by row",
		"SELECT sum(x) OVER (ORDER BY d ROWS -1 PRECEDING)":                 "negative",
		"SELECT count(DISTINCT x) OVER ()":                                  "DISTINCT",
		"SELECT first(x) FILTER (WHERE k) OVER ()":                          "FILTER on first",
		"SELECT lag(x, n) OVER (ORDER BY d)":                                "differs by row",
		"SELECT lag(x, INTERVAL 1 DAY) OVER (ORDER BY d)":                   "INTERVAL",
		"SELECT lag() OVER (ORDER BY d)":                                    "1 to 3 arguments",
		"SELECT lag(x) OVER ()":                                             "no ORDER BY",
		"SELECT ema(x, 0.5) OVER (ORDER BY d)":                              "ema",
		"SELECT lag(x) OVER ww WINDOW w AS (ORDER BY d)":                    `did you mean "w"`,
		"SELECT lag(x) OVER a WINDOW a AS (b), b AS (a)":                    "builds on itself",
		"SELECT * FROM a ASOF JOIN b ON a.d >= b.d":                         "ASOF",
		"SELECT DISTINCT ON (k) x FROM t":                                   "DISTINCT ON",
		"TABLE t UNION ALL BY NAME TABLE u":                                 "UNION BY NAME",
		"SELECT * REPLACE (-x AS x) FROM t":                                 "* REPLACE",
		"SELECT count(* REPLACE (-x AS x)) FILTER (WHERE k) OVER () FROM t": "* REPLACE",
		"SELECT * FROM 'a.csv'":                                             "Parquet",
		"CREATE TABLE t (a INT PRIMARY KEY)":                                "PRIMARY KEY",
		"SET spark.sql.ansi.enabled = false":                                "SET spark.sql.ansi.enabled",
		"BEGIN":                                                             "transaction",
		"SELECT " + strings.Repeat("lag(", 60) + "x" + strings.Repeat(", 1, 0) OVER (ORDER BY d)", 60): "past the limit",
	} {
		var e *sqlerr.Error
		if _, err := statement(t, sql).SQL(); !errors.As(sqlerr.Locate(err, sql), &e) || e.Line == 0 || !strings.Contains(e.Error(), want) {
			t.Errorf("%.80s: got %v, want a placed error with %q", sql, err, want)
		}
	}
}
