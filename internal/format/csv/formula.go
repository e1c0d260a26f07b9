package csv

import "strings"

// guard is what makes a spreadsheet take a cell as text.
const guard = '\''

// needsGuard reports whether a spreadsheet would run a text, or whether it looks like one that was
// guarded. Spreadsheets skip white space before a formula.
func needsGuard(cell string) bool {
	if cell == "" || cell[0] > '@' || cell[0]-'0' <= 9 {
		return false
	}
	cell = strings.TrimLeft(cell, "' \t\r\n")
	if cell == "" || cell[0] == '=' {
		return cell != ""
	}
	return strings.IndexByte("+-@", cell[0]) >= 0 && (hasCall(cell) || hasLink(cell))
}

// isGuarded reports whether a cell is a text with a guard before it.
func isGuarded(cell string) bool { return cell != "" && cell[0] == guard && needsGuard(cell[1:]) }

// hasCall finds a name before a bracket, as in SUM(A1) or LOG10 (2), but not in +1 (555) 0100.
func hasCall(cell string) bool {
	named := false
	for _, r := range cell {
		switch {
		case r == '(' && named:
			return true
		case r|0x20 >= 'a' && r|0x20 <= 'z' || r > 0x7F:
			named = true
		case !strings.ContainsRune("0123456789._ \t\r\n", r):
			named = false
		}
	}
	return false
}

// hasLink finds a link to a program, a sheet or an address: cmd|'/c calc'!A0, Sheet1!A1, http://x.
func hasLink(cell string) bool {
	_, target, _ := strings.Cut(cell, "!")
	return strings.Contains(cell, "|") || strings.Contains(cell, "://") || strings.Contains(cell, `\\`) ||
		target != "" && target[0] != ' ' && target[0] != '!'
}
