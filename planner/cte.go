package planner

import (
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// cte is a query named by WITH. Unless it is shared, each use binds it anew, so that it has columns
// of its own and is optimised for that use.
type cte struct {
	*ast.CTE
	env       env // its surroundings; env.ctes is the one before it
	recursive bool
	size      int              // its tables and queries, with those of the CTEs that it holds
	unused    *relation        // bound to check it, and kept for its first use
	read      func() *relation // if set, gives each use: for a shared CTE, and inside a recursion
}

func (c *cte) find(name string) *cte {
	for c != nil && !strings.EqualFold(c.Name, name) {
		c = c.env.ctes
	}
	return c
}

// bindWith returns e with the CTEs of q.
func (b *binder) bindWith(q *ast.Query, e env) (env, error) {
	seen := map[string]bool{}
	for _, with := range q.With {
		key := strings.ToLower(with.Name)
		if seen[key] {
			return e, errorAt(with, sqlerr.Name, "WITH defines %q twice", with.Name)
		}
		seen[key] = true
		c := &cte{CTE: with, env: e, recursive: q.Recursive}
		var err error
		before := b.relations + b.adopted
		if c.unused, err = b.bindCTE(c); err != nil {
			return e, err
		}
		c.size = b.relations + b.adopted - before
		b.share(c, c.size)
		e.ctes = c
	}
	return e, nil
}

func (b *binder) bindCTE(c *cte) (*relation, error) {
	if c.recursive && c.isReadBy(c.Query) {
		return b.bindRecursive(c)
	}
	result, err := b.bindQuery(c.Query, c.env)
	if err != nil {
		return nil, err
	}
	return result.renamed(ast.Alias{Name: c.Name, Columns: c.Columns}, "")
}

func (b *binder) useCTE(c *cte) (*relation, error) {
	if c.read != nil {
		return c.read(), nil
	}
	if result := c.unused; result != nil {
		c.unused, b.adopted = nil, b.adopted+c.size
		return result, nil
	}
	return b.bindCTE(c)
}
