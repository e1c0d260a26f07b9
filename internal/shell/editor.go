package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/parser"
)

func (s *Shell) newEditor(ctx context.Context) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("winsql"))
	editor.Prompt.Primary(func() string {
		return s.makeRoom(string(*editor.Line())) + render.Bold.Paint(prompt, s.out.color)
	})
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
	config.Vars["cursor-position-probe"] = false // see makeRoom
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

// makeRoom returns the codes that scroll the screen, if need be, until text and one more row fit
// below the cursor. The editor draws over earlier output without that room. It can make the room
// itself by asking the terminal where the cursor is, but it then loses keys that arrive with the
// answer, and hangs if there is none.
func (s *Shell) makeRoom(text string) string {
	width, height := s.out.size()
	rows := 0
	for line := range strings.SplitSeq(text, "\n") {
		rows += (len(prompt)+len(line)+8*strings.Count(line, "\t"))/width + 1
	}
	rows = max(1, min(rows, height-1))
	const down, up = "\x1bD", "\x1b[%dA"
	return strings.Repeat(down, rows) + fmt.Sprintf(up, rows)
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
