package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime/debug"
)

// settings says which engine to start, and how.
type settings struct {
	Engine      string // winsql, duckdb or polars
	Via         string // for winsql: sql, api or command
	Folder      string // of the data
	Threads     int    // 0 for all cores
	MemoryLimit int64  // 0 for the engine's default
	Python      string
	CPUProfile  string
}

// request is what a worker is asked to do: load File as Table, exec or run Query, or rest.
type request struct {
	Action      string
	Table, File string
	Query       query
}

// reply is the outcome of a request.
type reply struct {
	measurement
	Error string
}

// workerCommand holds one engine in a process of its own, so that engines share no heap, threads or
// peak memory. It reads requests and writes replies, one JSON object a line.
type workerCommand struct {
	Settings string `arg:""`
}

func (c *workerCommand) Run() (err error) {
	var s settings
	if err := json.Unmarshal([]byte(c.Settings), &s); err != nil {
		return err
	}
	db, err := openDatabase(s)
	if err != nil {
		return err
	}
	stopProfile := func() error { return nil }
	defer func() { err = errors.Join(err, stopProfile(), db.close()) }()
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// The profile starts at the first query, to leave loading out.
		if r.Action == "run" && s.CPUProfile != "" {
			stop, err := startProfile(s.CPUProfile)
			if err != nil {
				return err
			}
			stopProfile, s.CPUProfile = stop, ""
		}
		var answer reply
		if answer.measurement, err = serve(db, r); err != nil {
			answer.Error = err.Error()
		}
		if err := replies.Encode(answer); err != nil {
			return err
		}
	}
}

func serve(db database, r request) (measurement, error) {
	switch r.Action {
	case "load":
		return measurement{}, db.exec(loadStatement(r.Table, r.File))
	case "exec":
		return measurement{}, db.exec(r.Query.SQL)
	case "run":
		return timeQuery(db, r.Query)
	}
	debug.FreeOSMemory()
	return measurement{}, nil
}
