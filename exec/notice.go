package exec

import (
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/exec/window"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// orderChecker looks for the mistakes in a window's order that only the data can show.
type orderChecker struct {
	node                  *plan.Sort
	notice                func(string)
	textChecked, tieFound atomic.Bool
}

// newOrderChecker returns nil if there is nothing to check or nobody to tell.
func (q *query) newOrderChecker(node *plan.Sort) *orderChecker {
	if q.Notice == nil || node.Ties == nil && len(node.TextKeys) == 0 {
		return nil
	}
	return &orderChecker{node: node, notice: q.Notice}
}

func (c *orderChecker) check(block *window.Block, keys []order.Key) {
	if c == nil {
		return
	}
	if !c.textChecked.Swap(true) {
		for _, key := range c.node.TextKeys {
			c.checkText(key.Name, keys[key.Key].Values)
		}
	}
	if ties := c.node.Ties; ties != nil && !c.tieFound.Load() && block.HasTies(ties.Keys) && !c.tieFound.Swap(true) {
		c.notice(fmt.Sprintf("some rows tie on ORDER BY %s, so %s takes them in the order of its input; add a key that tells them apart",
			ties.Order, ties.Function))
	}
}

var (
	looksLikeNumber = lazyPattern(`^\s*[-+]?[$€£]?\d[\d,]*(\.\d+)?\s*$`)
	looksLikeDate   = lazyPattern(`(?i)^\s*(\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.](\d[-/.]\d\d?|\d\d[-/.]\d)|` +
		`(\d\d?[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., ]*\d{1,4})\b`)
)

func lazyPattern(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

// checkText judges a key by a sample of its values.
func (c *orderChecker) checkText(name string, values *vector.Vector) {
	const sampled = 64
	var seen, numbers, dates int
	var example string
	uneven := false
	for row := 0; row < values.Len(); row += values.Len()/sampled + 1 {
		if values.IsNull(row) {
			continue
		}
		text := values.Text(row)
		uneven = uneven || seen > 0 && len(text) != len(example)
		seen, example = seen+1, text
		numbers, dates = numbers+int(vector.Bit(looksLikeNumber(text))), dates+int(vector.Bit(looksLikeDate(text)))
	}
	switch {
	case 2*dates > seen:
		c.notice(fmt.Sprintf("%s is text, so dates such as %q are ordered letter by letter; order by to_date(%s, format)", name, example, name))
	case 2*numbers > seen && uneven:
		c.notice(fmt.Sprintf("%s is text, so numbers are ordered letter by letter (10 before 9); order by CAST(%s AS DOUBLE)", name, name))
	}
}
