// Dataframe shows the largest daily moves in examples/prices.csv. Run it from the project's root.
package main

import (
	"context"
	"log"
	"os"

	"github.com/winsql/winsql"
	"github.com/winsql/winsql/frame"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	db, err := winsql.Open("?files=examples")
	if err != nil {
		return err
	}
	defer db.Close()

	w := frame.PartitionBy("ticker").OrderBy("day")
	return frame.Read(db, "prices.csv").
		WithColumn("change", frame.Col("close").Sub(frame.Lag("close").Over(w))).
		OrderBy(frame.Call("abs", frame.Col("change")).Desc(), "day").
		Limit(5).
		Show(ctx, os.Stdout)
}
