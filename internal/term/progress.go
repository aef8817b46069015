package term

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"docket/internal/escape"
)

const (
	// patience is how long work may take before a bar is worth showing.
	patience  = 400 * time.Millisecond
	frameTime = 100 * time.Millisecond
	barWidth  = 24
)

// A Bar shows the progress of long work on one line, and takes that line back
// when it stops. On a pipe it shows nothing. It is safe for concurrent use.
type Bar struct {
	screen *Screen
	stop   func()

	mu          sync.Mutex
	label       string
	done, total int64
}

// StartBar starts a bar. Nothing else may write to the screen until it is stopped.
func (s *Screen) StartBar(label string) *Bar {
	bar := &Bar{screen: s, label: label, stop: func() {}}
	if !s.IsTerminal() {
		return bar
	}
	stopping := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { bar.draw(stopping) })
	bar.stop = sync.OnceFunc(func() {
		close(stopping)
		drawing.Wait()
	})
	return bar
}

// Set reports how far the work called label has come. Total is 0 if unknown.
func (b *Bar) Set(label string, done, total int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.label, b.done, b.total = label, done, total
}

// Stop clears the bar. It may be called more than once.
func (b *Bar) Stop() { b.stop() }

func (b *Bar) draw(stopping <-chan struct{}) {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for frame := 0; ; frame++ {
		select {
		case <-stopping:
			if frame > 0 {
				fmt.Fprint(b.screen, "\r"+ansi.EraseLineRight)
			}
			return
		case <-timer.C:
			fmt.Fprint(b.screen, "\r"+ansi.Truncate(b.line(frame), b.screen.width-1, "…")+ansi.EraseLineRight)
			timer.Reset(frameTime)
		}
	}
}

func (b *Bar) line(frame int) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	line := b.screen.Paint(Command, string(spinner[frame%len(spinner)])) + " "
	if b.total > 0 {
		done := min(max(b.done, 0), b.total)
		filled := int(done * barWidth / b.total)
		line += b.screen.Paint(Command, strings.Repeat("━", filled)) + b.screen.Paint(Faint, strings.Repeat("─", barWidth-filled))
		line += fmt.Sprintf(" %3d%% ", done*100/b.total)
	}
	return line + escape.Line(b.label)
}
