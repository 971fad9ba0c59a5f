package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

// An object is a result for --json. A float64 in it that is not finite becomes null.
type object map[string]any

func (o object) MarshalJSON() ([]byte, error) {
	finite := make(map[string]any, len(o))
	for key, value := range o {
		if x, ok := value.(float64); ok && !isFinite(x) {
			value = nil
		}
		finite[key] = value
	}
	return json.Marshal(finite)
}

func (a *app) printJSON(result object) error {
	text, err := json.MarshalIndent(result, "", "  ")
	if err == nil {
		a.printf("%s\n", inertJSON(text))
	}
	return err
}

// inertJSON also escapes the codes that JSON allows in a string but a terminal acts on.
func inertJSON(text []byte) []byte {
	var safe bytes.Buffer
	for _, r := range string(text) {
		if r >= 0x7f && r <= 0xffff && plaintext.Terminal(string(r)) != string(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.Bytes()
}

// printTable aligns rows of cells, which may hold users' text.
func (a *app) printTable(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = plaintext.Terminal(cell); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], plaintext.Width(row[i]))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-plaintext.Width(cell)+2)
		}
		a.printf("%s\n", strings.TrimRight(line, " "))
	}
}

var decimals = plaintext.Decimals

func joinInts(numbers []int, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", separator)
}
