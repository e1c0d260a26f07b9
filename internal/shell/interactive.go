package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/parser"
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

func (s *Shell) newEditor(ctx context.Context) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("winsql"))
	editor.Prompt.Primary(func() string { return render.Bold.Paint(prompt, s.out.color) })
	editor.AcceptMultiline = func(line []rune) bool { return isComplete(string(line)) }
	editor.PasteTransformer = render.EscapeLines
	editor.Completer = func(line []rune, cursor int) readline.Completions {
		return s.complete(ctx, string(line[:cursor]), string(line))
	}
	if s.out.color {
		editor.SyntaxHighlighter = func(line []rune) string { return highlight(string(line)) }
	}
	config := editor.Config
	config.Vars["enable-bracketed-paste"] = true
	config.Vars["convert-meta"] = false          // or typed letters beyond ASCII become commands
	config.Vars["cursor-position-probe"] = false // a terminal that does not answer would hang the editor
	config.Vars["completion-ignore-case"] = true
	config.Vars["menu-complete-display-prefix"] = true // Tab lists the choices before it cycles
	config.Vars["comment-begin"] = "\x00"              // or the editor greys out whatever follows a #
	for _, keymap := range []string{"emacs", "vi-insert"} {
		for keys, action := range map[string]string{
			`\e[A`: "up-line-or-history", `\eOA`: "up-line-or-history", `\M-[A`: "up-line-or-history", `\M-OA`: "up-line-or-history",
			`\e[B`: "down-line-or-history", `\eOB`: "down-line-or-history", `\M-[B`: "down-line-or-history", `\M-OB`: "down-line-or-history",
		} {
			config.Binds[keymap][inputrc.Unescape(keys)] = inputrc.Bind{Action: action}
		}
	}
	if path := historyPath(); path != "" {
		editor.History.AddFromFile("history", path)
	}
	return editor
}

// historyPath returns the file that keeps what was typed, or "" for none.
func historyPath() string {
	if path, ok := os.LookupEnv("WINSQL_HISTORY"); ok {
		return path
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".winsql_history")
	}
	return ""
}

var tokenStyles = map[parser.Class]render.Style{
	parser.Keyword: render.Blue, parser.String: render.Green, parser.Number: render.Magenta,
	parser.Parameter: render.Cyan, parser.Comment: render.Faint,
}

func highlight(text string) string {
	if strings.HasPrefix(text, ".") {
		return text
	}
	var painted strings.Builder
	done := 0
	for _, token := range parser.Scan(text) {
		painted.WriteString(text[done:token.Start])
		// The editor draws line by line, so a style must not run past the end of one.
		lines := strings.Split(text[token.Start:token.End], "\n")
		for i, line := range lines {
			lines[i] = tokenStyles[token.Class].Paint(line, true)
		}
		painted.WriteString(strings.Join(lines, "\n"))
		done = token.End
	}
	return painted.String() + text[done:]
}
