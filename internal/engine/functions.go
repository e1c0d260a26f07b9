package engine

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/winsql/winsql/internal/aggregate"
	"github.com/winsql/winsql/internal/analytic"
	"github.com/winsql/winsql/internal/function"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/planner"
)

// userFunctions is the functions that the program has added, by their names in lower case. It is
// immutable, so its address tells whether a plan was made with the current ones.
type userFunctions struct {
	scalars    map[string]*function.Scalar
	aggregates map[string]*aggregate.Function
}

// AddScalar adds a function, or replaces an added one of that name.
func (db *Database) AddScalar(f *function.Scalar) error {
	return db.addFunction(f.Name, func(name string, all *userFunctions) { all.scalars[name] = f })
}

// AddAggregate adds an aggregate, or replaces an added function of that name.
func (db *Database) AddAggregate(f *aggregate.Function) error {
	return db.addFunction(f.Name, func(name string, all *userFunctions) { all.aggregates[name] = f })
}

func (db *Database) addFunction(name string, add func(name string, all *userFunctions)) error {
	name = strings.ToLower(name)
	if name == "" {
		return sqlerr.New(sqlerr.Name, "a function needs a name")
	}
	if function.Lookup(name) != nil || aggregate.Lookup(name) != nil || analytic.Lookup(name) != nil {
		return sqlerr.New(sqlerr.Name, "%s is a built-in function", name).WithHint("choose another name")
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	old := db.functions.Load()
	all := &userFunctions{map[string]*function.Scalar{}, map[string]*aggregate.Function{}}
	maps.Copy(all.scalars, old.scalars)
	maps.Copy(all.aggregates, old.aggregates)
	delete(all.scalars, name)
	delete(all.aggregates, name)
	add(name, all)
	db.functions.Store(all)
	return nil
}

// Functions describes the built-in scalar, aggregate and window functions, in order of name.
func Functions() []function.Doc { return new(userFunctions).withBuiltins() }

func isWord(name string) bool { return strings.ContainsFunc(name, unicode.IsLetter) }

func (u *userFunctions) withBuiltins() (docs []function.Doc) {
	for _, f := range slices.AppendSeq(slices.Clip(function.All()), maps.Values(u.scalars)) {
		if isWord(f.Name) {
			docs = append(docs, f.Doc)
		} else if i := slices.IndexFunc(f.Aliases, isWord); i >= 0 {
			// An operator is listed under the word by which it can be called.
			name := f.Aliases[i]
			docs = append(docs, function.Doc{Name: name, Category: f.Category, Signature: name + "(a, b)", Help: f.Help})
		}
	}
	docs = append(docs, planner.Functions()...)
	for _, f := range slices.AppendSeq(slices.Clip(aggregate.All()), maps.Values(u.aggregates)) {
		docs = append(docs, f.Doc)
	}
	for _, f := range analytic.All() {
		docs = append(docs, f.Doc)
	}
	slices.SortStableFunc(docs, func(a, b function.Doc) int { return strings.Compare(a.Name, b.Name) })
	return docs
}
