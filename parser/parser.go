// Package parser turns SQL text into the tree of package ast.
//
// The grammar is TiDB's, which is MySQL's, while the dialect is Spark's. So a statement takes
// three steps, and nothing of TiDB shows outside this package:
//
//  1. Tokenise with positions, drop comments and match brackets (lexer.go, cursor.go).
//  2. Rewrite each construct into a carrier that MySQL's grammar accepts (carrier.go).
//  3. Parse with TiDB and convert its tree, undoing the carriers (tidb.go).
//
// Each clause has a file, in which a rule stands beside the code that undoes it.
package parser

import (
	"math"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// The limits of one statement. Past them comes an error of kind sqlerr.Limit.
const (
	MaxStatementSize = 64 << 20  // bytes
	MaxTokens        = 8_000_000 // words, literals and symbols
	MaxTerms         = 1_000_000 // operands and operators, apart from the plain values of lists
	MaxNesting       = 1000      // brackets inside brackets
	MaxDepth         = 4096      // nesting plus chains of operators, suffixes, joins and set operations
	MaxParams        = 1_000_000 // parameters
)

// parser holds the state of all three steps.
type parser struct {
	cursor
	params params
	depth  depth
	out    []byte // the text for TiDB
	notes  []note // what each n# in out stands for
}

// Parse parses a script. Positions count from the start of text, and errors come with their line
// and column. Empty statements are dropped.
func Parse(text string) (statements []ast.Statement, err error) {
	err = run(text, func(p *parser) {
		for p.nextStatement() {
			if !p.atEnd() {
				statements = append(statements, p.statement())
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return statements, nil
}

// ParseExpr parses one expression.
func ParseExpr(text string) (ast.Expr, error) {
	return parseOne(text, func(p *parser) (e ast.Expr) {
		p.translate("the end of the expression", func(c carrier) { c.expr(&e) })
		return e
	})
}

// ParseType parses one type, such as ARRAY<DECIMAL(10, 2)>.
func ParseType(text string) (*ast.Type, error) { return parseOne(text, (*parser).dataType) }

func parseOne[T ast.Node](text string, rule func(*parser) T) (node T, err error) {
	err = run(text, func(p *parser) {
		p.nextStatement()
		result := rule(p)
		if p.peek().kind != endOfText {
			p.expected("the end of the text")
		}
		node = result
	})
	return node, err
}

// bailout carries an error up the stack, as in go/parser.
type bailout struct{ err *sqlerr.Error }

func fail(err *sqlerr.Error) { panic(bailout{err}) }

func run(text string, rule func(*parser)) (err error) {
	if len(text) >= math.MaxInt32 {
		return sqlerr.New(sqlerr.Limit, "the script is past the limit of 2 GiB")
	}
	defer sqlerr.Recover(&err)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err = sqlerr.Locate(r.err, text)
		default:
			panic(r)
		}
	}()
	room := min(len(text), 4096)
	rule(&parser{cursor: newCursor(text), out: make([]byte, 0, 2*room+32), notes: make([]note, 0, room/8+2)})
	return nil
}
