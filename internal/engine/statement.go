package engine

import (
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// Statement is a parsed statement. It is safe for concurrent use by the sessions of its database.
type Statement struct {
	Params          []string // the name of each parameter, or "" for ? and $n
	Numbered        bool     // its parameters are written $n
	Writes          bool     // it must wait for other writers
	EndsTransaction bool

	command ast.Command
	text    string // the whole script, in which positions count
	plans   atomic.Pointer[[]*cachedPlan]
	rows    *rowInserter // belongs to whoever holds the catalog's write lock
}

// Prepare parses a script. Its errors, and those of its statements, give lines and columns of text.
// The caller must not change the slice.
func (db *Database) Prepare(text string) (script []*Statement, err error) {
	if script = db.scripts.get(text); script != nil {
		return script, nil
	}
	defer sqlerr.Recover(&err)
	parsed, err := parser.Parse(text)
	if err != nil {
		return nil, err
	}
	for _, p := range parsed {
		script = append(script, newStatement(p, text))
	}
	db.scripts.put(text, script)
	return script, nil
}

func newStatement(parsed ast.Statement, text string) *Statement {
	s := &Statement{Params: parsed.Params, Numbered: parsed.Numbered, Writes: writes(parsed.Command), command: parsed.Command, text: text}
	switch parsed.Command.(type) {
	case *ast.Commit, *ast.Rollback:
		s.EndsTransaction = true
	}
	return s
}

// Parameters returns Params and Numbered.
func (s *Statement) Parameters() (names []string, numbered bool) { return s.Params, s.Numbered }

func writes(command ast.Command) bool {
	switch command := command.(type) {
	case *ast.Explain:
		return command.Analyze && writes(command.Command)
	case *ast.Query, *ast.Copy, *ast.Describe, *ast.ShowTables, *ast.ShowFunctions, *ast.Set, *ast.Begin, *ast.Commit, *ast.Rollback:
		return false
	}
	return true
}

// Limits of the cache of scripts.
const (
	maxCachedText    = 32 << 10
	generationLength = 256
	generationBytes  = 256 << 10
)

// scriptCache keeps the scripts that were used lately, so that a text which is not prepared is
// still parsed and planned only once. When the recent generation is full the older one is dropped;
// a script that is used again moves to the recent one.
type scriptCache struct {
	mu            sync.Mutex
	recent, older map[string][]*Statement
	bytes         int // of the texts in recent
}

func (c *scriptCache) get(text string) []*Statement {
	if len(text) > maxCachedText {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	script, ok := c.recent[text]
	if !ok {
		if script, ok = c.older[text]; ok {
			c.add(text, script)
		}
	}
	return script
}

func (c *scriptCache) put(text string, script []*Statement) {
	if len(text) <= maxCachedText {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.add(text, script)
	}
}

func (c *scriptCache) add(text string, script []*Statement) {
	if c.recent == nil || len(c.recent) >= generationLength || c.bytes >= generationBytes {
		c.older, c.recent, c.bytes = c.recent, map[string][]*Statement{}, 0
	}
	c.recent[text] = script
	c.bytes += len(text)
}
