package planner

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/planner/plan"
)

// env is what a query takes from the text around it.
type env struct {
	outer *scope // where names that the query lacks are sought, or nil
	ctes  *cte
}

// scope is where an expression stands: the names that it sees and the calls that it may hold.
type scope struct {
	env
	from   *relation
	clause string // for errors, such as "WHERE"

	// The rest is set only inside a SELECT.
	block               *block
	aliases             aliasUse
	visible             int // how many items of the select list lend their aliases
	aggregates, windows bool
}

// aliasUse says whether a name can mean an item of the select list.
type aliasUse uint8

const (
	noAliases    aliasUse = iota
	inputAliases          // after the columns, and computed before grouping: in GROUP BY and aggregates
	laterAliases          // after the columns: in the select list
	afterKeys             // after the columns that survive grouping: in HAVING and QUALIFY
	firstAliases          // before the columns: in ORDER BY
)

// scopeOver returns a scope without aggregates, windows or aliases. from may be nil.
func scopeOver(from *relation, e env, clause string) *scope {
	if from == nil {
		from = new(relation)
	}
	return &scope{env: e, from: from, clause: clause}
}

// inner returns the surroundings of a subquery that stands in s.
func (s *scope) inner() env { return env{outer: s, ctes: s.ctes} }

// bindName resolves a column and its fields, in s or else in the scopes around it.
func (b *binder) bindName(s *scope, name *ast.Name) (plan.Expr, error) {
	for level := s; level != nil; level = level.outer {
		e, rest, err := b.resolve(level, name)
		if err != nil {
			return nil, err
		}
		if e == nil {
			continue
		}
		if level != s {
			s.noteOuter(e)
		}
		for _, part := range rest {
			if e, err = b.field(name, e, part); err != nil {
				return nil, err
			}
		}
		return e, nil
	}
	if len(name.Parts) == 1 && !name.DoubleQuoted && isBareFunction(name.Parts[0]) {
		return b.call(name, strings.ToLower(name.Parts[0]))
	}
	return nil, unknownColumn(s, name)
}

// noteOuter records that e comes from an enclosing query.
func (s *scope) noteOuter(e plan.Expr) {
	if s.block != nil {
		if s.block.outer == nil {
			s.block.outer = plan.ColumnSet{}
		}
		s.block.outer.Add(e)
	}
}

func isBareFunction(name string) bool {
	return strings.EqualFold(name, "current_date") || strings.EqualFold(name, "current_timestamp") || strings.EqualFold(name, "localtimestamp")
}

// resolve finds the column or alias with which a name starts, in s alone. It returns nil if there
// is none, and otherwise also the parts that are left.
func (b *binder) resolve(s *scope, name *ast.Name) (plan.Expr, []string, error) {
	found, rest, err := s.from.resolve(name)
	byAlias := s.aliases != noAliases && found == nil && err == nil
	if len(rest) == len(name.Parts)-1 {
		byAlias = byAlias || s.aliases == firstAliases || s.aliases == afterKeys && (err != nil || s.block.loses(found.column))
	}
	if byAlias {
		if e, err := b.resolveAlias(s, name); e != nil || err != nil {
			return e, name.Parts[1:], err
		}
	}
	if found == nil || err != nil {
		return nil, nil, err
	}
	s.noteUse(found.column, name)
	return found.column, rest, nil
}

// resolve reads a name as table.column if it can, and else as a column.
func (r *relation) resolve(name *ast.Name) (found *field, rest []string, err error) {
	parts, ambiguous := name.Parts, false
	if len(parts) > 1 {
		found, ambiguous = r.lookup(parts[0], parts[1])
		rest = parts[2:]
	}
	if found == nil {
		found, ambiguous = r.lookup("", parts[0])
		rest = parts[1:]
	}
	if found == nil {
		return nil, nil, nil
	}
	if ambiguous {
		err = r.ambiguity(name, found.name)
	}
	return found, rest, err
}

func (r *relation) ambiguity(name *ast.Name, column string) error {
	var choices []string
	for _, f := range r.fields {
		if choice := f.table + "." + f.name; f.table != "" && strings.EqualFold(f.name, column) && !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	err := errorAt(name, sqlerr.Name, "column %q is ambiguous", name.String())
	if len(choices) < 2 {
		return err.WithHint("give the columns different aliases")
	}
	return err.WithHint("write %s or %s", choices[0], choices[1])
}

func unknownColumn(s *scope, name *ast.Name) error {
	err := errorAt(name, sqlerr.Name, "unknown column %q", name.String())
	if s.block != nil && len(name.Parts) == 1 && s.block.hasAlias(name.Parts[0]) {
		if s.aliases == noAliases {
			return err.WithHint("%s cannot use an alias of the select list; repeat its expression, or use QUALIFY, HAVING or a subquery", s.clause)
		}
		return err.WithHint("an alias can be used only after the item that defines it")
	}
	var candidates []string
	for level := s; level != nil; level = level.outer {
		for _, f := range level.from.fields {
			if len(name.Parts) == 1 {
				candidates = append(candidates, f.name)
			} else if f.table != "" {
				candidates = append(candidates, f.table+"."+f.name)
			}
		}
		if level.aliases != noAliases {
			for _, item := range level.block.items[:level.visible] {
				candidates = append(candidates, item.name)
			}
		}
	}
	err = err.Suggest(name.String(), candidates)
	if name.DoubleQuoted && len(name.Parts) == 1 {
		quotes := "double quotes make a name; for text use single quotes: " + ast.QuoteString(name.Parts[0])
		return err.WithHint("%s", strings.TrimSpace(err.Hint+" "+quotes))
	}
	return err
}

// named is a bound expression with the name that it gives a column or a field.
type named struct {
	name string
	expr plan.Expr
}
