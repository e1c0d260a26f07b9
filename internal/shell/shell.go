// Package shell runs scripts and interactive sessions on a backend, and shows their results.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Options says how a shell shows results.
type Options struct {
	Format string // one of Formats; by default a table
	Raw    bool   // write CSV without the apostrophe that keeps a spreadsheet from running a cell
	// OneResult refuses a second result in a format whose file holds only one.
	OneResult bool
	Threads   int // how many encode the rows of a result
}

// Shell runs SQL and dot commands.
type Shell struct {
	Options
	backend     Backend
	out, errOut *Stream
	bar         progressBar

	interactive bool
	timer       bool
	maxRows     int // of a table on a terminal; 0 for all
	results     int // the number written so far
	reading     int // the depth of .read within .read

	plots bool    // a .plot may come, so results are sampled
	last  *sample // of the last result
}

const defaultMaxRows = 40

// New returns a shell that writes results to out and everything else to errOut.
func New(backend Backend, out, errOut io.Writer, options Options) *Shell {
	s := &Shell{Options: options, backend: backend, out: NewStream(out), errOut: NewStream(errOut), maxRows: defaultMaxRows}
	s.Format = cmp.Or(s.Format, "table")
	s.out.beforeWrite = s.bar.stop
	return s
}

// Results returns the number of results that have been written.
func (s *Shell) Results() int { return s.results }

// runSQL runs statements until one fails.
func (s *Shell) runSQL(ctx context.Context, text string) error {
	statements, err := s.backend.Prepare(text)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if err := s.runStatement(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shell) runStatement(ctx context.Context, statement Statement) error {
	started, progress := time.Now(), new(scan.Progress)
	s.bar.start(s.errOut, progress)
	defer s.bar.stop()
	result, err := statement(ctx, progress)
	if err != nil {
		return err
	}
	defer result.Close()
	if result.Fields != nil {
		if err := s.show(result); err != nil {
			return err
		}
	}
	s.bar.stop()
	if s.interactive && result.Fields == nil && result.Affected > 0 {
		s.errOut.note(render.Faint, render.Count(result.Affected, "row"), "")
	}
	for _, notice := range result.Notices() {
		s.errOut.Notice(notice)
	}
	if s.timer {
		s.errOut.note(render.Faint, fmt.Sprintf("%.3f s", time.Since(started).Seconds()), "")
	}
	return nil
}

// Notice prints a warning.
func (s *Stream) Notice(text string) { s.note(render.Yellow, "notice:", " "+text) }

// Report prints an error, with the line of SQL at fault and the remedy where it has them.
func (s *Stream) Report(err error) {
	message := err.Error()
	var e *sqlerr.Error
	if !errors.As(err, &e) {
		s.note(render.Red, "error:", " "+message)
		return
	}
	message, hinted := strings.CutSuffix(message, "; "+e.Hint)
	s.note(render.Red, "error:", " "+message)
	if line, caret, ok := strings.Cut(e.Excerpt(), "\n"); ok {
		s.note(render.Plain, "", "  "+line)
		s.note(render.Red, "  "+caret, "")
	}
	if hinted {
		s.note(render.Cyan, "hint:", " "+e.Hint)
	}
}
