package serve

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
)

// A datatype is how a tensor's elements are stored.
type datatype struct {
	size   int                  // in bytes; 0 for BYTES
	number func([]byte) float64 // nil unless an element is a number
}

var little = binary.LittleEndian

var datatypes = map[string]datatype{
	"BYTES":  {},
	"BOOL":   {size: 1},
	"UINT8":  {1, func(b []byte) float64 { return float64(b[0]) }},
	"UINT16": {2, func(b []byte) float64 { return float64(little.Uint16(b)) }},
	"UINT32": {4, func(b []byte) float64 { return float64(little.Uint32(b)) }},
	"UINT64": {8, func(b []byte) float64 { return float64(little.Uint64(b)) }},
	"INT8":   {1, func(b []byte) float64 { return float64(int8(b[0])) }},
	"INT16":  {2, func(b []byte) float64 { return float64(int16(little.Uint16(b))) }},
	"INT32":  {4, func(b []byte) float64 { return float64(int32(little.Uint32(b))) }},
	"INT64":  {8, func(b []byte) float64 { return float64(int64(little.Uint64(b))) }},
	"FP16":   {2, func(b []byte) float64 { return float64(rawarray.Float16(little.Uint16(b))) }},
	"BF16":   {2, func(b []byte) float64 { return float64(math.Float32frombits(uint32(little.Uint16(b)) << 16)) }},
	"FP32":   {4, func(b []byte) float64 { return float64(math.Float32frombits(little.Uint32(b))) }},
	"FP64":   {8, func(b []byte) float64 { return math.Float64frombits(little.Uint64(b)) }},
}

// A tensor is one of a request's inputs. Once bound, it gives its elements in turn.
type tensor struct {
	Name       string       `json:"name"`
	Shape      shape        `json:"shape"`
	Datatype   string       `json:"datatype"`
	Data       borrowedJSON `json:"data"`
	Parameters struct {
		BinarySize *int `json:"binary_data_size"`
	} `json:"parameters"`

	kind   datatype
	count  int
	raw    []byte // the elements still to give, if they are binary
	text   cursor // or else these
	absent bool
}

// absentTensor stands for an optional column that a request lacks.
func absentTensor(rows int) *tensor { return &tensor{Shape: shape{rows}, absent: true} }

func (t *tensor) String() string { return "input " + message.Quote(t.Name) }

// borrowedJSON is json.RawMessage without the copy, which would double a request's memory.
// It is for json.Unmarshal, which passes a part of the text that it was given.
type borrowedJSON []byte

func (b *borrowedJSON) UnmarshalJSON(text []byte) error {
	*b = text
	return nil
}

const mostDimensions = 8

// A shape stays empty if it is too long, since two bytes of JSON would become eight of memory.
type shape []int

func (s *shape) UnmarshalJSON(text []byte) error {
	if bytes.Count(text, []byte(",")) >= mostDimensions {
		*s = nil
		return nil
	}
	return json.Unmarshal(text, (*[]int)(s))
}

// fitsFloat32 reports whether every element of a tensor of numbers is exactly a float32.
func (t *tensor) fitsFloat32() bool {
	return t.Parameters.BinarySize != nil && (t.kind.size <= 2 || t.Datatype == "FP32")
}

// width returns how many elements a row has. It is capped where they cannot fit a request.
func (t *tensor) width() int {
	width := 1.0
	for _, n := range t.Shape[1:] {
		width = min(width*float64(n), maxBytes+1)
	}
	return int(width)
}

// bind checks that the data fit the shape. Binary data come off the front of rest.
func (t *tensor) bind(rest []byte) ([]byte, error) {
	var known bool
	switch t.kind, known = datatypes[t.Datatype]; {
	case !known:
		return nil, fmt.Errorf("the datatype %s is not one of %s",
			message.Quote(t.Datatype), strings.Join(slices.Sorted(maps.Keys(datatypes)), ", "))
	case len(t.Shape) == 0 || slices.Min(t.Shape) < 0:
		return nil, fmt.Errorf("the shape must be 1 to %d sizes, none negative, with the rows first", mostDimensions)
	}
	var err error
	switch size := t.Parameters.BinarySize; {
	case size == nil:
		t.text.rest = t.Data
		if t.text.peek() != '[' {
			return nil, errors.New(`it needs an array as "data", or the parameter binary_data_size`)
		}
		t.count, err = t.countJSON(&cursor{t.Data}, 0)
	case len(t.Data) > 0 && string(t.Data) != "null":
		return nil, errors.New(`it has both "data" and binary_data_size; give one`)
	case *size < 0 || *size > len(rest):
		return nil, fmt.Errorf("binary_data_size is %d, but %d bytes are left after the JSON, whose length %s gives", *size, len(rest), headerLength)
	default:
		t.raw, rest = rest[:*size], rest[*size:]
		t.count, err = t.countBinary()
	}
	if err == nil && float64(t.count) != float64(t.Shape[0])*float64(t.width()) {
		err = fmt.Errorf("its %d elements do not fit the shape %v", t.count, t.Shape)
	}
	return rest, err
}

// countJSON counts the elements of an array. They are flat, or nested as the shape is.
func (t *tensor) countJSON(c *cursor, depth int) (elements int, _ error) {
	const ragged = `"data" is not flat, and not nested as the shape %v is`
	items, nested := 0, 0
	for c.enter(); c.more(); items++ {
		if c.peek() != '[' {
			c.value()
			elements++
			continue
		}
		if nested++; depth+1 == len(t.Shape) {
			return 0, fmt.Errorf(ragged, t.Shape)
		}
		n, err := t.countJSON(c, depth+1)
		if elements += n; err != nil {
			return 0, err
		}
	}
	if flat := depth == 0 && nested == 0; !flat && (items != t.Shape[depth] || depth+1 < len(t.Shape) && nested < items) {
		return 0, fmt.Errorf(ragged, t.Shape)
	}
	return elements, nil
}

func (t *tensor) countBinary() (elements int, _ error) {
	if size := t.kind.size; size > 0 {
		if len(t.raw)%size != 0 {
			return 0, fmt.Errorf("%d bytes are not a whole number of %s", len(t.raw), t.Datatype)
		}
		return len(t.raw) / size, nil
	}
	for rest := t.raw; len(rest) > 0; elements++ {
		if len(rest) < 4 || int64(little.Uint32(rest)) > int64(len(rest)-4) {
			return 0, fmt.Errorf("element %d runs past the tensor's end; each is a 4-byte length and then its bytes", elements+1)
		}
		rest = rest[4+little.Uint32(rest):]
	}
	return elements, nil
}

func (t *tensor) take(n int) (b []byte) {
	b, t.raw = t.raw[:n], t.raw[n:]
	return b
}

// next returns an element as a record's value. If asked to, it spells a number as
// its own type would.
func (t *tensor) next(spelled bool) (any, error) {
	switch {
	case t.absent:
		return "", nil
	case t.Parameters.BinarySize == nil:
		return t.nextJSON(spelled)
	case t.Datatype == "BOOL":
		return t.take(1)[0] != 0, nil
	case t.Datatype == "BYTES":
		text := t.take(int(little.Uint32(t.take(4))))
		if !utf8.Valid(text) {
			return nil, badTensor.because("%s holds %s, which is not UTF-8; encode it so", t, message.Quote(string(text)))
		}
		return string(text), nil
	case spelled && t.Datatype == "INT64":
		return int64(little.Uint64(t.take(8))), nil
	case spelled && t.Datatype == "UINT64":
		return little.Uint64(t.take(8)), nil
	}
	x := t.kind.number(t.take(t.kind.size))
	if spelled && t.Datatype == "FP32" && !math.IsNaN(x) {
		return strconv.FormatFloat(x, 'f', -1, 32), nil
	}
	return x, nil
}

func (t *tensor) nextJSON(spelled bool) (any, error) {
	for b := t.text.peek(); b == '[' || b == ']'; b = t.text.peek() {
		t.text.rest = t.text.rest[1:]
	}
	text := t.text.value()
	value, fits := scalar(text, spelled || t.Datatype == "BYTES")
	switch value.(type) {
	case string:
		fits = t.Datatype == "BYTES"
	case bool:
		fits = t.kind.number == nil
	case float64, json.Number:
		fits = t.Datatype != "BOOL"
	}
	if !fits {
		return nil, badTensor.because("%s holds %s, which is not of its datatype, %s",
			t, message.Quote(string(text)), t.Datatype)
	}
	return value, nil
}

// nextNumber is next for a tensor of numbers, with NaN for a missing one.
func (t *tensor) nextNumber() (float64, error) {
	if t.Parameters.BinarySize != nil {
		return t.kind.number(t.take(t.kind.size)), nil
	}
	value, err := t.nextJSON(false)
	if x, ok := value.(float64); ok {
		return x, nil
	}
	if value != nil {
		err = badTensor.because("%s holds %s, which is too large", t, message.Quote(fmt.Sprint(value)))
	}
	return math.NaN(), err
}
