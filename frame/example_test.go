package frame_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/winsql/winsql"
	"github.com/winsql/winsql/frame"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	db, err := winsql.Open("")
	check(err)
	defer db.Close()
	check(winsql.RegisterColumns(ctx, db, "df", winsql.Col("c1", []string{"a", "a", "a", "b", "b"}), winsql.Col("c2", []int{1, 2, 3, 8, 2})))

	w := frame.PartitionBy("c1").OrderBy(frame.Col("c2").AscNullsLast())
	df := frame.Table(db, "df").WithColumn("previous_value", frame.Lag("c2", 2, -1).Over(w))
	check(df.OrderBy("c1", "c2").ShowN(ctx, os.Stdout, 4))
	// Output:
	// ┌────┬────┬────────────────┐
	// │ c1 │ c2 │ previous_value │
	// ├────┼────┼────────────────┤
	// │ a  │  1 │             -1 │
	// │ a  │  2 │             -1 │
	// │ a  │  3 │              1 │
	// │ b  │  2 │             -1 │
	// └────┴────┴────────────────┘
	// only showing the first 4 rows
}

func ExampleDataFrame_SQL() {
	offset := frame.When(frame.Col("Date").Eq("2022-01-03"), 2).Otherwise(1)
	lagged := frame.Lag("Sales", offset).Over(frame.PartitionBy("Product").OrderBy("Date"))
	text, err := frame.Table(nil, "products").Select(lagged.As("Lagged Sales")).SQL(context.Background())
	check(err)
	fmt.Println(text)
	// Output:
	// SELECT lag(Sales, CASE WHEN Date = '2022-01-03' THEN 2 ELSE 1 END) OVER (PARTITION BY Product ORDER BY Date) AS `Lagged Sales` FROM products
}

func ExampleDataFrame_PrintSchema() {
	db, err := winsql.Open("")
	check(err)
	defer db.Close()

	df := frame.SQL(db, "SELECT 1.50 AS price, named_struct('day', DATE '2023-01-01', 'amounts', array(100)) AS details")
	check(df.PrintSchema(context.Background(), os.Stdout))
	// Output:
	// root
	//  |-- price: decimal(3,2)
	//  |-- details: struct
	//  |    |-- day: date
	//  |    |-- amounts: array
	//  |    |    |-- element: int
}
