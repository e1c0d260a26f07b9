package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/shell"
	"github.com/winsql/winsql/internal/sqlerr"
)

type queryCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"A file, glob or folder, which becomes a table named after it; NAME=PATH to choose the name; - for standard input; or a .winsql database."`

	Command     texts            `short:"c" placeholder:"SQL" help:"Run SQL and exit."`
	Script      []string         `short:"f" name:"file" sep:"none" placeholder:"FILE" help:"Run the SQL in a file, before any -c, and exit."`
	Output      string           `short:"o" placeholder:"FILE" help:"Write the result to a file, in the format of its extension."`
	Format      string           `placeholder:"NAME" help:"The output format: ${formats}."`
	Raw         bool             `help:"In CSV, put no apostrophe before text that a spreadsheet would run."`
	Remote      string           `placeholder:"URL" help:"Run on a Spark cluster, such as sc://host:15002. Files are uploaded as temporary views."`
	Threads     int              `placeholder:"N" help:"The threads for each query (default: all cores)."`
	MemoryLimit string           `placeholder:"SIZE" help:"Spill to disk past this size, such as 256MB (default: half the memory)."`
	TempDir     string           `placeholder:"DIR" help:"The folder for spill files (default: the system's)."`
	ReadOnly    bool             `help:"Open the database file without changing it."`
	Version     kong.VersionFlag `help:"Print the version."`
}

// texts is a repeated flag whose values are taken as they are, since SQL may start with "--".
type texts []string

// Decode implements kong.MapperValue.
func (t *texts) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("a value must follow")
	}
	*t = append(*t, token.String())
	return nil
}

func (c *queryCommand) run() (err error) {
	options, err := c.outputOptions()
	if err != nil {
		return err
	}
	inputs, err := parseInputs(c.Files)
	if err != nil {
		return err
	}
	scripts, err := c.readScripts(&inputs)
	if err != nil {
		return err
	}
	backend, err := c.openBackend(inputs)
	if err != nil {
		return err
	}
	defer func() {
		if closed := backend.Close(); errors.Is(closed, shell.ErrRolledBack) {
			shell.NewStream(os.Stderr).Notice(closed.Error())
		} else {
			err = cmp.Or(err, closed)
		}
	}()
	if scripts == nil {
		if err := inputs.load(context.Background(), backend); err != nil {
			return err
		}
		return shell.New(backend, os.Stdout, os.Stderr, options).Interact(context.Background())
	}
	ctx, stop := interruptible()
	defer stop()
	if err := inputs.load(ctx, backend); err != nil {
		return err
	}
	if c.Output != "" {
		return c.runToFile(ctx, backend, options, scripts)
	}
	return shell.New(backend, os.Stdout, os.Stderr, options).Run(ctx, scripts...)
}

func (c *queryCommand) outputOptions() (shell.Options, error) {
	options := shell.Options{Format: cmp.Or(strings.ToLower(c.Format), shell.FormatOf(c.Output)), Raw: c.Raw, OneResult: c.Output != ""}
	options.Threads = cmp.Or(c.Threads, runtime.GOMAXPROCS(0))
	if options.Format == "" && c.Output != "" {
		return options, sqlerr.New(sqlerr.File, "cannot tell the format of %s from its name", c.Output).WithHint("add --format")
	}
	return options, shell.CheckFormat(cmp.Or(options.Format, "table"))
}

// readScripts returns the SQL to run, or nil for a shell. It settles what standard input holds.
func (c *queryCommand) readScripts(in *inputs) (scripts []shell.Script, err error) {
	paths := c.Script
	if paths == nil && c.Command == nil {
		if !shell.IsTerminal(os.Stdin) {
			paths = []string{"-"}
		} else if c.Output != "" {
			return nil, sqlerr.New(sqlerr.Query, "-o needs a query").WithHint("give one with -c or -f; in the shell, use COPY")
		}
		in.stdinTaken = true
	}
	for _, path := range paths {
		var script shell.Script
		if path != "-" {
			script, err = shell.OpenScript(path)
		} else if in.stdinTaken = true; !in.hasStdin() {
			script, err = shell.ReadScript("", os.Stdin)
		}
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, script)
	}
	if in.stdinTaken && in.hasStdin() {
		return nil, sqlerr.New(sqlerr.Query, "standard input cannot hold both the SQL and a table").WithHint("give the SQL with -c or -f")
	}
	for _, text := range c.Command {
		scripts = append(scripts, shell.Script{Text: text})
	}
	in.offerStdin(scripts)
	return scripts, nil
}

func (c *queryCommand) openBackend(in inputs) (_ shell.Backend, err error) {
	config := engine.Config{Path: in.database, ReadOnly: c.ReadOnly, AnyFile: true, Threads: c.Threads, TempDir: c.TempDir}
	if !in.stdinTaken {
		config.Stdin = os.Stdin
	}
	if c.Threads < 0 {
		return nil, sqlerr.New(sqlerr.Data, "--threads must be positive, not %d", c.Threads)
	}
	if c.MemoryLimit != "" {
		if config.MemoryLimit, err = engine.ParseSize(c.MemoryLimit); err != nil {
			return nil, err
		}
		limitHeap(config.MemoryLimit)
	}
	if c.Remote != "" {
		return shell.OpenRemote(context.Background(), c.Remote, config)
	}
	return shell.OpenLocal(config)
}

// limitHeap makes the garbage collector keep the process near the memory limit. The margin is for
// memory that queries do not count, and keeps the collector from running all the time.
func limitHeap(limit int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit + max(limit/2, 128<<20))
	}
}

// runToFile replaces the output file only if every statement succeeds.
func (c *queryCommand) runToFile(ctx context.Context, backend shell.Backend, options shell.Options, scripts []shell.Script) error {
	output, err := format.Unrestricted(nil).Create(c.Output)
	if err != nil {
		return err
	}
	defer output.Abort()
	sh := shell.New(backend, output, os.Stderr, options)
	if err := sh.Run(ctx, scripts...); err != nil {
		return err
	}
	if sh.Results() == 0 {
		return sqlerr.New(sqlerr.File, "no statement gave rows, so %s was not written", c.Output)
	}
	return output.Commit()
}
