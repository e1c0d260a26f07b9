package winsql

import (
	"cmp"
	"database/sql/driver"
	"io"
	"runtime"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/sqldriver"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// rows streams a result to database/sql.
type rows struct {
	sqldriver.Rows
	result   *engine.Result
	cleanup  runtime.Cleanup
	consumer batchConsumer // if set, each call of Next hands it a whole batch
}

// batchConsumer takes the batches of a result for the native API.
type batchConsumer interface {
	start([]vector.Field) error
	// consume must keep nothing of the batch.
	consume(*vector.Batch) error
}

func newRows(result *engine.Result, consumer batchConsumer) (driver.Rows, error) {
	if consumer != nil {
		if err := consumer.start(result.Fields); err != nil {
			result.Close()
			return nil, err
		}
	}
	r := &rows{Rows: sqldriver.Rows{Fields: result.Fields}, result: result, consumer: consumer}
	// Closing may wait for a statement of the session, and cleanups share their goroutines.
	r.cleanup = runtime.AddCleanup(r, func(abandoned *engine.Result) { go abandoned.Close() }, result)
	return r, nil
}

func (r *rows) Close() error {
	r.cleanup.Stop()
	r.result.Close()
	r.Load(nil)
	return nil
}

func (r *rows) Next(dest []driver.Value) error {
	if !r.Take(dest) {
		if err := r.fill(); err != nil {
			return err
		}
		r.Take(dest)
	}
	return nil
}

func (r *rows) fill() (err error) {
	defer sqlerr.Recover(&err)
	if r.Spent() {
		batch, err := r.result.Next()
		if batch == nil {
			return cmp.Or(err, io.EOF)
		}
		if r.consumer != nil {
			return r.result.Hold(func() error { return r.consumer.consume(batch) })
		}
		r.Load(batch)
	}
	return r.result.Hold(func() error {
		r.Convert()
		return nil
	})
}
