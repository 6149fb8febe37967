package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/ogham/ogham/ingest"
)

const (
	progressWidth = 24
	// Work that is over within barDelay shows no bar.
	barDelay, barPeriod = 300 * time.Millisecond, 100 * time.Millisecond
)

// progressBar redraws one line of a terminal. A nil one draws nothing.
type progressBar struct {
	terminal io.Writer
	next     time.Time
	width    int // of the line that is showing
}

func newProgressBar(c *console) *progressBar {
	if file, ok := c.errs.(*inertWriter).to.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progressBar{terminal: file, next: time.Now().Add(barDelay)}
	}
	return nil
}

// stage returns the function that shows one pass over the files.
func (b *progressBar) stage(name string) func(ingest.Progress) {
	if b == nil {
		return nil
	}
	return func(p ingest.Progress) {
		if now := time.Now(); now.After(b.next) || b.width > 0 && p.Bytes == p.Total {
			b.next = now.Add(barPeriod)
			b.show(name + " " + progressText(p))
		}
	}
}

func progressText(p ingest.Progress) string {
	if p.Total == 0 {
		return fmt.Sprintf("%s, %s", byteSize(p.Bytes), counted(p.Records, "record"))
	}
	share := min(float64(p.Bytes)/float64(p.Total), 1)
	filled := int(share * progressWidth)
	return fmt.Sprintf("[%s%s] %3d%%  %s", strings.Repeat("#", filled), strings.Repeat(".", progressWidth-filled), int(share*100), counted(p.Records, "record"))
}

func (b *progressBar) show(line string) {
	fmt.Fprintf(b.terminal, "\r%-*s\r", b.width, line)
	b.width = len(line)
}

func (b *progressBar) clear() {
	if b != nil && b.width > 0 {
		b.show("")
	}
}
