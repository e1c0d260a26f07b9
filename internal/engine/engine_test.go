package engine

import (
	"fmt"
	"reflect"
	"testing"
)

func TestParseDSN(t *testing.T) {
	for dsn, want := range map[string]Config{
		"":                                     {},
		":memory:?threads=3&batch_size=7":      {Threads: 3, BatchSize: 7},
		"a b.winsql?mode=ro&files=/c++/x%26y":  {Path: "a b.winsql", ReadOnly: true, Files: "/c++/x&y"},
		"?memory_limit=1.5 GiB&temp_dir=/t":    {MemoryLimit: 3 << 29, TempDir: "/t"},
		"?memory_limit=2mb&disable_rules=a,b&": {MemoryLimit: 2 << 20, DisabledRules: []string{"a", "b"}},
	} {
		if got, err := ParseDSN(dsn); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", dsn, got, err)
		}
	}
	for _, size := range []string{"", "MB", "-1", "1BM", "NaN", "1e30"} {
		if got, err := ParseSize(size); err == nil {
			t.Errorf("%q gave %d", size, got)
		}
	}
}

func TestPlansAreCachedWithinBounds(t *testing.T) {
	db, err := Open(Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	run := func(text string) {
		if err := runScript(t.Context(), db, text); err != nil {
			t.Fatal(err)
		}
	}
	const hot = "SELECT lag(id, ?) OVER (ORDER BY id) FROM t"
	planOfHot := func() *cachedPlan {
		run(hot)
		return (*db.scripts.get(hot)[0].plans.Load())[0]
	}
	run("CREATE TABLE t AS SELECT * FROM range(100)")
	first := planOfHot()
	for i := range 3 * generationLength {
		if run(fmt.Sprint("SELECT ", i)); i%100 == 0 && planOfHot() != first {
			t.Fatal("a statement in steady use was planned again")
		}
	}
	if kept := len(db.scripts.recent) + len(db.scripts.older); kept > 2*generationLength {
		t.Errorf("%d scripts are kept", kept)
	}
	if run("INSERT INTO t VALUES (-1)"); planOfHot() == first {
		t.Error("a plan that relies on the order of a table outlived that order")
	}
}
