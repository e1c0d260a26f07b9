package hashtable

import (
	"math/bits"
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/vector"
)

func hashOf(tuple []int64) uint32 {
	var hash uint64
	for _, word := range tuple {
		hash = vector.MixHash(hash, uint64(word))
	}
	return uint32(hash >> 32)
}

func entryOf(hash uint32, id int32) int64 { return int64(hash)<<32 | int64(id+1) }

// probe returns the id of a tuple, or -1 and the free slot where it belongs.
func (t *Table) probe(tuple []int64, hash uint32) (id int32, slot int) {
	mask := len(t.slots) - 1
	for slot = int(hash) & mask; ; slot = (slot + 1) & mask {
		entry := t.slots[slot]
		id = int32(entry) - 1
		if entry == 0 || uint32(entry>>32) == hash && slices.Equal(t.tuples[int(id)*len(tuple):][:len(tuple)], tuple) {
			return id, slot
		}
	}
}

// findHashed sets each id to that of its tuple, or to -1, and reports whether it found them all.
func (t *Table) findHashed(tuples []int64, ids []int32) (all bool) {
	var missing int32
	if width := t.width(); width > 1 {
		for i := range ids {
			tuple := tuples[i*width : (i+1)*width]
			ids[i], _ = t.probe(tuple, hashOf(tuple))
			missing |= ids[i]
		}
		return missing >= 0
	}
	slots, known, mask := t.slots, t.tuples, uint32(len(t.slots)-1)
	for i, word := range tuples[:len(ids)] {
		hash := uint32(vector.MixHash(0, uint64(word)) >> 32)
		for slot := hash; ; slot++ {
			entry := slots[slot&mask]
			if id := int32(entry) - 1; entry == 0 || uint32(entry>>32) == hash && known[id] == word {
				ids[i], missing = id, missing|id
				break
			}
		}
	}
	return missing >= 0
}

// fetch brings the first slots of tuples into the cache, in a loop whose misses overlap. Its result
// only keeps the reads alive.
//
//go:noinline
func (t *Table) fetch(tuples []int64) (sum int64) {
	if len(t.slots) <= 8*cachedSlots {
		return 0
	}
	for width := t.width(); len(tuples) > 0; tuples = tuples[width:] {
		sum += t.slots[int(hashOf(tuples[:width]))&(len(t.slots)-1)]
	}
	return sum
}

func (t *Table) insertHashed(tuples []int64, nulls []bool, ids []int32) {
	t.makeRoom(len(ids))
	if t.fetch(tuples); t.findHashed(tuples, ids) && nulls == nil {
		return
	}
	width := t.width()
	for i, id := range ids {
		if nulls != nil && nulls[i] {
			ids[i] = t.insertNull(i)
		} else if id < 0 {
			tuple := tuples[i*width : (i+1)*width]
			hash := hashOf(tuple)
			id, slot := t.probe(tuple, hash)
			if id < 0 {
				id = t.add(i, tuple)
				t.slots[slot] = entryOf(hash, id)
			}
			ids[i] = id
		}
	}
}

const cachedSlots = 1 << 17

// makeRoom provides slots for more keys. At most half are in use, or a quarter while they fit a cache.
func (t *Table) makeRoom(more int) {
	needed := max(2*(t.Len()+more), min(4*(t.Len()+more), cachedSlots-1))
	if needed < len(t.slots) {
		return
	}
	if t.Len() >= cachedSlots/4 && !t.Repeats() {
		needed = max(needed, t.expected+t.expected/2)
	}
	t.freeSlots()
	t.slots = memory.Words(1 << bits.Len(uint(needed)))
	clear(t.slots)
	width, slots, mask := t.width(), t.slots, uint32(len(t.slots)-1)
	for id := range int32(t.Len()) {
		hash := hashOf(t.tuples[int(id)*width:][:width])
		slot := hash & mask
		for slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		if id != t.nullID {
			slots[slot] = entryOf(hash, id)
		}
	}
}

func (t *Table) freeSlots() {
	memory.Recycle(t.slots)
	t.slots = nil
}

// Close lets other tables have the memory of the slots. Only Len and Keys may be used afterwards.
func (t *Table) Close() { t.freeSlots() }
