//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// terminal is the command on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	file   *os.File
	chunks chan string
	unread string
}

func openTerminal(t *testing.T, command *exec.Cmd) *terminal {
	file, err := pty.StartWithSize(command, &pty.Winsize{Rows: 30, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	term := &terminal{t: t, file: file, chunks: make(chan string, 1<<16)}
	go func() {
		defer close(term.chunks)
		for buffer := make([]byte, 4096); ; {
			n, err := file.Read(buffer)
			if term.chunks <- string(buffer[:n]); err != nil {
				return
			}
		}
	}()
	return term
}

func (term *terminal) send(keys string) {
	if _, err := io.WriteString(term.file, keys); err != nil {
		term.t.Fatal(err)
	}
}

// await reads up to the given text, and returns what came before it.
func (term *terminal) await(want string) string {
	term.t.Helper()
	timeout := time.After(30 * time.Second)
	for {
		if before, after, found := strings.Cut(term.unread, want); found {
			term.unread = after
			return before
		}
		select {
		case chunk, open := <-term.chunks:
			if term.unread += chunk; open {
				continue
			}
		case <-timeout:
		}
		term.t.Fatalf("waited for %q, and got %q", want, term.unread)
	}
}

// enter waits for the editor to start on a new line, types keys, and waits for each text in turn.
func (term *terminal) enter(keys string, wants ...string) {
	term.t.Helper()
	const bracketedPasteOn = "\x1b[?2004h"
	term.await(bracketedPasteOn)
	term.send(keys)
	for _, want := range wants {
		term.await(want)
	}
}

func TestInteractiveSession(t *testing.T) {
	f := newFolder(t, map[string]string{"prices.csv": prices})
	command := f.command("prices.csv")
	term := openTerminal(t, command)
	term.enter("SELECT 6 *\r7 AS größe;\r", "\x1b[1;34mSELECT", "┌", "größe", "42", "1 row")
	term.enter("\x1b[A\r", "┌", "42")
	term.enter("\x1b[200~SELECT 'a;\rb'\r\tAS pasted;\x1b[201~\r", "┌", `a;\nb`)
	term.enter("SELECT max(tick\t) AS top FROM pri\t;\r", "┌", "top", "B")
	term.enter("SELECT * FROM range(1000);\r", "⋮", "999", "1,000 rows (40 shown)")
	term.enter("SELECT clse FROM prices;\r", "error:", "^", "did you mean")
	term.enter("half a statement\x03")
	term.enter("SELECT sum(id % 7) FROM range(1000000000000);\r", "% |")
	term.send("\x03")
	term.await("cancelled")
	term.enter("SELECT * FROM prices;\r", "4 rows")
	term.enter(".plot\r", "close over day by ticker", "2025-01-03")
	term.enter(".help lag\r", "lag(")
	term.enter("\x04")
	if err := command.Wait(); err != nil {
		t.Fatal(err)
	}

	command = f.command()
	command.Env = append(command.Env, "NO_COLOR=1")
	term = openTerminal(t, command)
	term.enter("\x126 \\*\r\r", "┌")
	if table := term.await("1 row"); !strings.Contains(table, "42") || strings.Contains(table, "\x1b") {
		t.Errorf("Ctrl-R in the last session's history, without colour, gave %q", table)
	}
	term.enter(".mode csv\r")
	term.enter("SELECT chr(27) || '[2J';\r", `\x1b[2J`)
	term.enter(".quit\r")
	if err := command.Wait(); err != nil {
		t.Fatal(err)
	}
}
