package parser

import (
	"strconv"

	"github.com/winsql/winsql/parser/ast"
)

// params numbers the parameters of a statement.
type params struct {
	style   byte // ?, $ or :
	names   []string
	indexOf map[string]int
}

func (p *parser) atParam(n int) bool {
	return p.ahead(n).kind == parameter || p.key(n) == ":" && p.ahead(n+1).kind == word && p.joined(n+1)
}

func (p *parser) param() *ast.Param {
	t, all := p.take(), &p.params
	style := p.src[t.start]
	if all.style != 0 && all.style != style {
		failAt(t, "a statement cannot mix the ?, $1 and :name styles of parameter")
	}
	all.style = style
	node := &ast.Param{At: t.at(), Index: len(all.names) + 1}
	switch style {
	case '$':
		var err error
		if node.Index, err = strconv.Atoi(p.spelling(t)[1:]); err != nil || node.Index == 0 {
			failAt(t, "parameters are numbered from $1 to $%d", MaxParams)
		}
	case ':':
		node.Name = p.spelling(p.take())
		if all.indexOf == nil {
			all.indexOf = map[string]int{}
		}
		if index, seen := all.indexOf[node.Name]; seen {
			node.Index = index
		}
		all.indexOf[node.Name] = node.Index
	}
	if node.Index > MaxParams {
		pastLimit(t, MaxParams, "parameters")
	}
	for len(all.names) < node.Index {
		all.names = append(all.names, node.Name)
	}
	return node
}
