package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
)

// Script is SQL statements and dot commands.
type Script struct {
	Name string // of its file, for errors, or ""
	Text string
}

// maxScriptBytes keeps a data file or an endless stream that is given as SQL from filling the memory.
const maxScriptBytes = 1 << 30

// ReadScript reads a script in UTF-8, or in the encoding that its byte-order mark names.
func ReadScript(name string, r io.Reader) (Script, error) {
	var text strings.Builder
	decoded := transform.NewReader(r, xunicode.BOMOverride(encoding.Nop.NewDecoder()))
	size, err := io.Copy(&text, io.LimitReader(decoded, maxScriptBytes+1))
	if err != nil {
		return Script{}, sqlerr.New(sqlerr.File, "cannot read the script: %w", err)
	}
	if size > maxScriptBytes {
		return Script{}, sqlerr.New(sqlerr.Limit, "the script is larger than the limit of 1GB").WithHint("load data from a file instead")
	}
	return Script{name, text.String()}, nil
}

// OpenScript is ReadScript for a file.
func OpenScript(path string) (Script, error) {
	file, err := os.Open(path)
	if err != nil {
		return Script{}, sqlerr.New(sqlerr.File, "cannot read the script: %w", err)
	}
	defer file.Close()
	return ReadScript(path, file)
}

// errQuit ends the scripts and the session.
var errQuit = errors.New("quit")

// Run runs scripts until a statement or a command fails.
func (s *Shell) Run(ctx context.Context, scripts ...Script) error {
	for _, script := range scripts {
		s.plots = s.plots || mayPlot(script)
	}
	for _, script := range scripts {
		if err := s.runScript(ctx, script); errors.Is(err, errQuit) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func mayPlot(script Script) bool {
	return strings.Contains(script.Text, ".plot") || strings.Contains(script.Text, ".read")
}

func (s *Shell) runScript(ctx context.Context, script Script) error {
	steps, _ := splitScript(script.Text)
	for _, step := range steps {
		var err error
		if step.command {
			err = s.runCommand(ctx, step.text)
		} else {
			err = shiftLines(s.runSQL(ctx, step.text), step.linesBefore)
		}
		if err != nil && script.Name != "" {
			return fmt.Errorf("%s: %w", script.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// shiftLines makes an error in a part of a script give a line of the whole.
func shiftLines(err error, lines int) error {
	var e *sqlerr.Error
	if lines == 0 || !errors.As(err, &e) || e.Line == 0 {
		return err
	}
	shifted := *e
	shifted.Line += lines
	return &shifted
}

// step is a dot command, or the SQL between two of them.
type step struct {
	text        string
	command     bool
	linesBefore int
}

// splitScript finds the dot commands: lines that start with a dot and a letter and do not continue
// a statement. It also reports whether the last statement has ended.
func splitScript(text string) (steps []step, complete bool) {
	start, linesBefore := 0, 0 // of the SQL that is not in a step yet
	addSQL := func(end int) {
		if strings.TrimSpace(text[start:end]) != "" {
			steps = append(steps, step{text: text[start:end], linesBefore: linesBefore})
		}
	}
	offset, lines, unfinished := 0, 0, 0 // the statements before unfinished are known to have ended
	for line := range strings.Lines(text) {
		lines++
		if command := strings.TrimSpace(line); len(command) > 1 && command[0] == '.' && unicode.IsLetter(rune(command[1])) {
			spans, ended := parser.Split(text[unfinished:offset])
			if ended {
				addSQL(offset)
				steps = append(steps, step{text: command, command: true})
				start, linesBefore = offset+len(line), lines
				unfinished = start
			} else if len(spans) > 0 {
				unfinished += spans[len(spans)-1].Start
			}
		}
		offset += len(line)
	}
	addSQL(len(text))
	_, complete = parser.Split(text[unfinished:])
	return steps, complete
}
