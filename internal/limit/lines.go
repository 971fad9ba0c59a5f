package limit

import (
	"bufio"
	"errors"
	"io"
)

// MaxLine is the limit on the bytes in a line of text.
const MaxLine = 64 << 20

// Lines is a bufio.Scanner for lines of up to MaxLine bytes. That one searches a long
// line from its start after every read, and holds twice the limit before it refuses one.
type Lines struct {
	r        io.Reader
	split    bufio.SplitFunc // it must return a line whenever it advances
	buffer   []byte
	from, to int // of what has been read and not yet returned
	line     []byte
	err      error
}

const leastRead = 1 << 16

// NewLines returns the lines that split finds in r.
func NewLines(r io.Reader, split bufio.SplitFunc) *Lines {
	return &Lines{r: r, split: split, buffer: make([]byte, leastRead)}
}

// Scan moves to the next line, and reports whether there is one.
func (l *Lines) Scan() bool {
	for l.Err() == nil {
		advance, line, err := l.split(l.buffer[l.from:l.to], l.err != nil)
		switch {
		case err != nil:
			l.err = err
		case advance > 0:
			l.from, l.line = l.from+advance, line
			return true
		case l.err != nil:
			return false
		default:
			l.fill()
		}
	}
	return false
}

// fill reads on. It doubles a long line, so that searching it again stays linear.
func (l *Lines) fill() {
	held := l.buffer[l.from:l.to]
	switch size := len(l.buffer); {
	case len(held) == MaxLine:
		l.err = bufio.ErrTooLong
		return
	case len(held) == size && size < 1<<22:
		l.buffer = make([]byte, 4*size)
	case len(held) == size: // its pages take memory only once they are written
		l.buffer = make([]byte, MaxLine)
	}
	l.from, l.to = 0, copy(l.buffer, held)
	room, least := l.buffer[l.to:min(len(l.buffer), l.to+max(l.to, leastRead))], 1
	if l.to >= leastRead {
		least = len(room)
	}
	for end := l.to + least; l.to < end && l.err == nil; {
		var n int
		n, l.err = l.r.Read(room)
		l.to, room = l.to+n, room[n:]
	}
}

// Bytes returns the line, which lasts until the next Scan.
func (l *Lines) Bytes() []byte { return l.line }

// Text returns a copy of the line.
func (l *Lines) Text() string { return string(l.line) }

// Err returns why the lines ended early: bufio.ErrTooLong, or the reader's or split's error.
func (l *Lines) Err() error {
	if l.err == nil || errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}
