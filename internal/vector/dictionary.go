package vector

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/internal/hugepage"
)

// Dictionary gives each distinct text a code. It only grows, so a code stays valid for ever, and it
// is safe for concurrent use. Codes say nothing of order, and two dictionaries' codes are unrelated.
type Dictionary struct {
	published atomic.Pointer[[]string]

	mu     sync.RWMutex
	values []string
	slots  []uint64 // open addressing: the high half of the hash, then the code plus one
	arena  Arena
	bytes  int64
}

var textSeed = maphash.MakeSeed()

// HashText returns the hash of a text that Hash also uses.
func HashText(text string) uint64 { return maphash.String(textSeed, text) }

// Values returns the texts by code. The caller must not change them.
func (d *Dictionary) Values() []string {
	if values := d.published.Load(); values != nil {
		return *values
	}
	return nil
}

// Bytes estimates the memory that the dictionary holds.
func (d *Dictionary) Bytes() int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.bytes + 8*int64(len(d.slots))
}

// Find returns the code of text, or -1.
func (d *Dictionary) Find(text string) int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	code, _ := d.probe(text, HashText(text))
	return code
}

// FindAll sets codes[i] to the code of texts[i], or to -1, and reports whether it found them all.
func (d *Dictionary) FindAll(texts []string, codes []int64) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	complete := true
	var hashes [64]uint64
	for len(texts) > 0 {
		some := texts[:min(len(texts), len(hashes))]
		for i, text := range some {
			hashes[i] = HashText(text)
		}
		d.touch(hashes[:len(some)])
		for i, text := range some {
			codes[i], _ = d.probe(text, hashes[i])
			complete = complete && codes[i] >= 0
		}
		texts, codes = texts[len(some):], codes[len(some):]
	}
	return complete
}

// touch reads what the probes for hashes are likely to read, in loops whose cache misses overlap.
// Its result only keeps the reads from being optimised away.
//
//go:noinline
func (d *Dictionary) touch(hashes []uint64) (sum byte) {
	const cachedValues = 1 << 13
	if len(d.values) < cachedValues {
		return 0
	}
	var codes [64]uint32
	for i, hash := range hashes {
		entry := d.slots[int(hash>>32)&(len(d.slots)-1)]
		codes[i] = max(uint32(entry)*uint32(Bit(entry>>32 == hash>>32)), 1) - 1
	}
	for _, code := range codes[:len(hashes)] {
		if text := d.values[code]; text != "" {
			sum += text[0] + text[len(text)-1]
		}
	}
	return sum
}

// Intern sets codes[i] to the code of texts[i], adding a copy of each text that is new.
func (d *Dictionary) Intern(texts []string, codes []int64) {
	if d.FindAll(texts, codes) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, text := range texts {
		if codes[i] < 0 {
			codes[i] = d.add(text)
		}
	}
	values := d.values
	d.published.Store(&values)
}

func (d *Dictionary) probe(text string, hash uint64) (code int64, slot int) {
	if len(d.slots) == 0 {
		return -1, 0
	}
	mask := len(d.slots) - 1
	for slot = int(hash>>32) & mask; ; slot = (slot + 1) & mask {
		entry := d.slots[slot]
		code = int64(uint32(entry)) - 1
		if entry == 0 || entry>>32 == hash>>32 && d.values[code] == text {
			return code, slot
		}
	}
}

func (d *Dictionary) add(text string) int64 {
	if 2*len(d.values) >= len(d.slots) {
		d.grow()
	}
	hash := HashText(text)
	code, slot := d.probe(text, hash)
	if code < 0 {
		code = int64(len(d.values))
		d.values = append(d.values, d.arena.Clone(text))
		d.slots[slot] = hash>>32<<32 | uint64(code+1)
		d.bytes += 16 + int64(len(text))
	}
	return code
}

func (d *Dictionary) grow() {
	old := d.slots
	d.values = hugepage.Grow(d.values, 8)
	d.slots = hugepage.Make[uint64](max(16, 2*len(old)))
	mask := len(d.slots) - 1
	for _, entry := range old {
		if entry == 0 {
			continue
		}
		slot := int(entry>>32) & mask
		for d.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		d.slots[slot] = entry
	}
}
