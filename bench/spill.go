package main

import (
	"errors"
	"regexp"

	"github.com/winsql/winsql/internal/engine"
)

type spillCommand struct {
	Rows        int       `short:"n" default:"100000000" help:"The rows of the file."`
	MemoryLimit string    `default:"256MB" help:"The limit for both engines."`
	Threads     int       `short:"t" help:"The threads of each engine (default: all cores)."`
	Alone       bool      `help:"Run no peer."`
	Data        string    `default:"data" type:"path" help:"The folder that keeps the data between runs, and the spill files."`
	Reporting   reporting `embed:""`
}

func (c *spillCommand) Run() error {
	limit, err := engine.ParseSize(c.MemoryLimit)
	if err != nil {
		return err
	}
	w, err := readWorkload("spill", c.Rows, c.Data, regexp.MustCompile(""))
	if err != nil {
		return err
	}
	if err := w.generate(); err != nil {
		return err
	}
	engines := []settings{{Engine: "winsql", Via: "command"}, {Engine: "duckdb"}}
	if c.Alone {
		engines = engines[:1]
	}
	var r results
	rows := [][]string{{"engine", "default limit", "peak", c.MemoryLimit, "peak", "slowdown"}}
	for _, s := range engines {
		s.Folder, s.Threads = c.Data, c.Threads
		measure := func(name string, limit int64) measurement {
			s.MemoryLimit = limit
			r.faults = append(r.faults, w.measure(&r, name, s, w.queries, c.Reporting.Runs))
			return r.at(w.queries[0].Name, name)
		}
		free, limited := measure(s.Engine, 0), measure(s.Engine+" limited", limit)
		rows = append(rows, []string{
			s.Engine, formatSeconds(free.Seconds), formatBytes(free.Peak),
			formatSeconds(limited.Seconds), formatBytes(limited.Peak), formatRatio(growth(free, limited)),
		})
	}
	return errors.Join(c.Reporting.print(rows), r.err())
}

// growth returns how many times longer b took than a, or 0 if either is missing.
func growth(a, b measurement) float64 {
	if a.Seconds == 0 {
		return 0
	}
	return b.Seconds / a.Seconds
}
