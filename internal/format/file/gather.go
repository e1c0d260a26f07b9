package file

import "github.com/winsql/winsql/internal/vector"

// A writer shares each batch among threads, which takes long enough to be worth waking them only if
// the batch is large.
const (
	gatheredRows  = 16 << 10
	gatheredBytes = 8 << 20
)

// Gathering returns a writer that joins small batches before it passes them to w.
func Gathering(w Writer) Writer { return &gatherer{Writer: w} }

type gatherer struct {
	Writer
	held  vector.Batch
	bytes int64
}

func (g *gatherer) Write(batch *vector.Batch) error {
	g.held.Append(batch, 0, batch.Len)
	if g.bytes += batch.Bytes(); g.held.Len < gatheredRows && g.bytes < gatheredBytes {
		return nil
	}
	return g.pass()
}

func (g *gatherer) pass() error {
	defer g.held.Clear()
	if g.bytes = 0; g.held.Len == 0 {
		return nil
	}
	return g.Writer.Write(&g.held)
}

func (g *gatherer) Close() error {
	if err := g.pass(); err != nil {
		return err
	}
	return g.Writer.Close()
}
