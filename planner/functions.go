package planner

import (
	"strings"

	"github.com/winsql/winsql/internal/function"
)

// Functions describes the functions that become part of a plan's shape, and so are in no registry.
func Functions() []function.Doc {
	doc := func(category, signature, help string, aliases ...string) function.Doc {
		name, _, _ := strings.Cut(signature, "(")
		return function.Doc{Name: name, Aliases: aliases, Category: category, Signature: signature, Help: help}
	}
	return []function.Doc{
		doc("Generators", "explode(array)", "A row for each element, in the column col.", "unnest"),
		doc("Generators", "explode_outer(array)", "As explode, with a row of NULL for an empty or NULL array."),
		doc("Generators", "inline(array)", "A row for each struct, with a column for each field."),
		doc("Generators", "inline_outer(array)", "As inline, with a row of NULLs for an empty or NULL array."),
		doc("Generators", "json_tuple(json, key, ...)", "One row with the members of an object as text, in the columns c0, c1 and so on."),
		doc("Generators", "posexplode(array)", "A row for each element, in the columns pos (from 0) and col."),
		doc("Generators", "posexplode_outer(array)", "As posexplode, with a row of NULLs for an empty or NULL array."),
		doc("Generators", "stack(n, x, ...)", "The values as n rows, in the columns col0, col1 and so on, padded with NULL."),
		doc("Grouping sets", "grouping(key)", "1 if the row's grouping set leaves the key out, else 0."),
		doc("Grouping sets", "grouping_id([key, ...])", "The grouping of each key as a bit, with the last key lowest."),
		doc("Windows", "monotonically_increasing_id()", "The number of the row in the input, from 0. It takes no OVER."),
		doc("Time windows", "session_window(time, gap)", "In GROUP BY, the start and end of a run of times that are at most gap apart."),
		doc("Time windows", "window(time, size [, slide [, offset]])", "The start and end of each window that holds the time."),
	}
}
