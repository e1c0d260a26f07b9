package function

import (
	"sync"
	"sync/atomic"
)

// memo remembers what patterns compile to. A pattern is nearly always the same for all rows, and
// is then found with one load and one comparison.
type memo[T any] struct {
	compile func(string) (T, error)
	last    atomic.Pointer[compiled[T]]

	mu    sync.Mutex
	known map[string]*compiled[T]
}

type compiled[T any] struct {
	source string
	value  T
	err    error
}

const maxRemembered = 256

// remember returns compile with a memory, which is safe for concurrent use.
func remember[T any](compile func(string) (T, error)) func(string) (T, error) {
	return (&memo[T]{compile: compile}).get
}

func (m *memo[T]) get(source string) (T, error) {
	if last := m.last.Load(); last != nil && last.source == source {
		return last.value, last.err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	entry := m.known[source]
	if entry == nil {
		if m.known == nil || len(m.known) == maxRemembered {
			m.known = make(map[string]*compiled[T])
		}
		entry = &compiled[T]{source: source}
		entry.value, entry.err = m.compile(source)
		m.known[source] = entry
	}
	m.last.Store(entry)
	return entry.value, entry.err
}
