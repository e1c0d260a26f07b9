package winsql

import (
	"context"
	"database/sql"
	"iter"
	"reflect"
	"slices"

	"github.com/winsql/winsql/internal/gotype"
	"github.com/winsql/winsql/internal/sqldriver"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Query runs a query when the loop starts and yields its rows, or an error as the last thing.
// Leaving the loop frees the query.
//
// T is a struct with a field for each column, or any type that can hold the only column. A column
// goes to the field of its name or db tag, whatever the case; prev_close also finds PrevClose.
// NULL needs a pointer, a slice or a sql.Null.
func Query[T any](ctx context.Context, db Querier, query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		consumer := new(structConsumer[T])
		err := stream(ctx, db, query, args, consumer, func() bool {
			for _, row := range consumer.rows {
				if !yield(row, nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(*new(T), err)
		}
	}
}

// Collect returns all the rows of [Query].
func Collect[T any](ctx context.Context, db Querier, query string, args ...any) ([]T, error) {
	var all []T
	consumer := new(structConsumer[T])
	err := stream(ctx, db, query, args, consumer, func() bool {
		all = append(all, consumer.rows...)
		return true
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// stream runs a query and calls consumed after each batch, for as long as it returns true.
func stream(ctx context.Context, db Querier, query string, args []any, consumer batchConsumer, consumed func() bool) error {
	rows, err := db.QueryContext(ctx, query, append(slices.Clip(args), consumer)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if !consumed() {
			return nil
		}
	}
	return rows.Err()
}

type structConsumer[T any] struct {
	store gotype.RowStore
	rows  []T
}

func (c *structConsumer[T]) start(fields []vector.Field) (err error) {
	c.store, err = gotype.NewRowStore(fields, reflect.TypeFor[T]())
	return err
}

func (c *structConsumer[T]) consume(batch *vector.Batch) error {
	c.rows = slices.Grow(c.rows[:0], batch.Len)[:batch.Len]
	clear(c.rows)
	return c.store(batch.Columns, gotype.SliceCells(c.rows))
}

// Batch is a run of rows of a result, held by column. Read it with [Values]. It stays valid.
type Batch struct {
	Columns []string // the names, shared by all batches of a result
	Len     int
	vectors []*vector.Vector
}

// Batches is [Query] for reading by column, a few thousand rows at a time.
func Batches(ctx context.Context, db Querier, query string, args ...any) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		var current Batch
		if err := stream(ctx, db, query, args, &current, func() bool { return yield(current, nil) }); err != nil {
			yield(Batch{}, err)
		}
	}
}

func (b *Batch) start(fields []vector.Field) error {
	b.Columns = sqldriver.Names(fields)
	return nil
}

func (b *Batch) consume(batch *vector.Batch) error {
	b.vectors, b.Len = batch.Keep().Columns, batch.Len
	return nil
}

// Values returns a column of a batch, counting from 0, in new slices. Where nulls is true the value
// is T's zero; nulls is nil if no row is NULL.
func Values[T any](batch Batch, column int) (values []T, nulls []bool, err error) {
	defer sqlerr.Recover(&err)
	if column < 0 || column >= len(batch.vectors) {
		return nil, nil, sqlerr.New(sqlerr.Name, "there is no column %d among %d", column, len(batch.vectors))
	}
	v := batch.vectors[column]
	store, err := gotype.NewLenientStore(v.Type, reflect.TypeFor[T]())
	if err == nil {
		values = make([]T, batch.Len)
		err = store(v, gotype.SliceCells(values))
	}
	if err != nil {
		return nil, nil, sqlerr.Prefix(err, "column "+batch.Columns[column])
	}
	if v.HasNulls() {
		nulls = slices.Clone(v.Nulls)
	}
	return values, nulls, nil
}

// Into lets Rows.Scan put a STRUCT into a Go struct and an ARRAY into a typed slice, by the rules
// of [Query]. Without it they scan into map[string]any and []any.
func Into[T any](target *T) sql.Scanner { return scanner[T]{target} }

type scanner[T any] struct{ target *T }

func (s scanner[T]) Scan(src any) (err error) {
	defer sqlerr.Recover(&err)
	value, err := gotype.ValueOf(src)
	if err != nil {
		return err
	}
	store, err := gotype.NewStore(value.Type, reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	scanned := make([]T, 1)
	if err := store(vector.Constant(value, 1), gotype.SliceCells(scanned)); err != nil {
		return err
	}
	*s.target = scanned[0]
	return nil
}
