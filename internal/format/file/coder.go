package file

import (
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

// Coder codes the text of one column against one dictionary, until the text proves not to repeat
// or the dictionary outgrows its share of memory. It is safe for concurrent use.
type Coder struct {
	Account *memory.Account

	dict    vector.Dictionary
	memos   sync.Pool
	stopped atomic.Bool
	mu      sync.Mutex
	rows    int64
	bytes   int64
}

// A column is judged after trialRows. At that point, keys drawn from a million values have repeated
// in about one row of 60. Past largeDictionary entries, most rows have to be repeats.
const (
	trialRows       = 32 << 10
	largeDictionary = 2 << 20
)

// Stopped reports whether the coder has given up.
func (c *Coder) Stopped() bool { return c.stopped.Load() }

// Store makes out hold copies of texts, which stand for the given number of rows of the column.
func (c *Coder) Store(out *vector.Vector, t vector.Type, texts []string, rows int, arena *vector.Arena) {
	if c.Stopped() {
		out.Reset(t, len(texts))
		for i, text := range texts {
			out.Texts[i] = arena.Clone(text)
		}
		return
	}
	out.ResetCoded(t, &c.dict, len(texts))
	if len(texts) < memoFrom {
		c.dict.Intern(texts, out.Words)
	} else {
		m, ok := c.memos.Get().(*memo)
		if !ok {
			m = new(memo)
		}
		m.intern(&c.dict, texts, out.Words)
		c.memos.Put(m)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rows += int64(rows)
	distinct, grown := int64(len(c.dict.Values())), c.dict.Bytes()-c.bytes
	c.bytes += grown
	if !Cache(c.Account, grown) {
		c.Account.Force(grown)
		c.stopped.Store(true)
	}
	if c.rows >= trialRows && distinct > c.rows-c.rows/100 || distinct > max(largeDictionary, c.rows/2) {
		c.stopped.Store(true)
	}
}
