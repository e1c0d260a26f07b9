package engine

import (
	"fmt"
	"time"

	"github.com/winsql/winsql/exec"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
	"github.com/winsql/winsql/planner/plan"
)

// explain lists the plan of a statement. With ANALYZE the statement runs, and what it changes stays.
func (r *run) explain(explain *ast.Explain) (err error) {
	planned := plannedPart(explain.Command)
	if planned == nil {
		return sqlerr.At(explain.Command.Pos(), sqlerr.Query, "this statement has no plan").
			WithHint("EXPLAIN takes a query, INSERT, UPDATE, DELETE, COPY or CREATE TABLE ... AS")
	}
	if r.explained, err = r.build(planned, &resolver{run: r}); err != nil {
		return err
	}
	var annotate func(plan.Node) string
	if explain.Analyze {
		r.profile = new(exec.Profile)
		if err := r.analyze(explain.Command); err != nil {
			return err
		}
		annotate = func(node plan.Node) string {
			rows, elapsed := r.profile.Of(node)
			return fmt.Sprintf("rows=%d time=%.3fms", rows, float64(elapsed)/float64(time.Millisecond))
		}
	} else {
		r.notifyOf(r.explained)
	}
	var lines [][]string
	for _, line := range planner.Explain(r.explained.Root, annotate) {
		lines = append(lines, []string{line})
	}
	r.list([]string{"plan"}, lines)
	r.Plan = true
	return nil
}

func (r *run) analyze(command ast.Command) error {
	if _, isQuery := command.(*ast.Query); !isQuery {
		return r.dispatch(command)
	}
	for _, err := range r.batches(r.explained) {
		if err != nil {
			return err
		}
	}
	return nil
}

// plannedPart returns the part of a command that has a plan, or nil.
func plannedPart(command ast.Command) ast.Command {
	switch command := command.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete:
		return command
	case *ast.Copy:
		return command.Query
	case *ast.CreateTable:
		if command.Query != nil {
			return command.Query
		}
	}
	return nil
}
