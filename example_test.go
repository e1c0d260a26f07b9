package winsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/winsql/winsql"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	db, err := sql.Open("winsql", "")
	check(err)
	defer db.Close()
	_, err = db.Exec(`CREATE TABLE sales (day INT, amount INT); INSERT INTO sales VALUES (1, 100), (2, 120), (3, 90)`)
	check(err)

	rows, err := db.Query(`SELECT day, amount - lag(amount, ?, amount) OVER (ORDER BY day) FROM sales`, 1)
	check(err)
	defer rows.Close()
	for rows.Next() {
		var day, change int
		check(rows.Scan(&day, &change))
		fmt.Println(day, change)
	}
	check(rows.Err())
	// Output:
	// 1 0
	// 2 20
	// 3 -30
}

func ExampleError() {
	db, err := winsql.Open("")
	check(err)
	defer db.Close()

	_, err = db.Exec("SELECT lag(clsoe) OVER () FROM VALUES (1) prices(close)")
	if e, ok := errors.AsType[*winsql.Error](err); ok {
		fmt.Println(e.Kind == winsql.KindName, e.Line, e.Column, e.Hint)
	}
	// Output: true 1 12 did you mean "close"?
}

func ExampleRegisterAggregate() {
	ctx := context.Background()
	db, err := winsql.Open("")
	check(err)
	defer db.Close()

	type logs struct{ sum, count float64 }
	check(winsql.RegisterAggregate(ctx, db, "log_mean", winsql.Aggregate[float64, logs, float64]{
		Lift:   func(x float64) logs { return logs{math.Log(x), 1} },
		Merge:  func(a, b logs) logs { return logs{a.sum + b.sum, a.count + b.count} },
		Finish: func(s logs) float64 { return math.Exp(s.sum / s.count) },
	}))
	check(winsql.RegisterColumns(ctx, db, "t", winsql.Col("x", []float64{1, 4, 16, 4})))

	means, err := winsql.Collect[float64](ctx, db, "SELECT log_mean(x) OVER (ROWS 1 PRECEDING) FROM t")
	check(err)
	fmt.Printf("%.1f\n", means)
	// Output: [1.0 2.0 8.0 8.0]
}
