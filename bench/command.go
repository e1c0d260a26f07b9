package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// command runs each query as a new winsql process on a database file, so its times include starting
// up and reading the table.
type command struct {
	settings
	folder   string // holds the program and the database
	database string // "" until a table is loaded
	peak     int64
}

func buildCommand(s settings) (*command, error) {
	folder, err := os.MkdirTemp(s.Folder, "command")
	if err != nil {
		return nil, err
	}
	c := &command{settings: s, folder: folder}
	build := exec.Command("go", "build", "-C", "..", "-o", c.program(), "./cmd/winsql")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, errors.Join(fmt.Errorf("building the command: %w", err), c.close())
	}
	return c, nil
}

// program has the extension that Windows needs and other systems ignore.
func (c *command) program() string { return filepath.Join(c.folder, "winsql.exe") }

func (c *command) run(sql string) (string, error) {
	args := []string{"--format=csv", fmt.Sprint("--threads=", c.Threads), "--temp-dir", c.folder, "-c", sql}
	if c.MemoryLimit > 0 {
		args = append(args, fmt.Sprint("--memory-limit=", c.MemoryLimit))
	}
	if c.database != "" {
		args = append(args, c.database)
	}
	var problems bytes.Buffer
	process := exec.Command(c.program(), args...)
	process.Env, process.Stderr = c.environment(), &problems
	output, err := process.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &problems)
	}
	c.peak = max(c.peak, finalPeak(process.ProcessState))
	return string(output), nil
}

func (c *command) exec(sql string) error {
	_, err := c.run(sql)
	return err
}

func (c *command) summarize(sql string) (a answer, _ error) {
	output, err := c.run(sql)
	if err != nil {
		return a, err
	}
	_, row, _ := strings.Cut(output, "\n")
	_, err = fmt.Sscanf(row, "%d,%g", &a.Count, &a.Sum)
	return a, err
}

func (c *command) load(table, file string) error {
	c.database = filepath.Join(c.folder, table+".winsql")
	return c.exec(loadStatement(table, file))
}

func (c *command) measure(q query, runs int) (measurement, error) {
	c.peak = 0
	m, err := median(runs, func() (measurement, error) { return timeQuery(c, q) })
	m.Peak = c.peak
	return m, err
}

func (c *command) close() error { return os.RemoveAll(c.folder) }
