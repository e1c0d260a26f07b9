package sqllogictest

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/winsql/winsql"
)

// setting is a way to open a database. Every script must give the same answers under all of them.
type setting struct {
	name, options string
	onDisk        bool
}

var (
	usual    = setting{name: "default"}
	spilling = setting{name: "spilling", options: "memory_limit=1"}
	onDisk   = setting{name: "file", onDisk: true}
	settings = []setting{
		usual, spilling, onDisk,
		{name: "batch1_threads1", options: "batch_size=1&threads=1"},
		{name: "batch1_threads4", options: "batch_size=1&threads=4"},
		{name: "batch3_threads1", options: "batch_size=3&threads=1"},
		{name: "batch3_threads4", options: "batch_size=3&threads=4"},
	}
)

// shownFailures keeps one fault from burying the log.
const shownFailures = 10

func runSuite(t *testing.T, path string, settings ...setting) {
	for _, s := range settings {
		t.Run(filepath.Base(path)+"/"+s.name, func(t *testing.T) {
			t.Parallel()
			dsn := "?" + s.options
			if s.onDisk {
				dsn = filepath.Join(t.TempDir(), "test.winsql") + dsn
			}
			runner := Runner{Label: "winsql", Open: func() (*sql.DB, error) { return sql.Open("winsql", dsn) }}
			report, err := runner.RunFile(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			for _, failure := range report.Failures[:min(len(report.Failures), shownFailures)] {
				t.Error(failure)
			}
			if len(report.Failures) > 0 || report.Passed == 0 {
				t.Error(report)
			}
		})
	}
}

func TestSuites(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.slt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		runSuite(t, path, settings...)
	}
}

func TestLargeWindowSuites(t *testing.T) {
	const folder = "../../shared/suites"
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("%s is absent", folder)
	}
	for _, name := range []string{"windows_spark.slt", "windows_standard.slt"} {
		runSuite(t, filepath.Join(folder, name), usual, spilling, onDisk, setting{name: "batch3_threads4", options: "batch_size=3&threads=4"})
	}
}
