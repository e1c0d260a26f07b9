package render

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func draw(t *testing.T, table *Table, rows ...[]Cell) {
	t.Helper()
	for _, row := range rows {
		if err := table.Write(1, func(_, column int) Cell { return row[column] }); err != nil {
			t.Fatal(err)
		}
	}
	if err := table.Close(); err != nil {
		t.Fatal(err)
	}
}

var (
	sampleColumns = []Column{{Name: "first_name", Type: "string"}, {Name: "n", Type: "int", Numeric: true}}
	sampleRows    = [][]Cell{
		{{Text: "東京"}, {Text: "1"}},
		{{Text: ""}, {Null: true}},
		{{Text: "NULL"}, {Text: "-20"}},
		{{Text: "a|*\x1b\n"}, {Text: "3"}},
	}
)

func TestTable(t *testing.T) {
	var out strings.Builder
	draw(t, NewTable(&out, sampleColumns, Options{}), sampleRows...)
	want := `┌────────────┬──────┐
│ first_name │    n │
│ string     │  int │
├────────────┼──────┤
│ 東京       │    1 │
│            │ NULL │
│ 'NULL'     │  -20 │
│ a|*\x1b\n  │    3 │
└────────────┴──────┘
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestMarkdown(t *testing.T) {
	var out strings.Builder
	draw(t, NewMarkdown(&out, sampleColumns), sampleRows...)
	want := `| first_name    |    n |
|---------------|-----:|
| 東京          |    1 |
|               | NULL |
| 'NULL'        |  -20 |
| a\|\*\\x1b\\n |    3 |
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"é 👩‍🔬": "é 👩‍🔬", "\u009b2J": `\u009b2J`, "a\u202eb": `a\u202eb`, "\xff\r\x7f": `\xff\r\x7f`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHeadAndTail(t *testing.T) {
	for _, block := range []int{1, 2, 7, 1000} {
		var out strings.Builder
		table := NewTable(&out, []Column{{Name: "n"}}, Options{MaxRows: 5})
		for first := 0; first < 1000; first += block {
			value := func(row, _ int) Cell { return Cell{Text: strconv.Itoa(first + row)} }
			if err := table.Write(min(block, 1000-first), value); err != nil {
				t.Fatal(err)
			}
		}
		draw(t, table)
		got := strings.Join(strings.FieldsFunc(out.String(), func(r rune) bool { return strings.ContainsRune(" \n│─┌┐├┤└┘", r) }), " ")
		if want := "n 0 1 2 ⋮ 998 999 1,000 rows (5 shown)"; got != want {
			t.Errorf("in blocks of %d: got %q, want %q", block, got, want)
		}
	}
}

func TestUncutTableStreams(t *testing.T) {
	var out strings.Builder
	table := NewTable(&out, []Column{{Name: "n"}}, Options{})
	if err := table.Write(blockRows, func(int, int) Cell { return Cell{Text: "1"} }); err != nil || out.Len() == 0 {
		t.Fatalf("a full block was not written: %v", err)
	}
	long := strings.Repeat("x", 500)
	if draw(t, table, []Cell{{Text: long}}); !strings.Contains(out.String(), long) {
		t.Error("a late wide value was cut")
	}
}

func TestTableFitsTheTerminal(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		width := 30 + random.IntN(100)
		var columns []Column
		var row []Cell
		for range 1 + random.IntN(15) {
			numeric := random.IntN(2) == 0
			columns = append(columns, Column{Name: strings.Repeat("c", 1+random.IntN(30)), Numeric: numeric})
			if numeric {
				row = append(row, Cell{Text: strconv.Itoa(random.Int())})
			} else {
				row = append(row, Cell{Text: strings.Repeat("a語", random.IntN(40))})
			}
		}
		var out strings.Builder
		draw(t, NewTable(&out, columns, Options{Width: width}), row)
		lines := strings.Split(out.String(), "\n")
		for _, line := range lines[:5] {
			if widthOf(line) > width || widthOf(line) != widthOf(lines[0]) {
				t.Fatalf("seed %d: not aligned within %d columns:\n%s", seed, width, &out)
			}
		}
	}
}

func TestChart(t *testing.T) {
	for _, points := range [][]Point{
		{{0, 1}, {2, 5}, {1, 3}}, {{7, 7}}, {{0, -math.MaxFloat64}, {1, math.MaxFloat64}}, {{0, 1e18}, {1, 1e18 + 256}}, {{0, 0}, {5e-324, 5e-324}},
	} {
		chart := Chart{
			Title: "y over x", Series: []Series{{"up", points}, {"one\x1b", points[:1]}},
			LabelX: func(x float64) string { return fmt.Sprint(x) }, Width: 60, Height: 20,
		}.String()
		for line := range strings.Lines(chart) {
			if widthOf(line) > 60 || strings.Contains(line, "\x1b") {
				t.Errorf("a line is too wide or holds an escape:\n%s", chart)
			}
		}
		if !strings.Contains(chart, `── up  ** one\x1b`) {
			t.Errorf("no legend in\n%s", chart)
		}
	}
}
