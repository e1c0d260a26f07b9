package csv

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
)

// quoting is when the writer of a file put quotes around a value.
type quoting uint8

const (
	needed   quoting = iota // to mark text, so "" and "NA" are not missing values
	habitual                // around some values that do not need them
	always                  // around everything, so "" is how it writes NULL
)

// layout is how the table stands in one file.
type layout struct {
	*settings
	syntax
	part        text.Part
	names       []string
	width       int   // fields in a row; those past the names are empty
	fields      []int // by the column of the table, or -1
	quoting     quoting
	skipsBlanks bool
	points      int // cells of the sample that prove a decimal point
	commas      int // and a decimal comma
}

func (l *layout) fieldOf(column int) int {
	if column >= len(l.fields) {
		return -1
	}
	return l.fields[column]
}

// delimiters are those that are guessed, in the order that breaks a tie.
const delimiters = "\t;,|"

// findLayout judges a file by its first rows and its last. It returns nil for a file without rows.
func (s *settings) findLayout(f *file.File) (*layout, error) {
	for size := int64(32 << 10); ; size = min(8*size, file.MaxRecordSize) {
		head, err := f.Start(size)
		if err != nil {
			return nil, err
		}
		data, final := text.View(head), size >= f.Size
		best := s.bestSample(data, final)
		switch enough := len(best.rows) > maxPreamble || len(best.rows) > 2 && size > 1<<20 || best.fault != nil; {
		case !enough && !final && size < file.MaxRecordSize:
			continue
		case len(best.rows) > 0:
			if fault := text.CheckUTF8(data[:best.rows[len(best.rows)-1].end]); fault != nil {
				return nil, fault.In(f, 0)
			}
			return s.newLayout(f, best)
		case best.fault != nil:
			return nil, best.fault.In(f, 0)
		case !final:
			return nil, text.TooLarge(0).In(f, 0)
		}
		return nil, nil
	}
}

// bestSample tries each syntax that the options leave open.
func (s *settings) bestSample(data string, final bool) (best *sample) {
	at := 0
	for line := 0; line < s.skip && at < len(data); line++ {
		_, at = cutLine(data, at)
	}
	candidates := strings.Split(delimiters, "")
	if line, next := cutLine(data, at); len(line) == len("sep=;") && strings.EqualFold(line[:4], "sep=") {
		candidates, at = []string{strings.Clone(line[4:])}, next // Excel's way to name the delimiter
	}
	if s.delim != "" {
		candidates = []string{s.delim}
	}
	bestScore, faulty := 0.0, (*sample)(nil)
	for _, delimiter := range candidates {
		if len(candidates) > 1 && !strings.Contains(data, delimiter) {
			continue
		}
		this := s.sampleWith(delimiter, data, at, final)
		if score := this.score(); score > bestScore || len(candidates) == 1 {
			best, bestScore = this, score
		} else if this.fault != nil && this.fault.PastLimit || this.isTableBelowLine() {
			faulty = this
		}
	}
	if best = cmp.Or(best, faulty); best == nil {
		return s.sampleWith("", data, at, final)
	}
	return best
}

// isTableBelowLine reports whether rows of several values stand below a row of one. They are then no
// single column, unless what splits them is a decimal comma.
func (s *sample) isTableBelowLine() bool {
	return len(s.rows) > 1 && s.width > 1 && !slices.ContainsFunc(s.rows[1:], func(r row) bool {
		_, typed := r.count()
		whole := ""
		for _, f := range r.fields {
			whole += s.delimiter + f.text
		}
		return len(r.fields) != s.width || typed == 0 || text.ShapeOf(whole[1:]) > text.Words
	})
}

func cutLine(data string, at int) (line string, next int) {
	n := strings.IndexAny(data[at:], "\r\n")
	if n < 0 {
		return data[at:], len(data)
	}
	return data[at : at+n], lineAfter(data, at+n)
}

func (s *settings) sampleWith(delimiter, data string, at int, final bool) *sample {
	by := syntax{delimiter, s.quoteMark, cmp.Or(s.escapeMark, s.quoteMark)}
	taken := takeSample(by, data, at, final)
	if s.escapeMark == 0 && taken.isBroken() && strings.Contains(data, `\"`) {
		by.escape = '\\' // as Spark writes
		if other := takeSample(by, data, at, final); !other.isBroken() {
			taken = other
		}
	}
	switch {
	case len(taken.rows) == 0:
	case s.skip < 0 && s.header != no && delimiter != "":
		taken.findTable()
	default: // in one column, a title and a blank line look just like a header and a NULL
		taken.hasHeader = taken.headerVotes(0) >= 0
	}
	if s.header != guess {
		taken.hasHeader = s.header == yes
	}
	return taken
}

func (s *sample) isBroken() bool {
	return s.fault != nil || slices.ContainsFunc(s.rows, func(r row) bool {
		return slices.ContainsFunc(r.fields, func(f field) bool { return f.stray })
	})
}

func (s *settings) newLayout(f *file.File, from *sample) (*layout, error) {
	top, rows := from.rows[from.first], from.rows[from.first:]
	l := &layout{settings: s, syntax: from.syntax, width: len(top.fields), part: text.Part{File: f, Start: int64(top.start), End: f.Size}}
	l.names = make([]string, l.width)
	if from.hasHeader {
		if rows, l.part.Start = rows[1:], int64(top.end); len(rows) > 0 && (s.units == yes || s.units == guess && isUnits(rows)) {
			if s.units == guess {
				return nil, (&text.Fault{
					Offset: rows[0].start, Message: "the row below the header seems to hold units, not values",
					Hint: "add units => true to leave it out, units => false to keep it, or skip => N if it is the header",
				}).In(f, 0)
			}
			rows, l.part.Start = rows[1:], int64(rows[0].end)
		}
		l.readHeader(top, rows)
	}
	l.skipsBlanks = l.width > 1 && s.blankRows == guess || s.blankRows == no
	l.study(from.rows[from.first:], rows)
	return l, l.cutFooter(rows, from.complete)
}

// readHeader takes the names. A delimiter at the end of the header, or of every row, makes no column.
func (l *layout) readHeader(header row, rows []row) {
	for i, f := range header.fields {
		name, _ := l.bareCell(l.value(f))
		l.names[i] = strings.Clone(norm.NFC.String(strings.Trim(cmp.Or(name, f.text), " \t\u00a0\ufeff")))
	}
	used := 1
	for _, r := range rows {
		for i := used; i < len(r.fields); i++ {
			if r.fields[i].text != "" {
				used = i + 1
			}
		}
	}
	for n := len(l.names); n > used && l.names[n-1] == ""; n-- {
		l.names = l.names[:n-1]
	}
	if len(rows) > 0 && len(rows[0].fields) >= len(l.names) && used <= len(l.names) &&
		!slices.ContainsFunc(rows, func(r row) bool { return len(r.fields) != len(rows[0].fields) }) {
		l.width = len(rows[0].fields)
	}
}

// study learns how the writer of the file quoted values and wrote numbers.
func (l *layout) study(all, data []row) {
	for i, r := range all {
		for _, f := range r.fields {
			header := i < len(all)-len(data)
			if f.quoted && !needsQuotes(f.text, delimiters) && !isGuarded(f.text) && !isTotal(f.text) && (!header || text.ShapeOf(f.text) == text.Words) {
				l.quoting = habitual
			}
		}
	}
	bare := false
	for _, r := range data {
		for _, f := range r.fields[:min(len(r.fields), len(l.names))] {
			bare = bare || !f.quoted
			if f.text != "" && f.text[0] <= '9' && strings.ContainsAny(f.text, ".,") && text.ShapeOf(f.text) == text.Number {
				switch mark := text.DecimalMark(f.text); {
				case mark == '.':
					l.points++
				case mark == ',' && strings.Contains(f.text, ","): // or it may be an address, such as 192.168.100.200
					l.commas++
				}
			}
		}
	}
	if l.quoting == habitual && !bare {
		l.quoting = always
	}
}

// isUnits reports whether the first of some rows is like ",,kg,EUR": no values, and a short word
// above numbers.
func isUnits(rows []row) bool {
	const longest = 12
	above, names := 0, 0
	for column, f := range rows[0].fields {
		shape, values, words := rows[0].shape(column), 0, false
		for i := 1; i < len(rows) && shape == text.Words; i++ {
			if below := rows[i].shape(column); below == text.Words {
				words = true
				break
			} else if below != text.Nothing {
				values++
			}
		}
		switch {
		case shape > text.Words || shape == text.Words && (len(f.text) > longest || strings.IndexAny(f.text, "#0123456789") == 0):
			return false
		case shape == text.Words && values > 1 && !words:
			above++
		case shape == text.Words:
			names++
		}
	}
	return len(rows[0].fields) > 1 && (above > 1 || above == 1 && names == 0) && above > names
}

var totalLabels = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"}

func isTotal(cell string) bool {
	const longest = len("grand total:")
	if len(cell) < 3 || len(cell) > longest || cell[0]|0x20 != 't' && cell[0]|0x20 != 's' && cell[0]|0x20 != 'g' {
		return false
	}
	cell = strings.TrimSuffix(cell, ":")
	return slices.ContainsFunc(totalLabels, func(label string) bool { return len(cell) == len(label) && strings.EqualFold(cell, label) })
}

// tailSize is how much of the end of a file is searched for its footer.
const tailSize = 64 << 10

// cutFooter leaves out the last lines as the option says. Without the option, it refuses a last row
// that adds up the others, since every sum would count it too.
func (l *layout) cutFooter(rows []row, complete bool) error {
	f := l.part.File
	start := max(l.part.Start, f.Size-tailSize)
	tail, err := f.Read(start, f.Size-start, nil)
	if err != nil || l.footer == 0 {
		return err
	}
	data, at := text.View(tail), len(tail)
	for range max(1, l.footer) {
		at = strings.LastIndexAny(strings.TrimRight(data[:at], " \t\r\n"+l.delimiter), "\r\n") + 1
		if at == 0 {
			break
		}
	}
	switch {
	case l.footer > 0 && at == 0 && start > l.part.Start:
		return f.PastLimit(0, "the footer is longer than the limit of %d bytes", tailSize)
	case l.footer > 0:
		l.part.End = start + int64(at)
	case at > 0 && l.addsUp(data[at:], rows, complete):
		return (&text.Fault{
			Offset: at, Message: "the last row is a total of the rows above it",
			Hint: "add footer => 1 to leave it out, or footer => 0 to keep it, as in read_csv('file', footer => 1)",
		}).In(f, start)
	}
	return nil
}

// addsUp reports whether a line has a label such as Total and the sum of some column. If rows is
// only the start of the file, a number that is no less than their sum will do.
func (l *layout) addsUp(line string, rows []row, complete bool) bool {
	scan := scanner{syntax: l.syntax, data: line, final: true}
	if scan.record() != nil {
		return false
	}
	label := slices.IndexFunc(scan.fields, func(f field) bool { return f.text != "" })
	if label < 0 || !isTotal(scan.fields[label].text) || scan.fields[label].quoted && l.quoting == needed {
		return false
	}
	if complete && len(rows) > 0 {
		rows = rows[:len(rows)-1]
	}
	mark := numerals([]*layout{l}).Mark
	for column, f := range scan.fields {
		if text.ShapeOf(f.text) != text.Number {
			continue
		}
		sum, total := 0.0, text.NumberIn(f.text, mark)
		for i := range rows {
			if rows[i].shape(column) == text.Number {
				sum += text.NumberIn(rows[i].fields[column].text, mark)
			}
		}
		if len(rows) > 1 && sum != 0 && (math.Abs(total-sum) <= math.Abs(sum)/1000 || !complete && total/sum > 1) {
			return true
		}
	}
	return false
}
