package shell

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"github.com/winsql/winsql/internal/render"
)

// Stream is an output that may be a terminal.
type Stream struct {
	w           io.Writer
	terminal    *os.File // nil unless w is one
	color       bool
	beforeWrite func() // called before writing to a terminal; may be nil
}

// NewStream finds out what w is.
func NewStream(w io.Writer) *Stream {
	s := &Stream{w: w}
	if file, ok := w.(*os.File); ok && IsTerminal(file) {
		s.terminal, s.color = file, os.Getenv("NO_COLOR") == "" && !isDumb()
	}
	return s
}

// IsTerminal reports whether a person is at the other end of a file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// isDumb reports whether the terminal lacks colours and cursor movement.
func isDumb() bool { return os.Getenv("TERM") == "dumb" }

func (s *Stream) Write(data []byte) (int, error) {
	if s.terminal != nil && s.beforeWrite != nil {
		s.beforeWrite()
	}
	return s.w.Write(data)
}

// size returns the size of the terminal, or a usual one.
func (s *Stream) size() (width, height int) {
	if s.terminal != nil {
		if width, height, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
			return width, height
		}
	}
	return 80, 24
}

// note prints a styled label and escaped text on a line.
func (s *Stream) note(style render.Style, label, text string) {
	// Notes go to standard error, so there is nowhere to report their failure.
	_, _ = io.WriteString(s, style.Paint(label, s.color)+render.Escape(text)+"\n")
}

// unlessPipeClosed drops the error of writing to a reader, such as head, that has seen enough.
func unlessPipeClosed(err error) error {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)) {
		return nil
	}
	return err
}

// lineEscaper makes the lines of a file format safe for a terminal. It waits for the end of a line,
// so that no character is split.
type lineEscaper struct {
	w       io.Writer
	pending []byte
}

func (e *lineEscaper) Write(data []byte) (int, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		if _, err := io.WriteString(e.w, render.EscapeLines(string(e.pending)+string(data[:end]))); err != nil {
			return 0, err
		}
		e.pending = e.pending[:0]
	}
	e.pending = append(e.pending, data[end:]...)
	return len(data), nil
}
