// Package frame writes queries the PySpark way.
//
//	w := frame.PartitionBy("c1").OrderBy(frame.Col("c2").AscNullsLast())
//	df := frame.Table(db, "df").WithColumn("previous_value", frame.Lag("c2", 2, -1).Over(w))
//	err := df.Show(ctx, os.Stdout)
//
// A DataFrame builds the syntax tree that the parser would, and an action prints that tree and runs
// it through database/sql, on winsql or on a Spark cluster. So a frame means exactly what its SQL
// means, and since the printer quotes every name and value, none can be read as SQL. Only [SQL] and
// [Expr] take SQL text.
//
// DataFrame, Column and Window are immutable values. A mistake in building one is returned by the
// action that uses it.
package frame
