package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/plaintext"
)

// checkJSON says where a text stops being JSON.
func checkJSON(text []byte) error {
	if !utf8.Valid(text) {
		return badJSON.because("the JSON is not valid UTF-8; encode it so")
	}
	if json.Valid(text) {
		return nil
	}
	err, at := json.Unmarshal(text, new(json.RawMessage)), int64(0)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at = syntax.Offset
	}
	wayOut := ""
	if bytes.HasPrefix(text[max(at-1, 0):], []byte("NaN")) {
		wayOut = "; write null for a missing value"
	} else if json.Valid(text[:max(at-1, 0)]) && isNested(text[at-1]) {
		wayOut = "; put several records in an array"
	} else if c := (&cursor{text}).peek(); c != '{' && c != '[' {
		wayOut = "; CSV goes to /predict with Content-Type: text/csv"
	}
	return badJSON.because("the body is not JSON at byte %d: %v%s", at, err, wayOut)
}

// A cursor steps through text that checkJSON has passed. Decoding into maps costs
// several times a small network, hides a repeated key, and holds every row at once.
type cursor struct{ rest []byte }

// peek returns the first byte of the next value or closing bracket, or 0 at the end.
func (c *cursor) peek() byte {
	for i, b := range c.rest {
		if b > ' ' && b != ',' && b != ':' {
			c.rest = c.rest[i:]
			return b
		}
	}
	return 0
}

// enter steps into an array or an object.
func (c *cursor) enter() {
	c.peek()
	c.rest = c.rest[1:]
}

// more reports whether the array or object has another item, and otherwise leaves it.
func (c *cursor) more() bool {
	if b := c.peek(); b != ']' && b != '}' {
		return true
	}
	c.rest = c.rest[1:]
	return false
}

// value returns the text of the next value or key.
func (c *cursor) value() []byte {
	first, n := c.peek(), 1
	text := c.rest
	switch first {
	case '"':
		for ; text[n] != '"'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		n++
	case '[', '{':
		for c.enter(); c.more(); {
			c.value()
		}
		return text[:len(text)-len(c.rest)]
	default:
		for n < len(text) && text[n] > ' ' && text[n] != ',' && text[n] != ']' && text[n] != '}' {
			n++
		}
	}
	c.rest = text[n:]
	return text[:n]
}

// unquote returns what a JSON string holds.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it has been checked
	return []byte(text)
}

// scalar returns a JSON value as a record holds it, or false for an array or object.
// A number keeps its spelling if asked to, as a code of twenty digits must.
func scalar(text []byte, spelled bool) (any, bool) {
	switch text[0] {
	case '[', '{':
		return nil, false
	case 'n':
		return nil, true
	case 't', 'f':
		return text[0] == 't', true
	case '"':
		return string(unquote(text)), true
	}
	if !spelled {
		if x, err := strconv.ParseFloat(string(text), 64); err == nil {
			return x, true
		}
	}
	return json.Number(text), true
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always can be
	return append(out, quoted...)
}

func appendJSONNumber(out []byte, x float64) []byte {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return append(out, "null"...)
	}
	return plaintext.AppendNumber(out, x)
}
