package textfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
)

// An attribute is a column of an ARFF file.
type attribute struct {
	name             string
	numeric, textual bool
	zero             tabular.Cell // what a sparse row leaves out
}

// ARFF reads Weka's format, with dense or sparse rows.
func (f File) ARFF(text io.Reader) (*Reader, error) {
	l, err := f.lines(text)
	if err != nil {
		return nil, err
	}
	attributes, err := readAttributes(l)
	if err != nil {
		return nil, err
	}
	names, row := make([]string, len(attributes)), make([]tabular.Cell, len(attributes))
	for i, a := range attributes {
		names[i] = a.name
	}
	r, err := f.newReader(l, names, func(line string) ([]tabular.Cell, error) { return parseInstance(row, attributes, line) })
	for i := 0; i < len(attributes) && err == nil; i++ {
		if attributes[i].textual {
			r.builder.SetStored(i, notation.KindCategory)
		}
	}
	return r, err
}

const quoted = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`

var (
	declaration = regexp.MustCompile(`(?i)^@attribute\s+(` + quoted + `|[^\s{]+)\s*(\{|\w+)(.*)`)
	// A value may begin with the place that a sparse row gives it.
	nextValue = regexp.MustCompile(`^\s*((?:\d+\s+)?(?:` + quoted + `)|[^,%}]*?)\s*(,|\}|%|$)`)
	escapes   = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`, `\`, "")
)

func readAttributes(l *lines) (attributes []attribute, _ error) {
	for {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			return nil, message.New("there is no @data line; the file is cut short").In(l.name)
		} else if err != nil {
			return nil, err
		}
		line = strings.TrimSpace(line)
		switch lower, parts := strings.ToLower(line), declaration.FindStringSubmatch(line); {
		case line == "" || line[0] == '%' || strings.HasPrefix(lower, "@relation"):
		case strings.HasPrefix(lower, "@data"):
			return attributes, nil
		case parts == nil:
			return nil, l.errorf("the line is no @attribute with a name and a type; mend it, or begin it with %%")
		default:
			a := attribute{name: unquoted(parts[1])}
			switch strings.ToLower(parts[2]) {
			case "numeric", "real", "integer":
				a.numeric, a.zero = true, tabular.NumberCell(0)
			case "{":
				levels, _ := splitValues(parts[3])
				a.textual, a.zero = true, a.cell(levels[0])
			case "string":
				a.textual = true
			case "date":
			default:
				return nil, l.errorf("an attribute of the type %s is not read; save the table as CSV", message.Quote(parts[2]))
			}
			attributes = append(attributes, a)
		}
	}
}

// splitValues returns those up to a comment or a closing brace, and what follows the brace.
func splitValues(line string) (values []string, rest string) {
	for {
		if end := strings.IndexAny(line, `,%}'"`); end >= 0 && line[end] == ',' { // most are spared the pattern
			values, line = append(values, strings.TrimSpace(line[:end])), line[end+1:]
			continue
		}
		found := nextValue.FindStringSubmatch(line)
		if values, line = append(values, found[1]), line[len(found[0]):]; found[2] == "}" {
			return values, strings.TrimSpace(line)
		} else if found[2] != "," {
			return values, ""
		}
	}
}

func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && (text[0] == '\'' || text[0] == '"') && text[last] == text[0] {
		return escapes.Replace(text[1:last])
	}
	return text
}

func (a *attribute) cell(value string) tabular.Cell {
	switch {
	case value == "?":
		return tabular.Cell{}
	case a.numeric:
		return numberCell(unquoted(value))
	}
	return tabular.TextCell(unquoted(value))
}

// parseInstance fills row from a line below @data.
func parseInstance(row []tabular.Cell, attributes []attribute, line string) ([]tabular.Cell, error) {
	if line = strings.TrimSpace(line); line == "" || line[0] == '%' {
		return nil, nil
	}
	values, rest := splitValues(strings.TrimPrefix(line, "{"))
	switch {
	case strings.HasPrefix(values[len(values)-1], "{") || rest != "" && rest[0] != '%':
		return nil, message.New("the row ends in a weight, which is not read").Advise("save it as an attribute, and name that with %v", message.Weight)
	case line[0] == '{':
		return row, fillSparse(row, attributes, values)
	case len(values) != len(attributes):
		return nil, fmt.Errorf("the row has %d values, but there are %d attributes; mend the row, or put quotes round values that hold a comma or %%",
			len(values), len(attributes))
	}
	for i, value := range values {
		row[i] = attributes[i].cell(value)
	}
	return row, nil
}

func fillSparse(row []tabular.Cell, attributes []attribute, pairs []string) error {
	for i := range row {
		row[i] = attributes[i].zero
	}
	for _, pair := range pairs {
		if pair == "" {
			continue
		}
		value := strings.TrimLeft(pair, "0123456789")
		at, err := strconv.Atoi(pair[:len(pair)-len(value)])
		if err != nil || at >= len(row) || value == strings.TrimSpace(value) {
			return fmt.Errorf("%s is not an attribute's place, from 0 to %d, and a value; mend it", message.Quote(pair), len(row)-1)
		}
		row[at] = attributes[at].cell(strings.TrimSpace(value))
	}
	return nil
}
