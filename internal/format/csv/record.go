package csv

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
)

// syntax is how fields are marked off.
type syntax struct {
	delimiter string // "" in a file of one column
	quote     byte   // noQuote if there is none
	escape    byte   // what stands before a quote inside quotes: quote itself, or a backslash
}

// noQuote is a byte that UTF-8 never has.
const noQuote = 0xFF

// field is a field of a record. Its text has no quotes or spaces around it.
type field struct {
	text    string
	quoted  bool
	escaped bool // text still holds escapes
	stray   bool // it opens with a quote that turned out to be text, as in: "Hello" he said
}

// scanner reads one record after another.
type scanner struct {
	syntax
	data   string
	final  bool // data reaches the end of the file
	at     int
	fields []field
}

// record reads the next record into s.fields. Its error is text.ErrShort or a *text.Fault.
func (s *scanner) record() error {
	s.fields = s.fields[:0]
	data, at := s.data, s.at
	for {
		at = s.skipSpaces(at)
		var f field
		if at < len(data) && data[at] == s.quote {
			var err error
			if f, at, err = s.quotedField(at); err != nil {
				return err
			}
		}
		if !f.quoted {
			end := s.fieldEnd(at)
			f.text, at = trim(data[at:end]), end
		}
		if s.fields = append(s.fields, f); len(s.fields) > file.MaxColumns {
			return &text.Fault{Offset: s.at, PastLimit: true, Message: fmt.Sprintf("the row has more than %d fields, which is the limit", file.MaxColumns)}
		}
		switch {
		case at == len(data) || at+1 == len(data) && data[at] == '\r':
			if !s.final {
				return text.ErrShort
			}
			s.at = len(data)
			return nil
		case data[at] == '\n' || data[at] == '\r':
			s.at = lineAfter(data, at)
			return nil
		}
		at += len(s.delimiter)
	}
}

// lineAfter returns the start of the line after the line break at an offset.
func lineAfter(data string, at int) int {
	if strings.HasPrefix(data[at:], "\r\n") {
		return at + 2
	}
	return at + 1
}

func (s *scanner) skipSpaces(at int) int {
	for at < len(s.data) && isSpace(s.data[at]) && !s.delimiterAt(at) {
		at++
	}
	return at
}

func (s *scanner) delimiterAt(at int) bool {
	return s.delimiter != "" && s.data[at] == s.delimiter[0] && (len(s.delimiter) == 1 || strings.HasPrefix(s.data[at:], s.delimiter))
}

func (s *scanner) endsField(at int) bool {
	return at == len(s.data) || s.data[at] == '\n' || s.data[at] == '\r' || s.delimiterAt(at)
}

// fieldEnd returns where the next delimiter or line break stands, looking at eight bytes at a time.
func (s *scanner) fieldEnd(at int) int {
	data, delimiters := text.Bytes(s.data), s.firstByte()*ones
	for at+8 <= len(data) {
		word := binary.LittleEndian.Uint64(data[at:])
		found := zeroBytes(word^delimiters) | zeroBytes(word^'\n'*ones) | zeroBytes(word^'\r'*ones)
		if at += bits.TrailingZeros64(found) / 8; found != 0 {
			if len(s.delimiter) <= 1 || s.endsField(at) {
				return at
			}
			at++
		}
	}
	for !s.endsField(at) {
		at++
	}
	return at
}

func (s *syntax) firstByte() uint64 {
	if s.delimiter == "" {
		return '\n'
	}
	return uint64(s.delimiter[0])
}

const ones uint64 = 0x0101010101010101

// zeroBytes sets the high bit of each byte of word that is zero, and no other bit.
func zeroBytes(word uint64) uint64 {
	const low = 0x7F * ones
	return ^(word&low + low | word | low)
}

// quotedField reads the field whose quote stands at open, and returns where it ends. If the quote
// is just text, the field is not quoted and nothing is read.
func (s *scanner) quotedField(open int) (f field, end int, err error) {
	data := s.data
	for end = open + 1; ; end++ {
		n := strings.IndexByte(data[end:], s.quote)
		if n < 0 && s.final {
			return f, 0, &text.Fault{
				Offset: open, Message: "a quote opens a field and is never closed",
				Hint: "close it, or add quote => '' if quotes are ordinary text in this file",
			}
		}
		if n < 0 {
			return f, 0, text.ErrShort
		}
		end += n
		if s.escape != s.quote && (end-len(strings.TrimRight(data[:end], string(s.escape))))%2 == 1 {
			continue
		}
		if end+1 == len(data) || data[end+1] != s.quote {
			break
		}
		f.escaped = true
		end++
	}
	f.text, f.quoted = data[open+1:end], true
	f.escaped = f.escaped || s.escape != s.quote && strings.IndexByte(f.text, s.escape) >= 0
	after := s.skipSpaces(end + 1)
	switch {
	case s.endsField(after):
		return f, after, nil
	case !s.final && len(data)-after < len(s.delimiter):
		return f, 0, text.ErrShort
	case data[end-1] == '\\':
		return f, 0, &text.Fault{Offset: end, Message: "a quote has a backslash before it", Hint: `add escape => '\\'`}
	case s.fieldEnd(open) < end:
		return f, 0, &text.Fault{
			Offset: open, Message: "a quoted field has text after its closing quote",
			Hint: "double each quote inside a field, or add quote => '' if quotes are ordinary text in this file",
		}
	}
	return field{stray: true}, open, nil
}

// value returns the text of a field without its escapes.
func (s *syntax) value(f field) string {
	if !f.escaped {
		return f.text
	}
	plain := make([]byte, 0, len(f.text))
	for i := 0; i < len(f.text); i++ {
		if c := f.text[i]; (c == s.escape || c == s.quote) && i+1 < len(f.text) && (f.text[i+1] == c || f.text[i+1] == s.quote) {
			i++
		}
		plain = append(plain, f.text[i])
	}
	return text.View(plain)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func trim(cell string) string {
	for cell != "" && isSpace(cell[0]) {
		cell = cell[1:]
	}
	for cell != "" && isSpace(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}
