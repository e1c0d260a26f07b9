package hashtable

import (
	"math/bits"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/vector"
)

// Sharded numbers the distinct keys of rows that are all at hand. Many rows are split by hash among
// tables that are filled at once, and the ids of one table follow those of the one before.
type Sharded struct {
	shards []*Table
	firsts []int32 // the first id of each shard
	keys   int
}

const (
	// Looking up in shards costs a hash and two more copies, so it pays only for a large build.
	minShardedRows = 1 << 20
	buildBatchRows = 4096
)

// Build returns a table of the rows of keys, and sets ids[i] to the id of row i.
func Build(team parallel.Team, keys []*vector.Vector, ids []int32) (*Sharded, error) {
	shards := 1
	if len(ids) >= minShardedRows && !closeTogether(keys) {
		shards = team.Threads
	}
	return build(team, &vector.Batch{Columns: keys, Len: len(ids)}, ids, shards)
}

// closeTogether reports whether one table would index an array by the keys.
func closeTogether(keys []*vector.Vector) bool {
	if len(keys) > 1 || !keys[0].InWords() {
		return false
	}
	least, most := vector.WordRange(keys[0].Words, keys[0].Nulls)
	return uint64(most-least) <= 4*uint64(keys[0].Len())
}

// newFor returns a table for one of several shares of keys. It is sized at once, since growing by steps
// would cost more than filling it.
func newFor(keys *vector.Batch, shares int) *Table {
	rows := keys.Len / shares
	t := New(keys.Types(), rows)
	t.keys.Columns, t.tuples, t.expected = nil, memory.Words(rows + rows/64 + min(rows, buildBatchRows))[:0], rows // nobody asks for the keys back
	var all []keyWords
	for _, key := range keys.Columns {
		if key.Type.Layout() != vector.WordLayout && key.Dict == nil {
			return t
		}
		all = append(all, keyWords{key.Words, key.Nulls})
	}
	if len(all) > 1 {
		t.repack(all)
	} else if shares == 1 {
		t.cover(vector.WordRange(all[0].words, all[0].nulls))
	}
	return t
}

func build(team parallel.Team, keys *vector.Batch, ids []int32, shards int) (*Sharded, error) {
	s := &Sharded{shards: make([]*Table, shards), firsts: make([]int32, shards)}
	for i := range s.shards {
		s.shards[i] = newFor(keys, shards)
	}
	var err error
	if shards > 1 {
		err = s.fill(team, keys, ids)
	} else {
		var view vector.Batch
		err = team.Alone().Ranges(keys.Len, buildBatchRows, func(_, lo, hi int) error {
			view.View(keys, lo, hi)
			s.shards[0].Insert(view.Columns, ids[lo:hi])
			return nil
		})
		s.keys = s.shards[0].Len()
	}
	return s, err
}

func (s *Sharded) fill(team parallel.Team, keys *vector.Batch, ids []int32) error {
	// The rows of each batch, counted from its start, by shard.
	splits := make([][][]int32, (keys.Len+buildBatchRows-1)/buildBatchRows)
	batch := func(view *vector.Batch, b int) *vector.Batch {
		view.View(keys, b*buildBatchRows, min(keys.Len, (b+1)*buildBatchRows))
		return view
	}
	splitters, rows := make([]Splitter, team.Threads), memory.Words((keys.Len+1)/2)
	defer memory.Recycle(rows)
	err := team.For(len(splits), func(worker, b int) error {
		splitter := &splitters[worker]
		splitter.parts, splitter.rows = nil, memory.Halves(rows)[b*buildBatchRows:]
		splits[b] = splitter.Split(batch(new(vector.Batch), b).Columns, len(s.shards))
		return nil
	})
	if err != nil {
		return err
	}
	err = team.For(len(s.shards), func(_, shard int) error {
		var view, part vector.Batch
		found := make([]int32, buildBatchRows)
		return team.Alone().For(len(splits), func(_, b int) error {
			part.Gather(batch(&view, b), splits[b][shard])
			s.shards[shard].Insert(part.Columns, found)
			for i, row := range splits[b][shard] {
				ids[b*buildBatchRows+int(row)] = found[i]
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	for i, shard := range s.shards {
		s.firsts[i] = int32(s.keys)
		s.keys += shard.Len()
	}
	return team.For(len(splits), func(_, b int) error {
		for shard, rows := range splits[b] {
			for _, row := range rows {
				ids[b*buildBatchRows+int(row)] += s.firsts[shard]
			}
		}
		return nil
	})
}

// Len returns the number of distinct keys.
func (s *Sharded) Len() int { return s.keys }

// Close lets other tables have the memory. No finder may be in use.
func (s *Sharded) Close() {
	for _, shard := range s.shards {
		shard.Close()
	}
}

// ShardedFinder looks keys up for one goroutine.
type ShardedFinder struct {
	firsts   []int32
	finders  []*Finder
	splitter Splitter
	part     vector.Batch
	found    []int32
}

// NewFinder returns a finder.
func (s *Sharded) NewFinder() *ShardedFinder {
	f := &ShardedFinder{firsts: s.firsts, finders: make([]*Finder, len(s.shards))}
	for i, shard := range s.shards {
		f.finders[i] = shard.NewFinder()
	}
	return f
}

// Find sets ids[i] to the id of row i of keys, or to -1.
func (f *ShardedFinder) Find(keys []*vector.Vector, ids []int32) {
	if len(f.finders) == 1 {
		f.finders[0].Find(keys, ids)
		return
	}
	for shard, rows := range f.splitter.Split(keys, len(f.finders)) {
		f.part.Gather(&vector.Batch{Columns: keys}, rows)
		f.found = memory.Sized(f.found, len(rows))
		f.finders[shard].Find(f.part.Columns, f.found)
		for i, id := range f.found {
			ids[rows[i]] = (id + f.firsts[shard]) | id>>31
		}
	}
}

// Splitter divides rows by the hash of their keys. Its zero value is ready.
type Splitter struct {
	// Seed varies the division, so that a part can be divided again.
	Seed       uint64
	hashes     []uint64
	parts      [][]int32
	ends, rows []int32
}

// Split returns the rows of each of n parts, rising. They are valid until the next call.
func (s *Splitter) Split(keys []*vector.Vector, n int) [][]int32 {
	s.hashes = memory.Sized(s.hashes, keys[0].Len())
	for i := range s.hashes {
		s.hashes[i] = ^s.Seed // unlike that of a table, whose slots a part would otherwise crowd
	}
	for _, key := range keys {
		key.Hash(s.hashes)
	}
	s.parts, s.ends, s.rows = memory.Sized(s.parts, n), memory.Sized(s.ends, n), memory.Sized(s.rows, len(s.hashes))
	hashes, ends, rows := s.hashes, s.ends, s.rows
	clear(ends)
	for i, hash := range hashes {
		hashes[i], _ = bits.Mul64(hash, uint64(n))
		ends[hashes[i]]++
	}
	var at int32
	for p, count := range ends {
		s.parts[p], ends[p], at = rows[at:at+count:at+count], at, at+count
	}
	for i, p := range hashes {
		rows[ends[p]] = int32(i)
		ends[p]++
	}
	return s.parts
}
