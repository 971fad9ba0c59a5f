package csvfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
)

const (
	maxCell   = 16 << 20
	maxRecord = limit.MaxLine
	maxCells  = 1_000_001 // the most inputs, and a target
)

// A scanner splits text into records. encoding/csv takes neither a lone CR, nor
// aligned spaces, nor spaces round quotes, and allocates for every record.
type scanner struct {
	dialect
	name, encoding string

	quotedFirst int // records that start with a quote

	lines      lineSource
	declaredOn int // the line of a declaration, if there is one
	line       int // the last one read
	start      int // the line on which the record began
	consumed   int64
	inBody     bool // past the comments at the top
	cells      [][]byte
	unquoted   []byte // the cells of a record with quotes, end to end
	ends       []int
}

func newScanner(r io.Reader, d dialect) *scanner {
	return &scanner{dialect: d, lines: limit.NewLines(r, splitLines), declaredOn: 1}
}

// splitLines ends a line at LF, CRLF or CR. It looks a window at a time, or it
// would search the whole buffer for an LF on every line of a CR file.
func splitLines(text []byte, atEOF bool) (advance int, line []byte, err error) {
	const window = 1 << 10
	for from := 0; from < len(text); from += window {
		part := text[from:min(from+window, len(text))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		switch cr := from + bytes.IndexByte(part, '\r'); {
		case cr < from && lf >= 0:
			return from + lf + 1, text[:from+lf], nil
		case cr < from:
		case cr+1 < len(text) && text[cr+1] == '\n':
			return cr + 2, text[:cr], nil
		case cr+1 < len(text) || atEOF:
			return cr + 1, text[:cr], nil
		}
	}
	if atEOF && len(text) > 0 {
		return len(text), text, nil
	}
	return 0, nil, nil
}

func (s *scanner) nextLine() ([]byte, error) {
	more := s.lines.Scan()
	s.line++
	switch err := s.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, s.errorf(s.line, "the line is longer than the limit of 64 MiB")
	case err != nil:
		return nil, s.errorf(s.line, "reading stopped at or after this line: %v", err)
	case !more:
		return nil, io.EOF
	}
	line := s.lines.Bytes()
	s.consumed += int64(len(line)) + 1
	// Decoders put U+FFFD for bytes they cannot read. NULs are valid, but so many are not text.
	if !utf8.Valid(line) || s.encoding != "" && bytes.ContainsRune(line, utf8.RuneError) ||
		s.line == 1 && 4*bytes.Count(line, []byte{0}) > len(line) {
		return nil, s.errorf(s.line, "the bytes are not %s text", cmp.Or(s.encoding, "UTF-8")).
			Advise("if this is a text file, pass its %v, such as windows-1252 or utf-16", message.Encoding)
	}
	return line, nil
}

func (s *scanner) errorf(line int, format string, args ...any) *message.Message {
	return message.New(format, args...).At(message.Place{File: s.name, Line: line})
}

// next returns a record's cells, which last until the next call, or io.EOF.
// It passes over blank lines, and comments above the table.
func (s *scanner) next() ([][]byte, error) {
	for {
		line, err := s.nextLine()
		if err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(line)) == 0 || s.line == s.declaredOn && s.declared || isDrawing(line) {
			continue
		}
		s.start = s.line
		if !s.inBody && line[0] == '#' && s.width != 0 && bytes.IndexByte(line, '"') < 0 {
			// NumPy writes a header as a comment; one of another width is only a remark.
			if s.gap > 0 {
				line = line[1:]
			}
			if s.splitPlain(line); len(s.cells) != s.width {
				continue
			}
		}
		if s.inBody = true; line[0] == '"' {
			s.quotedFirst++
		}
		switch {
		case s.gap > 0 || bytes.IndexByte(line, '"') >= 0:
			err = s.splitQuoted(line)
		case len(line) > maxCells && bytes.Count(line, []byte{s.separator}) >= maxCells:
			err = s.tooWide()
		default:
			s.splitPlain(line)
		}
		if err == nil && (len(line) > maxCells || len(s.unquoted) > maxCell) {
			err = s.checkSizes()
		}
		return s.cells, err
	}
}

// isDrawing recognises the rules that database clients and Markdown draw, and Markdown's fences.
func isDrawing(line []byte) bool {
	if first := line[0]; first > '0' && first <= '9' || first == '"' {
		return false
	}
	if rest, ok := bytes.CutPrefix(line, []byte("```")); ok {
		return len(bytes.Trim(rest, "abcdefghijklmnopqrstuvwxyz ")) == 0
	}
	inRule := func(r rune) bool { return strings.ContainsRune("-=+|:,; \t", r) }
	if len(bytes.TrimLeftFunc(line, inRule)) > 0 {
		return false
	}
	// A cell of three dashes, alone on its line, may be a missing value.
	return bytes.Contains(line, []byte("---")) && len(line) > 3 || bytes.Contains(line, []byte("==="))
}

// splitPlain splits a line that has no quotes.
func (s *scanner) splitPlain(line []byte) {
	if s.gap > 0 {
		s.cells = bytes.Fields(line[:min(len(line), maxCells)])
		return
	}
	// Eight bytes at a time: found has the top bit of each byte that is a separator.
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	cells, separators, from, i := s.cells[:0], uint64(s.separator)*ones, 0, 0
	for ; i+8 <= len(line) && len(cells) <= maxCells; i += 8 {
		word := binary.LittleEndian.Uint64(line[i:]) ^ separators
		for found := ^((word&lows + lows) | word | lows); found != 0; found &= found - 1 {
			at := i + bits.TrailingZeros64(found)/8
			cells, from = append(cells, line[from:at]), at+1
		}
	}
	for ; i < len(line) && len(cells) <= maxCells; i++ {
		if line[i] == s.separator {
			cells, from = append(cells, line[from:i]), i+1
		}
	}
	cells = append(cells, line[from:])
	s.cells = cells
}

func (s *scanner) tooWide() error {
	return s.errorf(s.start, "the row has more cells than the limit of 1,000,000 inputs")
}

func (s *scanner) checkSizes() error {
	if len(s.cells) > maxCells {
		return s.tooWide()
	}
	for i, cell := range s.cells {
		if len(cell) > maxCell {
			return s.errorf(s.start, "the cell in column %d is longer than the limit of 16 MiB", i+1)
		}
	}
	return nil
}

// splitQuoted splits any record, reading on while a quote is open.
func (s *scanner) splitQuoted(line []byte) (err error) {
	s.unquoted, s.ends = s.unquoted[:0], s.ends[:0]
	for more := true; more && len(s.ends) <= maxCells; {
		if rest := s.skipBlanks(line); len(rest) > 0 && rest[0] == '"' {
			if line, err = s.readQuoted(rest[1:]); err != nil {
				return err
			}
		} else {
			if s.gap > 0 {
				line = rest
			}
			line = s.readBare(line)
		}
		s.ends = append(s.ends, len(s.unquoted))
		if s.gap > 0 {
			more = len(s.skipBlanks(line)) > 0
		} else if more = len(line) > 0; more {
			line = line[1:]
		}
	}
	s.cells = s.cells[:0]
	from := 0
	for _, end := range s.ends {
		s.cells, from = append(s.cells, s.unquoted[from:end]), end
	}
	return nil
}

func (s *scanner) skipBlanks(line []byte) []byte {
	for len(line) > 0 && (line[0] == ' ' || line[0] == '\t') && (s.gap > 0 || line[0] != s.separator) {
		line = line[1:]
	}
	return line
}

// cellEnd returns where the next separator starts, or the line's length.
func (s *scanner) cellEnd(line []byte) int {
	for i, c := range line {
		if s.gap == 0 && c == s.separator || s.gap > 0 && c == '\t' ||
			s.gap > 0 && c == ' ' && (s.gap == 1 || i+1 == len(line) || line[i+1] == ' ') {
			return i
		}
	}
	return len(line)
}

func (s *scanner) readBare(line []byte) (rest []byte) {
	end := s.cellEnd(line)
	s.unquoted = append(s.unquoted, line[:end]...)
	return line[end:]
}

// readQuoted reads a cell from just after its opening quote.
func (s *scanner) readQuoted(line []byte) (rest []byte, err error) {
	opened, whole, from := s.line, line, len(s.unquoted)
	for {
		at := bytes.IndexByte(line, '"')
		if at < 0 {
			s.unquoted = append(append(s.unquoted, line...), '\n')
			if len(s.unquoted)-from > maxCell || len(s.unquoted) > maxRecord {
				return nil, s.errorf(opened, "a quote is still open at the limit of 16 MiB a cell or 64 MiB a record; close it")
			}
			if line, err = s.nextLine(); errors.Is(err, io.EOF) {
				return nil, s.errorf(opened, "a quote is opened and never closed; close it, or remove it")
			} else if err != nil {
				return nil, err
			}
			continue
		}
		s.unquoted, line = append(s.unquoted, line[:at]...), line[at+1:]
		if len(line) == 0 || line[0] != '"' {
			break
		}
		s.unquoted, line = append(s.unquoted, '"'), line[1:]
	}
	if end := s.cellEnd(line); len(s.skipBlanks(line[:end])) == 0 {
		return line[end:], nil
	}
	if s.line == opened && s.cellEnd(whole) >= len(whole)-len(line) {
		// The quotes hide no separator, so they are part of the text: "Big" Jim.
		s.unquoted = append(s.unquoted[:from], '"')
		return s.readBare(whole), nil
	}
	return nil, s.errorf(opened, `a quote is opened and not closed at the end of its cell; close it, and write a quote inside a cell as ""`)
}
