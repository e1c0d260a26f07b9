package csv

import (
	stdcsv "encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/winsql/winsql/internal/format/formattest"
	"github.com/winsql/winsql/internal/format/text"
)

func addSeeds(f *testing.F) {
	pieces := []string{",", ",", ",", "\n", "\n", "\r\n", "\r", `"`, `""`, `"a,b"`, "\"x\ny\"", " ", "\t", ";", "a", "bc", "1", "2.5",
		"1,5", "NA", "'", "=", "é", "\\", "3/4/2025", "2025-03-19", "Total", "007", "\xe9", "abcdefghijklmnopqrstuvwxyz"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var seed strings.Builder
		width := 1 + random.IntN(3)
		for range random.IntN(12) {
			for column := range width {
				for random.IntN(3) > 0 {
					if piece := pieces[random.IntN(len(pieces))]; random.IntN(12) == 0 || utf8.ValidString(piece) && !strings.ContainsAny(piece, ",\r\n\"") {
						seed.WriteString(piece)
					}
				}
				seed.WriteString([]string{",", "\n"}[(column+1)/width])
			}
		}
		f.Add(seed.String(), uint8(random.IntN(64)))
	}
}

// FuzzRead checks that any bytes give rows or a file error, and the same ones however they are cut
// into chunks, and so whichever way of splitting reads them.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, content string, chunkSize uint8) {
		whole := show(t, content, nil, text.ChunkSize, plenty)
		if strings.HasPrefix(whole, "error: ") && !strings.HasPrefix(whole, "error: f") {
			t.Fatal(whole)
		}
		if cut := show(t, content, nil, 1+int64(chunkSize), int64(chunkSize%2)*plenty); cut != whole {
			t.Fatalf("whole:\n%q\nin chunks:\n%q", whole, cut)
		}
	})
}

// FuzzSplit checks that what encoding/csv accepts has the same fields here, but for the spaces around
// them. A lone carriage return is left out, since only winsql takes it as a line break.
func FuzzSplit(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, content string, _ uint8) {
		want, err := stdcsv.NewReader(strings.NewReader(content)).ReadAll()
		if err != nil || len(want) == 0 || len(want[0]) < 2 || strings.Contains(strings.ReplaceAll(content, "\r\n", ""), "\r") {
			return
		}
		width := len(want[0])
		l := &layout{settings: &settings{raw: true}, syntax: syntax{",", '"', '"'}, width: width, names: make([]string, width)}
		window := text.Window{Text: content, Stop: len(content), Final: true}
		var s splitter
		fields := make([]int, width)
		for i := range fields {
			fields[i] = i
		}
		cells, grid := make([]text.Cells, width), make([]text.Cells, width)
		if rows, _, err := s.splitRecords(l, window, fields, cells); err != nil || rows != len(want) {
			t.Fatalf("%d rows and the error %v; want %d rows", rows, err, len(want))
		}
		_, _, isGrid := s.splitGrid(l, window, fields, grid)
		for column, got := range cells {
			for row, cell := range got.Texts {
				formattest.Check(t, trim(strings.ReplaceAll(cell, "\r\n", "\n")), trim(want[row][column]))
			}
			if isGrid && (!slices.Equal(got.Texts, grid[column].Texts) || !slices.Equal(got.Marks, grid[column].Marks)) {
				t.Fatalf("the grid has %v; want %v", grid[column], got)
			}
		}
	})
}
