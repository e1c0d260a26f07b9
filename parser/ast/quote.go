package ast

import (
	"slices"
	"strings"
)

// A word needs quotes if the grammar could take it for a keyword somewhere that a name may stand.
var (
	callKeywords = strings.Fields("SELECT FROM CASE NOT NULL TRUE FALSE WHEN ALL ANY SOME DISTINCT CAST TRY_CAST " +
		"EXISTS STRUCT ROW MAP INTERVAL VALUES TABLE WITH ROLLUP CUBE LATERAL AS UNBOUNDED BETWEEN")
	nameKeywords = slices.Concat(callKeywords, strings.Fields("WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT "+
		"OFFSET FETCH UNION INTERSECT EXCEPT MINUS JOIN INNER CROSS LEFT RIGHT FULL OUTER SEMI ANTI NATURAL ASOF "+
		"ON USING PIVOT UNPIVOT AND OR IS IN LIKE ILIKE RLIKE REGEXP DIV SET FOR INTO RETURNING TABLESAMPLE "+
		"ARRAY DEFAULT RECURSIVE ROWS RANGE GROUPS COLUMN COLUMNS TO CONSTRAINT UNIQUE FIRST LAST"))
)

// QuoteName returns name as SQL, in backquotes unless it is a plain word.
func QuoteName(name string) string { return quoteUnless(name, nameKeywords) }

func quoteUnless(name string, keywords []string) string {
	plain := name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if plain && !slices.Contains(keywords, strings.ToUpper(name)) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// QuoteString returns text as a string literal. Text with a backslash is written raw, so that it
// reads the same as a value and as a file's path.
func QuoteString(text string) string {
	if !strings.Contains(text, `\`) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return "r'" + strings.ReplaceAll(text, "'", `' '''' r'`) + "'"
}

// commentMarks parts the characters that would open or close a comment.
var commentMarks = strings.NewReplacer("*", " * ")
