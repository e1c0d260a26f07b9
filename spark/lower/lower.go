// Package lower prints a statement as Spark SQL.
//
// What Spark 4.1 lacks or reads differently is replaced, on the printer's way down the tree, by
// something that it has and that means the same. What has no such equal is refused by name.
package lower

import (
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
)

// maxRepeats limits the nodes that are printed more than once, as a named window is for each of
// its calls. Such copies can multiply, so that a short statement would never finish printing.
const maxRepeats = 100_000

// Statement is a command on its way to Spark.
type Statement struct {
	command ast.Command
	params  []vector.Value
	// guarded numbers the lag and lead calls whose default is yet to prove a fit; see offset.go.
	guarded map[*ast.Call]int
	unfit   map[int]bool
}

// New returns the Statement for a command. The values of its parameters may be nil if it is only to
// be checked. They never enter the text, except as the counts that Spark takes only as constants.
func New(command ast.Command, params []vector.Value) *Statement {
	return &Statement{command: command, params: params, guarded: map[*ast.Call]int{}, unfit: map[int]bool{}}
}

// ParamName returns the name that the parameter with the given index has in the text.
func ParamName(index int) string { return "p" + strconv.Itoa(index) }

// SQL returns the text to send.
func (s *Statement) SQL() (string, error) {
	l := lowering{Statement: s, scopes: map[*ast.Call]*scope{}, lowered: map[ast.Node]bool{}, budget: maxRepeats}
	ast.Walk(s.command, func(ast.Node) bool { l.budget += 8; return true })
	l.printer = ast.Printer{QuoteName: QuoteName, QuoteString: quoteString, Replace: l.replace}
	text := l.statement(s.command)
	if l.err != nil {
		return "", l.err
	}
	return text, nil
}

type lowering struct {
	*Statement
	printer ast.Printer
	scopes  map[*ast.Call]*scope // the named windows that each window call can see
	lowered map[ast.Node]bool    // made here, and to be printed as they are
	budget  int
	err     *sqlerr.Error // the first
}

func (l *lowering) fail(err *sqlerr.Error) {
	if l.err == nil {
		l.err = err
	}
}

func (l *lowering) refuse(node ast.Node, what string) { l.fail(refusal(node, what)) }

func refusal(node ast.Node, what string) *sqlerr.Error {
	return sqlerr.At(node.Pos(), sqlerr.Unsupported, "%s cannot run on a Spark cluster", what)
}

// final marks a node as lowered. Its children still get their turn.
func final[T ast.Node](l *lowering, node T) T {
	l.lowered[node] = true
	return node
}

func (l *lowering) replace(node ast.Node) ast.Node {
	if l.budget--; l.budget < 0 {
		l.fail(sqlerr.At(l.command.Pos(), sqlerr.Limit, "the statement grows past the limit of %d repeated terms in Spark's dialect", maxRepeats))
	}
	if e, ok := node.(ast.Expr); ok && l.err != nil {
		return null(e) // nothing more of it is needed
	}
	if l.lowered[node] {
		return node
	}
	switch n := node.(type) {
	case *ast.Query:
		return l.query(n)
	case *ast.Select:
		return l.query(&ast.Query{Body: n}).Body
	case *ast.SetOp:
		if n.ByName {
			l.refuse(n, "UNION BY NAME")
		}
	case ast.Relation:
		return l.relation(n)
	case ast.Expr:
		return l.expr(n)
	}
	return node
}

// unitWords are the names that Spark's timestampadd and timestampdiff take only without quotes.
var unitWords = setOf("YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")

// QuoteName returns a name as Spark SQL.
func QuoteName(name string) string {
	if unitWords[name] {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// The dollar is escaped because Spark may replace ${variables} before it parses.
var stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "${", `\u0024{`)

func quoteString(text string) string { return "'" + stringEscapes.Replace(text) + "'" }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func null(at ast.Node) *ast.Literal { return &ast.Literal{At: ast.At(at.Pos())} }

func integer(n int) *ast.Literal { return &ast.Literal{Kind: ast.IntegerLit, Text: strconv.Itoa(n)} }

func boolean(b bool) *ast.Literal {
	return &ast.Literal{Kind: ast.BoolLit, Text: strconv.FormatBool(b)}
}

func text(s string) *ast.Literal { return &ast.Literal{Kind: ast.StringLit, Text: s} }

func name(parts ...string) *ast.Name { return &ast.Name{Parts: parts} }

func call(function string, args ...ast.Expr) *ast.Call { return &ast.Call{Name: function, Args: args} }
