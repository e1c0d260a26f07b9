package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
)

type workloadCommand struct {
	Filter     *regexp.Regexp `arg:"" optional:"" default:"." help:"Run the queries whose names match this regular expression."`
	Workload   string         `short:"w" default:"reference" help:"reference, second, everyday, or the path of a file."`
	Rows       int            `short:"n" default:"10000000" help:"The rows of the table."`
	Threads    int            `short:"t" help:"The threads of each engine (default: all cores)."`
	Via        string         `default:"sql" enum:"sql,api,command" help:"Reach winsql through database/sql (sql), the Go API (api) or a process for each query (command)."`
	Alone      bool           `help:"Run no peer."`
	Isolate    bool           `help:"Start a process for each query, so that no peak holds memory left by another."`
	Python     string         `default:"python3" env:"PYTHON" help:"The Python that has Polars."`
	Data       string         `default:"data" type:"path" help:"The folder that keeps the data between runs."`
	CPUProfile string         `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile of winsql's queries."`
	SVG        string         `placeholder:"FILE" help:"Write a chart of the times."`
	Reporting  reporting      `embed:""`
}

func (c *workloadCommand) Run() error {
	if c.CPUProfile != "" && (c.Via == "command" || c.Isolate) {
		return errors.New("--cpuprofile needs one process, so it cannot go with --via command or --isolate")
	}
	w, err := readWorkload(c.Workload, c.Rows, c.Data, c.Filter)
	if err != nil {
		return err
	}
	if err := w.generate(); err != nil {
		return err
	}
	perProcess := len(w.queries)
	if c.Isolate {
		perProcess = 1
	}
	var r results
	for _, s := range c.engines() {
		s.Folder, s.Threads = c.Data, c.Threads
		for queries := range slices.Chunk(w.queries, perProcess) {
			if err := w.measure(&r, s.Engine, s, queries, c.Reporting.Runs); err != nil {
				r.faults = append(r.faults, err)
			}
		}
	}
	if !slices.Contains(r.engines, "winsql") {
		return r.err()
	}
	err = c.Reporting.print(r.table(true), r.means())
	if c.SVG != "" && err == nil {
		err = os.WriteFile(c.SVG, []byte(r.chart(c.Rows)), 0o666)
	}
	return errors.Join(err, r.err())
}

func (c *workloadCommand) engines() []settings {
	engines := []settings{{Engine: "winsql", Via: c.Via, CPUProfile: c.CPUProfile}}
	if c.Alone {
		return engines
	}
	if slices.Contains(sql.Drivers(), "duckdb") {
		engines = append(engines, settings{Engine: "duckdb"})
	} else {
		fmt.Fprintln(os.Stderr, "leaving out DuckDB, which needs a build with cgo")
	}
	if version, err := exec.Command(c.Python, "-c", "import polars; print(polars.__version__)").Output(); err == nil {
		fmt.Fprintf(os.Stderr, "Polars %s", version)
		engines = append(engines, settings{Engine: "polars", Python: c.Python})
	} else {
		fmt.Fprintf(os.Stderr, "leaving out Polars, which %s cannot import (see --python)\n", c.Python)
	}
	return engines
}
