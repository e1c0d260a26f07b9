package planner

import (
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser/ast"
)

// alignByName gives the sides of UNION BY NAME the same columns, in the order in which their names
// first appear. A side that lacks one gets NULL.
func alignByName(sides []*relation, bodies []ast.Body) error {
	var names []string
	known := map[string]bool{}
	for _, side := range sides {
		for _, f := range side.fields {
			if key := strings.ToLower(f.name); !known[key] {
				known[key], names = true, append(names, f.name)
			}
		}
	}
	for s, side := range sides {
		own := make(map[string]field, len(side.fields))
		for _, f := range side.fields {
			if _, twice := own[strings.ToLower(f.name)]; twice {
				return errorAt(bodies[s], sqlerr.Name, "a query of UNION BY NAME has two columns named %q", f.name).WithHint("give the columns different aliases")
			}
			own[strings.ToLower(f.name)] = f
		}
		project, fields := passThrough(side.node), make([]field, len(names))
		for i, name := range names {
			if fields[i] = own[strings.ToLower(name)]; fields[i].column == nil {
				fields[i] = field{name: name, column: define(project, name, null(vector.Null.Type()))}
			}
		}
		sides[s] = &relation{node: project, fields: fields}
	}
	return nil
}
