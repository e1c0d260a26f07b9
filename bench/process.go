package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
)

//go:embed polars_peer.py
var polarsPeer string

// worker is a running workerCommand, or its counterpart in Python.
type worker struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

func startWorker(s settings) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.Command(self, "worker", string(encoded))}
	if s.Engine == "polars" {
		w.process = exec.Command(s.Python, "-c", polarsPeer)
	}
	w.process.Env, w.process.Stderr = s.environment(), os.Stderr
	if w.requests, err = w.process.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := w.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.replies = json.NewDecoder(replies)
	return w, w.process.Start()
}

// environment holds Go's garbage collector to the number of threads too.
func (s settings) environment() []string {
	if s.Threads == 0 {
		return nil
	}
	return append(os.Environ(), fmt.Sprint("GOMAXPROCS=", s.Threads), fmt.Sprint("POLARS_MAX_THREADS=", s.Threads))
}

func (w *worker) ask(r request) (measurement, error) {
	var answer reply
	err := json.NewEncoder(w.requests).Encode(r)
	if err == nil {
		err = w.replies.Decode(&answer)
	}
	if err != nil {
		return measurement{}, fmt.Errorf("the worker has ended: %w", err)
	}
	if answer.Error != "" {
		return measurement{}, errors.New(answer.Error)
	}
	return answer.measurement, nil
}

func (w *worker) load(table, file string) error {
	_, err := w.ask(request{Action: "load", Table: table, File: file})
	return err
}

func (w *worker) measure(q query, runs int) (measurement, error) {
	if _, err := w.ask(request{Action: "rest"}); err != nil {
		return measurement{}, err
	}
	// On Linux, this resets the peak to what the process holds now.
	folder := fmt.Sprint("/proc/", w.process.Process.Pid)
	reset := os.WriteFile(folder+"/clear_refs", []byte("5"), 0) == nil
	m, err := median(runs, func() (measurement, error) { return w.ask(request{Action: "run", Query: q}) })
	if reset {
		m.Peak = peakOf(folder)
	}
	return m, err
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakOf returns the most memory that the process of a /proc folder has held, or 0 if that is unknown.
func peakOf(folder string) int64 {
	status, _ := os.ReadFile(folder + "/status")
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return kilobytes << 10
}

func (w *worker) close() error { return errors.Join(w.requests.Close(), w.process.Wait()) }
