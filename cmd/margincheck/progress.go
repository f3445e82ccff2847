package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const ticks = 1000

// progressBar is nil, and shows nothing, unless it has a terminal. One that
// cannot be drawn is no reason to stop the work.
type progressBar struct {
	bar   *progressbar.ProgressBar
	shown int // 0 while there is nothing to clear
}

func newProgressBar(w io.Writer, name string) *progressBar {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &progressBar{bar: progressbar.NewOptions(ticks,
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(name),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

func (p *progressBar) show(fraction float64) {
	if tick := int(min(fraction*ticks, ticks-1)); p != nil && tick != p.shown {
		p.shown = tick
		_ = p.bar.Set(tick)
	}
}

func (p *progressBar) clear() {
	if p != nil && p.shown > 0 {
		p.shown = 0
		_ = p.bar.Finish()
	}
}
