package ast

import (
	"fmt"
	"strings"
)

// rank is how tightly an expression binds.
type rank uint8

const (
	orRank rank = iota
	andRank
	notRank
	predicateRank
	comparisonRank
	bitOrRank
	bitXorRank
	bitAndRank
	shiftRank
	sumRank
	productRank
	signRank
	primaryRank
)

var opRanks = [...]rank{
	Or: orRank, And: andRank, Not: notRank, Distinct: predicateRank,
	Eq: comparisonRank, Ne: comparisonRank, Lt: comparisonRank, Le: comparisonRank,
	Gt: comparisonRank, Ge: comparisonRank, NotDistinct: comparisonRank,
	BitOr: bitOrRank, BitXor: bitXorRank, BitAnd: bitAndRank,
	ShiftLeft: shiftRank, ShiftRight: shiftRank, ShiftRightUnsigned: shiftRank,
	Add: sumRank, Sub: sumRank, Concat: sumRank,
	Mul: productRank, Div: productRank, Mod: productRank, IntDiv: productRank,
	Neg: signRank, Plus: signRank, BitNot: signRank,
}

func rankOf(e Expr) rank {
	switch e := e.(type) {
	case *Unary:
		return opRanks[e.Op]
	case *Binary:
		return opRanks[e.Op]
	case *Is, *Between, *In, *Like, *Quantified:
		return predicateRank
	}
	return primaryRank
}

func (p *printer) expr(e Expr) { p.operand(e, orRank) }

// operand writes e, in brackets if it binds less tightly than least.
func (p *printer) operand(e Expr, least rank) {
	e = replaced(p, e)
	p.wrapped(e, rankOf(e) < least)
}

func (p *printer) wrapped(e Expr, brackets bool) {
	p.writeIf(brackets, "(")
	switch e := e.(type) {
	case *Literal:
		p.literal(e)
	case *Interval:
		p.interval(e)
	case *Param:
		p.param(e)
	case *Name:
		p.name(e)
	case *Star:
		p.star(e)
	case *Unary:
		p.unary(e)
	case *Binary:
		p.binary(e)
	case *Is, *Between, *In, *Like, *Quantified:
		p.predicate(e)
	case *Exists:
		p.write("EXISTS ")
		p.subquery(e.Query)
	case *Subquery:
		p.subquery(e.Query)
	case *Case:
		p.caseExpr(e)
	case *Cast:
		p.writeIf(e.Try, "TRY_")
		p.clause("CAST(", e.X)
		p.write(" AS ")
		p.dataType(e.Type)
		p.write(")")
	case *Struct:
		p.writeIf(len(e.Fields) < 2 || e.Fields[0].Alias.Name != "", "struct")
		bracketed(p, e.Fields, p.item)
	case *Field:
		x := replaced(p, e.X)
		_, isName := x.(*Name)
		p.wrapped(x, isName || isNumber(x) || rankOf(x) < primaryRank)
		p.write(".", p.QuoteName(e.Name))
	case *Subscript:
		p.operand(e.X, primaryRank)
		p.clause("[", e.Index)
		p.write("]")
	case *Default:
		p.write("DEFAULT")
	case *Call:
		p.call(e)
	case *GroupingSets:
		p.groupingSets(e)
	}
	p.writeIf(brackets, ")")
}

func isNumber(e Expr) bool {
	literal, ok := e.(*Literal)
	return ok && IntegerLit <= literal.Kind && literal.Kind <= DoubleLit
}

func (p *printer) param(e *Param) {
	if e.Name != "" {
		p.write(":", e.Name)
	} else {
		fmt.Fprintf(&p.out, "$%d", e.Index)
	}
}

func (p *printer) star(e *Star) {
	p.path(e.Qualifier)
	p.writeIf(len(e.Qualifier) > 0, ".")
	if p.write("*"); len(e.Except) > 0 {
		p.write(" EXCEPT ")
		bracketed(p, e.Except, p.name)
	}
	if len(e.Replace) > 0 {
		p.write(" REPLACE ")
		bracketed(p, e.Replace, p.item)
	}
}

func (p *printer) unary(e *Unary) {
	if p.write(e.Op.String()); e.Op == Not {
		p.write(" ")
		p.operand(e.X, notRank)
		return
	}
	// A minus would join a number, and a second minus would start a comment.
	x := replaced(p, e.X)
	p.wrapped(x, rankOf(x) < signRank || e.Op == Neg && startsWithNumber(x))
}

func startsWithNumber(e Expr) bool {
	switch e := e.(type) {
	case *Subscript:
		return startsWithNumber(e.X)
	case *Field:
		return startsWithNumber(e.X)
	case *Unary:
		return e.Op == Neg
	}
	return isNumber(e)
}

func (p *printer) binary(e *Binary) {
	own := opRanks[e.Op]
	if own == predicateRank {
		p.operand(e.Left, comparisonRank)
	} else {
		p.operand(e.Left, own)
	}
	p.write(" ", e.Op.String(), " ")
	p.operand(e.Right, own+1)
}

func (p *printer) predicate(e Expr) {
	subject := func(x Expr, not bool, word string) {
		p.operand(x, comparisonRank)
		p.writeIf(not, " NOT")
		p.write(" ", word, " ")
	}
	switch e := e.(type) {
	case *Is:
		subject(e.X, false, "IS")
		p.writeIf(e.Not, "NOT ")
		p.write([...]string{IsNull: "NULL", IsTrue: "TRUE", IsFalse: "FALSE"}[e.Test])
	case *Between:
		subject(e.X, e.Not, "BETWEEN")
		p.operand(e.Low, comparisonRank)
		p.write(" AND ")
		p.operand(e.High, comparisonRank)
	case *In:
		subject(e.X, e.Not, "IN")
		if e.Query != nil {
			p.subquery(e.Query)
		} else {
			bracketed(p, e.List, p.expr)
		}
	case *Like:
		subject(e.X, e.Not, e.Op.String())
		if len(e.Patterns) == 1 && !e.All {
			p.operand(e.Patterns[0], comparisonRank)
		} else {
			p.quantifier(e.All)
			bracketed(p, e.Patterns, p.expr)
		}
		if e.Escape != "" {
			p.write(" ESCAPE ", p.QuoteString(e.Escape))
		}
	case *Quantified:
		subject(e.X, false, e.Op.String())
		p.quantifier(e.All)
		p.subquery(e.Query)
	}
}

func (p *printer) quantifier(all bool) {
	if all {
		p.write("ALL ")
	} else {
		p.write("ANY ")
	}
}

func (p *printer) caseExpr(e *Case) {
	p.write("CASE")
	p.clause(" ", e.Operand)
	for _, when := range e.Whens {
		p.clause(" WHEN ", when.Cond)
		p.clause(" THEN ", when.Then)
	}
	p.clause(" ELSE ", e.Else)
	p.write(" END")
}

func (p *printer) item(item Item) {
	if p.expr(item.Expr); item.Alias.Name != "" {
		p.write(" AS ")
		p.ident(item.Alias)
	} else if len(item.Columns) > 0 {
		p.write(" AS")
		p.columns(item.Columns)
	}
}

func (p *printer) call(e *Call) {
	p.write(quoteUnless(e.Name, callKeywords), "(")
	p.writeIf(e.Distinct, "DISTINCT ")
	list(p, "", e.Args, p.expr)
	p.writeIf(len(e.Args) > 0 && len(e.Options) > 0, ", ")
	list(p, "", e.Options, func(option Option) {
		p.ident(option.Name)
		p.clause(" => ", option.Value)
	})
	if e.WithinGroup {
		list(p, ") WITHIN GROUP (ORDER BY ", e.OrderBy, p.orderItem)
	} else {
		list(p, " ORDER BY ", e.OrderBy, p.orderItem)
	}
	p.write(")", [...]string{FromFirst: " FROM FIRST", FromLast: " FROM LAST"}[e.From])
	p.clause(" FILTER (WHERE ", e.Filter)
	p.writeIf(e.Filter != nil, ")")
	p.write([...]string{RespectNulls: " RESPECT NULLS", IgnoreNulls: " IGNORE NULLS"}[e.Nulls])
	if w := e.Over; w != nil {
		if p.write(" OVER "); w.Base.Name != "" && w.PartitionBy == nil && w.OrderBy == nil && w.Frame == nil {
			p.ident(w.Base)
		} else {
			p.window(w)
		}
	}
}

func (p *printer) orderItem(item OrderItem) {
	if _, all := item.Expr.(*Star); all {
		p.write("ALL")
	} else {
		p.expr(item.Expr)
	}
	p.writeIf(item.Desc, " DESC")
	p.write([...]string{NullsFirst: " NULLS FIRST", NullsLast: " NULLS LAST"}[item.Nulls])
}

func (p *printer) window(w *Window) {
	p.write("(")
	start := p.out.Len()
	spaced := func(clause string) string {
		if p.out.Len() == start {
			return strings.TrimPrefix(clause, " ")
		}
		return clause
	}
	if w.Base.Name != "" {
		p.ident(w.Base)
	}
	list(p, spaced(" PARTITION BY "), w.PartitionBy, p.expr)
	list(p, spaced(" ORDER BY "), w.OrderBy, p.orderItem)
	if f := w.Frame; f != nil {
		p.write(spaced(" "), f.Unit.String(), " BETWEEN ")
		p.bound(f.Start)
		p.write(" AND ")
		p.bound(f.End)
		p.write([...]string{
			ExcludeCurrentRow: " EXCLUDE CURRENT ROW", ExcludeGroup: " EXCLUDE GROUP", ExcludeTies: " EXCLUDE TIES",
		}[f.Exclude])
	}
	p.write(")")
}

func (p *printer) bound(b Bound) {
	p.clause("", b.Offset)
	p.write([...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind])
}
