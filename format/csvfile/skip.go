package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// skipLines passes over lines, whatever they hold. They end as splitLines has it.
func skipLines(text *bufio.Reader, n int) error {
	for afterCR := false; n > 0 || afterCR; {
		c, err := text.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case c == '\n' && afterCR:
		case n <= 0:
			return text.UnreadByte()
		case c == '\n' || c == '\r':
			n--
		}
		afterCR = c == '\r'
	}
	return nil
}

// skipped tells a scanner how many lines skipLines took, and how many it must leave at the end.
func (s *scanner) skipped(first, last int) {
	s.line, s.declaredOn = max(0, first), max(0, first)+1
	if last > 0 {
		s.lines = &allButLast{lineSource: s.lines, last: last}
	}
}

// A lineSource is like a bufio.Scanner.
type lineSource interface {
	Scan() bool
	Bytes() []byte
	Err() error
}

// allButLast leaves out some lines, which it counts back from the last that is not blank.
type allButLast struct {
	lineSource
	last   int
	ahead  [][]byte
	blanks int // read after those
	line   []byte
}

func (a *allButLast) Scan() bool {
	for len(a.ahead) <= a.last {
		if !a.lineSource.Scan() {
			return false
		}
		if line := a.lineSource.Bytes(); len(bytes.TrimSpace(line)) == 0 {
			a.blanks++
		} else {
			a.ahead, a.blanks = append(append(a.ahead, make([][]byte, a.blanks)...), bytes.Clone(line)), 0
		}
	}
	a.line, a.ahead = a.ahead[0], a.ahead[1:]
	return true
}

func (a *allButLast) Bytes() []byte { return a.line }
