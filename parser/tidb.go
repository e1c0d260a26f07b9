package parser

import (
	"sync"

	grammar "github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/winsql/winsql/internal/sqlerr"
)

// TiDB demands constructors for literals, though it is never shown one here. Those of a host
// program that uses TiDB too are left alone.
func init() {
	if tidb.NewValueExpr == nil {
		tidb.NewValueExpr = func(any, string, string) tidb.ValueExpr { return nil }
	}
	if tidb.NewParamMarkerExpr == nil {
		tidb.NewParamMarkerExpr = func(int) tidb.ParamMarkerExpr { return nil }
	}
	if tidb.NewHexLiteral == nil {
		tidb.NewHexLiteral = func(string) (any, error) { return nil, nil }
	}
	if tidb.NewBitLiteral == nil {
		tidb.NewBitLiteral = func(string) (any, error) { return nil, nil }
	}
}

var grammars = sync.Pool{New: func() any {
	g := grammar.New()
	g.SetSQLMode(mysql.ModePipesAsConcat)
	g.SetParserConfig(grammar.ParserConfig{EnableWindowFunction: true, SkipPositionRecording: true})
	return g
}}

// pooledSize is the longest text after which a TiDB parser is reused; it holds on to its last tree.
const pooledSize = 64 << 10

// translate takes the rest of the statement through steps 2 and 3, as the arguments of one carrier.
// The rule must stop at the end, which is described by end.
func (p *parser) translate(end string, rule func(carrier)) {
	p.out, p.notes = append(p.out[:0], "DO"...), p.notes[:0]
	root := p.open(nil)
	rule(root)
	root.close()
	if !p.atEnd() {
		p.expected(end)
	}
	if len(root.note().undo) == 0 {
		return
	}
	g := grammars.Get().(*grammar.Parser)
	trees, _, err := g.ParseSQL(string(p.out))
	if err != nil { // the rules have checked every token, so this is their fault and not the user's
		fail(sqlerr.At(p.tokens[0].at().Pos(), sqlerr.Internal, "internal error: the statement could not be parsed"))
	}
	p.restore(trees[0].(*tidb.DoStmt).Exprs[0])
	if len(p.out) <= pooledSize {
		grammars.Put(g)
	}
}
