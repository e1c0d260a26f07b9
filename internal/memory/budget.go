// Package memory keeps queries within the memory limit: a budget, reusable buffers and spill files.
package memory

import (
	"fmt"
	"sync/atomic"

	"github.com/winsql/winsql/internal/sqlerr"
)

// Budget is the memory that all the queries of a database share.
type Budget struct {
	limit   atomic.Int64
	used    atomic.Int64
	tempDir string
}

// NewBudget returns a budget of limit bytes whose spill files go in tempDir, or in the system's
// temporary folder if that is "".
func NewBudget(limit int64, tempDir string) *Budget {
	b := &Budget{tempDir: tempDir}
	b.SetLimit(limit)
	return b
}

// SetLimit changes the size of the budget. What is reserved already stays so.
func (b *Budget) SetLimit(limit int64) { b.limit.Store(limit) }

// Limit returns the size of the budget in bytes.
func (b *Budget) Limit() int64 { return b.limit.Load() }

// Used returns the bytes that are reserved.
func (b *Budget) Used() int64 { return b.used.Load() }

// Account is one user's part of a budget. It is safe for concurrent use.
type Account struct {
	*Budget
	held atomic.Int64
}

// Open returns an empty account. Close gives back all that it holds.
func (b *Budget) Open() *Account { return &Account{Budget: b} }

// TryReserve reserves memory for data that could spill instead. Such data gets at most half of the
// budget, which leaves room to sort it and for work that cannot spill.
func (a *Account) TryReserve(bytes int64) bool { return a.reserve(bytes, a.Limit()/2) }

// floor is the working memory that every account may have, however small the limit.
const floor = 16 << 20

// Reserve reserves memory for work that cannot spill, named by what, as in "a recursive query".
func (a *Account) Reserve(bytes int64, what string) error {
	if a.held.Load()+bytes <= floor {
		a.Force(bytes)
	} else if !a.reserve(bytes, a.Limit()) {
		return sqlerr.New(sqlerr.Limit, "%s needs more than the memory limit of %s", what, FormatSize(a.Limit())).
			WithHint("raise --memory-limit, or memory_limit in the DSN")
	}
	return nil
}

// Force counts memory that is already in use, even past the limit.
func (a *Account) Force(bytes int64) {
	a.used.Add(bytes)
	a.held.Add(bytes)
}

func (a *Account) reserve(bytes, ceiling int64) bool {
	if a.used.Add(bytes) > ceiling && bytes > 0 {
		a.used.Add(-bytes)
		return false
	}
	a.held.Add(bytes)
	return true
}

// Release gives back bytes that were reserved.
func (a *Account) Release(bytes int64) { a.Force(-bytes) }

// Held returns the bytes that the account holds.
func (a *Account) Held() int64 { return a.held.Load() }

// Close gives back everything. The account can be used again.
func (a *Account) Close() { a.used.Add(-a.held.Swap(0)) }

// FormatSize spells a number of bytes in the largest unit of 1024 that fits, as in "256MB".
func FormatSize(bytes int64) string {
	size, units := float64(bytes), []string{"B", "KB", "MB", "GB", "TB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.4g%s", size, units[0])
}
