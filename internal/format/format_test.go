package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/formattest"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder returns a folder with the given files, and access that is confined to it.
func folder(t *testing.T, files map[string]string) (string, *Access) {
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	access, err := Confined(dir)
	must(t, err)
	t.Cleanup(func() { must(t, access.Close()) })
	return dir, access
}

func show(t *testing.T, access *Access, path string, bounds ...scan.Bound) string {
	resources := formattest.Resources(t, 1<<30)
	source, err := Open(resources, access, path, "", nil, nil)
	if err != nil {
		return "error: " + err.Error()
	}
	defer source.Close()
	request := formattest.All(source.Fields())
	request.Bounds = bounds
	rows, err := source.Scan(resources, request)
	if err != nil {
		return "error: " + err.Error()
	}
	lines, err := formattest.Lines(rows)
	must(t, err)
	return strings.Join(append([]string{formattest.Header(source.Fields())}, lines...), "\n")
}

func TestPaths(t *testing.T) {
	files := map[string]string{
		"a1.csv": "x,y\n1,a\n", "a2.CSV": "Y;x;z\nb;2.5;true\n", "a3.csv": "", "b [1].csv": "x\n3\n", "noext": `{"x":4}`,
		"out/_SUCCESS": "", "out/README": "hello", "out/_temporary/t.csv": "x\n0\n", "out/year=2024/.p.csv.crc": "\x00",
		"out/year=2024/city=New%20York/p.csv":                 "x\n1\n",
		"out/year=2025/city=__HIVE_DEFAULT_PARTITION__/p.csv": "x\n2\n3\n",
		"mixed/a.csv": "x\n1\n", "mixed/b.json": "{}",
	}
	many := "x bigint"
	for i := range 2 * maxHandles {
		files[fmt.Sprintf("many/%03d.jsonl", i)], many = fmt.Sprintf(`{"x":%d}`, i), many+fmt.Sprint("\n", i)
	}
	dir, access := folder(t, files)
	const partitioned = "x bigint|year bigint|city string\n1|2024|New York\n2|2025|∅\n3|2025|∅"
	for path, want := range map[string]string{
		"a?.*": "x double|y string|z boolean\n1.0|a|∅\n2.5|b|true", "b [1].csv": "x bigint\n3", "noext": "x bigint\n4",
		"out": partitioned, "out/": partitioned, "out/**/*.csv": partitioned, "out/*/*/p.csv": partitioned, "many": many,
		filepath.Join(dir, "a1.csv"): "x bigint|y string\n1|a",
		"mixed":                      "error: mixed holds both csv and json files",
		"*.parquet":                  "error: no files found in *.parquet",
		"a1.cvs":                     `error: cannot read a1.cvs: ...did you mean "a1.csv"`,
	} {
		formattest.Check(t, show(t, access, path), want)
	}
	year := vector.WordValue(vector.BigInt.Type(), 2024)
	formattest.Check(t, show(t, access, "out", scan.Bound{Column: 1, Low: year, High: year}), "x bigint|year bigint|city string\n1|2024|New York")
}

func TestAccess(t *testing.T) {
	outside, _ := folder(t, map[string]string{"secret.csv": "x\n1\n"})
	dir, access := folder(t, nil)
	secret := filepath.Join(outside, "secret.csv")
	paths := []string{secret, filepath.Join("..", filepath.Base(outside), "secret.csv"), filepath.Join(outside, "*.csv")}
	if os.Symlink(outside, filepath.Join(dir, "link")) == nil && os.Symlink(secret, filepath.Join(dir, "link.csv")) == nil {
		paths = append(paths, "link/secret.csv", "link/*.csv", "link.csv", "*.csv")
	}
	for _, path := range paths {
		formattest.Check(t, show(t, access, path), "error: cannot ")
		if path != "*.csv" && WriteFile(formattest.Resources(t, 0).Team, access, path, "csv", nil, nil, func(func(*vector.Batch) error) error { return nil }) == nil {
			t.Errorf("%s was written", path)
		}
	}
	formattest.Check(t, show(t, nil, secret), "error: cannot use ...?files=DIR")
	formattest.Check(t, show(t, access, "-"), "error: cannot read -")
	formattest.Check(t, show(t, Unrestricted(nil), secret), "x bigint\n1")
}

func TestStandardInputIsReadOnce(t *testing.T) {
	for _, rows := range []int{1, 50_000} {
		row := strings.Repeat("x", 100)
		access := Unrestricted(strings.NewReader("a\n" + strings.Repeat(row+"\n", rows)))
		for _, path := range []string{"-", "/dev/stdin"} {
			formattest.Check(t, show(t, access, path), "a string"+strings.Repeat("\n"+row, rows))
		}
		must(t, access.Close())
	}
}

func copyFile(t *testing.T, access *Access, from, to string, failure error) error {
	resources := formattest.Resources(t, 1<<30)
	source, err := Open(resources, access, from, "", nil, nil)
	must(t, err)
	defer source.Close()
	rows, err := source.Scan(resources, formattest.All(source.Fields()))
	must(t, err)
	reader := rows.NewReader()
	defer reader.Close()
	must(t, reader.Open(0))
	batch, err := reader.Next()
	must(t, err)
	return WriteFile(resources.Team, access, to, "", source.Fields(), nil, func(write func(*vector.Batch) error) error {
		return errors.Join(write(batch), failure)
	})
}

func TestEveryFormatReadsBack(t *testing.T) {
	_, access := folder(t, map[string]string{"in.jsonl": strings.Repeat(`{"n":1,"f":1e-7,"s":"=1,\"\n","d":"2025-03-19","t":"2025-03-19 09:30:00.25","b":true}
		{} {"f":"NaN","s":""} {"n":-9223372036854775808} {}`, 500)})
	want := show(t, access, "in.jsonl")
	for _, name := range Names() {
		for _, compression := range []string{"", ".gz", ".zst"} {
			must(t, copyFile(t, access, "in.jsonl", "out."+name+compression, nil))
			formattest.Check(t, show(t, access, "out."+name+compression), want)
		}
	}
}

func TestParquetFilesOfDifferentColumns(t *testing.T) {
	_, access := folder(t, map[string]string{"a.csv": "x,y\n1,a\n", "b.csv": "z,X\ntrue,2.5\n", "c.csv": "x\nword\n"})
	for _, name := range []string{"a", "b", "c"} {
		must(t, copyFile(t, access, name+".csv", name+".parquet", nil))
	}
	formattest.Check(t, show(t, access, "[ab].parquet"), "x double|y string|z boolean\n1.0|a|∅\n2.5|∅|true")
	formattest.Check(t, show(t, access, "*.parquet"), `error: c.parquet: column "x" is string, but double in the files before it`)
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	dir, access := folder(t, map[string]string{"f.csv": "a;b\n1;2\n"})
	path := filepath.Join(dir, "f.csv")
	must(t, os.Chmod(path, 0o640))
	for failure, want := range []string{"a;b\n1;2\n", "a,b\n1,2\n"} {
		cause := []error{syscall.ENOSPC, nil}[failure]
		if err := copyFile(t, access, "f.csv", "f.csv", cause); !errors.Is(err, cause) {
			t.Errorf("got the error %v; want %v", err, cause)
		}
		content, err := os.ReadFile(path)
		must(t, err)
		formattest.Check(t, string(content), want)
		entries, err := os.ReadDir(dir)
		must(t, err)
		info, err := os.Stat(path)
		must(t, err)
		if len(entries) != 1 || info.Mode().Perm() != 0o640 && runtime.GOOS != "windows" {
			t.Errorf("the folder has %v, and the file has the mode %v", entries, info.Mode())
		}
	}
}

// fullDisk takes some bytes and then fails.
type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestEveryFailedWriteIsReported(t *testing.T) {
	column := vector.Constant(vector.StringValue("text"), 3)
	write := func(name string, w io.Writer) error {
		writer, err := NewWriter(formattest.Resources(t, 0).Team, w, name, []vector.Field{{Name: "a", Type: column.Type}}, nil)
		if err == nil {
			err = writer.Write(&vector.Batch{Columns: []*vector.Vector{column}, Len: column.Len()})
		}
		if err == nil {
			err = writer.Close()
		}
		return err
	}
	for _, name := range Names() {
		var whole bytes.Buffer
		must(t, write(name, &whole))
		for room := range whole.Len() {
			if err := write(name, &fullDisk{room}); !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("%s with room for %d bytes: %v", name, room, err)
			}
		}
	}
}

func TestBadCompressedInput(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	const frameSize = 1 << 20
	frame := string(encoder.EncodeAll(bytes.Repeat([]byte("1\n"), frameSize/2), nil))
	_, access := folder(t, map[string]string{"cut.csv.zst": frame[:len(frame)-5], "bomb.csv.zst": strings.Repeat(frame, file.FreeExpansion/frameSize+1)})
	formattest.Check(t, show(t, access, "cut.csv.zst"), "error: cannot decompress cut.csv.zst")
	formattest.Check(t, show(t, access, "bomb.csv.zst"), "error: bomb.csv.zst: the file expands more than 1000 times")
}

func TestCancel(t *testing.T) {
	_, access := folder(t, map[string]string{"f.csv": "a\n1\n"})
	resources := formattest.Resources(t, 1<<30)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	resources.Context = ctx
	_, err := Open(resources, access, "f.csv", "", nil, func(string) bool { cancel(); return true })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
	silent, writer := io.Pipe()
	defer writer.Close()
	resources.Context, cancel = context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Open(resources, Unrestricted(silent), "-", "", nil, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a silent pipe gave the error %v", err)
	}
}

func TestNames(t *testing.T) {
	for path, want := range map[string]string{"d/prices.csv.gz": "prices", "-": "stdin", "out/": "out", "logs/*.json": "logs", "d/sales_*.csv": "sales"} {
		formattest.Check(t, TableName(path), want)
	}
	for function, want := range map[string]bool{"read_csv": true, "READ_JSON_AUTO": true, "read_ndjson": true, "csv": false, "read_xml": false} {
		if _, ok := ForFunction(function); ok != want {
			t.Errorf("ForFunction(%q) gives %v", function, ok)
		}
	}
}
