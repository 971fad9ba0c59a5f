package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// JSONLines reads an object from each line. A key that a line lacks is missing, a nested object's
// keys are joined by full stops, and arrays are left out. Any line may bring a new key, so
// the text is given twice.
func (f File) JSONLines(first, again io.Reader) (*Reader, error) {
	l, err := f.lines(first)
	if err != nil {
		return nil, err
	}
	names, notices, err := jsonColumns(l)
	if err != nil {
		return nil, err
	}
	if l, err = f.lines(again); err != nil {
		return nil, err
	}
	index, row := make(map[string]int, len(names)), make([]tabular.Cell, len(names))
	for i, name := range names {
		index[name] = i
	}
	r, err := f.newReader(l, names, func(line string) ([]tabular.Cell, error) {
		fields, err := parseObject(line)
		if clear(row); fields == nil {
			return nil, err
		}
		for _, field := range fields {
			if at, ok := index[field.key]; ok {
				row[at] = field.cell
			}
		}
		return row, err
	})
	r.builder.Note(notices...)
	return r, err
}

// jsonColumns puts each key after the one that it first followed, so that the last stays last
// though some lines leave others out.
func jsonColumns(l *lines) (names, notices []string, _ error) {
	const mostKeys = 1 << 16
	lastSeen, isArray := map[string]int{}, map[string]bool{}
	for {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		fields, err := parseObject(line)
		if err != nil {
			return nil, nil, l.errorf("%v", err)
		}
		for i, field := range fields {
			switch at := 0; {
			case lastSeen[field.key] == l.number:
				return nil, nil, l.errorf("the key %s is there twice; keep one", message.Quote(field.key))
			case len(names) == mostKeys:
				return nil, nil, l.errorf("there are more than 65,536 keys; %s", asLines)
			case lastSeen[field.key] == 0:
				if i > 0 && names[len(names)-1] == fields[i-1].key {
					at = len(names)
				} else if i > 0 {
					at = slices.Index(names, fields[i-1].key) + 1
				}
				names = slices.Insert(names, at, field.key)
			}
			lastSeen[field.key], isArray[field.key] = l.number, isArray[field.key] || field.isArray
		}
	}
	for _, name := range names {
		if isArray[name] {
			notices = append(notices, message.Column(name)+" is left out: it holds lists; to use it, save its parts as columns of their own")
		}
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return isArray[name] }); len(names) == 0 {
		return nil, nil, message.New("no key holds plain values; %s", asLines).In(l.name)
	}
	return names, notices, nil
}

const asLines = `save one object for each row on a line of its own, as pandas' to_json(orient="records", lines=True) does`

type field struct {
	key     string
	cell    tabular.Cell
	isArray bool
}

// pythonNaN finds what Python's json.dumps writes for a missing number. It matches strings, to pass over them.
var pythonNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN`)

// parseObject returns nil for a blank line.
func parseObject(line string) ([]field, error) {
	if line = strings.TrimSpace(line); line == "" {
		return nil, nil
	}
	if strings.Contains(line, "NaN") {
		line = pythonNaN.ReplaceAllStringFunc(line, func(found string) string {
			if found == "NaN" {
				return "null"
			}
			return found
		})
	}
	if line[0] != '{' || !json.Valid([]byte(line)) {
		return nil, fmt.Errorf("the line is not a whole JSON object; %s", asLines)
	}
	return appendFields([]field{}, "", line)
}

// appendFields takes a valid object.
func appendFields(fields []field, prefix, object string) (_ []field, err error) {
	const mostDots = 32
	d := json.NewDecoder(strings.NewReader(object))
	for _, err = d.Token(); err == nil && d.More(); {
		token, _ := d.Token()
		var value json.RawMessage
		if err := d.Decode(&value); err != nil {
			return nil, err
		}
		key := fmt.Sprint(prefix, token)
		if value[0] == '{' && strings.Count(key, ".") < mostDots {
			fields, err = appendFields(fields, key+".", string(value))
		} else {
			fields = append(fields, field{key, jsonCell(value), value[0] == '[' || value[0] == '{'})
		}
	}
	return fields, err
}

func jsonCell(value json.RawMessage) tabular.Cell {
	switch text := string(value); value[0] {
	case 'n', '[', '{':
		return tabular.Cell{}
	case 't':
		return tabular.TextCell("True")
	case 'f':
		return tabular.TextCell("False")
	case '"':
		_ = json.Unmarshal(value, &text) // it is valid
		return tabular.TextCell(text)
	default:
		return numberCell(text)
	}
}

// numberCell reads a number as programs write it, with no guess about its decimal mark.
// Any other text, and a whole number too long for a float64, stays text.
func numberCell(text string) tabular.Cell {
	const exactDigits = 15
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) > exactDigits && !strings.ContainsAny(text, ".eE") {
		return tabular.TextCell(text)
	}
	return tabular.NumberCell(x)
}
