package sqllogictest

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// result is the printed values of a query, row after row.
type result struct {
	width  int
	values []string
}

var hashLine = regexp.MustCompile(`^\d+ values hashing to [0-9a-f]{32}$`)

// shownLines is how many differing lines a failure shows.
const shownLines = 10

func (r *result) sort(mode string) {
	switch mode {
	case "rowsort":
		r.values = slices.Concat(slices.SortedFunc(slices.Chunk(r.values, r.width), slices.Compare)...)
	case "valuesort":
		slices.Sort(r.values)
	}
}

func (r *result) hash() string {
	sum := md5.New()
	for _, value := range r.values {
		_, _ = io.WriteString(sum, value+"\n") // a hash never fails
	}
	return fmt.Sprintf("%d values hashing to %x", len(r.values), sum.Sum(nil))
}

// lines lays the values out with perLine of them on a line.
func (r *result) lines(perLine int) (lines []string) {
	for row := range slices.Chunk(r.values, perLine) {
		lines = append(lines, strings.Split(strings.Join(row, "\t"), "\n")...)
	}
	return lines
}

// compare checks the result against an answer in any of its three forms.
func (r *result) compare(answer []string) error {
	var got []string
	switch {
	case len(answer) == 1 && hashLine.MatchString(answer[0]):
		got = []string{r.hash()}
	case len(answer) > 0 && !strings.Contains(answer[0], "\t"):
		got = r.lines(1)
	default:
		got = r.lines(r.width)
	}
	if slices.Equal(got, answer) {
		return nil
	}
	return errors.New(difference(answer, got))
}

func difference(want, got []string) string {
	var text strings.Builder
	text.WriteString("wrong result (- expected, + got)")
	if len(want) != len(got) {
		fmt.Fprintf(&text, ": expected %d lines, got %d", len(want), len(got))
	}
	shown := 0
	for i := range max(len(want), len(got)) {
		if i < len(want) && i < len(got) && want[i] == got[i] {
			continue
		}
		if shown++; shown > shownLines {
			text.WriteString("\n...")
			break
		}
		if i < len(want) {
			fmt.Fprintf(&text, "\n%3d - %s", i+1, want[i])
		}
		if i < len(got) {
			fmt.Fprintf(&text, "\n%3d + %s", i+1, got[i])
		}
	}
	return text.String()
}
