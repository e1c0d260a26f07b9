package parser

import "strings"

// A word is a name where an operand is expected and after AS or a dot. Elsewhere it is a keyword
// only if its phrase matches, as in ORDER BY or FILTER (WHERE.
const (
	reservedWords = "SELECT FROM CASE NOT NULL TRUE FALSE "
	clauseWords   = "WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH UNION INTERSECT EXCEPT MINUS " +
		"JOIN INNER CROSS LEFT RIGHT FULL OUTER SEMI ANTI NATURAL ASOF LATERAL ON USING PIVOT UNPIVOT "
	operatorWords = "AND OR IS IN BETWEEN LIKE ILIKE RLIKE REGEXP DIV AS "
	phraseWords   = "ADD ALL ALTER ANALYZE ANY ASC BEGIN BY CAST COLUMN COMMIT COPY CREATE CUBE CURRENT DEFAULT " +
		"DELETE DESC DESCRIBE DISTINCT DROP ELSE END ESCAPE EXCLUDE EXISTS EXPLAIN FILTER FIRST FOLLOWING FOR " +
		"FUNCTIONS GROUPING GROUPS IF IGNORE INDEX INSERT INTERVAL INTO KEY LAST NULLS OTHERS OVER OVERWRITE " +
		"PARTITION PRECEDING PRIMARY RANGE RECURSIVE RENAME REPLACE RESPECT ROLLBACK ROLLUP ROW ROWS SET SETS " +
		"SHOW TABLE TABLES TEMPORARY THEN TIES TO TRANSACTION TRUNCATE TRY_CAST UNBOUNDED UNIQUE UPDATE VACUUM " +
		"VALUES VIEW WHEN WITH WITHIN"
)

var (
	reserved   = wordSet(reservedWords)
	infixWords = wordSet(operatorWords)
	keywords   = wordSet(reservedWords + clauseWords + operatorWords + phraseWords)
	// neverAlias words need AS to be an alias, or DELETE FROM t WHERE would parse.
	neverAlias = wordSet(reservedWords + clauseWords + operatorWords + "SET FOR WITH INTO RETURNING TABLESAMPLE")
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

// foreignClauses are the phrases of other engines that are refused by name wherever they stand.
var foreignClauses = [][]string{
	{"SORT", "BY"}, {"CLUSTER", "BY"}, {"DISTRIBUTE", "BY"}, {"PARTITIONED", "BY"}, {"TABLESAMPLE"},
	{"USING", "SAMPLE"}, {"AT", "TIME", "ZONE"}, {"COLLATE"}, {"SIMILAR", "TO"}, {"ON", "CONFLICT"},
	{"RETURNING"}, {"FOR", "UPDATE"}, {"WITH", "TIES"}, {"BY", "NAME"},
	{"TBLPROPERTIES"}, {"FOREIGN", "KEY"}, {"REFERENCES"}, {"CHECK", "("}, {"GENERATED", "ALWAYS"},
	{"MERGE", "INTO"}, {"CASCADE"},
}
