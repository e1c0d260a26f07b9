// Package parser turns SQL text into the tree of package ast.
package parser

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

var errPending = sqlerr.New(sqlerr.Unsupported, "the parser has not landed yet")

// Parse parses a script. Positions count from the start of text, and errors come with their line
// and column. Empty statements are dropped.
func Parse(text string) ([]ast.Statement, error) { return nil, errPending }

// ParseExpr parses one expression.
func ParseExpr(text string) (ast.Expr, error) { return nil, errPending }

// ParseType parses one type, such as ARRAY<DECIMAL(10, 2)>.
func ParseType(text string) (*ast.Type, error) { return nil, errPending }

// Span is the part text[Start:End] of a text.
type Span struct{ Start, End int }

// Split finds the statements of a script without parsing them. A span runs from a statement's first
// token to its last, without the semicolon. The script is complete unless it ends inside a quote,
// a comment or a statement that has no semicolon yet; that statement is the last span.
func Split(text string) (statements []Span, complete bool) { return nil, true }

// Class is the kind of a token, for highlighting.
type Class uint8

// The classes of token.
const (
	Word Class = iota
	Keyword
	QuotedName
	String
	Number
	Parameter
	Symbol
	Comment
)

// Token is a classified part of a text.
type Token struct {
	Span
	Class Class
}

// Scan returns the tokens and comments of any text. An open quote or comment runs to the end.
func Scan(text string) []Token { return nil }

// Keywords returns the words of the grammar in upper case, sorted, for completion.
func Keywords() []string { return nil }
