package shell

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Formats returns the names of the output formats.
func Formats() []string { return append([]string{"table", "markdown"}, format.Names()...) }

// CheckFormat returns an error unless name is one of Formats.
func CheckFormat(name string) error {
	if slices.Contains(Formats(), name) {
		return nil
	}
	return sqlerr.New(sqlerr.Name, "unknown format %q", name).
		WithHint("the formats are %s", strings.Join(Formats(), ", ")).Suggest(name, Formats())
}

// FormatOf returns the output format that the extension of a path stands for, or "".
func FormatOf(path string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".md", ".markdown":
		return "markdown"
	case ".txt":
		return "table"
	}
	return format.ForPath(path)
}

// show writes the rows of a result as they come, and keeps a sample of them for .plot.
func (s *Shell) show(result *Result) error {
	if s.results++; s.results > 1 && s.OneResult && (s.Format == "parquet" || s.Format == "json") {
		return sqlerr.New(sqlerr.File, "a %s file holds one result, and this is a second", s.Format).
			WithHint("write each with COPY (query) TO 'file'")
	}
	s.last = nil
	writer, err := s.newWriter(result.Fields, result.Plan, s.maxRows)
	if err != nil {
		return unlessPipeClosed(err)
	}
	kept := &sample{fields: result.Fields}
	for {
		batch, err := result.Next()
		if err != nil {
			return err
		}
		if batch == nil {
			s.last = kept
			return unlessPipeClosed(writer.Close())
		}
		if s.plots {
			kept.add(batch)
		}
		if err := writer.Write(batch); err != nil {
			return unlessPipeClosed(err)
		}
	}
}

// showText writes rows of text that the shell itself has made.
func (s *Shell) showText(names []string, rows [][]string) error {
	fields, batch := make([]vector.Field, len(names)), &vector.Batch{Len: len(rows)}
	for i, name := range names {
		texts := make([]string, len(rows))
		for r, row := range rows {
			texts[r] = row[i]
		}
		fields[i] = vector.Field{Name: name, Type: vector.String.Type()}
		batch.Columns = append(batch.Columns, vector.FromSlice(fields[i].Type, texts))
	}
	s.results++
	writer, err := s.newWriter(fields, false, 0)
	if err == nil {
		err = writer.Write(batch)
	}
	if err == nil {
		err = writer.Close()
	}
	return unlessPipeClosed(err)
}

func (s *Shell) print(text string) error {
	s.results++
	_, err := io.WriteString(s.out, text)
	return unlessPipeClosed(err)
}

func (s *Shell) newWriter(fields []vector.Field, plan bool, maxRows int) (format.Writer, error) {
	switch s.Format {
	case "table":
		if plan {
			return planWriter{s.out}, nil
		}
		var options render.Options
		if s.out.terminal != nil {
			options.Width, _ = s.out.size()
			options.MaxRows, options.Color = maxRows, s.out.color
		}
		return tableWriter{render.NewTable(s.out, tableColumns(fields), options)}, nil
	case "markdown":
		return tableWriter{render.NewMarkdown(s.out, tableColumns(fields))}, nil
	}
	var w io.Writer = s.out
	if s.out.terminal != nil {
		if s.Format == "parquet" {
			return nil, sqlerr.New(sqlerr.File, "Parquet is not text, so it is not written to a terminal").WithHint("use -o FILE or COPY")
		}
		w = &lineEscaper{w: w}
	}
	options := format.Options{}
	if s.Raw && (s.Format == "csv" || s.Format == "tsv") {
		options["raw"] = vector.BoolValue(true)
	}
	return format.NewWriter(parallel.Team{Context: context.Background(), Threads: s.Threads}, w, s.Format, fields, options)
}

func tableColumns(fields []vector.Field) []render.Column {
	columns := make([]render.Column, len(fields))
	for i, field := range fields {
		columns[i] = render.Column{Name: field.Name, Type: strings.ToLower(field.Type.Kind.String()), Numeric: field.Type.IsNumeric()}
	}
	return columns
}

// tableWriter feeds batches to a table.
type tableWriter struct{ *render.Table }

func (w tableWriter) Write(batch *vector.Batch) error {
	var text []byte
	return w.Table.Write(batch.Len, func(row, column int) render.Cell {
		v := batch.Columns[column]
		if v.IsNull(row) {
			return render.Cell{Null: true}
		}
		text = v.AppendText(text[:0], row)
		return render.Cell{Text: string(text)}
	})
}

// planWriter prints the lines of an EXPLAIN whole, without a box.
type planWriter struct{ w io.Writer }

func (w planWriter) Write(batch *vector.Batch) error {
	var lines []byte
	for row := range batch.Len {
		lines = append(batch.Columns[0].AppendText(lines, row), '\n')
	}
	_, err := io.WriteString(w.w, render.EscapeLines(string(lines)))
	return err
}

func (planWriter) Close() error { return nil }
