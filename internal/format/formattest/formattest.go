// Package formattest has what the tests of the file formats share.
package formattest

import (
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// Resources returns three threads and a memory limit.
func Resources(t testing.TB, limit int64) scan.Resources {
	budget := memory.NewBudget(limit, "")
	t.Cleanup(func() {
		if used := budget.Used(); used != 0 {
			t.Errorf("%d bytes of the budget were not given back", used)
		}
	})
	return scan.Resources{Team: parallel.Team{Context: t.Context(), Threads: 3}, Memory: budget}
}

// Input returns one file, named f, of which every column is wanted.
func Input(t testing.TB, limit int64, content string, options file.Options) file.Input {
	resources := Resources(t, limit)
	spooler := file.NewSpooler(resources)
	t.Cleanup(spooler.Close)
	return file.Input{
		Resources: resources, Options: options, Spooler: spooler, Wanted: func(string) bool { return true },
		Files: []*file.File{{ReaderAt: strings.NewReader(content), Name: "f", Size: int64(len(content))}},
	}
}

// Output returns a target with three threads.
func Output(t testing.TB, target io.Writer, fields []vector.Field, options string) file.Output {
	return file.Output{Team: Resources(t, 0).Team, Target: target, Fields: fields, Options: Options(options)}
}

// Options reads "name=value name=value", where a value is a whole number or else text.
func Options(pairs string) file.Options {
	options := file.Options{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		options[name] = vector.StringValue(value)
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			options[name] = vector.WordValue(vector.BigInt.Type(), n)
		}
	}
	return options
}

// All returns a request for every column.
func All(fields []vector.Field) (request scan.Request) {
	for i := range fields {
		request.Columns = append(request.Columns, i)
	}
	return request
}

// Lines reads a scan to its end, closes it, and spells each row as Row does.
func Lines(rows scan.Scan) (lines []string, err error) {
	defer rows.Close()
	reader := rows.NewReader()
	defer reader.Close()
	for piece := range rows.Pieces() {
		if err := reader.Open(piece); err != nil {
			return nil, err
		}
		for {
			batch, err := reader.Next()
			if err != nil {
				return nil, err
			}
			if batch == nil {
				break
			}
			for row := range batch.Len {
				lines = append(lines, Row(batch, row))
			}
		}
	}
	return lines, nil
}

// Row spells a row with bars between its values, and with a null as ∅.
func Row(batch *vector.Batch, row int) string {
	cells := make([]string, len(batch.Columns))
	for i, column := range batch.Columns {
		if cells[i] = "∅"; !column.IsNull(row) {
			cells[i] = string(column.AppendText(nil, row))
		}
	}
	return strings.Join(cells, "|")
}

// Header spells names and types as "a bigint|b string".
func Header(fields []vector.Field) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = field.Name + " " + field.Type.String()
	}
	return strings.Join(parts, "|")
}

// Show reads an input and returns the header and the rows on a line each, or "error: " and the message.
func Show(read func(file.Input) (file.Table, error), input file.Input) string {
	table, err := read(input)
	if err != nil {
		return "error: " + err.Error()
	}
	defer table.Close()
	rows, err := table.Scan(input.Resources, All(table.Fields()), func(int) bool { return true })
	if err != nil {
		return "error: " + err.Error()
	}
	lines, err := Lines(rows)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(append([]string{Header(table.Fields())}, lines...), "\n")
}

// Check compares what Show gave. If want is an error, it is enough that got starts as want does and
// has, in order, the other parts that "..." separates.
func Check(t *testing.T, got, want string) {
	t.Helper()
	ok := got == want
	if strings.HasPrefix(want, "error: ") {
		rest := got
		for part := range strings.SplitSeq(want, "...") {
			if _, rest, ok = strings.Cut(rest, part); !ok {
				break
			}
		}
	}
	if !ok {
		t.Errorf("got\n%.2000s\nwant\n%.2000s", got, want)
	}
}
