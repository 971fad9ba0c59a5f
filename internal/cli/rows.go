package cli

import (
	"encoding/json"
	"io"
	"math"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

// A rowWriter writes a table a row at a time.
type rowWriter interface {
	// add puts texts, and then numbers, at the end of the row.
	add(texts []string, numbers []float64)
	endRow() error
	finish() error
}

type csvRows struct {
	w    io.Writer
	raw  bool
	lone bool   // there is one column
	line []byte // not yet written
}

func newCSVRows(w io.Writer, header []string, raw bool) *csvRows {
	c := &csvRows{w: w, raw: raw, lone: len(header) == 1}
	c.add(header, nil)
	c.line[len(c.line)-1] = '\n'
	return c
}

func (c *csvRows) add(texts []string, numbers []float64) {
	for _, text := range texts {
		if !c.raw {
			text = inertCell(text)
		}
		// A lone empty cell would be a blank line, which readers skip.
		if strings.ContainsAny(text, "\",\r\n;\t") || text == "" && c.lone {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		c.line = append(append(c.line, text...), ',')
	}
	for _, x := range numbers {
		c.line = append(plaintext.AppendNumber(c.line, x), ',')
	}
}

func (c *csvRows) endRow() error {
	c.line[len(c.line)-1] = '\n'
	return c.finish()
}

func (c *csvRows) finish() error {
	_, err := c.w.Write(c.line)
	c.line = c.line[:0]
	return err
}

// inertCell keeps text from acting on a spreadsheet, or on the terminal that a
// file ends up on. Tabs and line breaks are harmless within quotes, and stay.
func inertCell(text string) string {
	text = plaintext.Cell(text)
	var safe strings.Builder
	for {
		at := strings.IndexAny(text, "\t\n")
		if at < 0 && safe.Len() == 0 {
			return plaintext.Terminal(text)
		}
		if at < 0 {
			return safe.String() + plaintext.Terminal(text)
		}
		before := text[:at]
		if text[at] == '\n' {
			before = strings.TrimSuffix(before, "\r")
		}
		safe.WriteString(plaintext.Terminal(before) + text[len(before):at+1])
		text = text[at+1:]
	}
}

// jsonRows writes {"predictions": [{column: cell, …}, …]}.
type jsonRows struct {
	w           io.Writer
	keys        [][]byte
	line        []byte // not yet written
	rows, cells int    // that have ended, and in this row
}

func newJSONRows(w io.Writer, header []string) *jsonRows {
	j := &jsonRows{w: w, line: []byte(`{"predictions": [`)}
	for _, name := range header {
		j.keys = append(j.keys, append(jsonText(name), ": "...))
	}
	return j
}

func jsonText(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always can be
	return inertJSON(quoted)
}

func (j *jsonRows) add(texts []string, numbers []float64) {
	for _, text := range texts {
		j.line = append(j.withKey(), jsonText(text)...)
	}
	for _, x := range numbers {
		if isFinite(x) {
			j.line = plaintext.AppendNumber(j.withKey(), x)
		} else {
			j.line = append(j.withKey(), "null"...)
		}
	}
}

// withKey returns the line up to the next cell's value.
func (j *jsonRows) withKey() []byte {
	before := ", "
	if j.cells == 0 && j.rows == 0 {
		before = "\n  {"
	} else if j.cells == 0 {
		before = ",\n  {"
	}
	j.cells++
	return append(append(j.line, before...), j.keys[j.cells-1]...)
}

func (j *jsonRows) endRow() error {
	j.rows, j.cells = j.rows+1, 0
	j.line = append(j.line, '}')
	_, err := j.w.Write(j.line)
	j.line = j.line[:0]
	return err
}

func (j *jsonRows) finish() error {
	_, err := j.w.Write(append(j.line, "\n]}\n"...))
	return err
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
