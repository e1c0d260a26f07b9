package parquet

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/formattest"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

const common = "flag boolean|tiny tinyint|small smallint|int int|big bigint|double double|short decimal(5,2)|long decimal(18,3)|" +
	"wide decimal(30,4)|text string|bytes binary|day date|moment timestamp|list array<bigint>|struct struct<z:bigint,a:array<string>>|" +
	"deep array<array<struct<v:bigint>>>|map array<struct<key:string,value:bigint>>\n" +
	"true|-128|-32768|-2147483648|9223372036854775807|0.1|-1.25|-123456789012.345|-12345678901234567890.1234|Café|ab|2025-03-19|" +
	"2025-03-19 09:30:00.123456|[1, null, 3]|{1, [x]}|[[{1}, null], [], null]|[{k, 1}, {l, null}]\n" +
	"∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅|∅\n" +
	"false|127|5|7|-1|-Infinity|999.99|0.000|0.0001|||1900-01-01|1969-12-31 23:59:59.5|[]|{null, null}|[[{null}]]|[]"

func samples() map[string]string {
	pages := "n bigint|key string|list array<bigint>"
	for i := range 1000 {
		key := fmt.Sprintf("k%03d", i%300)
		if i%7 == 0 {
			key = "∅"
		}
		pages += fmt.Sprintf("\n%d|%s|[%s]", i, key, strings.TrimSuffix(strings.Repeat(fmt.Sprint(i, ", "), i%4), ", "))
	}
	return map[string]string{
		"pyarrow": common, "pyarrow_gzip": common, "pyarrow_v2": common, "pyarrow_delta": common,
		"duckdb": common, "duckdb_v2": common, "spark": common, "spark_legacy": common,
		"pyarrow_pages": pages,
		"pyarrow_other": "millis timestamp|nanos timestamp|u8 smallint|u32 bigint|u64 decimal(20,0)|float double|time string|id string|nothing void\n" +
			"1970-01-01 00:00:01.5|1970-01-01 00:00:00.000001|255|4294967295|18446744073709551615|1.5|09:30:00.25|0abc0000-0000-0000-0000-000000000000|∅\n" +
			"1969-12-31 23:59:59.999|1969-12-31 23:59:59.999999|0|0|0|∅|∅|∅|∅",
		"spark_two_levels": "a array<int>|b array<struct<v:int>>\n[1, 2]|[{1}]",
		"spark_intervals":  "m interval year to month|d array<interval minute>\nINTERVAL '1-2' YEAR TO MONTH|[INTERVAL '90' MINUTE]",
	}
}

func sample(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	must(t, err)
	return string(content)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func show(t testing.TB, content string) string {
	return formattest.Show(Read, formattest.Input(t, 64<<20, content, nil))
}

func startScan(t *testing.T, content string, bounds ...scan.Bound) ([]vector.Field, file.Scan) {
	input := formattest.Input(t, 64<<20, content, nil)
	table, err := Read(input)
	must(t, err)
	t.Cleanup(table.Close)
	request := formattest.All(table.Fields())
	request.Bounds = bounds
	rows, err := table.Scan(input.Resources, request, func(int) bool { return true })
	must(t, err)
	return table.Fields(), rows
}

// rewrite returns winsql's copy of a file.
func rewrite(t *testing.T, content, options string) string {
	fields, rows := startScan(t, content)
	var out strings.Builder
	w, err := NewWriter(formattest.Output(t, &out, fields, options))
	must(t, err)
	reader := rows.NewReader()
	defer reader.Close()
	for piece := range rows.Pieces() {
		must(t, reader.Open(piece))
		for batch, err := reader.Next(); batch != nil || err != nil; batch, err = reader.Next() {
			must(t, err)
			must(t, w.Write(batch))
		}
	}
	must(t, w.Close())
	return out.String()
}

func TestSamples(t *testing.T) {
	for name, want := range samples() {
		t.Run(name, func(t *testing.T) {
			formattest.Check(t, show(t, sample(t, name)), want)
			for _, options := range []string{"", "compression=zstd row_group_size=2", "compression=none"} {
				formattest.Check(t, show(t, rewrite(t, sample(t, name), options)), strings.Replace(want, "void", "int", 1))
			}
		})
	}
}

func TestOthersReadOurs(t *testing.T) {
	python := os.Getenv("WINSQL_PYTHON")
	if python == "" {
		t.Skip("set WINSQL_PYTHON to a Python that has duckdb, pyarrow and pyspark")
	}
	path := filepath.Join(t.TempDir(), "copy.parquet")
	must(t, os.WriteFile(path, []byte(rewrite(t, sample(t, "pyarrow"), "row_group_size=2")), 0o600))
	if output, err := exec.CommandContext(t.Context(), python, "testdata/make.py", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestManyPagesAndNoRows(t *testing.T) {
	for _, rows := range []int{0, 150_000} {
		fields := []vector.Field{{Name: "few", Type: vector.String.Type()}, {Name: "unique", Type: vector.String.Type()}, {Name: "odd", Type: vector.Boolean.Type()}}
		batch := vector.NewBatch(fields[0].Type, fields[1].Type, fields[2].Type)
		want := []string{formattest.Header(fields)}
		for row := range rows {
			batch.Columns[0].AppendValue(vector.Value{Text: fmt.Sprint("k", row%50), Null: row%9 == 0})
			batch.Columns[1].AppendValue(vector.StringValue(fmt.Sprint("unique", row)))
			batch.Columns[2].AppendValue(vector.Value{Word: int64(row % 2), Null: row%5 == 0})
			batch.Len, want = row+1, append(want, formattest.Row(batch, row))
		}
		var out strings.Builder
		w, err := NewWriter(formattest.Output(t, &out, fields, ""))
		must(t, err)
		must(t, w.Write(batch))
		must(t, w.Close())
		formattest.Check(t, show(t, out.String()), strings.Join(want, "\n"))
	}
}

func TestGrowingDictionaryIsWrittenOnce(t *testing.T) {
	text := vector.String.Type()
	var out strings.Builder
	w, err := NewWriter(formattest.Output(t, &out, []vector.Field{{Name: "s", Type: text}}, "compression=none"))
	must(t, err)
	var dict vector.Dictionary
	want := []string{"s string"}
	for i := range 5 {
		texts, codes := []string{"first", "recurring", fmt.Sprint("new", i), "z"}, make([]int64, 4)
		dict.Intern(texts, codes)
		must(t, w.Write(&vector.Batch{Columns: []*vector.Vector{vector.FromCodes(text, &dict, codes)}, Len: len(codes)}))
		want = append(want, texts...)
	}
	must(t, w.Close())
	formattest.Check(t, show(t, out.String()), strings.Join(want, "\n"))
	if count := strings.Count(out.String(), "recurring"); count != 1 {
		t.Errorf("the file holds a text %d times, want once", count)
	}
}

func TestStatisticsSkipRowGroups(t *testing.T) {
	open := vector.Value{Null: true}
	number := func(n int64) vector.Value { return vector.WordValue(vector.BigInt.Type(), n) }
	for _, e := range []struct {
		sample string
		bound  scan.Bound
		groups int
	}{
		{"pyarrow_pages", scan.Bound{Low: number(399), High: number(400)}, 2},
		{"pyarrow_pages", scan.Bound{Low: number(800), High: open}, 1},
		{"pyarrow_pages", scan.Bound{Low: open, High: number(-1)}, 0},
		{"pyarrow_pages", scan.Bound{Column: 1, Low: vector.StringValue("k3"), High: open}, 0},
		{"pyarrow", scan.Bound{Column: 5, Low: vector.FloatValue(1), High: vector.FloatValue(2)}, 0},
		{"pyarrow", scan.Bound{Column: 5, Low: vector.FloatValue(1), High: open}, 1}, // a NaN could be there
		{"pyarrow", scan.Bound{Column: 8, Low: vector.DecimalValue(vector.DecimalOf(30, 4), vector.WideOf(2)), High: open}, 0},
		{"pyarrow", scan.Bound{Column: 8, Low: open, High: vector.DecimalValue(vector.DecimalOf(30, 4), vector.WideOf(-2))}, 1},
	} {
		theirs := sample(t, e.sample)
		for _, content := range []string{theirs, rewrite(t, theirs, "row_group_size=400")} {
			if _, rows := startScan(t, content, e.bound); rows.Pieces() != e.groups {
				t.Errorf("%s, %v: %d row groups are read; want %d", e.sample, e.bound, rows.Pieces(), e.groups)
			}
		}
	}
}

func TestDamageIsAFileError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"pyarrow", "pyarrow_v2", "pyarrow_delta", "duckdb_v2", "spark_legacy"} {
		whole := sample(t, name)
		for range 300 {
			damaged := []byte(whole)
			at := random.IntN(len(damaged))
			damaged[at] = byte(random.IntN(256))
			if got := show(t, string(damaged)); strings.HasPrefix(got, "error: ") && !strings.HasPrefix(got, "error: f: ") && !strings.Contains(got, "memory limit") {
				t.Fatalf("%s with byte %d set to %d: %s", name, at, damaged[at], got)
			}
		}
		formattest.Check(t, show(t, whole[:len(whole)/2]), "error: f: ...cut short")
	}
	ours := []byte(rewrite(t, sample(t, "pyarrow_pages"), "compression=none"))
	ours[100]++
	formattest.Check(t, show(t, string(ours)), "error: f: ...checksum")
}
