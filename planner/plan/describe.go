package plan

import (
	"fmt"
	"slices"
	"strings"
)

// words joins the parts that are not empty.
func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// labelled puts a label before text, unless that is empty.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}

func (p *Printer) optional(e Expr) string {
	if e == nil {
		return ""
	}
	return p.Expr(e)
}

// Describe implements Node.
func (n *Filter) Describe(p *Printer) string { return "Filter " + p.Expr(n.Condition) }
func (n *Number) Describe(p *Printer) string { return "Number " + p.Column(n.Output) }

func (n *Scan) Describe(p *Printer) string {
	bounds := commas(n.Bounds, func(bound Bound) string {
		return fmt.Sprintf("%s %s..%s", n.Source.Fields()[bound.Field].Name, p.optional(bound.Low), p.optional(bound.High))
	})
	index := ""
	if n.Order != nil {
		index = n.Order.Name
	}
	return words("Scan", n.Name, "["+p.Columns(n.Output)+"]", labelled("within", bounds), labelled("in order of", index))
}

func (n *Values) Describe(p *Printer) string {
	return fmt.Sprintf("Values [%s] rows=%d", p.Columns(n.Output), len(n.Rows))
}

func (n *Range) Describe(p *Printer) string {
	return fmt.Sprintf("Range %s from %s to %s step %s", p.Column(n.Output), p.Expr(n.Start), p.Expr(n.End), p.Expr(n.Step))
}

func (n *Project) Describe(p *Printer) string {
	parts := make([]string, len(n.Output))
	for i, column := range n.Output {
		if parts[i] = p.Expr(n.Exprs[i]); n.Exprs[i] != column {
			parts[i] += " AS " + p.Column(column)
		}
	}
	return words("Project", strings.Join(parts, ", "))
}

func (n *Limit) Describe(p *Printer) string {
	return words("Limit", p.optional(n.Count), labelled("offset", p.optional(n.Offset)))
}

func (n *Aggregate) Describe(p *Printer) string {
	if len(n.Calls) == 0 && len(n.Keys) > 0 {
		return "Distinct " + p.Columns(n.Keys)
	}
	return words("Aggregate", commas(n.Calls, p.aggregate), labelled("by", p.Columns(n.Keys)))
}

func (n *Totals) Describe(p *Printer) string {
	return words("Totals", commas(n.Calls, p.aggregate), labelled("partition by", p.Columns(n.Keys)))
}

func (n *Window) Describe(p *Printer) string { return "Window " + commas(n.Calls, p.window) }

func (n *Sort) Describe(p *Printer) string {
	presorted := labelled("presorted by", p.Keys(n.Keys[len(n.Keys)-n.Presorted:]))
	if n.Presorted == len(n.Keys) {
		presorted = "already in order"
	}
	return words("Sort", p.order(n.Keys, n.Partition), "["+p.Columns(n.Output)+"]", presorted)
}

func (n *TopN) Describe(p *Printer) string {
	return words("TopN", p.Expr(n.Count), p.order(n.Keys, n.Partition))
}

func (p *Printer) order(keys []SortKey, partition int) string {
	return words(labelled("partition by", p.Keys(keys[:partition])), labelled("order by", p.Keys(keys[partition:])))
}

func (p *Printer) call(name string, args, order []Expr, filter Expr) string {
	return words(name+"("+words(p.Exprs(args), labelled("ORDER BY", p.Exprs(order)))+")", labelled("FILTER", p.optional(filter)))
}

func (p *Printer) aggregate(call AggregateCall) string {
	var filter Expr
	if call.Filter != nil {
		filter = call.Filter
	}
	return p.call(call.Function.Name, Exprs(call.Args), Exprs(call.Order), filter) + " AS " + p.Column(call.Output)
}

func (p *Printer) window(call WindowCall) string {
	frame := ""
	if call.Function == nil || call.Function.UsesFrame {
		frame = p.frame(call.Frame)
	}
	return words(p.call(call.Name(), call.Args, call.Order, call.Filter), frame, "AS", p.Column(call.Output))
}

// Name identifies the code of the call's function.
func (c *WindowCall) Name() string {
	if c.Function != nil {
		return c.Function.Name
	}
	return c.Aggregate.Name
}

func (p *Printer) frame(frame Frame) string {
	edge := func(e Edge) string {
		return words(p.optional(e.Offset), [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[e.Kind])
	}
	return words([...]string{"RANGE", "ROWS", "GROUPS"}[frame.Unit], "BETWEEN", edge(frame.Start), "AND", edge(frame.End),
		labelled("EXCLUDE", [...]string{"", "CURRENT ROW", "GROUP", "TIES"}[frame.Exclude]))
}
