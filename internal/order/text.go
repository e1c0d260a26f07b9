package order

import (
	"encoding/binary"
	"math"
)

// TextWord maps text to a word that orders as the text does: its first seven bytes, then its length
// up to eight.
func TextWord(text string) int64 {
	if len(text) >= 8 {
		return int64(binary.BigEndian.Uint64([]byte(text[:8]))&^0xFF|8) ^ math.MinInt64
	}
	word := uint64(len(text))
	for i := range len(text) {
		word |= uint64(text[i]) << (56 - 8*i)
	}
	return int64(word) ^ math.MinInt64
}

// IsWholeText reports whether only one text has a given TextWord.
func IsWholeText(word int64) bool { return word&0xFF < 8 }

// CommonPrefix returns the longest prefix of a that b has too.
func CommonPrefix(a, b string) string {
	if len(b) >= len(a) && b[:len(a)] == a {
		return a
	}
	n := 0
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// loadTexts sets words from the texts of rows, past their common prefix, and reports whether that
// was all of each text.
func loadTexts(words []int64, texts []string, rows []int32, nulls []bool) (exact bool) {
	text := func(i int) string {
		if rows != nil {
			return texts[rows[i]]
		}
		return texts[i]
	}
	prefix, seen := "", false
	for i := 0; i < len(words) && (!seen || prefix != ""); i++ {
		if nulls != nil && nulls[i] {
			continue
		}
		if !seen {
			prefix, seen = text(i), true
		}
		prefix = CommonPrefix(prefix, text(i))
	}
	exact = true
	for i := range words {
		if nulls == nil || !nulls[i] {
			words[i] = TextWord(text(i)[len(prefix):])
			exact = exact && IsWholeText(words[i])
		}
	}
	return exact
}
