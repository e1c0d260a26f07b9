package csv

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/format/formattest"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/vector"
)

// write writes rows of text, in which ∅ is a null. It also returns what reading should give.
func write(t *testing.T, dialect Dialect, options string, names []string, rows ...[]string) (content, want string) {
	var fields []vector.Field
	batch := &vector.Batch{Len: len(rows)}
	for i, name := range names {
		column := vector.New(vector.String.Type(), 0)
		for _, row := range rows {
			column.AppendValue(vector.Value{Text: row[i], Null: row[i] == "∅"})
		}
		fields, batch.Columns = append(fields, vector.Field{Name: name, Type: column.Type}), append(batch.Columns, column)
	}
	var out strings.Builder
	w, err := dialect.NewWriter(formattest.Output(t, &out, fields, options))
	if err != nil || w.Write(batch) != nil || w.Close() != nil {
		t.Fatal("cannot write", err)
	}
	want = formattest.Header(fields)
	for row := range rows {
		want += "\n" + formattest.Row(batch, row)
	}
	return out.String(), want
}

func TestFormulasStayText(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "'=1+1": "''=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3+cmd|' /C calc'!A0": "'-2+3+cmd|' /C calc'!A0",
		"+HYPERLINK (A1)": "'+HYPERLINK (A1)", "-Sheet1!A1": "'-Sheet1!A1", "+http://x": "'+http://x", "\t=1": "\"'\t=1\"",
		"-5": "-5", "+49 170 1234": "+49 170 1234", "@name": "@name", "+1 (555) 0100": "+1 (555) 0100", "'tis": "'tis", "a=b": "a=b",
	} {
		content, _ := write(t, Commas, "header=false", []string{"a", "b"}, []string{cell, "x"})
		formattest.Check(t, content, want+",x\n")
	}
	content, _ := write(t, Commas, "raw=true", []string{"=a", "b"}, []string{"=1+1", ""}, []string{"∅", "∅"})
	formattest.Check(t, content, "=a,b\n=1+1,\"\"\n,\n")
}

func TestRoundTrip(t *testing.T) {
	cells := []string{"∅", "∅", "∅", "", "", "", " ", "a", " a ", "a,b", "a;b", "a|b", "a\tb", "a\nb", "a\r\n", "\r", `"`, `a"b`, `\"`, `\`,
		"NA", "NULL", "'", "''", "=1", "'=1", " =1", "@f(1)", "-5", "1", "+49 170 1234", "Total", "# a", "é", "\ufeff"}
	names := []string{"a", "b c", "1", "2025-01-01", "lag(a, 1)", "a || b", "=x", `q"`, "NA", "# n", "true"}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		header := make([]string, 1+random.IntN(3))
		for i, at := range random.Perm(len(names))[:len(header)] {
			header[i] = names[at]
		}
		rows := make([][]string, 1+random.IntN(5))
		for r := range rows {
			for range header {
				rows[r] = append(rows[r], cells[random.IntN(len(cells))])
			}
		}
		content, want := write(t, []Dialect{Commas, Tabs}[seed%2], "", header, rows...)
		if got := show(t, content, formattest.Options("all_text=true units=false"), text.ChunkSize, plenty); got != want {
			t.Fatalf("seed %d: %q\ngave %q\nwant %q", seed, content, got, want)
		}
	}
}
