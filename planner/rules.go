package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/planner/plan"
)

// A rule makes a plan faster and never changes its rows. It may spare the query an error.
type rule struct {
	name string // "" for a step that cannot be turned off
	// apply is nil for a rule that is one of the choices of arrange.
	apply func(*optimizer, plan.Node) plan.Node
}

// The rules that the binder or arrange asks about.
const (
	decorrelate  = "decorrelate"
	shareSorts   = "share_sorts"
	skipSorted   = "skip_sorted"
	topN         = "top_n"
	windowTotals = "window_totals"
)

// rules is every rule, in the order in which they run.
var rules []rule

// The list is built here because the rules for subqueries run it again.
func init() {
	rules = []rule{
		{"fold_constants", (*optimizer).foldConstants},
		{decorrelate, (*optimizer).decorrelate},
		{"push_filters", (*optimizer).pushFilters},
		{"order_joins", (*optimizer).orderJoins},
		{"hash_joins", (*optimizer).hashJoins},
		{"scan_bounds", (*optimizer).boundScans},
		{"prune_columns", (*optimizer).pruneColumns},
		{"split_distinct", (*optimizer).splitDistinct},
		{"share_expressions", (*optimizer).shareExpressions},
		{shareSorts, nil},
		{skipSorted, nil},
		{topN, nil},
		{windowTotals, nil},
		{"", (*optimizer).arrange},
		{"index_order", (*optimizer).orderByIndex},
		{"prune_columns", (*optimizer).pruneColumns},
	}
}

// RuleNames returns the names of the rules, in order.
func RuleNames() (names []string) {
	for _, r := range rules {
		if r.name != "" && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

// RuleSet is a set of rules, by name.
type RuleSet map[string]bool

// ParseRules reads names of rules, separated by commas. The name "all" stands for every rule.
func ParseRules(list string) (RuleSet, error) {
	set, known := RuleSet{}, RuleNames()
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		switch name = strings.TrimSpace(name); {
		case name == "":
		case name == "all":
			for _, name := range known {
				set[name] = true
			}
		case slices.Contains(known, name):
			set[name] = true
		default:
			return nil, sqlerr.New(sqlerr.Name, "unknown rule %q", name).WithHint("the rules are %s", strings.Join(known, ", "))
		}
	}
	return set, nil
}

// optimizer holds what lasts while the rules run on one statement.
type optimizer struct {
	disabled RuleSet
	params   []*plan.Column // of the subquery that is being optimised
	observed bool           // the order of the plan's rows can change a value in the plan that reads it
}

func (o *optimizer) enabled(rule string) bool { return !o.disabled[rule] }

// optimize runs the rules. The result has the columns of root, in the same order.
func (o *optimizer) optimize(root plan.Node) plan.Node {
	columns := slices.Clone(root.Columns())
	for _, r := range rules {
		if r.apply != nil && o.enabled(r.name) {
			root = selecting(r.apply(o, root), columns)
		}
	}
	return root
}

// selecting returns node, under a Project unless it gives just these columns.
func selecting(node plan.Node, columns []*plan.Column) plan.Node {
	if slices.Equal(node.Columns(), columns) {
		return node
	}
	return &plan.Project{Input: node, Output: slices.Clone(columns), Exprs: plan.Exprs(columns)}
}

// rewriteUp replaces each node with what rewrite makes of it, inputs first.
func rewriteUp(node plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	for _, input := range node.Inputs() {
		*input = rewriteUp(*input, rewrite)
	}
	return rewrite(node)
}
