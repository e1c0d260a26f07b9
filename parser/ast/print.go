package ast

// SQL returns text that parses back to node.
func SQL(node Node) string { return "" }

// Label returns the name of a column that e gives when it has no alias, such as lag(close) OVER w.
func Label(e Expr) string { return "" }

// QuoteName returns name as SQL, in backquotes unless it is a plain word.
func QuoteName(name string) string { return name }

// QuoteString returns text as a string literal.
func QuoteString(text string) string { return text }
