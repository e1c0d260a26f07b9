package sqllogictest

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/winsql/winsql"
)

// refusalsPath lists the records of SQLite's corpus that winsql refuses, as Spark does.
const refusalsPath = "testdata/sqlite_refusals.txt"

// readRefusals returns, by file and then by "file:line", a part of the error that each record must give.
func readRefusals(t *testing.T) map[string]map[string]string {
	text, err := os.ReadFile(refusalsPath)
	if err != nil {
		t.Fatal(err)
	}
	refusals := map[string]map[string]string{}
	for line := range strings.Lines(string(text)) {
		place, reason, _ := strings.Cut(strings.TrimSpace(line), " ")
		if file, _, ok := strings.Cut(place, ":"); ok && !strings.HasPrefix(line, "#") {
			if refusals[file] == nil {
				refusals[file] = map[string]string{}
			}
			refusals[file][place] = reason
		}
	}
	return refusals
}

func TestSQLiteCorpus(t *testing.T) {
	const folder = "../../shared/suites/sqlite"
	paths, err := filepath.Glob(folder + "/*.test")
	if err != nil || len(paths) == 0 {
		t.Skipf("%s is absent", folder)
	}
	refusals := readRefusals(t)
	runner := Runner{Label: "mysql", Open: func() (*sql.DB, error) { return sql.Open("winsql", "") }}
	for _, path := range paths {
		file := filepath.Base(path)
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			report, err := runner.RunFile(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			expected, unexpected := refusals[file], 0
			for _, failure := range report.Failures {
				place := fmt.Sprintf("%s:%d", file, failure.Line)
				var refusal *winsql.Error
				if reason := expected[place]; reason == "" || !errors.As(failure.Err, &refusal) || !strings.Contains(refusal.Message, reason) {
					if unexpected++; unexpected <= shownFailures {
						t.Error(failure)
					}
				}
				delete(expected, place)
			}
			for place := range expected {
				t.Errorf("%s passes; remove it from %s", place, refusalsPath)
			}
			if unexpected > 0 || report.Passed == 0 {
				t.Error(report)
			}
		})
	}
}
