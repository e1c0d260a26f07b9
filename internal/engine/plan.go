package engine

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner"
)

// cachedPlan is a plan with what it depends on.
type cachedPlan struct {
	*planner.Plan
	fields []vector.Field
	reads  []string // the tables and views that it reads

	command   ast.Command
	version   uint64 // of the catalog
	functions *userFunctions
	params    []vector.Type
}

// plansPerStatement bounds the plans kept for one statement, which differ in their parameters' types.
const plansPerStatement = 8

func (p *cachedPlan) current(r *run) bool {
	return p.version == r.snapshot.Version() && p.functions == r.db.functions.Load()
}

func (p *cachedPlan) fits(params []vector.Value) bool {
	for i := range params {
		if !p.params[i].Equal(params[i].Type) {
			return false
		}
	}
	return true
}

// plan returns the plan of the run's statement, or of a query within it.
func (r *run) plan(command ast.Command) (*cachedPlan, error) {
	if r.explained != nil {
		return r.explained, nil
	}
	var known []*cachedPlan
	if plans := r.statement.plans.Load(); plans != nil {
		known = *plans
	}
	for _, p := range known {
		if p.command == command && p.current(r) && p.fits(r.params) {
			return p, nil
		}
	}
	tables := &resolver{run: r}
	p, err := r.build(command, tables)
	if err != nil || !p.Cacheable {
		return p, err
	}
	tables.detach()
	kept := []*cachedPlan{p}
	for _, other := range known {
		if len(kept) < plansPerStatement && other.current(r) {
			kept = append(kept, other)
		}
	}
	r.statement.plans.Store(&kept)
	return p, nil
}

// build plans a command without the cache.
func (r *run) build(command ast.Command, tables *resolver) (_ *cachedPlan, err error) {
	p := &cachedPlan{command: command, version: r.snapshot.Version(), functions: r.db.functions.Load()}
	if p.Plan, err = planner.Build(command, tables, r.options(p.functions)); err != nil {
		return nil, err
	}
	p.fields = make([]vector.Field, len(p.Names))
	for i, column := range p.Root.Columns()[:len(p.Names)] {
		p.fields[i] = vector.Field{Name: p.Names[i], Type: column.Type}
	}
	for _, param := range r.params {
		p.params = append(p.params, param.Type)
	}
	p.reads = tables.names
	if _, inserts := command.(*ast.Insert); inserts {
		if target := slices.Index(p.reads, p.Table); target >= 0 {
			p.reads = slices.Delete(p.reads, target, target+1)
		}
	}
	return p, nil
}

func (r *run) options(functions *userFunctions) planner.Options {
	return planner.Options{Parameters: r.params, Now: r.started, Disabled: r.db.disabled, Scalars: functions.scalars, Aggregates: functions.aggregates}
}

// selectAll returns SELECT * FROM name.
func selectAll(name *ast.Name) *ast.Query {
	return &ast.Query{At: name.At, Body: &ast.Select{At: name.At, Items: []ast.Item{{Expr: &ast.Star{At: name.At}}}, From: &ast.Table{At: name.At, Name: name}}}
}
