package shell

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/winsql/winsql/internal/scan"
)

const (
	progressDelay    = 700 * time.Millisecond // quicker statements show no bar
	progressInterval = 100 * time.Millisecond
	progressSteps    = 1000
)

// progressBar shows the progress of one statement at a time.
type progressBar struct {
	cancel func() // nil before the first start
}

// start shows a bar after a delay, if the stream is a terminal.
func (b *progressBar) start(stream *Stream, progress *scan.Progress) {
	if stream.terminal == nil {
		return
	}
	stopped, finished := make(chan struct{}), make(chan struct{})
	b.cancel = sync.OnceFunc(func() {
		close(stopped)
		<-finished
	})
	go func() {
		defer close(finished)
		drawProgress(stream, progress, stopped)
	}()
}

// stop erases the bar before it returns. It may be called again.
func (b *progressBar) stop() {
	if b.cancel != nil {
		b.cancel()
	}
}

// drawProgress ignores the errors of drawing, which must not fail a query.
func drawProgress(stream *Stream, progress *scan.Progress, stopped <-chan struct{}) {
	started := time.Now()
	select {
	case <-stopped:
		return
	case <-time.After(progressDelay):
	}
	width, _ := stream.size()
	bar := progressbar.NewOptions(progressSteps, progressbar.OptionSetWriter(stream), progressbar.OptionSetWidth(min(max(width-24, 1), 40)),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(),
		progressbar.OptionSetRenderBlankState(true))
	defer func() { _ = bar.Clear() }()
	for tick := time.Tick(progressInterval); ; {
		// The total grows as each step of a query starts, so the bar can move back, and is never full.
		done, total := progress.Read()
		_ = bar.Set64(min(done*progressSteps/max(total, 1), progressSteps*99/100))
		bar.Describe(time.Since(started).Round(time.Second).String())
		select {
		case <-stopped:
			return
		case <-tick:
		}
	}
}
