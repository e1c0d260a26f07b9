package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Column is the heading of a column.
type Column struct {
	Name    string
	Type    string // shown below the name, if any column has one
	Numeric bool   // aligned right, and never shortened
}

// Cell is one value.
type Cell struct {
	Text string
	Null bool
}

// Options says how to draw a table. With the zero value nothing is cut.
type Options struct {
	Width   int  // when set, long text is shortened and middle columns are left out to fit
	MaxRows int  // when set, a longer result shows its head and tail, and a count follows the table
	Color   bool // use the styles of a terminal
}

// Table draws rows as they come, in bounded memory. It holds back a block of rows to measure the
// columns; if a later block has a wider value, the column widens from there on.
type Table struct {
	out      *bufio.Writer
	options  Options
	markdown bool
	columns  []Column
	heading  [][]cell
	held     [][]cell
	bytes    int // of held
	rows     int64

	widths []int // by column
	shown  []int // the columns that are drawn, with gap for those left out; nil before the heading is
}

// cell is escaped text, ready to draw.
type cell struct {
	text  string
	width int
	style Style
}

// The size of a block.
const (
	blockRows  = 10_000
	blockBytes = 8 << 20
)

// NewTable starts a table in a box. Close ends it.
func NewTable(w io.Writer, columns []Column, options Options) *Table {
	return (&Table{options: options}).start(w, columns)
}

func (t *Table) start(w io.Writer, columns []Column) *Table {
	t.out, t.columns, t.widths = bufio.NewWriterSize(w, 64<<10), columns, make([]int, len(columns))
	var names, types []cell
	for _, column := range columns {
		names, types = append(names, t.cell(column.Name, Bold)), append(types, t.cell(column.Type, Faint))
	}
	t.heading = [][]cell{names}
	if !t.markdown && slices.ContainsFunc(columns, func(c Column) bool { return c.Type != "" }) {
		t.heading = append(t.heading, types)
	}
	return t
}

func (t *Table) cell(text string, style Style) cell {
	if text = Escape(text); t.markdown {
		text = escapeMarkdown(text)
	}
	return cell{text, widthOf(text), style}
}

// Write adds n rows. It asks only for the values that may be shown.
func (t *Table) Write(n int, value func(row, column int) Cell) error {
	limit := t.options.MaxRows
	head := (limit + 1) / 2
	for row := 0; row < n; row++ {
		if limit > 0 && len(t.held) >= head {
			if row = max(row, n-(limit-head)); row == n {
				break
			}
		}
		t.hold(row, value)
		if limit > 0 && len(t.held) > limit {
			t.held = slices.Delete(t.held, head, head+1)
		}
		if limit == 0 && (len(t.held) >= blockRows || t.bytes >= blockBytes) {
			if err := t.drawHeld(); err != nil {
				return err
			}
		}
	}
	t.rows += int64(n)
	return nil
}

func (t *Table) hold(row int, value func(row, column int) Cell) {
	cells := make([]cell, len(t.columns))
	for column := range cells {
		switch v := value(row, column); {
		case v.Null:
			cells[column] = t.cell("NULL", Faint)
		case v.Text == "NULL":
			cells[column] = t.cell("'NULL'", Plain)
		default:
			cells[column] = t.cell(v.Text, Plain)
		}
		t.bytes += len(cells[column].text) + 32
	}
	t.held = append(t.held, cells)
}

// Close draws the rest of the table.
func (t *Table) Close() error {
	limit := t.options.MaxRows
	cut := limit > 0 && t.rows > int64(limit)
	if cut {
		t.held = slices.Insert(t.held, (limit+1)/2, slices.Repeat([]cell{{"⋮", 1, Faint}}, len(t.columns)))
	}
	if err := t.drawHeld(); err != nil {
		return err
	}
	if !t.markdown {
		t.drawRule("└", "┴", "┘")
	}
	var counts []string
	if cut {
		counts = append(counts, fmt.Sprintf("%s (%d shown)", Count(t.rows, "row"), limit))
	} else if limit > 0 {
		counts = append(counts, Count(t.rows, "row"))
	}
	if slices.Contains(t.shown, gap) {
		counts = append(counts, fmt.Sprintf("%s (%d shown)", Count(int64(len(t.columns)), "column"), len(t.shown)-1))
	}
	if counts != nil {
		t.put(Faint.Paint(strings.Join(counts, ", "), t.options.Color), "\n")
	}
	return t.out.Flush()
}

func (t *Table) drawHeld() error {
	first := t.shown == nil
	if first || t.options.Width == 0 {
		t.layOut()
	}
	if first {
		t.drawHeading()
	}
	for _, row := range t.held {
		t.drawRow(row)
	}
	t.held, t.bytes = t.held[:0], 0
	return t.out.Flush()
}

func (t *Table) drawHeading() {
	if t.markdown {
		t.drawMarkdownHeading()
		return
	}
	t.drawRule("┌", "┬", "┐")
	for _, row := range t.heading {
		t.drawRow(row)
	}
	t.drawRule("├", "┼", "┤")
}

func (t *Table) drawRule(left, joint, right string) {
	lines := make([]string, len(t.shown))
	for i, column := range t.shown {
		lines[i] = strings.Repeat("─", t.widthAt(column)+2)
	}
	t.put(Faint.Paint(left+strings.Join(lines, joint)+right, t.options.Color), "\n")
}

func (t *Table) drawRow(row []cell) {
	bar := "|"
	if !t.markdown {
		bar = Faint.Paint("│", t.options.Color)
	}
	for _, column := range t.shown {
		c, width := cell{ellipsis, 1, Faint}, t.widthAt(column)
		if column != gap {
			c = row[column]
		}
		numeric := column != gap && t.columns[column].Numeric
		if c.width > width && (!numeric || c.style != Plain) {
			c.text = truncate(c.text, width)
			c.width = widthOf(c.text)
		}
		text, padding := c.style.Paint(c.text, t.options.Color), strings.Repeat(" ", max(0, width-c.width))
		if numeric {
			t.put(bar, " ", padding, text, " ")
		} else {
			t.put(bar, " ", text, padding, " ")
		}
	}
	t.put(bar, "\n")
}

func (t *Table) put(texts ...string) {
	for _, text := range texts {
		_, _ = t.out.WriteString(text) // the error stays, and Flush returns it
	}
}
