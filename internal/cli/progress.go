package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/plaintext"
)

// A progressBar is a line of a terminal that is drawn over and over. The nil one draws nothing.
type progressBar struct {
	out          io.Writer
	width, shown int // of the terminal, and of the line on it
	began, drawn time.Time
	inLines      bool          // for a program, which draws them
	first        *mlp.Progress // of training, which a resumed run is some way into
}

// newProgressBar returns nil unless standard error is a terminal, or Python reads it.
func (a *app) newProgressBar() *progressBar {
	if a.python != nil {
		return &progressBar{out: a.stderr, inLines: true, began: time.Now(), drawn: time.Now()}
	}
	if !isTerminal(a.stderr) {
		return nil
	}
	width, _, err := term.GetSize(int(a.stderr.(*os.File).Fd()))
	if err != nil || width < 2 {
		width = 80
	}
	return &progressBar{out: a.stderr, width: width, began: time.Now(), drawn: time.Now()}
}

func (b *progressBar) training(p mlp.Progress) {
	if b != nil && b.first == nil {
		first := p
		b.first, b.began = &first, time.Now()
	} else if b.due() {
		b.draw(trainingLine(*b.first, p, time.Since(b.began)))
	}
}

// part shows work that has so many equal parts; done need not be whole.
func (b *progressBar) part(noun string, done float64, parts int) {
	if share := done / float64(parts); b.due() {
		b.draw(fmt.Sprintf("%s %s %d/%d  %s", bar(share), noun, min(int(done)+1, parts), parts, timeLeft(share, time.Since(b.began))))
	}
}

func (b *progressBar) due() bool { return b != nil && time.Since(b.drawn) >= 100*time.Millisecond }

func trainingLine(first, p mlp.Progress, elapsed time.Duration) string {
	return fmt.Sprintf("%s epoch %d/%d  loss %.4g  %s rows/s  %s", bar(p.Done), p.Epoch, p.Epochs, p.Loss,
		plaintext.Thousands(int(float64(p.Rows-first.Rows)/elapsed.Seconds())), timeLeft((p.Done-first.Done)/(1-first.Done), elapsed))
}

func bar(done float64) string {
	const cells = 16
	return fmt.Sprintf("[%-*s]", cells, strings.Repeat("=", int(cells*min(done, 1))))
}

func timeLeft(done float64, elapsed time.Duration) string {
	if done <= 0 {
		return ""
	}
	return time.Duration(min(float64(elapsed)*max(0, 1-done)/done, 1<<62)).Round(time.Second).String() + " left"
}

// draw pads with spaces, since not every console knows the code that clears a line.
func (b *progressBar) draw(line string) {
	if b.inLines {
		_, _ = fmt.Fprintln(b.out, "progress:", line)
		b.drawn = time.Now()
		return
	}
	line = line[:min(len(line), b.width-1)]
	_, _ = fmt.Fprintf(b.out, "\r%-*s\r", b.shown, line)
	b.shown, b.drawn = len(line), time.Now()
}

func (b *progressBar) clear() {
	if b != nil && b.shown > 0 {
		b.draw("")
	}
}
