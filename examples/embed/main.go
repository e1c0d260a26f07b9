// Embed runs a LAG query over a slice of structs.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/winsql/winsql"
)

type reading struct {
	Sensor  string
	Minute  int
	Celsius float64
}

type jump struct {
	Sensor string
	Minute int
	Change float64
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	db, err := winsql.Open("")
	if err != nil {
		return err
	}
	defer db.Close()

	readings := []reading{{"oven", 1, 180}, {"fridge", 1, 4}, {"oven", 2, 181}, {"fridge", 2, 9.5}, {"oven", 3, 150}}
	if err := winsql.Register(ctx, db, "readings", readings); err != nil {
		return err
	}
	const jumps = `
		SELECT sensor, minute, celsius - lag(celsius) OVER (PARTITION BY sensor ORDER BY minute) AS change
		FROM readings QUALIFY abs(change) > ? ORDER BY minute`
	for j, err := range winsql.Query[jump](ctx, db, jumps, 5) {
		if err != nil {
			return err
		}
		fmt.Printf("%s changed by %+.1f in minute %d\n", j.Sensor, j.Change, j.Minute)
	}
	return nil
}
