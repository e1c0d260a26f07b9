package file

import (
	"math/rand/v2"
	"testing"

	"github.com/winsql/winsql/internal/vector"
)

func TestMemoGivesTheDictionarysCodes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var dict vector.Dictionary
	m, texts, codes := new(memo), make([]string, 2000), make([]int64, 2000)
	for range 30 {
		for i := range texts {
			text := make([]byte, random.IntN(10))
			for j := range text {
				text[j] = "\x00\x01a\xff"[random.IntN(4)]
			}
			texts[i] = string(text)
		}
		m.intern(&dict, texts, codes)
		for i, code := range codes {
			if got := dict.Values()[code]; got != texts[i] {
				t.Fatalf("%q got the code of %q", texts[i], got)
			}
		}
	}
}
