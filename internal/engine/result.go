package engine

import (
	"slices"
	"sync"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Result is the outcome of a statement. It is for the goroutine of its session.
type Result struct {
	// Fields are the columns of the rows, or nil for a statement that gives none. They must not be changed.
	Fields []vector.Field
	// Affected is the number of rows that were inserted, updated, deleted or copied.
	Affected int64
	// Plan says that the rows are the lines of an EXPLAIN.
	Plan bool

	run     *run
	listing *vector.Batch // all the rows of a statement that is not a query
	failure error

	noticesMu sync.Mutex
	notices   []string
}

// Next returns the next rows, or nil at the end. The batch is valid until the next call, except for
// vectors that are Stable. Its text may be coded.
func (r *Result) Next() (*vector.Batch, error) {
	r.run.session.mu.Lock()
	defer r.run.session.mu.Unlock()
	return r.next()
}

func (r *Result) next() (batch *vector.Batch, err error) {
	if r.run.rows == nil {
		batch, r.listing = r.listing, nil
		return batch, r.failure
	}
	if batch, err = r.run.rows.Next(); batch == nil {
		r.end(sqlerr.Locate(err, r.run.statement.text))
	}
	return batch, r.failure
}

// Hold calls read, during which the last batch stays valid even if another goroutine closes the
// database. If one already has, it returns an error instead.
func (r *Result) Hold(read func() error) error {
	r.run.session.mu.Lock()
	defer r.run.session.mu.Unlock()
	if r.failure != nil {
		return r.failure
	}
	return read()
}

// Close frees the result. It may be called again.
func (r *Result) Close() {
	r.run.session.mu.Lock()
	defer r.run.session.mu.Unlock()
	r.end(r.failure)
}

func (r *Result) end(failure error) {
	r.failure, r.listing = failure, nil
	r.run.close()
	delete(r.run.session.results, r)
}

// Notices returns warnings about the statement. They are complete once the rows have been read.
func (r *Result) Notices() []string {
	r.noticesMu.Lock()
	defer r.noticesMu.Unlock()
	return slices.Sorted(slices.Values(r.notices))
}

func (r *Result) notice(text string) {
	r.noticesMu.Lock()
	defer r.noticesMu.Unlock()
	if !slices.Contains(r.notices, text) {
		r.notices = append(r.notices, text)
	}
}

// list makes rows of text the result.
func (r *Result) list(names []string, rows [][]string) {
	batch := &vector.Batch{Len: len(rows)}
	for column, name := range names {
		values := vector.New(vector.String.Type(), len(rows))
		for i, row := range rows {
			values.Texts[i] = row[column]
		}
		r.Fields, batch.Columns = append(r.Fields, vector.Field{Name: name, Type: values.Type}), append(batch.Columns, values)
	}
	if len(rows) > 0 {
		r.listing = batch
	}
}
