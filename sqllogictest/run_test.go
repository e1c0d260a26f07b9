package sqllogictest

import (
	"database/sql"
	"slices"
	"strings"
	"testing"
	"time"
)

func runScript(t *testing.T, script string) Report {
	t.Helper()
	runner := Runner{Label: "mysql", Open: func() (*sql.DB, error) { return sql.Open("winsql", "") }}
	report, err := runner.Run(t.Context(), "script", script)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const passingScript = `hash-threshold 8

# a comment
statement ok
CREATE TABLE t (n INT, s STRING)

statement count 3
INSERT INTO t VALUES (9, 'a b'), (10, ''), (NULL, ' ')

query IT rowsort same
SELECT * FROM t
----
10
(empty)
9
a b
NULL
` + " " + `

query IT rowsort same
SELECT * FROM t ORDER BY n

query II valuesort
SELECT 3, 1 UNION ALL SELECT 2, 4
----
1	2
3	4

query I nosort
SELECT * FROM range(1, 4)
----
3 values hashing to c0710d6b4f15dfa88f600b0e6b624077

skipif mysql # not compatible
statement ok
nonsense

onlyif sqlite
halt

onlyif mysql # a remark
statement error (?i)MISSING
SELECT * FROM missing

query I
SELECT n FROM t WHERE false

halt

statement ok
nonsense
`

func TestDirectives(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		report := runScript(t, strings.ReplaceAll(passingScript, "\n", ending))
		if got, want := report.String(), "8 passed, 0 failed, 1 skipped"; got != want {
			t.Errorf("with lines that end in %q: got %s, want %s\n%v", ending, got, want, report.Failures)
		}
	}
}

func TestFailures(t *testing.T) {
	const first = "query I nosort label\nSELECT 1\n----\n1\n\n"
	for record, want := range map[string]string{
		"query II\nSELECT 1, 2\n----\n1\t3": "1 + 1\t2",
		"query I\nSELECT 1\n----":           "expected 0 lines, got 1",
		"query I\nSELECT 1, 2\n----\n1\n2":  "expected 1 columns, got 2",
		"query I nosort label\nSELECT 2":    "differs from that of label at line 1",
		"statement ok\nSELECT missing":      "statement failed",
		"statement error\nSELECT 1":         "there was none",
		"statement error zebra\nSELECT x":   "matches zebra",
		"statement maybe\nSELECT 1":         "unknown directive",
		"query X\nSELECT 1":                 "column types",

		"query I\nSELECT 1\n----\n1 values hashing to " + strings.Repeat("0", 32): "+ 1 values hashing to b026324c",
	} {
		report := runScript(t, first+record+"\n\n"+first)
		isWanted := func(f Failure) bool { return f.Line == 6 && strings.Contains(f.String(), want) }
		if report.Passed != 2 || !slices.ContainsFunc(report.Failures, isWanted) {
			t.Errorf("%q: got %v %v, want a failure at line 6 with %q", record, report, report.Failures, want)
		}
	}
}

func TestPrintValue(t *testing.T) {
	day := time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value          any
		letter         byte
		typeName, want string
	}{
		{true, 'I', "", "1"}, {true, 'T', "", "true"}, {-0.9, 'I', "", "0"}, {-2.5e10, 'I', "", "-25000000000"},
		{"12345678901234567890123.9", 'I', "", "12345678901234567890123"}, {"abc", 'I', "", "0"}, {[]byte("7 up"), 'I', "", "7"},
		{int64(2), 'R', "", "2.000"}, {-1e-9, 'R', "", "0.000"}, {"-Infinity", 'R', "", "-Infinity"}, {"NaN", 'R', "", "NaN"},
		{1e7, 'T', "DOUBLE", "1.0E7"}, {day, 'T', "DATE", "1969-12-31"}, {day, 'T', "TIMESTAMP", "1969-12-31 00:00:00"},
		{[]any{day, nil}, 'T', "ARRAY<DATE>", "[1969-12-31, null]"},
	} {
		if got := printValue(c.value, c.letter, c.typeName); got != c.want {
			t.Errorf("%v as %c: got %s, want %s", c.value, c.letter, got, c.want)
		}
	}
}
