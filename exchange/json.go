package exchange

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var factKeys = []string{"activation", "last_activation", "task", "loss", "classes", "threshold", "input_scale", "inputs"}

// A document is valid JSON, read a token at a time so that errors have a place.
type document struct {
	*json.Decoder
	text []byte
}

func readJSON(file []byte) (*network, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, err
	}
	d := document{json.NewDecoder(bytes.NewReader(text)), text}
	d.UseNumber()
	if syntax := new(json.SyntaxError); errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		return nil, d.syntaxError(syntax)
	}
	if at, token := d.next(); token != json.Delim('{') {
		return nil, d.errorAt(at, `the file must be one object, such as {"Theta1": [[-30, 20, 20]]}`)
	}
	n := &network{}
	matrices, err := d.members(&n.facts)
	if err != nil {
		return nil, err
	}
	if len(matrices) == 0 {
		return nil, fmt.Errorf("the file has no weights; give %s", schemes)
	}
	return n, n.readNumbered(matrices)
}

// syntaxError names the slips of typing or pasting a number, and otherwise JSON's rules.
func (d document) syntaxError(syntax *json.SyntaxError) error {
	at := max(0, int(syntax.Offset)-1)
	before, rest := d.text[:at], d.text[at:]
	switch r, _ := utf8.DecodeRune(rest); {
	case strings.ContainsRune("−–—‐‑‒﹣－", r):
		return d.errorAt(at, "%q (%U) is not JSON's minus sign; type a plain - in its place", r, r)
	case barePoint.Match(rest) && len(bytes.TrimRight(before, "0123456789")) == len(before):
		return d.errorAt(at, "a number needs a digit before its point; write 0.5, not .5")
	case len(before) > 1 && trailingPoint.Match(before[len(before)-2:]):
		return d.errorAt(at-1, "a number needs a digit after its point; write 5.0, or leave the point out")
	case r == '+':
		return d.errorAt(at, "a number cannot start with +; leave it out")
	}
	return d.errorAt(at, "%v; JSON wants double quotes, a comma between items and none after the last, and no comments", syntax)
}

var barePoint, trailingPoint = regexp.MustCompile(`^\.\d`), regexp.MustCompile(`\d\.`)

// members reads the top object's facts, and returns its matrices.
func (d document) members(f *facts) (matrices []matrix, _ error) {
	seen := map[string]bool{}
	for d.More() {
		at, token := d.next()
		key, _ := token.(string)
		switch {
		case seen[key]:
			return nil, d.errorAt(at, "%.80q is given twice; keep one", key)
		case numberedName.MatchString(key), loneName.MatchString(key):
			m, err := d.matrix(key)
			if err != nil {
				return nil, err
			}
			matrices = append(matrices, m)
		case slices.Contains(factKeys, key):
			var value json.RawMessage
			if err := errors.Join(d.Decode(&value), f.decode(fmt.Appendf(nil, "{%q:%s}", key, value))); err != nil {
				return nil, d.errorAt(at, "%q: %s", key, explain(err))
			}
		default:
			return nil, d.errorAt(at, "the key %.80q is not known; the keys are %s, and the weights as %s", key, strings.Join(factKeys, ", "), schemes)
		}
		seen[key] = true
	}
	return matrices, nil
}

// explain words a decoding error without Go's types.
func explain(err error) string {
	if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
		return fmt.Sprintf("%s cannot take this %s; docs/exchange.md shows what each key takes", wrong.Field, wrong.Value)
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// matrix reads a number, a list of numbers, or a list of equally long lists.
func (d document) matrix(name string) (m matrix, err error) {
	m.name = name
	m.shape, err = d.numbers(&m, 0)
	return m, err
}

// numbers appends those of the next value to m, and returns that value's shape.
func (d document) numbers(m *matrix, depth int) (shape []int, _ error) {
	at, token := d.next()
	if number, ok := token.(json.Number); ok {
		value, _ := number.Float64() // infinite if out of range
		if beyondFloat32(value) {
			return nil, d.errorAt(at, "%.40s is too large; weights must be within ±3.4e38", number)
		}
		m.values = append(m.values, value)
		return nil, nil
	}
	if token != json.Delim('[') || depth == 2 {
		return nil, d.errorAt(at, "%.80q needs a number here, with no quotes or brackets round it", m.name)
	}
	count := 0
	for ; d.More(); count++ {
		at := d.position()
		item, err := d.numbers(m, depth+1)
		if err != nil {
			return nil, err
		}
		if count > 0 && !slices.Equal(item, shape) {
			return nil, d.errorAt(at, "in %.80q, this is %s but the first is %s; make them alike", m.name, itemText(item), itemText(shape))
		}
		shape = item
	}
	d.next()
	return append([]int{count}, shape...), nil
}

func itemText(shape []int) string {
	if len(shape) == 0 {
		return "a number"
	}
	return fmt.Sprintf("a row of %d", shape[0])
}

// position returns where the next token starts.
func (d document) position() int {
	return len(d.text) - len(bytes.TrimLeft(d.text[d.InputOffset():], " \t\r\n,:"))
}

func (d document) next() (at int, token json.Token) {
	at = d.position()
	token, _ = d.Token() // the text is valid
	return at, token
}

func (d document) errorAt(at int, format string, args ...any) error {
	before := d.text[:at]
	line, column := 1+bytes.Count(before, []byte("\n")), 1+utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
}

// writeJSON gives each row of a matrix a line.
func writeJSON(w io.Writer, n *network) error {
	text, err := json.MarshalIndent(n.facts, "", "  ")
	if err != nil {
		return err
	}
	text = bytes.TrimSuffix(text, []byte("\n}"))
	for _, m := range n.numbered() {
		text = fmt.Appendf(text, ",\n  %q: ", m.name)
		if len(m.shape) == 1 {
			text = appendRow(text, m.values)
			continue
		}
		separator := "["
		for row := range slices.Chunk(m.values, m.shape[1]) {
			text, separator = appendRow(append(text, separator+"\n    "...), row), ","
		}
		text = append(text, "\n  ]"...)
	}
	_, err = w.Write(append(text, "\n}\n"...))
	return err
}

func appendRow(text []byte, values []float64) []byte {
	separator := "["
	for _, v := range values {
		text, separator = strconv.AppendFloat(append(text, separator...), v, 'g', -1, 32), ", "
	}
	return append(text, ']')
}
