package connect

import (
	"bytes"
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/spark/internal/wire"
	"github.com/winsql/winsql/spark/lower"
)

// MaxUpload is the most bytes, in Arrow's encoding, that a table may have to be uploaded. It
// travels in one message and then lives in the memory of Spark's driver.
const MaxUpload = 64 << 20

// Upload makes rows a temporary view, in place of any of that name. next gives nil at the end.
func (s *Session) Upload(ctx context.Context, name string, fields []vector.Field, next func() (*vector.Batch, error)) error {
	data, err := encode(name, fields, next)
	if err != nil {
		return err
	}
	// The casts give intervals back their units, which Arrow does not carry.
	rows := &wire.Relation_Project{Input: &wire.Relation{Local: &wire.Relation_Local{Arrow: data}}}
	for _, field := range fields {
		column := lower.QuoteName(field.Name)
		if typeName := gotype.TypeName(field.Type); strings.Contains(typeName, "INTERVAL") {
			column = "CAST(" + column + " AS " + typeName + ") AS " + column
		}
		rows.Columns = append(rows.Columns, &wire.Expression{Text: &wire.Expression_Text{Sql: column}})
	}
	view := &wire.Command_CreateView{Input: &wire.Relation{Project: rows}, Name: lower.QuoteName(name), Replace: true}
	return s.command(ctx, &wire.Plan{Command: &wire.Command{CreateView: view}})
}

func encode(name string, fields []vector.Field, next func() (*vector.Batch, error)) ([]byte, error) {
	var data bytes.Buffer
	schema := arrow.NewSchema(arrowFields(fields), nil)
	writer := ipc.NewWriter(&data, ipc.WithSchema(schema))
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for {
		batch, err := next()
		if err != nil {
			return nil, err
		}
		if batch == nil {
			err := writer.Close()
			return data.Bytes(), err
		}
		for i, column := range batch.Columns {
			for row := range batch.Len {
				appendArrow(builder.Field(i), column, row)
			}
		}
		if err := writer.Write(builder.NewRecordBatch()); err != nil {
			return nil, err
		}
		if data.Len() > MaxUpload {
			return nil, sqlerr.New(sqlerr.Limit, "%s is past the limit of %d MB for an upload", name, MaxUpload>>20).
				WithHint("save it as Parquet where the cluster can read it")
		}
	}
}
