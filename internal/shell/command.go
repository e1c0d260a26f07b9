package shell

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/sqlerr"
)

// command is a dot command.
type command struct {
	name, args, help string
	minArgs, maxArgs int
	run              func(s *Shell, ctx context.Context, args []string) error
}

func commands() []command {
	return []command{
		{".help", "[FUNCTION]", "list the commands, or describe a function", 0, 1, (*Shell).help},
		{".tables", "", "list the tables, views and files", 0, 0, (*Shell).tables},
		{".schema", "[TABLE]", "list the columns of a table, or of all", 0, 1, (*Shell).schema},
		{".load", "FILE [NAME]", "make a file, a glob or a folder a table", 1, 2, (*Shell).load},
		{".read", "FILE", "run a script", 1, 1, (*Shell).read},
		{".mode", "[FORMAT]", "show or set the output format", 0, 1, (*Shell).mode},
		{".rows", "N|all", "set how many rows a table shows on a terminal", 1, 1, (*Shell).rows},
		{".timer", "[on|off]", "show the time that each statement takes", 0, 1, (*Shell).setTimer},
		{".plot", "[Y...] [over X] [by SERIES]", "draw the last result as a line chart", 0, math.MaxInt, (*Shell).plot},
		{".quit", "", "leave; .exit and Ctrl-D do the same", 0, 0, func(*Shell, context.Context, []string) error { return errQuit }},
	}
}

// argument matches a word or quoted text. A backslash is not special, since paths have them.
var argument = regexp.MustCompile("'[^']*'|\"[^\"]*\"|`[^`]*`|\\S+")

func (s *Shell) runCommand(ctx context.Context, line string) error {
	words := argument.FindAllString(strings.TrimRight(line, "; \t"), -1)
	for i, word := range words {
		if len(word) > 1 && strings.ContainsAny(word[:1], "'\"`") && word[0] == word[len(word)-1] {
			words[i] = word[1 : len(word)-1]
		}
	}
	name, args := strings.ToLower(words[0]), words[1:]
	if name == ".exit" {
		name = ".quit"
	}
	var names []string
	for _, c := range commands() {
		if names = append(names, c.name); c.name != name {
			continue
		}
		if len(args) < c.minArgs || len(args) > c.maxArgs {
			return sqlerr.New(sqlerr.Syntax, "wrong number of arguments to %s", name).
				WithHint("write %s", strings.TrimSpace(name+" "+c.args))
		}
		return c.run(s, ctx, args)
	}
	return sqlerr.New(sqlerr.Name, "unknown command %s", name).WithHint(".help lists the commands").Suggest(name, names)
}

func (s *Shell) help(_ context.Context, args []string) error {
	if len(args) == 1 {
		return s.describeFunction(strings.ToLower(strings.TrimSuffix(args[0], "()")))
	}
	var text strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&text, "%-34s %s\n", c.name+" "+c.args, c.help)
	}
	return s.print(text.String() + `
End a statement with ; to run it. SHOW FUNCTIONS; lists the functions.
Tab completes, Ctrl-R searches the history, and Ctrl-C cancels.
`)
}

func (s *Shell) describeFunction(name string) error {
	var names []string
	var text strings.Builder
	for _, doc := range engine.Functions() {
		spellings := append([]string{doc.Name}, doc.Aliases...)
		if names = append(names, spellings...); !slices.Contains(spellings, name) {
			continue
		}
		fmt.Fprintf(&text, "%s\n  %s\n", doc.Signature, doc.Help)
		if len(doc.Aliases) > 0 {
			fmt.Fprintf(&text, "  Also called %s.\n", strings.Join(doc.Aliases, ", "))
		}
	}
	for _, c := range commands() {
		if c.name == name || text.Len() == 0 && c.name[1:] == name {
			fmt.Fprintf(&text, "%s %s\n  %s\n", c.name, c.args, c.help)
		}
	}
	if text.Len() == 0 {
		return sqlerr.New(sqlerr.Name, "unknown function %s", name).WithHint("SHOW FUNCTIONS; lists them").Suggest(name, names)
	}
	return s.print(text.String())
}

func (s *Shell) tables(ctx context.Context, _ []string) error {
	tables, err := s.backend.Tables(ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, table := range tables {
		rows = append(rows, []string{table.Name, table.Kind})
	}
	return s.showText([]string{"name", "kind"}, rows)
}

func (s *Shell) schema(ctx context.Context, names []string) error {
	if len(names) == 0 {
		tables, err := s.backend.Tables(ctx)
		if err != nil {
			return err
		}
		for _, table := range tables {
			names = append(names, table.Name)
		}
	}
	var rows [][]string
	for _, name := range names {
		fields, err := s.backend.Columns(ctx, name)
		if err != nil {
			return err
		}
		for _, field := range fields {
			rows = append(rows, []string{name, field.Name, field.Type.String()})
		}
	}
	return s.showText([]string{"table", "column", "type"}, rows)
}

func (s *Shell) load(ctx context.Context, args []string) error {
	path, name := args[0], format.TableName(args[0])
	if len(args) == 2 {
		name = args[1]
	}
	if err := s.backend.Load(ctx, name, path); err != nil || !s.interactive {
		return err
	}
	s.announce([]Table{{Name: name}})
	return nil
}

// maxReading is the deepest that scripts may read scripts.
const maxReading = 32

func (s *Shell) read(ctx context.Context, args []string) error {
	if s.reading == maxReading {
		return sqlerr.New(sqlerr.Limit, "scripts read each other more than %d deep", maxReading)
	}
	script, err := OpenScript(args[0])
	if err != nil {
		return err
	}
	s.reading++
	defer func() { s.reading-- }()
	return s.runScript(ctx, script)
}

func (s *Shell) mode(_ context.Context, args []string) error {
	if len(args) == 0 {
		return s.print(fmt.Sprintf("%s (of %s)\n", s.Format, strings.Join(Formats(), ", ")))
	}
	name := strings.ToLower(args[0])
	if err := CheckFormat(name); err != nil {
		return err
	}
	s.Format = name
	return nil
}

func (s *Shell) rows(_ context.Context, args []string) error {
	n, err := strconv.Atoi(args[0])
	if !strings.EqualFold(args[0], "all") && (err != nil || n < 1) {
		return sqlerr.New(sqlerr.Syntax, ".rows takes a positive number or all, not %q", args[0])
	}
	s.maxRows = n
	return nil
}

func (s *Shell) setTimer(_ context.Context, args []string) error {
	switch strings.ToLower(strings.Join(args, "")) {
	case "":
		s.timer = !s.timer
	case "on":
		s.timer = true
	case "off":
		s.timer = false
	default:
		return sqlerr.New(sqlerr.Syntax, ".timer takes on or off, not %q", args[0])
	}
	return nil
}
