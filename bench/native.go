package main

import (
	"context"

	"github.com/winsql/winsql"
)

// nativeDatabase reads results through winsql's Go API.
type nativeDatabase struct{ driverDatabase }

func openNative(dsn string) (database, error) {
	db, err := winsql.Open(dsn)
	return nativeDatabase{driverDatabase{db}}, err
}

func (d nativeDatabase) summarize(sql string) (answer, error) {
	answers, err := winsql.Collect[answer](context.Background(), d.db, sql)
	if err != nil {
		return answer{}, err
	}
	return answers[0], nil
}
