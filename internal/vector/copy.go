package vector

import "slices"

// Gather makes v hold src[rows[0]], src[rows[1]], ... A negative row gives a null.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.ResetCoded(src.Type, src.Dict, len(rows))
	missing := false
	switch src.layout() {
	case WideLayout:
		missing = gather(v.Wides, src.Wides, rows)
	case TextLayout:
		missing = gather(v.Texts, src.Texts, rows)
	case StructLayout:
		for i, child := range src.Children {
			v.Children[i].Gather(child, rows)
		}
		missing = true
	case ArrayLayout:
		v.ShareElements(src.Elements())
		fallthrough
	default:
		missing = gather(v.Words, src.Words, rows)
	}
	if !missing && src.Nulls == nil {
		return
	}
	v.spareNulls = resized(v.spareNulls, len(rows))
	v.Nulls = v.spareNulls
	nulls := v.Nulls[:len(rows)]
	if from := src.Nulls; from != nil {
		for i, row := range rows {
			nulls[i] = uint(row) >= uint(len(from)) || from[row]
		}
		return
	}
	for i, row := range rows {
		nulls[i] = row < 0
	}
}

func gather[T any](dst, src []T, rows []int32) (missing bool) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		if uint(row) < uint(len(src)) {
			dst[i] = src[row]
		} else {
			missing = true
		}
	}
	return missing
}

// Scatter sets v[rows[i]] to src[i] for every row of src.
func (v *Vector) Scatter(src *Vector, rows []int32) {
	src = v.matchCoding(src)
	switch v.layout() {
	case WideLayout:
		scatter(v.Wides, src.Wides, rows)
	case TextLayout:
		scatter(v.Texts, src.Texts, rows)
	case StructLayout:
		for i, child := range src.Children {
			v.Children[i].Scatter(child, rows)
		}
	case ArrayLayout:
		v.ownElements()
		for i, row := range rows {
			v.Words[row] = v.copyArray(src, i)
		}
	default:
		scatter(v.Words, src.Words, rows)
	}
	if src.Nulls != nil {
		scatter(v.MakeNulls(), src.Nulls, rows)
	} else if v.Nulls != nil {
		for _, row := range rows {
			v.Nulls[row] = false
		}
	}
}

func scatter[T any](dst, src []T, rows []int32) {
	src = src[:len(rows)]
	for i, row := range rows {
		dst[row] = src[i]
	}
}

// Append adds rows lo to hi of src to v, which must own its storage. An empty v takes the
// dictionary of src; text coded in different ways is decoded.
func (v *Vector) Append(src *Vector, lo, hi int) {
	if v.length == 0 && v.Dict != src.Dict {
		v.ResetCoded(v.Type, src.Dict, 0)
	}
	if v.Dict != src.Dict {
		src, lo, hi = v.matchCoding(src.Slice(lo, hi)), 0, hi-lo
	}
	switch v.layout() {
	case WideLayout:
		v.Wides = append(v.Wides, src.Wides[lo:hi]...)
	case TextLayout:
		v.Texts = append(v.Texts, src.Texts[lo:hi]...)
	case StructLayout:
		for i, child := range src.Children {
			v.Children[i].Append(child, lo, hi)
		}
	case ArrayLayout:
		v.ownElements()
		for i := lo; i < hi; i++ {
			v.Words = append(v.Words, v.copyArray(src, i))
		}
	default:
		v.Words = append(v.Words, src.Words[lo:hi]...)
	}
	v.appendNulls(src.Nulls, lo, hi)
}

// AppendHalves is Append for words that are held in 32 bits, with nulls that may be nil.
func (v *Vector) AppendHalves(halves []int32, nulls []bool, lo, hi int) {
	v.Words = slices.Grow(v.Words, hi-lo)[:v.length+hi-lo]
	words := v.Words[v.length:]
	for i, half := range halves[lo:][:len(words)] {
		words[i] = int64(half)
	}
	v.appendNulls(nulls, lo, hi)
}

// appendNulls completes the adding of rows whose values are there already.
func (v *Vector) appendNulls(nulls []bool, lo, hi int) {
	if nulls != nil && (v.Nulls != nil || anyTrue(nulls[lo:hi])) {
		v.Nulls = append(v.MakeNulls(), nulls[lo:hi]...)
		v.spareNulls = v.Nulls
	} else if v.Nulls != nil {
		v.Nulls = append(v.Nulls, make([]bool, hi-lo)...)
		v.spareNulls = v.Nulls
	}
	v.length += hi - lo
}

// Clone returns a stable copy of v.
func (v *Vector) Clone() *Vector {
	clone := New(v.Type, 0)
	clone.Append(v, 0, v.length)
	clone.Stable = true
	return clone
}

// Keep returns the rows of v in a form that outlives the reuse of v, copying only if it must.
func (v *Vector) Keep() *Vector {
	if v.Stable {
		return v.Slice(0, v.length)
	}
	return v.Clone()
}

// matchCoding decodes v, src or both if their text is coded differently, and returns src as decoded.
func (v *Vector) matchCoding(src *Vector) *Vector {
	if v.Dict == src.Dict {
		return src
	}
	v.Decode()
	return src.Flat(new(Vector))
}

// Decode turns coded text into plain text in place. v must not be in use by another goroutine.
func (v *Vector) Decode() {
	if v.Dict != nil {
		v.Texts = resized(v.Texts, v.length)
		v.decode(v.Texts)
		v.Dict = nil
	}
}

// ownElements gives an array vector elements of its own, so that it may add to them.
func (v *Vector) ownElements() {
	if !v.sharedElements {
		return
	}
	shared := *v
	v.Children, v.sharedElements = []*Vector{New(v.Type.Element(), 0)}, false
	for i := range v.Words {
		v.Words[i] = v.copyArray(&shared, i)
	}
}

// copyArray adds the elements of src[i] to those of v and returns their span.
func (v *Vector) copyArray(src *Vector, i int) int64 {
	if src.IsNull(i) {
		return 0
	}
	elements := v.Elements()
	start := elements.length
	lo, hi := src.Span(i)
	elements.Append(src.Elements(), lo, hi)
	return int64(start)<<32 | int64(elements.length)
}
