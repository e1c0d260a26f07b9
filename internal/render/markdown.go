package render

import (
	"io"
	"strings"
)

// NewMarkdown starts a table in GitHub's Markdown, which is never cut. Close ends it.
func NewMarkdown(w io.Writer, columns []Column) *Table {
	return (&Table{markdown: true}).start(w, columns)
}

func (t *Table) drawMarkdownHeading() {
	t.drawRow(t.heading[0])
	for i, column := range t.columns {
		end := "-"
		if column.Numeric {
			end = ":"
		}
		t.put("|", strings.Repeat("-", t.widths[i]+1), end)
	}
	t.put("|\n")
}

// markup is the characters that mean something inside a cell.
const markup = "\\`*_[]<>|&~$"

func escapeMarkdown(text string) string {
	if !strings.ContainsAny(text, markup) {
		return text
	}
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	var escaped strings.Builder
	for i, c := range []byte(text) {
		// An underscore inside a word, as in most column names, starts no emphasis.
		if strings.IndexByte(markup, c) >= 0 && (c != '_' || !inWord(i-1) || !inWord(i+1)) {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(c)
	}
	return escaped.String()
}
