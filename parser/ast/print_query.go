package ast

func (p *printer) subquery(q *Query) {
	p.write("(")
	p.command(q)
	p.write(")")
}

func (p *printer) query(q *Query) {
	with := "WITH "
	if q.Recursive {
		with += "RECURSIVE "
	}
	list(p, with, q.With, func(cte *CTE) {
		p.write(p.QuoteName(cte.Name))
		p.columns(cte.Columns)
		p.write(" AS ")
		p.subquery(cte.Query)
	})
	p.writeIf(len(q.With) > 0, " ")
	p.term(q.Body, 0)
	list(p, " ORDER BY ", q.OrderBy, p.orderItem)
	p.clause(" LIMIT ", q.Limit)
	p.clause(" OFFSET ", q.Offset)
}

// term writes a body, in brackets if it is a set operation that binds less tightly than least:
// UNION and EXCEPT rank 0, and INTERSECT 1.
func (p *printer) term(body Body, least int) {
	switch b := replaced(p, body).(type) {
	case *Query:
		p.write("(")
		p.query(b)
		p.write(")")
	case *Select:
		p.selectTerm(b)
	case *Values:
		list(p, "VALUES ", b.Rows, func(row []Expr) { bracketed(p, row, p.expr) })
	case *SetOp:
		own := 0
		if b.Kind == Intersect {
			own = 1
		}
		p.writeIf(own < least, "(")
		p.term(b.Left, own)
		p.write(" ", b.Kind.String(), " ")
		p.writeIf(b.All, "ALL ")
		p.writeIf(b.ByName, "BY NAME ")
		p.term(b.Right, own+1)
		p.writeIf(own < least, ")")
	}
}

func (p *printer) selectTerm(s *Select) {
	p.write("SELECT ")
	list(p, "/*+ ", s.Hints, p.hint)
	p.writeIf(len(s.Hints) > 0, " */ ")
	p.writeIf(s.Distinct, "DISTINCT ")
	list(p, "DISTINCT ON (", s.DistinctOn, p.expr)
	p.writeIf(len(s.DistinctOn) > 0, ") ")
	list(p, "", s.Items, p.item)
	if s.From != nil {
		p.write(" FROM ")
		p.relation(s.From)
	}
	p.clause(" WHERE ", s.Where)
	p.writeIf(s.GroupAll, " GROUP BY ALL")
	list(p, " GROUP BY ", s.GroupBy, p.expr)
	p.clause(" HAVING ", s.Having)
	list(p, " WINDOW ", s.Windows, func(named NamedWindow) {
		p.ident(named.Name)
		p.write(" AS ")
		p.window(named.Window)
	})
	p.clause(" QUALIFY ", s.Qualify)
}

// hint writes the inside of a comment, which no name in it may open or close.
func (p *printer) hint(call *Call) {
	inner := printer{Printer: p.Printer}
	inner.call(call)
	p.write(commentMarks.Replace(inner.out.String()))
}

func (p *printer) groupingSets(g *GroupingSets) {
	p.write(g.Kind.String(), " ")
	bracketed(p, g.Elements, func(element []Expr) {
		if len(element) == 1 {
			if nested, ok := element[0].(*GroupingSets); ok {
				p.groupingSets(nested)
				return
			}
		}
		bracketed(p, element, p.expr)
	})
}

func (p *printer) relation(relation Relation) { p.source(replaced(p, relation)) }

func (p *printer) source(relation Relation) {
	switch r := relation.(type) {
	case *Table:
		p.name(r.Name)
		p.alias(r.Alias)
	case *File:
		p.write(p.QuoteString(r.Path))
		p.alias(r.Alias)
	case *TableFunc:
		p.writeIf(r.Lateral, "LATERAL ")
		p.expr(r.Call)
		p.alias(r.Alias)
	case *Derived:
		p.writeIf(r.Lateral, "LATERAL ")
		p.subquery(r.Query)
		p.alias(r.Alias)
	case *Join:
		p.join(r)
	case *LateralView:
		p.relation(r.Input)
		p.write(" LATERAL VIEW ")
		p.writeIf(r.Outer, "OUTER ")
		if p.expr(r.Call); r.Alias.Name != "" {
			p.write(" ", p.QuoteName(r.Alias.Name))
		}
		list(p, " AS ", r.Alias.Columns, p.ident)
	case *Pivot:
		p.relation(r.Input)
		list(p, " PIVOT (", r.Aggregates, p.item)
		p.write(" FOR ")
		oneOrMore(p, r.Columns, p.expr)
		p.pivotEnd(r.Values, r.Alias)
	case *Unpivot:
		p.relation(r.Input)
		p.write(" UNPIVOT ")
		p.writeIf(r.IncludeNulls, "INCLUDE NULLS ")
		p.write("(")
		oneOrMore(p, r.Values, p.ident)
		p.write(" FOR ")
		p.ident(r.Label)
		p.pivotEnd(r.Columns, r.Alias)
	}
}

// oneOrMore writes a list in brackets, which a single element does without.
func oneOrMore[T any](p *printer, elements []T, write func(T)) {
	if len(elements) == 1 {
		write(elements[0])
	} else {
		bracketed(p, elements, write)
	}
}

func (p *printer) pivotEnd(in []Item, alias Alias) {
	p.write(" IN ")
	bracketed(p, in, p.item)
	p.write(")")
	p.alias(alias)
}

func (p *printer) alias(alias Alias) {
	if alias.Name != "" {
		p.write(" AS ", p.QuoteName(alias.Name))
		p.columns(alias.Columns)
	}
}

func (p *printer) join(j *Join) {
	p.relation(j.Left)
	p.writeIf(j.Natural, " NATURAL")
	p.writeIf(j.AsOf, " ASOF")
	p.writeIf(j.Kind != InnerJoin, " "+j.Kind.String())
	p.write(" JOIN ")
	switch right := replaced(p, j.Right); right.(type) {
	case *Table, *File, *TableFunc, *Derived:
		p.source(right)
	default:
		p.write("(")
		p.source(right)
		p.write(")")
	}
	p.clause(" ON ", j.On)
	p.writeIf(len(j.Using) > 0, " USING")
	p.columns(j.Using)
}
