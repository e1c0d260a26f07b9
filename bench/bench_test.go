package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestWorkloadsAreReadWhole(t *testing.T) {
	for _, name := range []string{"reference", "second", "everyday", "spill"} {
		w, err := readWorkload(name, 1000, "data", regexp.MustCompile(""))
		if err != nil {
			t.Fatal(err)
		}
		text, err := builtInWorkloads.ReadFile("workloads/" + name + ".sql")
		if want := strings.Count(string(text), "\n-- query: "); err != nil || len(w.queries) != want {
			t.Errorf("%s: read %d queries of %d (%v)", name, len(w.queries), want, err)
		}
		for _, q := range w.queries {
			if !strings.HasPrefix(q.SQL, "SELECT") || strings.ContainsAny(q.SQL+q.Polars+w.data, "{;") {
				t.Errorf("%s: misread %+v", name, q)
			}
		}
	}
}

func TestRatiosAndAgreement(t *testing.T) {
	var r results
	for query, seconds := range map[string][]float64{"lag_a": {1, 2, 3}, "lag_b": {1, 9, 8}} {
		for i, engine := range []string{"winsql", "duckdb", "polars"} {
			r.record(query, engine, measurement{answer: answer{1, 1e6 + float64(i)*1e-6}, Seconds: seconds[i]}, nil)
		}
	}
	if got, want := r.means()[1], []string{"lag", "2", "4.00x", "2.00x"}; !slices.Equal(got, want) || r.err() != nil {
		t.Errorf("got %v and error %v, want %v", got, r.err(), want)
	}
	if r.record("lag_a", "other", measurement{answer: answer{1, 1e6 + 1}, Seconds: 1}, nil); r.err() == nil {
		t.Error("a different sum passed")
	}
}
