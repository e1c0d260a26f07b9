package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/render"
)

// results is the measurements of some queries on some engines, of which the first is winsql.
type results struct {
	queries, engines []string
	measurements     map[[2]string]measurement // by query and engine
	faults           []error                   // failures and disagreements
}

func (r *results) at(query, engine string) measurement {
	return r.measurements[[2]string{query, engine}]
}

// record adds a measurement and checks its answer against those of the other engines.
func (r *results) record(query, engine string, m measurement, err error) {
	if !slices.Contains(r.queries, query) {
		r.queries = append(r.queries, query)
	}
	if !slices.Contains(r.engines, engine) {
		r.engines = append(r.engines, engine)
	}
	if err != nil {
		r.faults = append(r.faults, fmt.Errorf("%s on %s: %w", query, engine, err))
		return
	}
	fmt.Fprintf(os.Stderr, "%-10s %-26s %10s %10s\n", engine, query, formatSeconds(m.Seconds), formatBytes(m.Peak))
	for _, other := range r.engines {
		if o := r.at(query, other); o.Seconds > 0 && !o.agrees(m.answer) {
			r.faults = append(r.faults, fmt.Errorf("%s: %s gives %v, but %s gives %v", query, other, o.answer, engine, m.answer))
		}
	}
	if r.measurements == nil {
		r.measurements = map[[2]string]measurement{}
	}
	r.measurements[[2]string{query, engine}] = m
}

func (r *results) err() error { return errors.Join(r.faults...) }

// ratio returns the time of the fastest peer over that of winsql, or 0 if either is missing.
func (r *results) ratio(query string) float64 {
	best := math.Inf(1)
	for _, peer := range r.engines[1:] {
		if seconds := r.at(query, peer).Seconds; seconds > 0 {
			best = min(best, seconds)
		}
	}
	if ratio := best / r.at(query, r.engines[0]).Seconds; !math.IsInf(ratio, 0) {
		return ratio
	}
	return 0
}

// table has a row for each query: the times, the ratio and perhaps the peaks.
func (r *results) table(peaks bool) [][]string {
	rows := [][]string{slices.Concat([]string{"query"}, r.engines, []string{"ratio"})}
	for _, query := range r.queries {
		row := []string{query}
		for _, engine := range r.engines {
			row = append(row, formatSeconds(r.at(query, engine).Seconds))
		}
		rows = append(rows, append(row, formatRatio(r.ratio(query))))
	}
	if peaks {
		for _, engine := range r.engines {
			rows[0] = append(rows[0], engine+" peak")
			for i, query := range r.queries {
				rows[i+1] = append(rows[i+1], formatBytes(r.at(query, engine).Peak))
			}
		}
	}
	return rows
}

// means has a row of the geometric mean and the least ratio for each family of several queries, and
// for the groups of families.
func (r *results) means() [][]string {
	const windows, others, all = "window queries", "other and file", "all"
	var names []string
	ratios := map[string][]float64{}
	for _, name := range r.queries {
		family, group := query{Name: name}.family(), windows
		if family == "other" || family == "file" {
			group = others
		}
		if !slices.Contains(names, family) {
			names = append(names, family)
		}
		if ratio := r.ratio(name); ratio > 0 {
			for _, set := range []string{family, group, all} {
				ratios[set] = append(ratios[set], ratio)
			}
		}
	}
	if ratios[others] != nil && ratios[windows] != nil {
		names = append(names, windows, others)
	}
	rows := [][]string{{"family", "queries", "geometric mean", "least"}}
	for _, name := range append(names, all) {
		if set := ratios[name]; len(set) > 1 {
			logs := 0.0
			for _, ratio := range set {
				logs += math.Log(ratio)
			}
			rows = append(rows, []string{name, fmt.Sprint(len(set)), formatRatio(math.Exp(logs / float64(len(set)))), formatRatio(slices.Min(set))})
		}
	}
	return rows
}

// reporting is the flags that all modes share.
type reporting struct {
	Runs     int    `default:"3" help:"Report the median of this many runs."`
	Markdown string `placeholder:"FILE" help:"Also write the tables to a file."`
}

// print writes tables as Markdown. Each has a heading row, and numbers after its first column.
func (o reporting) print(tables ...[][]string) error {
	var text strings.Builder
	for _, rows := range tables {
		if len(rows) < 2 {
			continue
		}
		columns := make([]render.Column, len(rows[0]))
		for i, name := range rows[0] {
			columns[i] = render.Column{Name: name, Numeric: i > 0}
		}
		text.WriteString("\n")
		table := render.NewMarkdown(&text, columns)
		err := table.Write(len(rows)-1, func(row, column int) render.Cell { return render.Cell{Text: rows[row+1][column]} })
		if err := errors.Join(err, table.Close()); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(os.Stdout, text.String()); err != nil || o.Markdown == "" {
		return err
	}
	return os.WriteFile(o.Markdown, []byte(strings.TrimPrefix(text.String(), "\n")), 0o666)
}

func formatSeconds(seconds float64) string {
	switch {
	case seconds == 0:
		return "-"
	case seconds < 1e-5:
		return fmt.Sprintf("%.2f µs", seconds*1e6)
	case seconds < 1e-3:
		return fmt.Sprintf("%.0f µs", seconds*1e6)
	case seconds < 1:
		return fmt.Sprintf("%.1f ms", seconds*1e3)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func formatBytes(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return fmt.Sprint(bytes>>20, " MB")
}

func formatRatio(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", ratio)
}
