package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const ticks = 1000

// startProgress gives the command a bar if it has a terminal. One that cannot be drawn is no reason to stop the work.
func (c *command) startProgress() {
	if file, ok := c.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		c.bar = progressbar.NewOptions(ticks, progressbar.OptionSetWriter(file),
			progressbar.OptionSetDescription(c.Name()), progressbar.OptionThrottle(100*time.Millisecond))
	}
}

// progress receives the fraction of the work done. The bar is never full, since it would then stop for good.
func (c *command) progress(fraction float64) {
	if c.bar != nil {
		_ = c.bar.Set(int(min(fraction*ticks, ticks-1)))
	}
}

func (c *command) clearProgress() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}
