package spark

import (
	"context"
	"database/sql"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/planner"
)

const uploadBatchRows = 4096

// Upload makes the rows of a query on a local winsql database a temporary view on the cluster, in
// place of any of that name. It closes rows. They may take up to [connect.MaxUpload] bytes.
func Upload(ctx context.Context, cluster *sql.DB, name string, rows *sql.Rows) error {
	defer rows.Close()
	fields, err := fieldsOf(rows)
	if err != nil {
		return err
	}
	pooled, err := cluster.Conn(ctx)
	if err != nil {
		return err
	}
	defer pooled.Close()
	return pooled.Raw(func(raw any) error {
		c, ok := raw.(*conn)
		if !ok {
			return sqlerr.New(sqlerr.Query, "Upload needs a database opened with the %s driver", DriverName)
		}
		return c.session.Upload(ctx, name, fields, func() (*vector.Batch, error) { return readBatch(rows, fields) })
	})
}

func fieldsOf(rows *sql.Rows) ([]vector.Field, error) {
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	fields := make([]vector.Field, len(columns))
	for i, column := range columns {
		written, err := parser.ParseType(column.DatabaseTypeName())
		if err != nil {
			return nil, sqlerr.New(sqlerr.Type, "column %s has the type %q, which is not one of winsql's", column.Name(), column.DatabaseTypeName())
		}
		if precision, scale, ok := column.DecimalSize(); ok {
			written.Precision, written.Scale = int(precision), int(scale)
		}
		fields[i].Name = column.Name()
		if fields[i].Type, err = planner.Type(written); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// readBatch returns the next rows, or nil at the end.
func readBatch(rows *sql.Rows, fields []vector.Field) (*vector.Batch, error) {
	batch, cells, targets := new(vector.Batch), make([]any, len(fields)), make([]any, len(fields))
	for i, field := range fields {
		batch.Columns, targets[i] = append(batch.Columns, vector.New(field.Type, 0)), &cells[i]
	}
	for ; batch.Len < uploadBatchRows && rows.Next(); batch.Len++ {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, column := range batch.Columns {
			value, err := gotype.Unbox(cells[i], column.Type)
			if err != nil {
				return nil, err
			}
			column.AppendValue(value)
		}
	}
	if batch.Len == 0 {
		batch = nil
	}
	return batch, rows.Err()
}
