package vector

// Batch is a run of rows, held by column. It may have rows and no columns.
type Batch struct {
	Columns []*Vector
	Len     int
}

// NewBatch returns an empty batch that owns a vector of each type.
func NewBatch(types ...Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = New(t, 0)
	}
	return b
}

// Types returns the types of the columns.
func (b *Batch) Types() []Type {
	types := make([]Type, len(b.Columns))
	for i, column := range b.Columns {
		types[i] = column.Type
	}
	return types
}

// Clear empties a batch that owns its vectors, keeping their storage.
func (b *Batch) Clear() {
	for _, column := range b.Columns {
		column.Reset(column.Type, 0)
	}
	b.Len = 0
}

// Append adds rows lo to hi of src to a batch that owns its vectors. A zero Batch takes src's types.
func (b *Batch) Append(src *Batch, lo, hi int) {
	if b.Columns == nil {
		*b = *NewBatch(src.Types()...)
	}
	for i, column := range b.Columns {
		column.Append(src.Columns[i], lo, hi)
	}
	b.Len += hi - lo
}

// Gather makes b hold the given rows of src; a negative row gives nulls. b must own its vectors.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.shape(len(src.Columns), len(rows))
	for i, column := range b.Columns {
		column.Gather(src.Columns[i], rows)
	}
}

// View makes b borrow rows lo to hi of src. b must own its vectors.
func (b *Batch) View(src *Batch, lo, hi int) {
	b.shape(len(src.Columns), hi-lo)
	for i, column := range b.Columns {
		column.View(src.Columns[i], lo, hi)
	}
}

func (b *Batch) shape(columns, rows int) {
	if len(b.Columns) != columns {
		vectors := make([]Vector, columns)
		b.Columns = make([]*Vector, columns)
		for i := range vectors {
			b.Columns[i] = &vectors[i]
		}
	}
	b.Len = rows
}

// Keep returns the rows of b in a form that outlives the reuse of b, copying only what it must.
func (b *Batch) Keep() *Batch {
	kept := &Batch{Columns: make([]*Vector, len(b.Columns)), Len: b.Len}
	for i, column := range b.Columns {
		kept.Columns[i] = column.Keep()
	}
	return kept
}

// BytesToKeep estimates the memory that Keep takes.
func (b *Batch) BytesToKeep() (size int64) {
	for _, column := range b.Columns {
		if !column.Stable {
			size += column.Bytes()
		}
	}
	return size
}

// Bytes estimates the memory that the rows of b hold on to.
func (b *Batch) Bytes() (size int64) {
	for _, column := range b.Columns {
		size += column.Bytes()
	}
	return size
}
