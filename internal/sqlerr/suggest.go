package sqlerr

import "strings"

// Suggest adds a "did you mean" hint when one of the candidates is close to name, and returns e.
func (e *Error) Suggest(name string, candidates []string) *Error {
	wanted := []rune(strings.ToLower(name))
	best, bestDistance := "", min(max(1, len(wanted)/3), 3)+1
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(wanted), len(wanted)-len(other)) >= bestDistance {
			continue
		}
		if d := editDistance(wanted, other); d < bestDistance && d < max(len(wanted), len(other)) {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return e
	}
	return e.WithHint("did you mean %q?", best)
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
