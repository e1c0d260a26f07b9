package sqllogictest

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// record is one paragraph of a script.
type record struct {
	line    int    // of the directive, from 1
	verb    string // statement, query, hash-threshold or halt
	skipped bool   // by skipif or onlyif
	fault   error  // why the record cannot be understood
	sql     string

	failure  *regexp.Regexp // when set, the SQL must fail with a message that matches
	affected int64          // the rows that a statement must change, or -1

	types    string // a letter for each column
	sortMode string
	label    string
	answered bool // the record has a ---- line
	answer   []string
}

// records parses a script for the engine that label names.
func records(script, label string) iter.Seq[record] {
	return func(yield func(record) bool) {
		var paragraph []string
		number := 0
		for line := range strings.Lines(strings.TrimPrefix(script, "\ufeff") + "\n\n") {
			number++
			line = strings.TrimRight(line, "\r\n")
			// In an answer, a line of spaces is a value.
			if line != "" && (strings.TrimSpace(line) != "" || slices.Contains(paragraph, "----")) {
				paragraph = append(paragraph, line)
				continue
			}
			if r, ok := parseRecord(paragraph, number-len(paragraph), label); ok && !yield(r) {
				return
			}
			paragraph = nil
		}
	}
}

// parseRecord reads a paragraph that starts at line first. It reports false for a mere comment.
func parseRecord(lines []string, first int, label string) (record, bool) {
	r := record{affected: -1}
	for i, line := range lines {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
		case len(words) > 1 && (words[0] == "skipif" || words[0] == "onlyif"):
			r.skipped = r.skipped || strings.EqualFold(words[1], label) == (words[0] == "skipif")
		default:
			r.line, r.verb = first+i, words[0]
			r.fault = r.parseDirective(line, words[1:])
			r.parseBody(lines[i+1:])
			return r, true
		}
	}
	return r, false
}

func (r *record) parseDirective(line string, args []string) (err error) {
	runsSQL := r.verb == "statement" || r.verb == "query"
	if runsSQL && len(args) > 0 && args[0] == "error" {
		_, pattern, _ := strings.Cut(line, "error")
		r.failure, err = regexp.Compile(strings.TrimSpace(pattern))
		return err
	}
	if comment := slices.IndexFunc(args, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		args = args[:comment]
	}
	switch {
	case r.verb == "halt", r.verb == "statement" && slices.Equal(args, []string{"ok"}):
	case r.verb == "hash-threshold" && len(args) == 1:
		// It tells the author of a script when to hash. A reader goes by the form of each answer.
		_, err = strconv.Atoi(args[0])
	case r.verb == "statement" && len(args) == 2 && args[0] == "count":
		r.affected, err = strconv.ParseInt(args[1], 10, 64)
	case r.verb == "query" && len(args) > 0:
		err = r.parseQuery(args)
	default:
		err = fmt.Errorf("unknown directive %q", line)
	}
	return err
}

func (r *record) parseQuery(args []string) error {
	r.types, args = args[0], args[1:]
	if strings.Trim(r.types, "IRT") != "" {
		return fmt.Errorf("the column types %q are not made of I, R and T", r.types)
	}
	if len(args) > 0 && slices.Contains([]string{"nosort", "rowsort", "valuesort"}, args[0]) {
		r.sortMode, args = args[0], args[1:]
	}
	if len(args) > 1 {
		return errors.New("a query takes column types, a sort mode (nosort, rowsort or valuesort) and a label")
	}
	r.label = strings.Join(args, "")
	return nil
}

func (r *record) parseBody(lines []string) {
	if rule := slices.Index(lines, "----"); rule >= 0 {
		lines, r.answered, r.answer = lines[:rule], true, lines[rule+1:]
	}
	isComment := func(line string) bool { return strings.HasPrefix(line, "#") }
	r.sql = strings.Join(slices.DeleteFunc(slices.Clone(lines), isComment), "\n")
}
