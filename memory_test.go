package winsql_test

import "testing"

func TestWideRowsStreamThroughWindows(t *testing.T) {
	db := open(t, "?memory_limit=16MB&threads=2")
	const wide = "(SELECT id, id * 7919 % 6000 AS k, concat(id, repeat('x', 5000)) AS s FROM range(6000))"
	for window, want := range map[string]string{"ORDER BY k": "5999", "PARTITION BY id % 2 ORDER BY k": "5998"} {
		expect(t, db, want, "SELECT count_if(p < s OR p > s) FROM (SELECT s, lag(s) OVER ("+window+") AS p FROM "+wide+")")
	}
}
