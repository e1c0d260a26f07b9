package parser_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// generator builds expressions of any shape, with names and strings chosen to break quoting.
type generator struct {
	*rand.Rand
	words []string
}

func (g generator) word() string { return g.words[g.IntN(len(g.words))] }

func (g generator) expr(depth int) ast.Expr {
	sub := func() ast.Expr { return g.expr(depth - 1) }
	not := g.IntN(2) == 0
	if depth == 0 {
		return []ast.Expr{
			&ast.Name{Parts: []string{g.word()}},
			&ast.Name{Parts: []string{g.word(), g.word()}},
			&ast.Literal{Kind: ast.StringLit, Text: g.word() + g.word()},
			&ast.Literal{Kind: ast.IntegerLit, Text: []string{"1", "-1"}[g.IntN(2)]},
		}[g.IntN(4)]
	}
	switch g.IntN(14) {
	case 0, 1:
		return &ast.Unary{Op: ast.Not + ast.Op(g.IntN(4)), X: sub()}
	case 2:
		return &ast.Is{X: sub(), Not: not}
	case 3:
		return &ast.Between{X: sub(), Low: sub(), High: sub(), Not: not}
	case 4:
		return &ast.In{X: sub(), List: []ast.Expr{sub()}, Not: not}
	case 5:
		return &ast.Like{X: sub(), Patterns: []ast.Expr{sub()}, Not: not}
	case 6:
		return &ast.Field{X: &ast.Subscript{X: sub(), Index: sub()}, Name: g.word()}
	case 7:
		frame := &ast.Frame{Start: ast.Bound{Kind: ast.Preceding, Offset: sub()}, End: ast.Bound{Kind: ast.CurrentRow}}
		window := &ast.Window{Base: ast.Ident{Name: g.word()}, OrderBy: []ast.OrderItem{{Expr: sub(), Desc: not}}, Frame: frame}
		return &ast.Call{Name: g.word(), Args: []ast.Expr{sub()}, Over: window}
	case 8:
		return &ast.Case{Operand: sub(), Whens: []ast.When{{Cond: sub(), Then: sub()}}}
	}
	return &ast.Binary{Op: ast.Op(g.IntN(int(ast.Not))), Left: sub(), Right: sub()}
}

func TestRandomTreesRoundTrip(t *testing.T) {
	words := append(parser.Keywords(), "a", "day", "x", "r", "1e3", "a.b", "`", `"`, "'", `\`, `\n`, "\n", "--", "/*", ";", "é")
	for seed := range uint64(3000) {
		g := generator{rand.New(rand.NewPCG(seed, 0)), words}
		checkRoundTrip(t, &ast.Query{
			Body: &ast.Select{
				Items:   []ast.Item{{Expr: g.expr(g.IntN(4)), Alias: ast.Ident{Name: g.word()}}},
				From:    &ast.Table{Name: &ast.Name{Parts: []string{g.word()}}},
				GroupBy: []ast.Expr{g.expr(g.IntN(2))},
			},
			OrderBy: []ast.OrderItem{{Expr: g.expr(g.IntN(2))}},
		})
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

// TestSuitesRoundTrip takes the project's suites, and a sample of the shared ones if they are there.
func TestSuitesRoundTrip(t *testing.T) {
	const perFile = 300
	for _, pattern := range []string{"../sqllogictest/testdata/*.slt", "../../shared/suites/*.slt", "../../shared/suites/sqlite/*.test"} {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			all := records(t, path)
			for i := 0; i < len(all); i += len(all)/perFile + 1 {
				statements, err := parser.Parse(all[i])
				if err != nil {
					t.Errorf("%s: %v\n%s", path, err, all[i])
				}
				for _, s := range statements {
					checkRoundTrip(t, s.Command)
				}
			}
		}
	}
}

// records returns the SQL of the records in a sqllogictest file that winsql is to accept.
func records(t testing.TB, path string) (statements []string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for record := range strings.SplitSeq(strings.ReplaceAll(string(content), "\r", ""), "\n\n") {
		record, _, _ = strings.Cut(record, "\n----")
		for record != "" {
			var line string
			line, record, _ = strings.Cut(record, "\n")
			words := append(strings.Fields(line), "", "")
			if words[0] == "skipif" && words[1] == "mysql" || words[0] == "onlyif" && words[1] != "mysql" {
				break
			}
			if words[0] == "query" || words[0] == "statement" && words[1] == "ok" {
				statements = append(statements, record)
				break
			}
		}
	}
	return statements
}
