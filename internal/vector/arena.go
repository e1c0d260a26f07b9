package vector

import "unsafe"

// Arena makes many small strings with few allocations. Its zero value is ready, and it must not be
// copied. It never reuses memory, so its strings stay valid for ever.
type Arena struct {
	block []byte
	used  int
}

const maxArenaBlock = 64 << 10

// Spare returns an empty buffer to append to. String takes it without a copy, unless it has moved.
func (a *Arena) Spare() []byte { return a.block[a.used:a.used] }

// String returns a string with a copy of text.
func (a *Arena) String(text []byte) string {
	return a.Clone(unsafe.String(unsafe.SliceData(text), len(text)))
}

// Clone returns a copy of text.
func (a *Arena) Clone(text string) string {
	if text == "" {
		return ""
	}
	if len(a.block)-a.used < len(text) {
		a.block, a.used = make([]byte, max(len(text), min(2*len(a.block), maxArenaBlock), 64)), 0
	}
	start := &a.block[a.used]
	if start != unsafe.StringData(text) {
		copy(a.block[a.used:], text)
	}
	a.used += len(text)
	return unsafe.String(start, len(text))
}
