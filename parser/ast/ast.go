// Package ast declares the syntax tree of winsql's SQL, its walker and its printer.
//
// The tree is sealed and knows nothing of the engine. Names keep their spelling and carry no
// quotes. Nodes need no source text, so a program may build them by hand; their position is then
// zero. Nothing changes a tree once it is built, so trees may share nodes and goroutines.
package ast

import "github.com/winsql/winsql/internal/sqlerr"

// Node is any part of the tree.
type Node interface {
	// Pos is where an error about the node points: at its operator if it has one, else at its start.
	Pos() sqlerr.Pos
}

// At gives a position to the node that embeds it.
type At sqlerr.Pos

// Pos implements Node.
func (a At) Pos() sqlerr.Pos { return sqlerr.Pos(a) }

// Expr is an expression.
type Expr interface {
	Node
	expr()
}

// Body is the part of a query that gives rows: *Select, *SetOp, *Values or a bracketed *Query.
type Body interface {
	Node
	body()
}

// Relation is what FROM reads: *Table, *File, *TableFunc, *Derived, *Join, *LateralView, *Pivot
// or *Unpivot.
type Relation interface {
	Node
	relation()
}

// Command is what a statement does: a *Query, or one of the types in command.go.
type Command interface {
	Node
	command()
}

// Statement is a command with its place in a script.
type Statement struct {
	Command    Command
	Start, End int      // script[Start:End] is the statement, without its semicolon
	Params     []string // the name of the parameter with Index i+1, or "" for ? and $n
	Numbered   bool     // its parameters are written $n
}

// Ident is a name of one part. Its Name is empty where it was left out.
type Ident struct {
	At
	Name string
}

// Type is a type as written, with synonyms resolved. Name is one of BOOLEAN, TINYINT, SMALLINT,
// INT, BIGINT, FLOAT, DOUBLE, DECIMAL, STRING, BINARY, DATE, TIMESTAMP, INTERVAL, ARRAY, STRUCT
// and VOID.
type Type struct {
	At
	Name             string
	Precision, Scale int         // of DECIMAL; a bare DECIMAL is (10, 0)
	Length           int         // of a STRING written as VARCHAR(n) or CHAR(n), else 0
	From, To         Unit        // of INTERVAL; a bare INTERVAL is DAY TO SECOND
	Elem             *Type       // of ARRAY
	Fields           []TypeField // of STRUCT
}

// TypeField is a field of a STRUCT type.
type TypeField struct {
	Name string
	Type *Type
}

// Unit is a field of an interval type.
type Unit uint8

// The units, largest first. Year and Month count months; the others count microseconds.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

func (u Unit) String() string {
	return [...]string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}[u]
}
