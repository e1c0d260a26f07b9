// Package winsql is an embedded SQL engine for window queries, in pure Go. It speaks Spark's dialect.
//
// Importing it registers the database/sql driver "winsql":
//
//	db, err := sql.Open("winsql", "")
//	rows, err := db.Query(`SELECT day, close - lag(close) OVER (ORDER BY day) FROM prices`)
//
// All connections of a pool share one database; [Open] describes the data source name. On the same
// *sql.DB, *sql.Conn or *sql.Tx, [Register] and its relatives make Go data into tables, [Append]
// inserts in bulk, [Query] and [Batches] read typed results, and [RegisterFunc] and
// [RegisterAggregate] add functions. Package frame builds queries in the manner of PySpark.
//
// # The path of a query
//
// Take the query
//
//	SELECT day, close - lag(close) OVER (PARTITION BY ticker ORDER BY day) FROM prices WHERE close > ?
//
// The driver (conn.go) converts the argument to a SQL value and hands the text to a session of
// internal/engine, which keeps recent statements and their plans. If it has not seen the text:
//
//  1. Package parser tokenises it, rewrites what MySQL's grammar lacks, parses with TiDB's parser and
//     converts the result to the small tree of parser/ast.
//  2. The session takes a snapshot from package catalog: the tables as they are now, which no later
//     write changes.
//  3. Package planner looks up prices in the snapshot, gives every expression a type (the parameter
//     has that of its argument), and picks code for each call from internal/function,
//     internal/aggregate and internal/analytic. Its named rules then move the filter to the scan,
//     drop unused columns and place one Sort for all windows that can share it:
//     Project, Window, Sort, Filter, Scan. EXPLAIN shows that plan.
//
// A plan is immutable and serves every later run with the same types of argument, until the
// schema changes. Each run goes on:
//
//  4. Package exec turns each node of the plan into operators that pass batches of typed columns
//     (internal/vector). Workers scan and filter pieces of the table, and scatter the rows by ticker
//     into buckets that fit the processor's cache, or spill them when the memory limit is near.
//  5. As the caller asks for rows, each bucket is sorted by day, lag shifts its close column within
//     each partition, and the projection subtracts. A small table does all this on the caller's
//     goroutine.
//  6. The driver (rows.go) converts a few hundred rows at a time to Go values (internal/gotype).
//     Closing the rows stops the workers and frees their memory and files.
//
// An error at any stage is an [*Error], with the line and column in the caller's text.
package winsql
