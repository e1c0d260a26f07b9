package file

import (
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/vector"
)

// Names gives the columns of several files their places in one table. Its zero value is ready.
type Names struct {
	List   []string
	places map[string]int
}

// Place returns the place of each of one file's columns, adding the names that are new. Case does
// not tell names apart.
func (n *Names) Place(names []string) []int {
	if n.places == nil {
		n.places = make(map[string]int, len(names))
	}
	places := make([]int, len(names))
	for i, name := range Distinct(names) {
		key := strings.ToLower(name)
		place, known := n.places[key]
		if !known {
			place = len(n.List)
			n.places[key], n.List = place, append(n.List, name)
		}
		places[i] = place
	}
	return places
}

// Distinct returns names that SQL can tell apart. An empty one becomes _c0, _c1, ... by its position,
// as in Spark, and a repeat of a gets a suffix: a_1, a_2, ...
func Distinct(names []string) []string {
	taken, repeats := make(map[string]bool, len(names)), map[string]int{}
	distinct := make([]string, len(names))
	for i, name := range names {
		if key := strings.ToLower(name); name != "" && !taken[key] {
			taken[key], distinct[i] = true, name
		}
	}
	for i, name := range names {
		if distinct[i] != "" {
			continue
		}
		if name == "" {
			name = "_c" + strconv.Itoa(i)
		}
		key := strings.ToLower(name)
		for distinct[i] = name; taken[strings.ToLower(distinct[i])]; {
			repeats[key]++
			distinct[i] = name + "_" + strconv.Itoa(repeats[key])
		}
		taken[strings.ToLower(distinct[i])] = true
	}
	return distinct
}

// DistinctNames is Distinct for the names of fields.
func DistinctNames(fields []vector.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return Distinct(names)
}
