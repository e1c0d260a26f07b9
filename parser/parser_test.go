package parser_test

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

type example struct{ sql, printed string }

func examples(t testing.TB) (all []example) {
	content, err := os.ReadFile("testdata/statements.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		if printed, ok := strings.CutPrefix(line, "=> "); ok {
			all[len(all)-1].printed = printed
		} else if line != "" && line[0] != '#' {
			all = append(all, example{line, line})
		}
	}
	return all
}

func parse(t testing.TB, sql string) ast.Statement {
	t.Helper()
	statements, err := parser.Parse(sql)
	if err != nil || len(statements) != 1 {
		t.Fatalf("%d statements, error %v, for\n%.500s", len(statements), err, sql)
	}
	return statements[0]
}

// spelling names the fields that record how the text was written.
var spelling = []string{"At", "DoubleQuoted", "DefaultText", "CreateView.Text"}

func sameTree(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return a.IsValid() == b.IsValid() && !a.IsValid()
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return sameTree(a.Elem(), b.Elem())
	case reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = sameTree(a.Index(i), b.Index(i))
		}
		return same
	case reflect.Struct:
		for i := range a.NumField() {
			name := a.Type().Field(i).Name
			ignored := slices.Contains(spelling, name) || slices.Contains(spelling, a.Type().Name()+"."+name)
			if !ignored && !sameTree(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

func checkRoundTrip(t testing.TB, command ast.Command) {
	t.Helper()
	printed := ast.SQL(command)
	if again := parse(t, printed).Command; !sameTree(reflect.ValueOf(command), reflect.ValueOf(again)) {
		t.Errorf("the tree changed when printed and parsed:\n%s\n%s", printed, ast.SQL(again))
	}
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		command := parse(t, e.sql).Command
		if got := ast.SQL(command); got != e.printed {
			t.Errorf("%s\n got %s\nwant %s", e.sql, got, e.printed)
		}
		checkRoundTrip(t, command)
		ast.Walk(command, func(n ast.Node) bool {
			if n.Pos() <= 0 || int(n.Pos()) > len(e.sql) {
				t.Errorf("%s: a %T is at %d", e.sql, n, n.Pos())
			}
			return true
		})
	}
}

func TestScript(t *testing.T) {
	const script = "-- first\nSELECT ';', $2;; CREATE VIEW v AS SELECT  1 -- one\n;\nSELECT :b + :a * :b"
	statements, err := parser.Parse(script)
	if err != nil {
		t.Fatal(err)
	}
	want := []struct {
		text   string
		params []string
	}{{"SELECT ';', $2", []string{"", ""}}, {"CREATE VIEW v AS SELECT  1", nil}, {"SELECT :b + :a * :b", []string{"b", "a"}}}
	if len(statements) != len(want) {
		t.Fatalf("got %d statements", len(statements))
	}
	for i, s := range statements {
		if text := script[s.Start:s.End]; text != want[i].text || !slices.Equal(s.Params, want[i].params) {
			t.Errorf("got %q with %q, want %v", text, s.Params, want[i])
		}
	}
	if text := statements[1].Command.(*ast.CreateView).Text; text != "SELECT  1" {
		t.Errorf("the view's text is %q", text)
	}
	sum := statements[2].Command.(*ast.Query).Body.(*ast.Select).Items[0].Expr
	if at := script[sum.Pos()-1:]; at != "+ :a * :b" {
		t.Errorf("the sum is at %q", at)
	}
}

func TestExprAndType(t *testing.T) {
	for text, want := range map[string]string{"t.close": "close", "f(x).y": "y", "lag(`a b`)  over W": "lag(a b) OVER W"} {
		if e, err := parser.ParseExpr(text); err != nil || ast.Label(e) != want {
			t.Errorf("%s: error %v, or a label other than %s", text, err, want)
		}
	}
	if typ, err := parser.ParseType("dec(5, 2)[]"); err != nil || ast.SQL(typ) != "ARRAY<DECIMAL(5,2)>" {
		t.Errorf("got %+v, %v", typ, err)
	}
	for _, text := range []string{"", "a; b", "a b", "1 FROM t"} {
		_, exprErr := parser.ParseExpr(text)
		if _, typeErr := parser.ParseType("INT " + text + "]"); exprErr == nil || typeErr == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "complete",
		"-- only this":        "complete",
		"a; b ; -- done":      "a|b|complete",
		"a; b":                "a|b|",
		"a ';' /* ; */ b;":    "a ';' /* ; */ b|complete",
		"a; 'open;":           "a|'open;|",
		"a; /* open /* */ ; ": "a|/* open /* */ ; |",
	} {
		spans, complete := parser.Split(text)
		got := ""
		for _, s := range spans {
			got += text[s.Start:s.End] + "|"
		}
		if complete {
			got += "complete"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestScan(t *testing.T) {
	var got []parser.Class
	for _, token := range parser.Scan("select t.from, `q` :p 1.5 /* c */ 'open") {
		got = append(got, token.Class)
	}
	want := []parser.Class{
		parser.Keyword, parser.Word, parser.Symbol, parser.Word, parser.Symbol, parser.QuotedName,
		parser.Parameter, parser.Number, parser.Comment, parser.String,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// FuzzParse holds that any text is refused for a reason of its own, or gives trees whose SQL parses.
func FuzzParse(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.sql)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parser.Scan(text)
		spans, _ := parser.Split(text)
		statements, err := parser.Parse(text)
		if err != nil {
			var e *sqlerr.Error
			if !errors.As(err, &e) || e.Kind == sqlerr.Internal || e.Line == 0 {
				t.Fatal(err)
			}
			return
		}
		if len(spans) != len(statements) {
			t.Fatalf("Split found %d statements and Parse %d", len(spans), len(statements))
		}
		for _, s := range statements {
			var e *sqlerr.Error
			printed := ast.SQL(s.Command)
			if _, err := parser.Parse(printed); errors.As(err, &e) && e.Kind != sqlerr.Limit {
				t.Fatalf("%v\n%s", err, printed)
			}
		}
	})
}

func BenchmarkWindowQuery(b *testing.B) {
	const sql = "SELECT *, close - lag(close) OVER (PARTITION BY ticker ORDER BY day) AS change FROM prices"
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parser.Parse(sql); err != nil {
			b.Fatal(err)
		}
	}
}
