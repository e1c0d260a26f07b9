package file

import "io"

// Buffer gathers the text of a writer and passes it on in large writes.
type Buffer struct {
	Bytes  []byte
	Target io.Writer
}

const flushSize = 128 << 10

// FlushIfFull is called after each row.
func (b *Buffer) FlushIfFull() error {
	if len(b.Bytes) < flushSize {
		return nil
	}
	return b.Flush()
}

// Flush writes all that was gathered.
func (b *Buffer) Flush() error {
	if len(b.Bytes) == 0 {
		return nil
	}
	_, err := b.Target.Write(b.Bytes)
	b.Bytes = b.Bytes[:0]
	return Failure("write", "the output", err)
}
