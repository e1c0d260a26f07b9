package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"
)

type scalingCommand struct {
	Filter     *regexp.Regexp `arg:"" optional:"" default:"." help:"Run the calls that match this regular expression."`
	Rows       int            `short:"n" default:"1000000" help:"The rows of the table; the larger table has ten times as many."`
	Threads    int            `short:"t" help:"The threads (default: all cores)."`
	Sorted     bool           `help:"Use rows that are already in order, so that no sort is in the times."`
	CPUProfile string         `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile."`
	Reporting  reporting      `embed:""`
}

// framedCalls use every function that takes a frame and has a result of fixed size, except mode.
var framedCalls = []string{
	"first_value(x)", "last_value(x)", "nth_value(x, 5)", "first_value(n IGNORE NULLS)", "last_value(n IGNORE NULLS)",
	"first(x)", "last(x)", "any_value(x)",
	"count(n)", "count(DISTINCT n)", "count_if(b)", "sum(x)", "sum(n)", "sum(d)", "sum(DISTINCT n)", "sum(x) FILTER (WHERE b)",
	"avg(x)", "avg(d)", "min(x)", "max(x)", "max(s)", "min_by(n, x)", "max_by(n, x)", "bool_and(b)", "bool_or(b)",
	"bit_and(n)", "bit_or(n)", "bit_xor(n)",
	"stddev_samp(x)", "stddev_pop(x)", "var_samp(x)", "var_pop(x)", "skewness(x)", "kurtosis(x)",
	"covar_samp(x, n)", "covar_pop(x, n)", "corr(x, n)",
	"regr_count(x, n)", "regr_avgx(x, n)", "regr_avgy(x, n)", "regr_sxx(x, n)", "regr_syy(x, n)", "regr_sxy(x, n)",
	"regr_slope(x, n)", "regr_intercept(x, n)", "regr_r2(x, n)",
	"median(x)", "percentile(x, 0.9)", "quantile_cont(x, 0.9)", "percentile_disc(0.9) WITHIN GROUP (ORDER BY x)",
	"percentile_cont(0.9) WITHIN GROUP (ORDER BY x)", "quantile_disc(x, 0.9)", "approx_percentile(x, 0.9)", "approx_count_distinct(n)",
	"product(x)", "try_sum(n)", "try_avg(n)",
}

// framelessCalls use the functions that ignore a frame.
var framelessCalls = []string{
	"lag(x)", "lead(x, 1000)", "lag(n IGNORE NULLS)", "row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()",
	"ntile(100)", "ema(x, 0.1)", "fill(n)", "session_id(1000)",
}

// The most that the cost may grow with the frame, and with ten times the rows.
const (
	frameGrowthLimit = 3
	rowGrowthLimit   = 13
)

const scalingTable = `CREATE TABLE %s AS SELECT %s AS k, CAST(r %% 100003 AS DOUBLE) / 100 AS x,
  CASE WHEN r %% 10 >= 3 THEN r %% 499 END AS n, CAST(r %% 9973 AS DECIMAL(12, 2)) AS d, r %% 7 = 0 AS b, 'S' || (r %% 997) AS s
FROM (SELECT id, id * 1583458089 %% 2147483647 * 1583458089 %% 2147483647 AS k, id * id %% 2147483647 * 48271 %% 2147483647 AS r FROM range(%d))`

func (c *scalingCommand) Run() (err error) {
	db, err := openDatabase(settings{Engine: "winsql", Threads: c.Threads})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	key := "k"
	if c.Sorted {
		key = "id"
	}
	for table, rows := range map[string]int{"small": c.Rows, "large": 10 * c.Rows} {
		if err := db.exec(fmt.Sprintf(scalingTable, table, key, rows)); err != nil {
			return err
		}
	}
	stop, err := startProfile(c.CPUProfile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()

	rows := [][]string{{"call", "frame of 10", "of 100,000", "to the end", "10x the rows"}}
	var faults []error
	for _, call := range slices.Concat(framedCalls, framelessCalls) {
		if c.Filter.MatchString(call) {
			row, err := c.scale(db, call)
			fmt.Fprintln(os.Stderr, row)
			rows, faults = append(rows, row), append(faults, err)
		}
	}
	return errors.Join(c.Reporting.print(rows), errors.Join(faults...))
}

// scale times a call over one partition. It returns the row of the table, and what grew too much.
func (c *scalingCommand) scale(db database, call string) (row []string, faults error) {
	measure := func(table, frame string) measurement {
		m, err := median(c.Reporting.Runs, func() (measurement, error) {
			started := time.Now()
			a, err := db.summarize(fmt.Sprintf("SELECT count(v), 0e0 FROM (SELECT %s OVER (ORDER BY k %s) AS v FROM %s)", call, frame, table))
			return measurement{answer: a, Seconds: time.Since(started).Seconds()}, err
		})
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", call, err))
		}
		return m
	}
	short := ""
	if slices.Contains(framedCalls, call) {
		short = "ROWS 9 PRECEDING"
	}
	base := measure("small", short)
	compare := func(table, frame string, limit float64) string {
		grown := growth(base, measure(table, frame))
		if grown > limit {
			faults = errors.Join(faults, fmt.Errorf("%s on the %s table %s: %.1fx, which is past %gx", call, table, frame, grown, limit))
		}
		return formatRatio(grown)
	}
	row = []string{call, formatSeconds(base.Seconds), "-", "-", compare("large", short, rowGrowthLimit)}
	if short != "" {
		row[2] = compare("small", "ROWS 99999 PRECEDING", frameGrowthLimit)
		row[3] = compare("small", "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", frameGrowthLimit)
	}
	return row, faults
}
