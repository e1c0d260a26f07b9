package parser_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// In these statements § marks where the error must point.
var refusals = map[sqlerr.Kind]map[string]string{
	sqlerr.Syntax: {
		"§SELEC 1":                        `did you mean "SELECT"?`,
		"SELECT a §FORM t":                `did you mean "FROM"?`,
		"SELECT a FROM t §WHRE a > 1":     `did you mean "WHERE"?`,
		"SELECT 1;\nSELECT a,\n  §FROM t": `expected an expression but found "FROM"`,
		"SELECT 1 +§":                     "expected an expression but the statement ends",
		"DELETE FROM t WHERE§;":           "expected an expression",
		"SELECT f§(1":                     `"(" is never closed`,
		"SELECT 1§)":                      "closes nothing",
		"SELECT (1§]":                     `expected ")"`,
		"SELECT f(a §b)":                  `expected "," or ")"`,
		"SELECT §'a":                      "quote is never closed",
		"SELECT 1 §/* a":                  "comment is never closed",
		"SELECT §‘a’":                     "straight quotes",
		"SELECT §'\xff'":                  "UTF-8",
		"SELECT §1.5x":                    "not a number",
		"SELECT §1.5L":                    "not a number",
		"SELECT §X'fg'":                   "hexadecimal",
		"SELECT 1 AS §'a'":                "single quotes",
		"SELECT §\"\"":                    "cannot be empty",
		"SELECT ?, §:a":                   "cannot mix",
		"SELECT §$0":                      "numbered from $1",
		"SELECT a = §NOT b":               "brackets",
		"SELECT a LIKE b ESCAPE §'ab'":    "one character",
		"SELECT a, §FROM t":               "remove the comma",
		"SELECT a *§* 2":                  "pow(a, b)",
		"SELECT TOP §3 a FROM t":          "LIMIT",
		"SELECT f(a) OVER (ORDER BY b §PARTITION BY a)":     "comes first",
		"SELECT CASE a §END":                                "expected WHEN",
		"SELECT CAST(a AS §INTEGR)":                         `did you mean "INTEGER"?`,
		"SELECT a FROM t ORDER BY a NULLS FIRST §DESC":      "must come before",
		"SELECT a FROM t LEFT §RIGHT JOIN u":                "expected JOIN",
		"SELECT a FROM t §NATURAL CROSS JOIN u":             "cannot be NATURAL",
		"SELECT a FROM t NATURAL JOIN u §ON a":              "expected the end",
		"SELECT a FROM t GROUP §a":                          "expected BY",
		"SELECT a FROM t LIMIT 1§, 2":                       "expected the end",
		"SELECT (x) OVER §()":                               "expected the end",
		"SELECT f(a) OVER (ORDER BY a §PARTITION BY b)":     `expected ROWS, RANGE, GROUPS or ")"`,
		"SELECT f(a) OVER (§PARTITON BY b)":                 `did you mean "PARTITION"?`,
		"SELECT f(a) OVER (ROWS 1 §PRECEDIGN)":              `did you mean "PRECEDING"?`,
		"SELECT f(a IGNORE NULLS) §RESPECT NULLS":           "twice",
		"SELECT f(a ORDER BY a) §WITHIN GROUP (ORDER BY a)": "both",
		"SELECT INTERVAL §'1 fortnight'":                    "cannot be read",
		"SELECT §INTERVAL '1 25' DAY TO HOUR":               "below 24",
		"SELECT INTERVAL '1' MONTH TO §DAY":                 "no interval from MONTH to DAY",
		"SELECT * REPLACE (a + 1§) FROM t":                  "expected AS",
		"SELECT INTERVAL 1 §DYA":                            `did you mean "DAY"?`,
	},
	sqlerr.Unsupported: {
		"SELECT transform(a, x §-> x + 1)":        "lambda",
		"SELECT aggregate(a, 0, (s, x) §-> s)":    "lambda",
		"SELECT CAST(a AS §MAP<INT, INT>)":        "MAP",
		"SELECT §map(1, 2)":                       "MAP",
		"SELECT INTERVAL §'1 month 2 days'":       "mixes",
		"TABLE t EXCEPT §BY NAME TABLE u":         "EXCEPT BY NAME",
		"SELECT a FROM t §SORT BY a":              "SORT BY",
		"SELECT a FROM t §TABLESAMPLE (1 ROWS)":   "TABLESAMPLE",
		"SELECT a §AT TIME ZONE 'UTC'":            "AT TIME ZONE",
		"SELECT a FROM t §ASOF FULL JOIN u ON a":  "ASOF FULL JOIN",
		"CREATE TABLE t (a INT §CHECK (a > 0))":   "CHECK",
		"CREATE TABLE t (a INT §REFERENCES u(a))": "REFERENCES",
		"CREATE TABLE t (a INT) §USING parquet":   "USING",
		"ALTER TABLE t ADD §a INT UNIQUE":         "adding a key",
		"INSERT INTO t VALUES (1) §RETURNING a":   "RETURNING",
	},
	sqlerr.Query: {"CREATE VIEW v AS §SELECT ?": "cannot have parameters"},
	sqlerr.Type:  {"SELECT a::§DECIMAL(39)": "precision from 1 to 38"},
	sqlerr.Data:  {"SELECT §INTERVAL 999999999999 DAYS": "overflow"},
}

func TestRefusals(t *testing.T) {
	for kind, cases := range refusals {
		for marked, want := range cases {
			before, after, _ := strings.Cut(marked, "§")
			line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")
			_, err := parser.Parse(before + after)
			var e *sqlerr.Error
			if !errors.As(err, &e) || e.Kind != kind || e.Line != line || e.Column != column || !strings.Contains(e.Error(), want) {
				t.Errorf("%s\n got %v\nwant a %s error with %s", marked, err, kind, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nest := func(before, open, inside, shut string) func(int) string {
		return func(n int) string { return before + strings.Repeat(open, n) + inside + strings.Repeat(shut, n) }
	}
	for name, statement := range map[string]func(int) string{
		"brackets":   nest("SELECT ", "(", "1", ")"),
		"calls":      nest("SELECT ", "f(", "1", ")"),
		"subqueries": nest("SELECT * FROM ", "(SELECT * FROM ", "t", ")"),
		"CASE":       nest("SELECT ", "CASE WHEN a THEN ", "1", " END"),
		"NOT":        nest("SELECT ", "NOT ", "a", ""),
		"signs":      nest("SELECT ", "- ", "a", ""),
		"sums":       nest("SELECT ", "", "a", " + 1"),
		"OR":         nest("SELECT ", "", "a", " OR a = 1"),
		"casts":      nest("SELECT ", "", "a", "::INT"),
		"types":      nest("SELECT a::", "ARRAY<", "INT", ">"),
		"joins":      nest("SELECT * FROM ", "", "t", ", t"),
		"unions":     nest("", "", "SELECT 1", " UNION SELECT 1"),
	} {
		parse(t, statement(parser.MaxNesting))
		checkPastLimit(t, name, statement(parser.MaxDepth+1))
	}
	checkPastLimit(t, "chains in brackets", nest("SELECT ", "(", "a", strings.Repeat(" + 1", 100)+")")(100))
	checkPastLimit(t, "size", "SELECT '"+strings.Repeat("x", parser.MaxStatementSize)+"'")
	checkPastLimit(t, "parameters", "SELECT $1000001")
}

func checkPastLimit(t *testing.T, name, sql string) {
	var e *sqlerr.Error
	if _, err := parser.Parse(sql); !errors.As(err, &e) || e.Kind != sqlerr.Limit {
		t.Errorf("%s: got %v, want a limit error", name, err)
	}
}

func TestLongInsert(t *testing.T) {
	const rows = 100_000
	sql := "INSERT INTO t VALUES " + strings.Repeat("(-1, 'a', DATE '2024-01-01', CAST(? AS INT)), ", rows-1) + "(1 + 1, 2, 3, 4)"
	values := parse(t, sql).Command.(*ast.Insert).Query.Body.(*ast.Values)
	if len(values.Rows) != rows || ast.SQL(values.Rows[rows-1][0]) != "1 + 1" {
		t.Errorf("got %d rows, the last starting with %s", len(values.Rows), ast.SQL(values.Rows[len(values.Rows)-1][0]))
	}
}
