package frame

import (
	"context"
	"slices"
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

// Select keeps or computes the given columns.
func (df DataFrame) Select(list ...ColumnOrName) DataFrame {
	selected := columns(list)
	return df.then(func(_ context.Context, b *builder, q query) query { return q.selecting(b.items(selected), nil) })
}

// Filter keeps the rows where condition is true.
func (df DataFrame) Filter(condition Column) DataFrame {
	return df.then(func(_ context.Context, b *builder, q query) query {
		if q.last == whereClause {
			q.body.Where = b.expr(Column{expr: q.body.Where}.And(condition))
			return q
		}
		q = q.adding(whereClause)
		q.body.Where = b.expr(condition)
		return q
	})
}

// WithColumn adds a column, or replaces the one of that name in its place.
func (df DataFrame) WithColumn(name string, value Value) DataFrame {
	return df.then(func(ctx context.Context, b *builder, q query) query {
		var names []string
		names, b.err = q.columnNames(ctx, df.db)
		added := ast.Item{Expr: b.expr(value), Alias: ast.Ident{Name: name}}
		if hasName(names, name) {
			return q.replacing(names, name, added)
		}
		return q.selecting([]ast.Item{{Expr: &ast.Star{}}, added}, append(slices.Clip(names), name))
	})
}

// WithColumnRenamed renames a column, if there is one of that name.
func (df DataFrame) WithColumnRenamed(name, newName string) DataFrame {
	return df.then(func(ctx context.Context, b *builder, q query) query {
		var names []string
		names, b.err = q.columnNames(ctx, df.db)
		return q.replacing(names, name, ast.Item{Expr: plainName(name), Alias: ast.Ident{Name: newName}})
	})
}

// replacing selects the columns of q, with item in the place of the one called old.
func (q query) replacing(names []string, old string, item ast.Item) query {
	items, names := make([]ast.Item, len(names)), slices.Clone(names)
	for i, name := range names {
		items[i].Expr = plainName(name)
		if strings.EqualFold(name, old) {
			items[i], names[i] = item, item.Alias.Name
		}
	}
	return q.selecting(items, names)
}

// Drop leaves out the columns of the given names that there are.
func (df DataFrame) Drop(dropped ...string) DataFrame {
	dropped = slices.Clone(dropped)
	return df.then(func(ctx context.Context, b *builder, q query) query {
		var names, kept []string
		var items []ast.Item
		names, b.err = q.columnNames(ctx, df.db)
		for _, name := range names {
			if !hasName(dropped, name) {
				kept, items = append(kept, name), append(items, ast.Item{Expr: plainName(name)})
			}
		}
		return q.selecting(items, kept)
	})
}

// Distinct keeps one of each set of equal rows.
func (df DataFrame) Distinct() DataFrame {
	return df.then(func(_ context.Context, _ *builder, q query) query {
		q = q.adding(distinctClause)
		q.body.Distinct = true
		return q
	})
}

// OrderBy sorts the rows.
func (df DataFrame) OrderBy(keys ...ColumnOrName) DataFrame {
	sorted := columns(keys)
	return df.then(func(_ context.Context, b *builder, q query) query {
		q = q.adding(orderClause)
		q.orderBy = b.order(sorted)
		return q
	})
}

// Limit keeps the first n rows.
func (df DataFrame) Limit(n int) DataFrame {
	return df.then(func(_ context.Context, b *builder, q query) query {
		q = q.adding(limitClause)
		q.limit = b.expr(n)
		return q
	})
}

// Repartition asks a cluster to spread the rows over n partitions by the keys; with n of 0 the
// cluster chooses. It changes no result, and winsql's own sort has no use for it.
func (df DataFrame) Repartition(n int, keys ...ColumnOrName) DataFrame {
	args := columns(keys)
	if n > 0 {
		args = slices.Insert(args, 0, Lit(n))
	}
	return df.then(func(_ context.Context, b *builder, q query) query {
		q = q.nested()
		q.body.Hints = []*ast.Call{{Name: "REPARTITION", Args: exprs(b, args)}}
		return q.nested()
	})
}

// Grouped is a frame with its rows in groups.
type Grouped struct {
	df   DataFrame
	keys []Column
}

// GroupBy groups the rows by the keys.
func (df DataFrame) GroupBy(keys ...ColumnOrName) Grouped { return Grouped{df, columns(keys)} }

// Agg gives one row for each group: its keys, then the aggregates.
func (g Grouped) Agg(aggregates ...Column) DataFrame {
	selected := slices.Concat(g.keys, aggregates)
	return g.df.then(func(_ context.Context, b *builder, q query) query {
		q = q.selecting(b.items(selected), nil)
		// By position, since a key that is a whole number would be read as one.
		for i := range g.keys {
			q.body.GroupBy = append(q.body.GroupBy, b.expr(i+1))
		}
		return q
	})
}

// Count gives the keys of each group and its number of rows, named count.
func (g Grouped) Count() DataFrame { return g.Agg(Count("*").As("count")) }

// Agg aggregates all rows into one.
func (df DataFrame) Agg(aggregates ...Column) DataFrame { return df.GroupBy().Agg(aggregates...) }

// Alias names the frame, so that Col("alias.column") can tell the sides of a join apart.
func (df DataFrame) Alias(alias string) DataFrame {
	return df.then(func(_ context.Context, _ *builder, q query) query {
		q.alias = alias
		return q.nested()
	})
}

// JoinKind says which rows a join keeps.
type JoinKind = ast.JoinKind

// The kinds of join.
const (
	Inner    = ast.InnerJoin
	Left     = ast.LeftJoin
	Right    = ast.RightJoin
	Full     = ast.FullJoin
	LeftSemi = ast.SemiJoin
	LeftAnti = ast.AntiJoin
)

// Join pairs the rows of two frames where a condition is true.
func (df DataFrame) Join(other DataFrame, on Column, kind JoinKind) DataFrame {
	return df.join(other, ast.Join{Kind: kind, On: on.expr}, on)
}

// JoinUsing pairs the rows that agree in the named columns, which the result has once.
func (df DataFrame) JoinUsing(other DataFrame, names []string, kind JoinKind) DataFrame {
	return df.join(other, ast.Join{Kind: kind, Using: idents(names)})
}

// CrossJoin pairs every row with every row of other.
func (df DataFrame) CrossJoin(other DataFrame) DataFrame {
	return df.join(other, ast.Join{Kind: ast.CrossJoin})
}

func (df DataFrame) join(other DataFrame, how ast.Join, used ...Column) DataFrame {
	return df.combine(other, func(b *builder, left, right query) ast.Relation {
		exprs(b, used)
		join := how
		join.Left, join.Right = left.relation(), right.relation()
		return &join
	})
}

// Union adds the rows of other, matching columns by position. As in PySpark, duplicates stay.
func (df DataFrame) Union(other DataFrame) DataFrame { return df.setOp(other, ast.Union, true) }

// Intersect keeps the distinct rows that other has too.
func (df DataFrame) Intersect(other DataFrame) DataFrame {
	return df.setOp(other, ast.Intersect, false)
}

// Except keeps the distinct rows that other lacks.
func (df DataFrame) Except(other DataFrame) DataFrame { return df.setOp(other, ast.Except, false) }

func (df DataFrame) setOp(other DataFrame, kind ast.SetOpKind, all bool) DataFrame {
	return df.combine(other, func(_ *builder, left, right query) ast.Relation {
		return &ast.Derived{Query: &ast.Query{Body: &ast.SetOp{Kind: kind, All: all, Left: left.tree(), Right: right.tree()}}}
	})
}

// combine selects all of a relation made from two frames. It runs on the database of df.
func (df DataFrame) combine(other DataFrame, from func(b *builder, left, right query) ast.Relation) DataFrame {
	return df.then(func(ctx context.Context, b *builder, left query) query {
		var right query
		right, b.err = other.query(ctx)
		return selectAll(from(b, left, right), "")
	})
}
