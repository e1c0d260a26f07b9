package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
)

const space = " \t\r\n"

// framing is how the records of one file follow each other.
type framing struct {
	inArray bool
	opening string // how the first record starts, unless records stand one on each line
}

// edgeSize is how much of each end of a file is searched for its first and its last token.
const edgeSize = 16 << 10

// frame finds the records of a file: the elements of an array, if that is what the file is, or else
// its values.
func frame(f *file.File) (text.Part, framing, error) {
	head, err := f.Start(edgeSize)
	if err != nil {
		return text.Part{}, framing{}, err
	}
	part, rest := text.Part{File: f, End: f.Size}, strings.TrimLeft(string(head), space)
	var by framing
	if rest, by.inArray = strings.CutPrefix(rest, "["); by.inArray {
		start := max(0, f.Size-edgeSize)
		tail, err := f.Read(start, f.Size-start, nil)
		if err != nil {
			return part, by, err
		}
		body, closed := bytes.CutSuffix(bytes.TrimRight(tail, space), []byte("]"))
		if !closed {
			fault := text.Fault{Offset: len(body), Message: "the file does not end with the ] of its array", Hint: "it may have been cut short"}
			return part, by, fault.In(f, start)
		}
		part.End, rest = start+int64(len(body)), strings.TrimLeft(rest, space)
	}
	part.Start = int64(len(head) - len(rest))
	line, _, _ := strings.Cut(rest, "\n")
	if by.inArray || !strings.HasSuffix(strings.TrimRight(line, space+","), "}") {
		by.opening = rest[:strings.IndexByte(rest, ':')+1]
	}
	return part, by, nil
}

// records reads the records of windows, for one goroutine.
type records struct {
	framings []framing // by part
	data     string
	base     int // where the current record starts in data
	buffer   bytes.Buffer
	decoder  jsontext.Decoder
}

// Guess returns the next place that starts as the first record does, or else the next line.
func (r *records) Guess(part int, data string) int {
	if opening := r.framings[part].opening; opening != "" {
		if n := strings.Index(data[1:], opening); n >= 0 {
			return 1 + n
		}
	}
	_, rest, _ := strings.Cut(data, "\n")
	return len(data) - len(strings.TrimLeft(rest, space))
}

// each calls read for each record of a window, with the decoder before its first token.
func (r *records) each(window text.Window, read func() error) (rows, used int, err error) {
	r.data = window.Text
	for r.base = r.skipSpace(0); r.base < window.Stop; rows++ {
		r.buffer = *bytes.NewBuffer(text.Bytes(r.data[r.base:]))
		r.decoder.Reset(&r.buffer, jsontext.AllowDuplicateNames(true))
		if err := read(); err != nil {
			return 0, r.base, r.explain(err, window.Final)
		}
		next := r.skipSpace(r.offset())
		if next < len(r.data) && r.data[next] == ',' {
			next = r.skipSpace(next + 1)
		} else if next < len(r.data) && r.framings[window.Part].inArray {
			return 0, r.base, &text.Fault{Offset: next, Message: "invalid JSON: a comma or the end of the file's one array is expected here"}
		}
		if next == len(r.data) && !window.Final {
			return 0, r.base, text.ErrShort
		}
		r.base = next
	}
	if r.base == len(r.data) && !window.Final {
		return 0, 0, text.ErrShort
	}
	return rows, r.base, nil
}

func (r *records) skipSpace(at int) int {
	for at < len(r.data) && r.data[at] <= ' ' && strings.IndexByte(space, r.data[at]) >= 0 {
		at++
	}
	return at
}

// offset returns where the last token ends in data.
func (r *records) offset() int { return r.base + int(r.decoder.InputOffset()) }

func (r *records) explain(err error, final bool) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && !final:
		return text.ErrShort
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &text.Fault{Offset: r.base, Message: "the JSON value that starts here never ends", Hint: "the file may have been cut short"}
	case !ok:
		return err
	}
	at := min(len(r.data), r.base+int(syntax.ByteOffset))
	fault := &text.Fault{Offset: at, Message: "invalid JSON: " + syntax.Err.Error(), Hint: "correct the record"}
	switch rest := strings.TrimLeft(r.data[at:], "-"); {
	case strings.HasPrefix(rest, "NaN") || strings.HasPrefix(rest, "Infinity"):
		fault.Hint = "JSON has no NaN or Infinity: put the word in quotes, or write null"
	case strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "```"):
		fault.Hint = "JSON has no comments or code fences: remove this one"
	case strings.HasPrefix(rest, ","):
		fault.Hint = "remove the extra comma"
	case strings.Contains(fault.Message, "UTF-8"):
		fault.Offset = min(len(r.data), at+1) // so that the check of the text reports it, with its remedy
	}
	return fault
}

// scalar reads a value of any kind and returns its text: a string's without quotes and escapes.
func (r *records) scalar() (string, error) {
	raw, err := r.decoder.ReadValue()
	if err != nil || raw[0] != '"' {
		return text.View(raw), err
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return text.View(raw[1 : len(raw)-1]), nil
	}
	plain, err := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	return text.View(plain), err
}

// members reads an object or an array, and calls read before each member.
func (r *records) members(end jsontext.Kind, read func() error) error {
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	if r.decoder.StackDepth() > file.MaxDepth {
		return r.pastLimit("the JSON is nested more than %d deep, which is the limit", file.MaxDepth)
	}
	for r.decoder.PeekKind() != end {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := r.decoder.ReadToken()
	return err
}

func (r *records) pastLimit(format string, limit int) error {
	return &text.Fault{Offset: r.offset(), Message: fmt.Sprintf(format, limit), PastLimit: true}
}
