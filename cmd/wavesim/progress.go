package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay keeps a bar from flashing by in a short run.
const progressDelay = 500 * time.Millisecond

// newProgress returns a function that draws a bar on standard error, and one
// that clears it. The first is nil unless that is a terminal.
func newProgress(what string) (update func(done, total int64), finish func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	var bar *progressbar.ProgressBar
	next := time.Now().Add(progressDelay)
	update = func(done, total int64) {
		if time.Now().Before(next) {
			return
		}
		next = time.Now().Add(progressDelay / 5)
		if bar == nil {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
				progressbar.OptionSetDescription(what), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(30))
		}
		if bar.GetMax64() != total || bar.State().CurrentNum > done {
			bar.Reset()
			bar.ChangeMax64(total)
		}
		_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}
