package main

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed workloads/*.sql
var builtInWorkloads embed.FS

// workload is a table and the queries to time on it.
type workload struct {
	table   string
	data    string // DuckDB's query that makes the rows
	file    string // the path of the data, without an extension
	queries []query
}

// query gives a column v.
type query struct {
	Name, SQL string
	Polars    string // the same work as a Python expression, or ""
	Output    string // the file to which the rows are written, or ""
}

// family is the first word of the query's name.
func (q query) family() string {
	family, _, _ := strings.Cut(q.Name, "_")
	return family
}

// readWorkload reads a built-in workload or a file, and keeps the queries whose names match.
func readWorkload(name string, rows int, folder string, wanted *regexp.Regexp) (*workload, error) {
	text, err := builtInWorkloads.ReadFile("workloads/" + name + ".sql")
	if err != nil {
		if text, err = os.ReadFile(name); err != nil {
			return nil, err
		}
	}
	if borrowed := dataOf.FindSubmatch(text); borrowed != nil {
		other, err := builtInWorkloads.ReadFile("workloads/" + string(borrowed[1]) + ".sql")
		if err != nil {
			return nil, err
		}
		text = slices.Concat(section.Find(other), []byte("\n"), text)
	}
	w := parseWorkload(strings.ReplaceAll(string(text), "{rows}", strconv.Itoa(rows)), rows, folder)
	w.queries = slices.DeleteFunc(w.queries, func(q query) bool { return !wanted.MatchString(q.Name) })
	if w.data == "" || len(w.queries) == 0 {
		return nil, fmt.Errorf("%s has no data statement, or no query that matches %q", name, wanted)
	}
	return w, nil
}

var (
	// A section is a heading, further directives, and SQL up to a semicolon that ends a line.
	section   = regexp.MustCompile(`(?m)^-- (data|query): (\w+)\r?\n((?:--.*\n)*)((?s:.*?));\r?$`)
	directive = regexp.MustCompile(`(?m)^-- (\w+): (.*?)\r?$`)
	// A workload can use the table of a built-in one, which is the first section there.
	dataOf = regexp.MustCompile(`(?m)^-- data of: (\w+)`)
)

func parseWorkload(text string, rows int, folder string) *workload {
	w := &workload{}
	for _, match := range section.FindAllStringSubmatch(text, -1) {
		kind, name, directives, sql := match[1], match[2], match[3], match[4]
		if kind == "data" {
			// The hash keeps a changed statement from finding the files of the old one.
			hash := sha256.Sum256([]byte(sql))
			w.table, w.data = name, sql
			w.file = filepath.ToSlash(filepath.Join(folder, fmt.Sprintf("%s-%d-%x", name, rows, hash[:3])))
			continue
		}
		q := query{Name: name, SQL: strings.ReplaceAll(sql, "{file}", w.file)}
		for _, d := range directive.FindAllStringSubmatch(directives, -1) {
			switch d[1] {
			case "polars":
				q.Polars = strings.ReplaceAll(d[2], "{file}", w.file)
			case "output":
				q.Output = w.file + "-output." + d[2]
			}
		}
		w.queries = append(w.queries, q)
	}
	return w
}

func (w *workload) mentions(text string) bool {
	return slices.ContainsFunc(w.queries, func(q query) bool { return strings.Contains(q.SQL, text) })
}

// generate has DuckDB write the data files that the queries need and no earlier run has left.
func (w *workload) generate() error {
	if err := w.export(w.data, ".parquet"); err != nil || !w.mentions(w.file+".csv") {
		return err
	}
	return w.export("SELECT * FROM "+quote(w.file+".parquet"), ".csv")
}

func (w *workload) export(sql, extension string) error {
	path, partial := w.file+extension, w.file+"-partial"+extension
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fmt.Fprintln(os.Stderr, "writing", path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	duckdb, err := startWorker(settings{Engine: "duckdb", Folder: filepath.Dir(path)})
	if err != nil {
		return err
	}
	_, err = duckdb.ask(request{Action: "exec", Query: query{SQL: copyTo(sql, partial)}})
	if err := errors.Join(err, duckdb.close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func copyTo(sql, path string) string { return "COPY (" + sql + ") TO " + quote(path) }

func summaryOf(source string) string {
	return "SELECT count(v) AS count, CAST(coalesce(sum(v), 0) AS DOUBLE) AS sum FROM " + source + " q"
}

func loadStatement(table, file string) string {
	return "CREATE TABLE " + table + " AS SELECT * FROM " + quote(file)
}
