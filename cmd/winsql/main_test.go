package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The tests run their own binary as the command.
const beCommand = "WINSQL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// folder is a working folder with some files in it.
type folder struct {
	t    *testing.T
	path string
}

func newFolder(t *testing.T, files map[string]string) folder {
	f := folder{t, t.TempDir()}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(f.path, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func (f folder) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		f.t.Fatal(err)
	}
	command := exec.CommandContext(f.t.Context(), self, args...)
	command.Dir, command.Env = f.path, append(os.Environ(), beCommand+"=1", "WINSQL_HISTORY=history", "TERM=xterm", "NO_COLOR=")
	return command
}

type outcome struct {
	out, errOut string
	status      int
}

func (f folder) run(stdin string, args ...string) outcome {
	var out, errOut strings.Builder
	command := f.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &out, &errOut
	if err := command.Run(); command.ProcessState == nil {
		f.t.Fatal(err)
	}
	return outcome{out.String(), errOut.String(), command.ProcessState.ExitCode()}
}

// expect runs the command, which must succeed with the given output.
func (f folder) expect(want, stdin string, args ...string) {
	f.t.Helper()
	if got := f.run(stdin, args...); got != (outcome{out: want}) {
		f.t.Errorf("winsql %q gave status %d and\n%s%s\nwant\n%s", args, got.status, got.out, got.errOut, want)
	}
}

// refuse runs the command, which must fail with an error that holds the given text.
func (f folder) refuse(want, stdin string, args ...string) {
	f.t.Helper()
	if got := f.run(stdin, args...); got.status != 1 || !strings.Contains(got.errOut, want) {
		f.t.Errorf("winsql %q gave status %d and\n%s\nwant status 1 and\n%s", args, got.status, got.errOut, want)
	}
}

const (
	prices = "ticker,day,close\nA,2025-01-02,10\nB,2025-01-02,7\nA,2025-01-03,12\nB,2025-01-03,6\n"
	change = "SELECT ticker, close - lag(close) OVER (PARTITION BY ticker ORDER BY day) AS change FROM prices ORDER BY ticker, day"
	result = "ticker,change\nA,\nA,2\nB,\nB,-1\n"
)

func TestSourcesOfSQLAndData(t *testing.T) {
	f := newFolder(t, map[string]string{"prices.csv": prices, "q.sql": "\ufeff-- it's a comment\n" + change})
	f.expect(result, "", "prices.csv", "--format", "csv", "-c", "-- first\n"+change)
	f.expect(result, "", "prices.csv", "--format=csv", "-f", "q.sql")
	f.expect(result, ".load prices.csv\n.mode csv\n.read q.sql\n.quit\nnonsense")
	f.expect(result, prices, "prices=-", "--format=csv", "--threads=1", "--memory-limit=1MB", "-c", change)
	f.expect("n\n4\n", prices, "--format=csv", "-c", "SELECT count(*) AS n FROM stdin")
	f.expect("n\n4\n", prices, "--format=csv", "-c", "SELECT count(*) AS n FROM '-'")
	f.refuse("both the SQL and a table", prices, "-")
	f.refuse("absent.csv", "", "absent.csv", "-c", "SELECT 1")
	f.refuse("NAME=PATH", "", "prices.csv", "./prices.csv", "-c", "SELECT 1")
	f.refuse("--nonsense", "", "--nonsense")
}

func TestFormats(t *testing.T) {
	f := newFolder(t, nil)
	const query = "SELECT '=a|b' AS s, 1 AS n"
	f.expect("s,n\n'=a|b,1\n", query, "--format=csv")
	f.expect("s,n\n=a|b,1\n", query, "--format=csv", "--raw")
	f.expect(`{"s":"=a|b","n":1}`+"\n", query, "--format=jsonl")
	f.expect("| s     | n |\n|-------|--:|\n| =a\\|b | 1 |\n", query, "--format=markdown")
	f.refuse(`did you mean "json"`, query, "--format=jsn")
	if got := f.run("SELECT * FROM range(500)"); strings.Count(got.out, "\n") != 505 {
		t.Errorf("a redirected table was cut:\n%s", got.out)
	}
}

func TestErrors(t *testing.T) {
	f := newFolder(t, map[string]string{"prices.csv": prices, "q.sql": ".mode csv\n\nSELECT clse FROM prices;"})
	f.refuse("error: q.sql: line 3, column 8: ", "", "prices.csv", "-f", "q.sql")
	f.refuse("\n  SELECT clse FROM prices;\n         ^\nhint: did you mean", "", "prices.csv", "-f", "q.sql")
	f.refuse(`\x1b[2J`, "SELECT CAST('\x1b[2J' AS INT)")
	f.refuse(`did you mean ".tables"`, ".tabels")
}

func TestOutputFile(t *testing.T) {
	f := newFolder(t, map[string]string{"prices.csv": prices})
	f.refuse("zero", "SELECT 1 / (close - 6) FROM prices", "prices.csv", "-o", "prices.csv")
	f.refuse("not written", "CREATE TABLE t (n INT)", "-o", "prices.csv")
	f.refuse("one result", "SELECT 1; SELECT 2", "-o", "two.parquet")
	if entries, err := os.ReadDir(f.path); err != nil || len(entries) != 1 {
		t.Errorf("failures left %v (%v)", entries, err)
	}
	for _, name := range []string{"out.parquet", "out.jsonl.gz", "prices.csv"} {
		f.expect("", change, "prices.csv", "-o", name)
		f.expect(result, "SELECT * FROM t", "t="+name, "--format=csv")
	}
}

func TestDatabaseFile(t *testing.T) {
	f := newFolder(t, map[string]string{"in.csv": prices})
	f.expect("", "CREATE TABLE prices AS SELECT * FROM 'in.csv'", "data.winsql")
	f.refuse("read-only", "DROP TABLE prices", "data.winsql", "--read-only")
	if got := f.run("BEGIN; DROP TABLE prices", "data.winsql"); !strings.Contains(got.errOut, "rolled back") {
		t.Errorf("an open transaction ended without a notice: %+v", got)
	}
	f.expect(result, change, "data.winsql", "--read-only", "--format=csv")
	f.expect("name,kind\nprices,table\n", ".tables", "data.winsql", "--format=csv")
}

func TestClosedPipe(t *testing.T) {
	f := newFolder(t, nil)
	for _, format := range []string{"csv", "jsonl", "table"} {
		var errOut strings.Builder
		command := f.command("--format", format, "-c", "SELECT * FROM range(100000000000)")
		command.Stderr = &errOut
		pipe, err := command.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		bufio.NewScanner(pipe).Scan()
		pipe.Close()
		if err := command.Wait(); err != nil || errOut.Len() > 0 {
			t.Errorf("%s: %v %s", format, err, &errOut)
		}
	}
}

func TestSLT(t *testing.T) {
	f := newFolder(t, map[string]string{
		"a.slt": "statement ok\nCREATE TABLE t (n INT)\n\nonlyif other\nstatement ok\nnonsense\n",
		"b.slt": "query I\nSELECT 1\n----\n2\n\nstatement ok\nCREATE TABLE t (n INT)\n",
	})
	f.expect("2 passed, 0 failed, 2 skipped\n", "", "slt", "a.slt", "a.slt")
	got := f.run("", "slt", "--label", "other", "b.slt", "a.slt")
	if got.status != 1 || !strings.HasPrefix(got.out, "b.slt:1: ") || !strings.HasSuffix(got.out, "\n2 passed, 2 failed, 0 skipped\n") {
		t.Errorf("got %+v", got)
	}
}
