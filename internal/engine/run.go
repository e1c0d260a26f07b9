package engine

import (
	"context"
	"time"

	"github.com/winsql/winsql/catalog"
	"github.com/winsql/winsql/exec"
	"github.com/winsql/winsql/internal/format"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
)

// run is one execution of a statement.
type run struct {
	Result
	scan.Resources
	db        *Database
	session   *Session
	statement *Statement
	params    []vector.Value
	started   time.Time

	snapshot *catalog.Snapshot
	writer   *catalog.Tx // if the statement writes
	files    []format.Source
	rows     *exec.Result // of a query that is streaming
	cancel   context.CancelFunc
	unhooks  []func() bool

	explained *cachedPlan   // under EXPLAIN
	profile   *exec.Profile // under EXPLAIN ANALYZE
}

func (s *Session) newRun(ctx context.Context, statement *Statement, params []vector.Value) *run {
	r := &run{db: s.db, session: s, statement: statement, params: params, started: time.Now()}
	r.run = r
	ctx, r.cancel = context.WithCancel(ctx)
	r.stopWith(s.db.alive)
	if s.tx != nil && s.tx.ctx.Done() != nil {
		r.stopWith(s.tx.ctx)
	}
	r.Resources = scan.Resources{Team: parallel.Team{Context: ctx, Threads: int(s.db.threads.Load())}, Memory: s.db.memory, Progress: s.Progress}
	return r
}

func (r *run) stopWith(ctx context.Context) {
	r.unhooks = append(r.unhooks, context.AfterFunc(ctx, r.cancel))
}

// close frees what the run holds. It may be called again.
func (r *run) close() {
	r.cancel()
	for _, unhook := range r.unhooks {
		unhook()
	}
	if r.rows != nil {
		r.rows.Close()
	}
	for _, file := range r.files {
		file.Close()
	}
	r.unhooks, r.rows, r.files, r.snapshot, r.writer = nil, nil, nil, nil, nil
}

func (r *run) perform(work func(*run) error) (err error) {
	defer sqlerr.Recover(&err)
	if err := r.Err(); err != nil {
		return err
	}
	if _, vacuum := r.statement.command.(*ast.Vacuum); r.statement.Writes && !vacuum {
		return r.write(work)
	}
	r.snapshot = r.session.snapshot()
	return work(r)
}

func (r *run) execute() error { return r.dispatch(r.statement.command) }

func (r *run) dispatch(command ast.Command) error {
	switch command := command.(type) {
	case *ast.Query:
		return r.query(command)
	case *ast.Insert:
		return r.insert(command)
	case *ast.Update:
		return r.update(command)
	case *ast.Delete:
		return r.delete(command)
	case *ast.CreateTable:
		return r.createTable(command)
	case *ast.CreateView:
		return r.createView(command)
	case *ast.CreateIndex:
		return r.createIndex(command)
	case *ast.Drop:
		return r.drop(command)
	case *ast.AddColumns:
		return r.addColumns(command)
	case *ast.DropColumns:
		return r.dropColumns(command)
	case *ast.RenameColumn:
		return r.renameColumn(command)
	case *ast.RenameTable:
		return r.renameTable(command)
	case *ast.Begin:
		if command.ReadOnly {
			return r.begin(context.Background(), ReadOnly)
		}
		return r.begin(context.Background(), Deferred)
	case *ast.Commit:
		return r.commit()
	case *ast.Rollback:
		return r.rollback()
	case *ast.Copy:
		return r.copyTo(command)
	case *ast.Set:
		return r.set(command)
	case *ast.ShowTables:
		return r.showTables(command)
	case *ast.ShowFunctions:
		return r.showFunctions(command)
	case *ast.Describe:
		return r.describe(command)
	case *ast.Explain:
		return r.explain(command)
	case *ast.Vacuum:
		return r.vacuum()
	}
	return sqlerr.New(sqlerr.Internal, "nothing runs a %T", command)
}

func (r *run) query(query *ast.Query) error {
	p, err := r.plan(query)
	if err != nil {
		return err
	}
	r.Fields = p.fields
	r.rows, err = r.open(p)
	return err
}

// open starts the executor on a plan.
func (r *run) open(p *cachedPlan) (*exec.Result, error) {
	if err := r.reads(p); err != nil {
		return nil, err
	}
	env := exec.Environment{Resources: r.Resources, BatchSize: r.db.config.BatchSize, Parameters: r.params, Table: r.snapshot.Table, Profile: r.profile}
	if r.session.CollectNotices {
		env.Notice = r.notice
	}
	r.notifyOf(p)
	return exec.Run(env, p.Root)
}

func (r *run) notifyOf(p *cachedPlan) {
	if r.session.CollectNotices {
		for _, text := range p.Notices {
			r.notice(text)
		}
	}
}

// batches runs a plan for a consumer that reads it once.
func (r *run) batches(p *cachedPlan) catalog.Batches {
	return func(yield func(*vector.Batch, error) bool) {
		rows, err := r.open(p)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for {
			batch, err := rows.Next()
			if batch == nil && err == nil || !yield(batch, err) || err != nil {
				return
			}
		}
	}
}
