package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
)

// answer is the count and the sum of a query's column v.
type answer struct {
	Count int64
	Sum   float64
}

// agrees allows for floating-point numbers being added in different orders.
func (a answer) agrees(b answer) bool {
	return a.Count == b.Count && math.Abs(a.Sum-b.Sum) <= 1e-9*max(1, math.Abs(a.Sum))
}

// measurement is the outcome of a query on an engine. The zero value stands for none.
type measurement struct {
	answer
	Seconds float64
	Peak    int64 // the most bytes that the process held, its table included; 0 if unknown
}

// median returns the run with the median time, having checked that all runs agree.
func median(runs int, run func() (measurement, error)) (_ measurement, err error) {
	all := make([]measurement, max(runs, 1))
	for i := range all {
		if all[i], err = run(); err != nil {
			return measurement{}, err
		}
		if !all[i].agrees(all[0].answer) {
			return measurement{}, fmt.Errorf("one run gave %v and another %v", all[0].answer, all[i].answer)
		}
	}
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return all[len(all)/2], nil
}

// contestant is an engine that is ready to be timed.
type contestant interface {
	load(table, file string) error
	measure(q query, runs int) (measurement, error)
	close() error
}

func start(s settings) (contestant, error) {
	if s.Via == "command" {
		return buildCommand(s)
	}
	return startWorker(s)
}

// measure times queries on one engine, loaded afresh, and records them under a name.
func (w *workload) measure(r *results, name string, s settings, queries []query, runs int) (err error) {
	engine, err := start(s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.close()) }()
	if w.mentions("FROM " + w.table) {
		if err := engine.load(w.table, w.file+".parquet"); err != nil {
			return fmt.Errorf("%s: loading %s: %w", name, w.table, err)
		}
	}
	for _, q := range queries {
		if s.Engine == "polars" && q.Polars == "" {
			continue
		}
		m, err := engine.measure(q, runs)
		if q.Output != "" && err == nil {
			err = os.Remove(q.Output)
		}
		r.record(q.Name, name, m, err)
	}
	return nil
}
