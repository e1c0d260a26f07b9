package planner

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata")

// TestGoldenPlans checks testdata/RULE.plans. A record is a query, "----" and its plan. The first
// record of a file also has, after another "----", its plan without the rule.
func TestGoldenPlans(t *testing.T) {
	for _, rule := range RuleNames() {
		t.Run(rule, func(t *testing.T) {
			path := filepath.Join("testdata", rule+".plans")
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			records := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n")), "\n\n")
			for i, want := range records {
				sql, _, _ := strings.Cut(want, "\n----")
				explain := func(disabled RuleSet) string {
					return "\n----\n" + strings.Join(Explain(newCatalog().mustBuild(t, sql, disabled).Root, nil), "\n")
				}
				records[i] = sql + explain(nil)
				if i == 0 {
					without := explain(RuleSet{rule: true})
					if records[i] += without; without == explain(nil) {
						t.Errorf("the rule does not change the plan of %s", sql)
					}
				}
				if records[i] != want && !*update {
					t.Errorf("got:\n%s\nwant:\n%s", records[i], want)
				}
			}
			if *update {
				if err := os.WriteFile(path, []byte(strings.Join(records, "\n\n")+"\n"), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
