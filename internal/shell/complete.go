package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/reeflective/readline"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// completionPatience is how long Tab waits for the columns of large files.
const completionPatience = time.Second

// suggestions gathers what could replace the word before the cursor.
type suggestions struct {
	word  string
	found []readline.Completion
}

// offer adds text, of the given kind, if name starts with the word.
func (g *suggestions) offer(kind, name, text string) {
	taken := func(c readline.Completion) bool { return strings.EqualFold(c.Value, text) }
	if strings.HasPrefix(strings.ToLower(name), strings.ToLower(g.word)) && text == render.Escape(text) && !slices.ContainsFunc(g.found, taken) {
		g.found = append(g.found, readline.Completion{Value: text, Display: text, Tag: kind})
	}
}

func (s *Shell) complete(ctx context.Context, before, whole string) readline.Completions {
	g := s.suggest(ctx, before, whole)
	completions := readline.CompleteRaw(g.found)
	completions.PREFIX = g.word
	return completions
}

// suggest completes the text before the cursor. It offers less when the backend fails or is slow.
func (s *Shell) suggest(ctx context.Context, before, whole string) *suggestions {
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	if strings.HasPrefix(before, ".") {
		return s.suggestArgument(ctx, before)
	}
	tokens := parser.Scan(before)
	if n := len(tokens); n > 0 && tokens[n-1].Class == parser.String && tokens[n-1].End == len(before) {
		return suggestFiles(before[tokens[n-1].Start+1:])
	}
	start := len(strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
	g := &suggestions{word: before[start:]}
	previous := append([]string{""}, strings.Fields(strings.ToUpper(before[:start]))...)
	if slices.Contains([]string{"FROM", "JOIN", "INTO", "UPDATE", "TABLE", "DESCRIBE"}, previous[len(previous)-1]) {
		if s.offerTables(ctx, g); g.found != nil {
			return g
		}
	}
	if s.offerColumns(ctx, g, whole); strings.HasSuffix(before[:start], ".") || g.word == "" {
		return g
	}
	s.offerTables(ctx, g)
	offerFunctions(g)
	for _, keyword := range parser.Keywords() {
		if g.word == strings.ToLower(g.word) {
			keyword = strings.ToLower(keyword)
		}
		g.offer("keywords", keyword, keyword)
	}
	return g
}

func (s *Shell) suggestArgument(ctx context.Context, before string) *suggestions {
	g := &suggestions{word: before[strings.LastIndexByte(before, ' ')+1:]}
	switch name, _, _ := strings.Cut(before, " "); name {
	case before:
		for _, c := range commands() {
			g.offer("commands", c.name, c.name)
		}
	case ".load", ".read":
		return suggestFiles(strings.TrimLeft(g.word, `'"`))
	case ".schema":
		s.offerTables(ctx, g)
	case ".help":
		offerFunctions(g)
	case ".mode":
		for _, format := range Formats() {
			g.offer("formats", format, format)
		}
	case ".plot":
		if s.last != nil {
			for _, field := range s.last.fields {
				g.offer("columns", field.Name, ast.QuoteName(field.Name))
			}
		}
	}
	return g
}

func (s *Shell) offerTables(ctx context.Context, g *suggestions) {
	tables, _ := s.backend.Tables(ctx)
	for _, table := range tables {
		g.offer("tables", table.Name, ast.QuoteName(table.Name))
	}
}

// offerColumns offers the columns of the tables that a statement names, or of all if it names none.
func (s *Shell) offerColumns(ctx context.Context, g *suggestions, statement string) {
	words := map[string]bool{}
	for _, token := range parser.Scan(statement) {
		words[strings.ToLower(strings.Trim(statement[token.Start:token.End], "`\""))] = true
	}
	tables, _ := s.backend.Tables(ctx)
	if named := slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return !words[strings.ToLower(t.Name)] }); len(named) > 0 {
		tables = named
	}
	for _, table := range tables {
		fields, _ := s.backend.Columns(ctx, table.Name)
		for _, field := range fields {
			g.offer("columns", field.Name, ast.QuoteName(field.Name))
		}
	}
}

func offerFunctions(g *suggestions) {
	for _, doc := range engine.Functions() {
		for _, name := range append([]string{doc.Name}, doc.Aliases...) {
			g.offer("functions", name, name)
		}
	}
}

func suggestFiles(path string) *suggestions {
	folder, word := filepath.Split(path)
	g := &suggestions{word: word}
	entries, _ := os.ReadDir(filepath.Clean(folder))
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && (word != "" || name[0] != '.') {
			g.offer("files", name, name+"/")
		} else if word != "" || name[0] != '.' {
			g.offer("files", name, name)
		}
	}
	return g
}
