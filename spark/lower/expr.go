package lower

import (
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/parser/ast"
)

func (l *lowering) expr(expr ast.Expr) ast.Expr {
	switch e := expr.(type) {
	case *ast.Param:
		return &ast.Param{Name: ParamName(e.Index)}
	case *ast.Literal:
		if e.Kind == ast.FloatLit {
			return &ast.Literal{Kind: ast.DoubleLit, Text: e.Text}
		}
	case *ast.Star:
		if len(e.Replace) > 0 {
			l.fail(refusal(e, "* REPLACE").WithHint("use * EXCEPT and list the new column"))
		}
	case *ast.Cast:
		return &ast.Cast{X: e.X, Type: widened(e.Type), Try: e.Try}
	case *ast.In:
		if e.Query == nil && len(e.List) == 0 {
			return boolean(e.Not)
		}
	case *ast.Quantified:
		if e.Op == ast.Eq && !e.All || e.Op == ast.Ne && e.All {
			return &ast.In{X: e.X, Not: e.All, Query: e.Query}
		}
		l.refuse(e, "a comparison with ANY or ALL, other than = ANY and <> ALL,")
	case *ast.Call:
		return l.call(e)
	}
	return expr
}

var (
	// sparkNames maps the names that other engines use to Spark's.
	sparkNames = map[string]string{
		"quantile_cont": "percentile", "list": "collect_list", "arg_min": "min_by", "argmin": "min_by",
		"arg_max": "max_by", "argmax": "max_by", "arg_min_null": "min_by", "arg_max_null": "max_by", "kurtosis_pop": "kurtosis",
	}
	// skipsNullValues are those that, unlike min_by and max_by, pass over a row whose value is null.
	skipsNullValues = setOf("arg_min argmin arg_max argmax")
	localFunctions  = setOf("ema fill session_id")
)

func (l *lowering) call(original *ast.Call) ast.Expr {
	c := *original
	c.Name, c.Args = strings.ToLower(c.Name), slices.Clone(c.Args)
	if skipsNullValues[c.Name] && len(c.Args) == 2 {
		c.Args[1] = call("nvl2", c.Args[0], c.Args[1], null(&c))
	}
	if renamed, ok := sparkNames[c.Name]; ok {
		c.Name = renamed
	}
	switch {
	case localFunctions[c.Name] && c.Over != nil:
		l.refuse(&c, c.Name)
	case (c.Name == "timestampadd" || c.Name == "timestampdiff") && len(c.Args) == 3:
		if unit, ok := c.Args[0].(*ast.Literal); ok {
			c.Args[0] = name(strings.TrimSuffix(strings.ToUpper(unit.Text), "S"))
		}
	case c.IsTimeWindow():
		for i, arg := range c.Args {
			if length, ok := arg.(*ast.Interval); ok && length.From >= ast.Day { // Spark takes only text
				c.Args[i] = text(strconv.FormatInt(length.Amount, 10) + " microseconds")
			}
		}
	case c.Name == "count" && len(c.Args) == 0:
		c.Args = []ast.Expr{&ast.Star{}}
	case len(c.OrderBy) == 0 || c.WithinGroup:
	case c.Name == "string_agg" || c.Name == "listagg":
		c.WithinGroup = true
	default:
		l.refuse(&c, "ORDER BY among the arguments of "+c.Name)
	}
	if c.Over == nil {
		return final(l, &c)
	}
	return l.windowCall(original, &c)
}
