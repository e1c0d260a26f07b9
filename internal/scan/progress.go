package scan

import "sync/atomic"

// Progress counts the pieces of work of a statement. The total grows as each step starts. Its
// methods are safe for concurrent use and do nothing on a nil Progress.
type Progress struct{ done, total atomic.Int64 }

// Expect adds pieces to the total.
func (p *Progress) Expect(pieces int) {
	if p != nil {
		p.total.Add(int64(pieces))
	}
}

// Advance counts one piece as done.
func (p *Progress) Advance() {
	if p != nil {
		p.done.Add(1)
	}
}

// Read returns the pieces done and the pieces known so far.
func (p *Progress) Read() (done, total int64) {
	if p == nil {
		return 0, 0
	}
	return p.done.Load(), p.total.Load()
}
