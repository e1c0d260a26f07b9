// Command winsql runs SQL on files and databases, from the command line or in a shell.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/winsql/winsql/internal/shell"
)

const description = `Run SQL, in Spark's dialect, on CSV, Parquet and JSON files.

With neither -c nor -f, SQL comes from standard input; on a terminal, that is an interactive shell.

  winsql prices.csv -c "SELECT *, lag(close) OVER (ORDER BY day) FROM prices"
  cat log.jsonl | winsql -c "SELECT count(*) FROM stdin" --format csv
  winsql data.winsql
  winsql slt --help`

// The exit statuses.
const (
	statusFailed      = 1
	statusInterrupted = 130
)

// errReported is a failure that has already been explained.
var errReported = errors.New("failed")

func main() {
	// A write to a closed pipe then fails like any other, so that the rest of a script still runs.
	signal.Ignore(syscall.SIGPIPE)
	err := run(os.Args[1:])
	switch {
	case err == nil:
		return
	case errors.Is(err, context.Canceled):
		os.Exit(statusInterrupted)
	case !errors.Is(err, errReported):
		shell.NewStream(os.Stderr).Report(err)
	}
	os.Exit(statusFailed)
}

func run(args []string) error {
	if len(args) > 0 && args[0] == "slt" {
		var command sltCommand
		if err := parseFlags(&command, "winsql slt", "Run sqllogictest files, each on a fresh database.", args[1:]); err != nil {
			return err
		}
		return command.run()
	}
	var command queryCommand
	if err := parseFlags(&command, "winsql", description, args); err != nil {
		return err
	}
	return command.run()
}

func parseFlags[Command any](command *Command, name, description string, args []string) error {
	parser, err := kong.New(command, kong.Name(name), kong.Description(description),
		kong.Vars{"version": "winsql " + version(), "formats": strings.Join(shell.Formats(), ", ")})
	if err != nil {
		return err
	}
	if _, err := parser.Parse(args); err != nil {
		return fmt.Errorf("%w (see %s --help)", err, name)
	}
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// interruptible returns a context that ends at the first signal to stop, so that temporary files
// can be removed. A second signal ends the process at once.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
