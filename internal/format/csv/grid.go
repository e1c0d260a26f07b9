package csv

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format/text"
)

// splitGrid is the fast way to split a window, for the usual case that it has no quotes and that
// each line is a row. It lists the place of every delimiter and line feed with no branch for each
// byte; the list is then a grid, from which the wanted columns are picked. It reports false, having
// added nothing, if the window is of another kind.
func (s *splitter) splitGrid(l *layout, window text.Window, fields []int, cells []text.Cells) (rows, used int, ok bool) {
	last := strings.IndexByte(window.Text[window.Stop-1:], '\n')
	if last < 0 || len(l.delimiter) > 1 || len(l.names) != l.width {
		return 0, 0, false
	}
	data := window.Text[:window.Stop+last]
	if strings.IndexByte(data, l.quote) >= 0 {
		return 0, 0, false
	}
	rows, returns := strings.Count(data, "\n"), strings.Count(data, "\r")
	if returns != 0 && returns != rows {
		return 0, 0, false
	}
	s.starts = fieldStarts(s.starts, text.Bytes(data), l.firstByte())
	starts, width, lineEnd := s.starts, l.width, "\n"
	if returns != 0 {
		lineEnd = "\r\n"
	}
	if len(starts) != rows*width+1 {
		return 0, 0, false
	}
	for at := 0; at < rows*width; at += width {
		line := data[starts[at]:starts[at+width]]
		n := len(line) - len(lineEnd)
		if n < 0 || line[len(line)-1] != '\n' || line[n] != lineEnd[0] {
			return 0, 0, false
		}
		if first := line[0]; (first <= ' ' || first == byte(l.firstByte())) && l.skipsBlanks && strings.Trim(line[:n], " \t"+l.delimiter) == "" {
			return 0, 0, false
		}
	}
	for i, field := range fields {
		texts, marks := slices.Grow(cells[i].Texts, rows)[:rows], slices.Grow(cells[i].Marks, rows)[:rows]
		cells[i] = text.Cells{Texts: texts, Marks: marks}
		after, simple := int32(1), len(l.nulls) == 0
		if field == width-1 {
			after = int32(len(lineEnd))
		}
		for row := range texts {
			var cell string
			if at := row*width + field; field >= 0 {
				cell = data[starts[at] : starts[at+1]-after]
			}
			if simple && cell != "" && cell[0] > guard && cell[len(cell)-1] > ' ' {
				texts[row], marks[row] = cell, text.Plain
			} else {
				texts[row], marks[row] = l.bareCell(trim(cell))
			}
		}
	}
	return rows, len(data), true
}

// fieldStarts returns 0 and the offset after each delimiter and line feed.
func fieldStarts(starts []int32, data []byte, delimiter uint64) []int32 {
	const block = 64
	starts = slices.Grow(starts[:0], len(data)+block)[:len(data)+block]
	starts[0] = 0
	n, at, delimiters := 1, 0, delimiter*ones
	for ; at+block <= len(data); at += block {
		b := (*[block]byte)(data[at:])
		found := ends(b[0:], delimiters) | ends(b[8:], delimiters)<<8 | ends(b[16:], delimiters)<<16 | ends(b[24:], delimiters)<<24 |
			ends(b[32:], delimiters)<<32 | ends(b[40:], delimiters)<<40 | ends(b[48:], delimiters)<<48 | ends(b[56:], delimiters)<<56
		// Eight places are written whether they are found or not: that is cheaper than a branch.
		count, base := bits.OnesCount64(found), int32(at+1)
		for out := n; out < n+count; out += 8 {
			next := (*[8]int32)(starts[out:])
			next[0], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[1], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[2], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[3], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[4], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[5], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[6], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
			next[7], found = base+int32(bits.TrailingZeros64(found)), found&(found-1)
		}
		n += count
	}
	for ; at < len(data); at++ {
		if data[at] == '\n' || data[at] == byte(delimiter) {
			starts[n] = int32(at + 1)
			n++
		}
	}
	return starts[:n]
}

// ends returns a bit for each of eight bytes that is a delimiter or a line feed. Both are ASCII.
func ends(data []byte, delimiters uint64) uint64 {
	const low = 0x7F * ones
	word := binary.LittleEndian.Uint64(data)
	ascii := word & low
	found := ^((ascii^delimiters+low)&(ascii^'\n'*ones+low) | word | low)
	return found * 0x0002040810204081 >> 56
}
