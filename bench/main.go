// Command bench times winsql beside other engines and checks that their answers agree. Run it from
// its own folder, as in "go run -C bench . --rows 100000".
//
// The peers need cgo. Without it, winsql runs alone on data that an earlier run has made.
package main

import (
	"github.com/alecthomas/kong"
)

func main() {
	var commands struct {
		Workload workloadCommand `cmd:"" default:"withargs" help:"Time a workload on winsql, DuckDB and Polars (the default)."`
		Embedded embeddedCommand `cmd:"" help:"Time small queries, reading and inserting through database/sql, beside SQLite and DuckDB."`
		Scaling  scalingCommand  `cmd:"" help:"Show how each window function's cost grows with the frame and with the rows."`
		Spill    spillCommand    `cmd:"" help:"Time partitioned LAG under a memory limit, beside DuckDB."`
		Worker   workerCommand   `cmd:"" hidden:""`
	}
	command := kong.Parse(&commands, kong.Name("bench"))
	command.FatalIfErrorf(command.Run())
}
