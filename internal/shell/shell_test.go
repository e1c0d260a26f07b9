package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/engine"
)

const sales = `CREATE TABLE sales AS SELECT * FROM VALUES
  ('north', DATE '2025-01-01', 1, 2.5), ('south', DATE '2025-01-01', 4, 1.5),
  ('north', DATE '2025-02-01', 3, NULL), ('south', DATE '2025-02-01', 2, 3.0) t(region, month, units, "unit price");
`

func newShell(t *testing.T) (*Shell, *strings.Builder) {
	backend, err := OpenLocal(engine.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { backend.Close() })
	var out strings.Builder
	s := New(backend, &out, &out, Options{Format: "csv"})
	if err := s.Run(t.Context(), Script{Text: sales}); err != nil {
		t.Fatal(err)
	}
	return s, &out
}

func TestSplitScript(t *testing.T) {
	steps, complete := splitScript(".load it's.csv\nSELECT t\n.a, '\n.b';\n-- done\n  .plot\nSELECT")
	want := []step{{".load it's.csv", true, 0}, {"SELECT t\n.a, '\n.b';\n-- done\n", false, 1}, {".plot", true, 0}, {"SELECT", false, 6}}
	if !slices.Equal(steps, want) || complete {
		t.Errorf("got %+v, complete: %v", steps, complete)
	}
}

func TestCommands(t *testing.T) {
	for script, want := range map[string]string{
		".schema sales":           "sales,month,date\n",
		".help ifnull":            "nvl(",
		".help":                   ".timer",
		".timer on\nSELECT 1":     " s\n",
		".mode table\n.tables":    "│ sales",
		".rows none":              "positive number",
		".plot":                   "no rows to plot",
		"SELECT 'a';\n.plot":      "no numbers",
		"SELECT 1 AS n;\n.plot m": `no column "m"`,

		"SELECT * FROM sales;\n.plot":                                  "unit price over month by region\n",
		"SELECT * FROM sales;\n.plot units 'unit price'":               "north units",
		"SELECT units, units * 2 AS twice FROM sales;\n.plot":          "twice over units\n",
		"SELECT 'q' || units AS q, units FROM sales;\n.plot":           "units over q\n",
		"SELECT id, id % 20 AS k, 1 FROM range(40);\n.plot by k":       "20 lines",
		"SELECT id % 2 = 0 AS even, id FROM range(300000);\n.plot id;": "id by even (a sample of 300,000 rows)",
	} {
		s, out := newShell(t)
		err := s.Run(t.Context(), Script{Text: script})
		if got := fmt.Sprint(out, err); !strings.Contains(got, want) {
			t.Errorf("%q gave\n%s\nwant %q", script, got[max(0, len(got)-3000):], want)
		}
	}
}

func TestSuggestions(t *testing.T) {
	s, _ := newShell(t)
	for text, want := range map[string]string{
		"SELECT * FROM s|":           "sales",
		"SELECT s.uni| FROM sales s": "units `unit price`",
		"SELECT row_n|":              "row_number",
		"SELECT 1 QUALI|":            "QUALIFY",
		"SELECT * FROM 'shell_t|":    "shell_test.go",
		".t|":                        ".tables .timer",
		".mode m|":                   "markdown",
	} {
		before, after, _ := strings.Cut(text, "|")
		var got []string
		for _, c := range s.suggest(t.Context(), before, before+after).found {
			got = append(got, c.Value)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
