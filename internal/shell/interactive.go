package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/reeflective/readline"

	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/parser/ast"
)

const prompt = "winsql> "

// Interact reads statements from the terminal on standard input until the user leaves.
func (s *Shell) Interact(ctx context.Context) error {
	s.interactive, s.plots = true, true
	// Ctrl-C between two statements must not end the process either.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	tables, err := s.backend.Tables(ctx)
	if err != nil {
		return err
	}
	s.errOut.note(render.Faint, "End a statement with ; to run it. Type .help for help, and Ctrl-D to leave.", "")
	s.announce(tables)

	read := s.plainReader()
	if s.out.terminal != nil && !isDumb() {
		read = s.newEditor(ctx).Readline
	}
	for {
		text, err := read()
		if err == nil {
			err = s.runTyped(ctx, text)
		} else if !errors.Is(err, io.EOF) && !errors.Is(err, readline.ErrInterrupt) {
			return err
		}
		switch {
		case errors.Is(err, io.EOF) && text == "", errors.Is(err, errQuit):
			return nil
		case err != nil && !errors.Is(err, readline.ErrInterrupt):
			s.errOut.Report(err)
		}
	}
}

// runTyped runs what was typed until it ends or Ctrl-C is pressed.
func (s *Shell) runTyped(ctx context.Context, text string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	err := s.runScript(ctx, Script{Text: text})
	if err != nil && ctx.Err() != nil {
		s.errOut.note(render.Yellow, "\rcancelled", "")
		return nil
	}
	return err
}

// announce says how tables are spelled in SQL.
func (s *Shell) announce(tables []Table) {
	var names []string
	for _, table := range tables {
		names = append(names, ast.QuoteName(table.Name))
	}
	if names != nil {
		s.errOut.note(render.Faint, "Tables:", " "+strings.Join(names, ", "))
	}
}

func isComplete(text string) bool {
	_, complete := splitScript(text)
	return complete
}

// plainReader reads without the line editor, which draws on standard output and moves the cursor.
func (s *Shell) plainReader() func() (string, error) {
	lines := bufio.NewReader(os.Stdin)
	return func() (text string, err error) {
		for next := prompt; err == nil && (text == "" || !isComplete(text)); next = "   ...> " {
			var line string
			if _, err = io.WriteString(s.errOut, next); err == nil {
				line, err = lines.ReadString('\n')
			}
			text += line
		}
		if text != "" && errors.Is(err, io.EOF) {
			err = nil
		}
		return text, err
	}
}
