package engine

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

func (r *run) insert(insert *ast.Insert) error {
	if rows, ok := r.statement.insertRows(r.Resources, r.writer, r.params); ok {
		r.Affected = rows
		return nil
	}
	p, err := r.plan(insert)
	if err != nil {
		return err
	}
	if insert.Overwrite {
		if _, err := r.writer.Truncate(p.Table); err != nil {
			return sqlerr.Place(err, insert.Table.Pos())
		}
	}
	r.Affected, err = r.writer.Insert(r.Resources, p.Table, r.batches(p))
	return sqlerr.Place(err, insert.Table.Pos())
}

func (r *run) update(update *ast.Update) error {
	p, err := r.plan(update)
	if err != nil {
		return err
	}
	r.Affected, err = r.writer.Update(r.Resources, p.Table, p.Assigned, r.batches(p))
	return sqlerr.Place(err, update.Table.Pos())
}

func (r *run) delete(command *ast.Delete) error {
	p, err := r.plan(command)
	if err != nil {
		return err
	}
	if command.Where != nil || r.profile != nil {
		r.Affected, err = r.writer.Delete(r.Resources, p.Table, r.batches(p))
	} else if err = r.reads(p); err == nil {
		r.Affected, err = r.writer.Truncate(p.Table)
	}
	return sqlerr.Place(err, command.Table.Pos())
}
