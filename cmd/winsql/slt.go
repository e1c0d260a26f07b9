package main

import (
	"database/sql"
	"fmt"
	"runtime"

	_ "github.com/winsql/winsql"
	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/sqllogictest"
)

type sltCommand struct {
	Files []string `arg:"" name:"file" help:"Scripts to run."`
	Label string   `default:"winsql" placeholder:"NAME" help:"The name of the engine for skipif and onlyif."`
	DSN   string   `placeholder:"DSN" help:"Options for each database, as in ?threads=1&batch_size=3."`
}

// run runs the files side by side and reports on them in order.
func (c *sltCommand) run() error {
	ctx, stop := interruptible()
	defer stop()
	runner := sqllogictest.Runner{Label: c.Label, Open: func() (*sql.DB, error) { return sql.Open("winsql", c.DSN) }}
	reports, tasks := make([]chan sqllogictest.Report, len(c.Files)), make(chan int, len(c.Files))
	for i := range reports {
		reports[i] = make(chan sqllogictest.Report, 1)
		tasks <- i
	}
	close(tasks)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range tasks {
				report, err := runner.RunFile(ctx, c.Files[i])
				if err != nil {
					report.Failures = append(report.Failures, sqllogictest.Failure{File: c.Files[i], Err: err})
				}
				reports[i] <- report
			}
		}()
	}
	var total sqllogictest.Report
	for _, pending := range reports {
		report := <-pending
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, failure := range report.Failures {
			fmt.Printf("%s\n\n", render.EscapeLines(failure.String()))
		}
		total.Add(report)
	}
	if fmt.Println(total); len(total.Failures) > 0 {
		return errReported
	}
	return nil
}
