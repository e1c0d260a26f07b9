package lower

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

// generators give their own names to their columns.
var generators = setOf("explode explode_outer posexplode posexplode_outer inline inline_outer stack json_tuple")

func (l *lowering) query(original *ast.Query) *ast.Query {
	q := *original
	q.Limit, q.Offset = l.count(q.Limit), l.count(q.Offset)
	body, ok := q.Body.(*ast.Select)
	if !ok {
		return final(l, &q)
	}
	if len(body.DistinctOn) > 0 {
		l.fail(refusal(body, "DISTINCT ON").WithHint("use QUALIFY row_number() OVER (PARTITION BY ... ORDER BY ...) = 1"))
	}
	l.openScope(body, q.OrderBy)
	s := *body
	s.Windows, s.Items = nil, labelled(s.Items)
	if q.Body = final(l, &s); s.Qualify != nil || slices.ContainsFunc(q.OrderBy, sortsByWindow) {
		l.qualify(&q, &s)
	}
	return final(l, &q)
}

func sortsByWindow(key ast.OrderItem) (found bool) {
	ast.Walk(key.Expr, func(node ast.Node) bool {
		_, window := node.(*ast.Window)
		_, subquery := node.(*ast.Query)
		found = found || window
		return !subquery
	})
	return found
}

// labelled gives each computed column the name that it has locally.
func labelled(items []ast.Item) []ast.Item {
	items = slices.Clone(items)
	for i, item := range items {
		switch e := item.Expr.(type) {
		case *ast.Star, *ast.Name:
			continue
		case *ast.Call:
			if generators[strings.ToLower(e.Name)] {
				continue
			}
		}
		if item.Alias.Name == "" {
			items[i].Alias.Name = ast.Label(item.Expr)
		}
	}
	return items
}

// qualify moves a SELECT into a subquery that computes the condition as one more column:
//
//	SELECT * EXCEPT ($1) FROM (SELECT items, condition AS $1 FROM ...) WHERE $1
//
// The keys of ORDER BY that need the tables of the SELECT become such columns too. That alone is
// done, with no condition, for a window call in ORDER BY, which Spark lacks.
func (l *lowering) qualify(q *ast.Query, inner *ast.Select) {
	if inner.GroupAll {
		l.refuse(inner, "QUALIFY with GROUP BY ALL, or a window call in its ORDER BY,")
	}
	visible, star := inner.Items, &ast.Star{}
	hide := func(e ast.Expr) ast.Expr {
		hidden := name("winsql$" + strconv.Itoa(len(star.Except)+1))
		star.Except = append(star.Except, hidden)
		inner.Items = append(inner.Items, ast.Item{Expr: e, Alias: ast.Ident{Name: hidden.Last()}})
		return hidden
	}
	outer := &ast.Select{
		Distinct: inner.Distinct,
		Items:    []ast.Item{{Expr: star}},
		From:     &ast.Derived{Query: final(l, &ast.Query{Body: inner})},
	}
	if inner.Qualify != nil {
		outer.Where = hide(inner.Qualify)
	}
	outputs, aliases := map[string]string{}, map[string]bool{}
	for _, item := range visible {
		outputs[strings.ToLower(ast.SQL(item.Expr))] = cmp.Or(item.Alias.Name, ast.Label(item.Expr))
		aliases[strings.ToLower(item.Alias.Name)] = true
	}
	q.OrderBy = slices.Clone(q.OrderBy)
	for i, key := range q.OrderBy {
		switch {
		case onlyForOutput(key.Expr, aliases):
		case !outer.Distinct:
			q.OrderBy[i].Expr = hide(key.Expr)
		default:
			if output, ok := outputs[strings.ToLower(ast.SQL(key.Expr))]; ok {
				q.OrderBy[i].Expr = name(output)
			}
		}
	}
	inner.Distinct, inner.Qualify, q.Body = false, nil, final(l, outer)
}

// onlyForOutput reports whether a sort key is a position, ALL, or uses an alias of the select list.
func onlyForOutput(key ast.Expr, aliases map[string]bool) (found bool) {
	switch key.(type) {
	case *ast.Literal, *ast.Star:
		return true
	}
	ast.Walk(key, func(node ast.Node) bool {
		if n, ok := node.(*ast.Name); ok && aliases[strings.ToLower(n.Parts[0])] {
			found = true
		}
		return !found
	})
	return found
}

func (l *lowering) relation(relation ast.Relation) ast.Relation {
	switch r := relation.(type) {
	case *ast.File:
		if extension := strings.ToLower(path.Ext(r.Path)); extension != ".parquet" && extension != "" {
			l.refuseFile(r)
		}
		return parquet(r.Path, r.Alias)
	case *ast.TableFunc:
		function := strings.ToLower(r.Call.Name)
		if function == "read_parquet" && len(r.Call.Args) == 1 && r.Call.Options == nil {
			if file, ok := r.Call.Args[0].(*ast.Literal); ok {
				return parquet(file.Text, r.Alias)
			}
		}
		if strings.HasPrefix(function, "read_") {
			l.refuseFile(r)
		}
	case *ast.Join:
		if r.AsOf {
			l.refuse(r, "ASOF JOIN")
		}
	case *ast.LateralView:
		if r.Alias.Name == "" {
			named := *r
			named.Alias.Name = "winsql$view"
			return &named
		}
	}
	return relation
}

func parquet(path string, alias ast.Alias) *ast.Table {
	return &ast.Table{Name: name("parquet", path), Alias: alias}
}

// refuseFile refuses a file whose layout and types Spark would guess in its own way.
func (l *lowering) refuseFile(r ast.Relation) {
	l.fail(refusal(r, "reading anything but one Parquet path").WithHint("upload a small local file by naming it on the command line"))
}
