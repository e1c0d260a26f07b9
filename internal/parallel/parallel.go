// Package parallel shares numbered tasks among goroutines.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/winsql/winsql/internal/sqlerr"
)

// Team is the threads that a query may use, and the context that stops them.
type Team struct {
	Context context.Context
	Threads int
}

// Alone returns a team of one with the same context, for work that is already on a worker.
func (t Team) Alone() Team { return Team{t.Context, 1} }

// Err returns a Canceled error once the context has ended. Long loops call it now and then.
func (t Team) Err() error {
	if err := t.Context.Err(); err != nil {
		return sqlerr.New(sqlerr.Canceled, "the query was stopped: %w", err)
	}
	return nil
}

// For runs tasks 0 to n-1, started in order, on workers numbered below Threads; worker 0 is the
// caller. It starts no task after a failure, and returns the error of the first task that failed,
// so that the error does not depend on the number of threads. A panic becomes an error.
func (t Team) For(n int, do func(worker, task int) error) error {
	if n <= 1 || t.Threads <= 1 {
		for task := range n {
			if err := t.run(do, 0, task); err != nil {
				return err
			}
		}
		return nil
	}
	var (
		next      atomic.Int64
		running   sync.WaitGroup
		mu        sync.Mutex
		first     error
		firstTask = n
	)
	work := func(worker int) {
		for task := int(next.Add(1) - 1); task < n; task = int(next.Add(1) - 1) {
			if err := t.run(do, worker, task); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if task < firstTask {
					first, firstTask = err, task
				}
				mu.Unlock()
			}
		}
	}
	for worker := 1; worker < min(t.Threads, n); worker++ {
		running.Go(func() { work(worker) })
	}
	work(0)
	running.Wait()
	return first
}

// Ranges splits rows 0 to n into ranges of at most size rows and runs them as For does.
func (t Team) Ranges(n, size int, do func(worker, lo, hi int) error) error {
	return t.For((n+size-1)/size, func(worker, task int) error {
		return do(worker, task*size, min(n, (task+1)*size))
	})
}

func (t Team) run(do func(worker, task int) error, worker, task int) (err error) {
	defer sqlerr.Recover(&err)
	if err := t.Err(); err != nil {
		return err
	}
	return do(worker, task)
}
