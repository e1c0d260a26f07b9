// Package format reads files as tables and writes results as files.
//
// It finds the files that a path names, within what an Access allows, and hands them to the package
// of their format. A new format is one package and one entry in formats.
package format

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format/csv"
	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/jsonl"
	"github.com/winsql/winsql/internal/format/parquet"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Options is the named arguments of a read function or of COPY. Names are case-insensitive.
type Options = file.Options

// Writer encodes batches as they come. Close ends the output.
type Writer = file.Writer

type format struct {
	name       string
	extensions []string
	// recognize reports whether the first bytes of a file, decompressed, are of this format.
	// It may be nil.
	recognize func(start []byte) bool
	read      func(file.Input) (file.Table, error)
	write     func(file.Output) (Writer, error)
}

// formats stands in the order in which the formats are tried on a file without a known extension.
var formats = []format{
	{"parquet", []string{"parquet", "pq", "parq"}, parquet.Recognize, parquet.Read, parquet.NewWriter},
	{"jsonl", []string{"jsonl", "ndjson"}, jsonl.Recognize, jsonl.Read, jsonl.NewLinesWriter},
	{"json", []string{"json"}, nil, jsonl.Read, jsonl.NewArrayWriter},
	{"csv", []string{"csv"}, func([]byte) bool { return true }, csv.Read, csv.Commas.NewWriter},
	{"tsv", []string{"tsv", "tab"}, nil, csv.Read, csv.Tabs.NewWriter},
}

// Names returns the names of the formats.
func Names() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// Functions returns the names of the table functions that read a file.
func Functions() (names []string) {
	for _, f := range formats {
		for _, name := range slices.Compact(append([]string{f.name}, f.extensions...)) {
			names = append(names, "read_"+name, "read_"+name+"_auto")
		}
	}
	return names
}

// ForFunction returns the format that a table function such as read_csv reads.
func ForFunction(function string) (name string, ok bool) {
	name, ok = strings.CutPrefix(strings.TrimSuffix(strings.ToLower(function), "_auto"), "read_")
	_, err := named(name)
	return name, ok && err == nil
}

// ForPath returns the format that the extension of a path stands for, or "".
func ForPath(path string) string {
	path, _ = cutCompression(path)
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	for _, f := range formats {
		if slices.Contains(f.extensions, extension) {
			return f.name
		}
	}
	return ""
}

// TableName returns the name of a file without its folder and extensions, or "stdin" for "-". A
// pattern is named after the text before its first wildcard, or else after its folder.
func TableName(path string) string {
	if path == "-" {
		return "stdin"
	}
	path, _ = cutCompression(filepath.Clean(path))
	if at := strings.IndexAny(path, "*?"); at >= 0 {
		return filepath.Base(strings.TrimRight(path[:at], "-_. "))
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func named(name string) (format, error) {
	name = strings.ToLower(name)
	for _, f := range formats {
		if f.name == name || slices.Contains(f.extensions, name) {
			return f, nil
		}
	}
	return format{}, sqlerr.New(sqlerr.Name, "unknown file format %q", name).
		WithHint("the formats are %s", strings.Join(Names(), ", "))
}

// cutCompression splits an extension such as ".gz" off a path, and names its compression.
func cutCompression(path string) (rest, compression string) {
	extension := filepath.Ext(path)
	switch strings.ToLower(extension) {
	case ".gz", ".gzip":
		return strings.TrimSuffix(path, extension), "gzip"
	case ".zst", ".zstd":
		return strings.TrimSuffix(path, extension), "zstd"
	}
	return path, ""
}

// NewWriter returns a writer of rows in the named format. Errors of w come back wrapped.
func NewWriter(team parallel.Team, w io.Writer, name string, fields []vector.Field, options Options) (Writer, error) {
	f, err := named(name)
	if err != nil {
		return nil, err
	}
	writer, err := f.write(file.Output{Team: team, Target: w, Fields: fields, Options: options})
	if err != nil {
		return nil, err
	}
	return file.Gathering(writer), nil
}
