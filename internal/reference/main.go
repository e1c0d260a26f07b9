// Command reference writes the manual's page on functions from their declarations.
package main

//go:generate go run . ../../docs/functions.md

import (
	_ "embed"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/planner"
)

//go:embed introduction.txt
var introduction string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(page()), 0o644); err != nil {
		log.Fatal(err)
	}
}

func page() string {
	sections := map[string][]function.Doc{}
	add := func(section string, doc function.Doc) { sections[section] = append(sections[section], doc) }
	for _, f := range analytic.All() {
		add("Windows", f.Doc)
	}
	for _, f := range aggregate.All() {
		add("Aggregates", f.Doc)
	}
	for _, f := range function.All() {
		add(f.Category, f.Doc)
	}
	for _, doc := range planner.Functions() {
		add(doc.Category, doc)
	}
	var links []string
	var tables strings.Builder
	for _, category := range slices.Sorted(maps.Keys(sections)) {
		links = append(links, fmt.Sprintf("[%s](#%s)", category, strings.ReplaceAll(strings.ToLower(category), " ", "-")))
		fmt.Fprintf(&tables, "\n## %s\n\n| Function | Result | Other names |\n|---|---|---|\n", category)
		for _, doc := range sections[category] {
			fmt.Fprintf(&tables, "| %s | %s | %s |\n", codeCell(doc.Signature), textCell.Replace(doc.Help), codeCell(doc.Aliases...))
		}
	}
	return strings.Replace(introduction, "CONTENTS", strings.Join(links, ", ")+".", 1) + tables.String()
}

var textCell = strings.NewReplacer("|", `\|`, "*", `\*`, "$", `\$`, "<", `\<`)

func codeCell(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	return "`" + strings.ReplaceAll(strings.Join(items, "`, `"), "|", `\|`) + "`"
}
