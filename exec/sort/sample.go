package sort

import (
	"math/bits"
	"math/rand/v2"

	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// samplesPerBucket keeps most buckets within half of the size that they are meant to have.
const samplesPerBucket = 16

func (s *Sorter) newRouter(chunks []*chunk, buckets int) (*router, error) {
	if len(s.Keys) == 0 {
		return &router{buckets: []bucket{{uniform: true}}}, nil
	}
	sample, err := s.sample(chunks, min(s.rows, buckets*samplesPerBucket))
	if err != nil {
		return nil, err
	}
	b := builder{Sorter: s, keys: make([]order.Key, len(s.Keys)), sealed: true, cutting: s.Partition == 0}
	for k, key := range s.Keys {
		b.keys[k] = order.Key{Values: s.sortable(k, sample, new(vector.Vector)), Descending: key.Descending, NullsLast: key.NullsLast}
	}
	b.target = max(1, sample.Len/buckets)
	b.large = max(2*b.target, int(float64(s.largeRows())*float64(sample.Len)/float64(s.rows)))
	b.build(new(order.Sorter).Sort(b.keys, sample.Len).Rows, 0, 0)
	if root := &b.nodes[0]; s.ranks[0] != nil {
		b.byCode = make([]uint16, len(s.ranks[0]))
		for code, rank := range s.ranks[0] {
			b.byCode[code] = root.cells[root.cell(int64(rank))]
		}
	}
	return &b.router, nil
}

// sample returns the key columns of about size rows, one at random from each stretch of the input.
func (s *Sorter) sample(chunks []*chunk, size int) (*vector.Batch, error) {
	sample := vector.NewBatch(s.types...)
	random := rand.New(rand.NewPCG(uint64(s.rows), 0))
	var scratch vector.Batch
	var picked vector.Vector
	var rows []int32
	stretch, next := s.rows/size, 0
	if s.spool.Spilled() {
		// Reading a chunk back is dear, so each that is read gives more rows.
		stretch *= samplesPerBucket / 2
	}
	for _, c := range chunks {
		for rows = rows[:0]; next < c.rows; next += stretch/2 + 1 + random.IntN(stretch) {
			rows = append(rows, int32(next))
			for extra := stretch / (s.rows / size); extra > 1; extra-- {
				rows = append(rows, random.Int32N(int32(c.rows)))
			}
		}
		if next -= c.rows; len(rows) == 0 {
			continue
		}
		batch, err := s.load(c, &scratch)
		if err != nil {
			return nil, err
		}
		for _, key := range s.Keys {
			if column := sample.Columns[key.Column]; column.Len() == sample.Len {
				picked.Gather(batch.Columns[key.Column], rows)
				column.Append(&picked, 0, len(rows))
			}
		}
		sample.Len += len(rows)
	}
	return sample, s.resources.Err()
}

type builder struct {
	*Sorter
	router
	keys          []order.Key
	target, large int // in sampled rows: the size of a bucket, and that from which a partition is cut

	filled     int  // sampled rows in the last bucket
	sealed     bool // the last bucket takes no more
	cutting    bool // the cells at hand are all of one partition
	continuing bool // and that has a bucket already
}

const (
	maxCellBits  = 14
	maxNodeDepth = 64
)

// build adds the node for sorted rows of the sample that tie on the keys before k.
func (b *builder) build(rows []int32, k, depth int) uint16 {
	key, id := b.keys[k], len(b.nodes)
	b.nodes, b.depth = append(b.nodes, node{}), max(b.depth, k+1)
	values, nulls := key.Values, 0
	for _, row := range rows {
		nulls += int(vector.Bit(values.IsNull(int(row))))
	}
	nullRows, rest := rows[:nulls], rows[nulls:]
	if key.NullsLast {
		rest, nullRows = rows[:len(rest)], rows[len(rest):]
	}
	n := b.shape(k, rest)
	if !key.NullsLast {
		n.null = b.place(nullRows, k+1, depth)
	}
	text := values.Type.Layout() == vector.TextLayout
	for cell := range n.cells {
		count := 0
		for count < len(rest) && n.cell(n.word(values, int(rest[count]))) == cell {
			count++
		}
		next := k
		if count > 0 && n.shift == 0 && (!text || order.IsWholeText(n.word(values, int(rest[0])))) {
			next++
		}
		if next == k && count > 2*b.target && count <= b.large && k < b.Partition && b.tie(rest[0], rest[count-1], k) {
			n.cells[cell] = b.join(count)
		} else {
			n.cells[cell] = b.place(rest[:count], next, depth)
		}
		rest = rest[count:]
	}
	if key.NullsLast {
		n.null = b.place(nullRows, k+1, depth)
	}
	b.nodes[id] = n
	return uint16(id) | toNode
}

// tie reports whether two rows of the sample are equal on the partition keys from k on.
func (b *builder) tie(first, second int32, k int) bool {
	for _, key := range b.keys[k:b.Partition] {
		if vector.Compare(key.Values, int(first), key.Values, int(second)) != 0 {
			return false
		}
	}
	return true
}

// shape returns a node without targets for sorted rows that are not null.
func (b *builder) shape(k int, rows []int32) node {
	values := b.keys[k].Values
	n := node{key: k, flip: -vector.Bit(b.keys[k].Descending)}
	var span uint64
	if len(rows) > 0 {
		first, last := int(rows[0]), int(rows[len(rows)-1])
		if values.Type.Layout() == vector.TextLayout {
			n.prefix = order.CommonPrefix(values.Texts[first], values.Texts[last])
		}
		n.least = n.word(values, first) ^ n.flip
		span = uint64(n.word(values, last) ^ n.flip - n.least)
	}
	cellBits := min(maxCellBits, bits.Len(uint(len(rows)/b.target))+3)
	n.shift = uint(max(0, bits.Len64(span)-cellBits))
	n.cells = make([]uint16, span>>n.shift+3)
	return n
}

// place returns the target of a cell whose rows, sampled or not, all tie on the keys before k.
func (b *builder) place(rows []int32, k, depth int) uint16 {
	entering := k >= b.Partition && !b.cutting
	if len(rows) <= 2*b.target || entering && len(rows) <= b.large || depth >= maxNodeDepth || len(b.nodes) >= toNode/2 {
		return b.join(len(rows))
	}
	if entering {
		b.cutting, b.sealed = true, true
		defer func() { b.cutting, b.continuing, b.sealed = false, false, true }()
	}
	if k < len(b.keys) {
		return b.build(rows, k, depth+1)
	}
	b.sealed = true
	target := b.join(len(rows))
	b.buckets[target].uniform, b.sealed = true, true
	return target
}

// join returns the bucket for the next cell, which has count rows of the sample.
func (b *builder) join(count int) uint16 {
	if b.sealed || count > 0 && b.filled > 0 && b.filled+count/2 >= b.target {
		b.buckets = append(b.buckets, bucket{continues: b.continuing})
		b.filled, b.sealed, b.continuing = 0, false, b.cutting
	}
	b.filled += count
	return uint16(len(b.buckets) - 1)
}
