// Package safetensors reads and writes the safetensors container: an 8-byte
// length, a JSON header of that length, and the tensors' little-endian bytes.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A Tensor is row-major values of the given shape.
type Tensor struct {
	Name   string
	Shape  []int
	Values []float32
}

type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

const metadataKey = "__metadata__"

// Encode returns a file of float32 tensors. Equal arguments give equal bytes.
func Encode(tensors []Tensor, metadata map[string]string) ([]byte, error) {
	header, size := map[string]any{}, 0
	if len(metadata) > 0 {
		header[metadataKey] = metadata
	}
	for _, t := range tensors {
		header[t.Name] = entry{"F32", t.Shape, [2]int{size, size + 4*len(t.Values)}}
		size += 4 * len(t.Values)
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	for len(text)%8 != 0 {
		text = append(text, ' ')
	}
	file := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+len(text)+size), uint64(len(text)))
	file = append(file, text...)
	for _, t := range tensors {
		for _, v := range t.Values {
			file = binary.LittleEndian.AppendUint32(file, math.Float32bits(v))
		}
	}
	return file, nil
}

// A File is a parsed header, and the bytes that follow it.
type File struct {
	Metadata map[string]string
	entries  map[string]entry
	body     []byte
}

// Is reports whether a file starts as a safetensors file does.
func Is(file []byte) bool { return len(file) > 8 && file[8] == '{' && file[7] == 0 }

// Parse reads a file's header.
func Parse(file []byte) (*File, error) {
	if !Is(file) {
		return nil, errors.New("it has no safetensors header")
	}
	length := binary.LittleEndian.Uint64(file)
	if length > uint64(len(file)-8) {
		return nil, fmt.Errorf("its header claims %d bytes, but only %d follow", length, len(file)-8)
	}
	f := &File{body: file[8+length:], entries: map[string]entry{}}
	if err := f.readHeader(file[8 : 8+length]); err != nil {
		return nil, fmt.Errorf("its header is not valid: %w", err)
	}
	return f, f.checkExtents()
}

func (f *File) readHeader(header []byte) error {
	var members map[string]json.RawMessage
	err := json.Unmarshal(header, &members)
	for name, text := range members {
		if name == metadataKey {
			err = cmp.Or(err, json.Unmarshal(text, &f.Metadata))
			continue
		}
		var e entry
		err = cmp.Or(err, json.Unmarshal(text, &e))
		f.entries[name] = e
	}
	return err
}

// checkExtents holds the tensors to the body, so that reading all of them
// allocates no more than twice the file's size.
func (f *File) checkExtents() error {
	left := len(f.body)
	for _, name := range f.Names() {
		e := f.entries[name]
		from, to := e.Offsets[0], e.Offsets[1]
		if from < 0 || to < from || to > len(f.body) || slices.ContainsFunc(e.Shape, func(n int) bool { return n < 0 }) {
			return fmt.Errorf("tensor %.80q of shape %v claims bytes %d to %d of %d", name, e.Shape, from, to, len(f.body))
		}
		if left -= to - from; left < 0 {
			return errors.New("its tensors overlap")
		}
	}
	return nil
}

// Names returns the names of the tensors, sorted.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.entries)) }

// Shape returns the shape that a tensor claims, if there is one of that name.
func (f *File) Shape(name string) (shape []int, ok bool) {
	e, ok := f.entries[name]
	return e.Shape, ok
}

// floatTypes are the types that are read: the bytes of a value, and its decoding.
var floatTypes = map[string]struct {
	width  int
	decode func([]byte) float32
}{
	"F16":  {2, func(b []byte) float32 { return float16(binary.LittleEndian.Uint16(b)) }},
	"BF16": {2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }},
	"F32":  {4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	"F64":  {8, func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) }},
}

// Tensor returns the tensor with the given name, converted to float32.
func (f *File) Tensor(name string) (Tensor, error) {
	e, ok := f.entries[name]
	if !ok {
		return Tensor{}, fmt.Errorf("it has no tensor %.80q", name)
	}
	kind, ok := floatTypes[e.Type]
	if !ok {
		return Tensor{}, fmt.Errorf("tensor %.80q has type %.20q; convert it to one of %v", name, e.Type, slices.Sorted(maps.Keys(floatTypes)))
	}
	from, to := e.Offsets[0], e.Offsets[1]
	t := Tensor{name, e.Shape, make([]float32, (to-from)/kind.width)}
	count := 1.0 // exact wherever it can equal a length
	for _, n := range e.Shape {
		count *= float64(n)
	}
	if count*float64(kind.width) != float64(to-from) {
		return Tensor{}, fmt.Errorf("tensor %.80q of shape %v and type %s cannot fill %d bytes", name, e.Shape, e.Type, to-from)
	}
	for i := range t.Values {
		t.Values[i] = kind.decode(f.body[from+kind.width*i:])
	}
	return t, nil
}

// float16 is rawarray.Float16, whose package would link zip and gzip into every
// program that loads a model.
func float16(half uint16) float32 {
	sign, rest := uint32(half>>15)<<31, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 { // infinite, or not a number
		return math.Float32frombits(sign | rest | 0xff<<23)
	}
	return math.Float32frombits(sign|rest) * 0x1p112 // the exponents' biases are 15 and 127
}
