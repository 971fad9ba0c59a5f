// Package safetensors reads and writes the safetensors container: an 8-byte
// length, a JSON header of that length, and the tensors' little-endian bytes.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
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
	entries  map[string]json.RawMessage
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
	f := &File{body: file[8+length:]}
	err := json.Unmarshal(file[8:8+length], &f.entries)
	if metadata, ok := f.entries[metadataKey]; ok && err == nil {
		err = json.Unmarshal(metadata, &f.Metadata)
		delete(f.entries, metadataKey)
	}
	if err != nil {
		return nil, fmt.Errorf("its header is not valid: %w", err)
	}
	return f, nil
}

// Tensor returns the tensor with the given name.
func (f *File) Tensor(name string) (Tensor, error) {
	var e entry
	if json.Unmarshal(f.entries[name], &e) != nil {
		return Tensor{}, fmt.Errorf("it has no tensor %q", name)
	}
	if e.Type != "F32" {
		return Tensor{}, fmt.Errorf("tensor %q has type %q, not F32", name, e.Type)
	}
	count := 1.0 // exact wherever it can equal a length
	for _, n := range e.Shape {
		count *= float64(max(n, 0))
	}
	from, to := e.Offsets[0], e.Offsets[1]
	if from < 0 || to < from || to > len(f.body) || 4*count != float64(to-from) {
		return Tensor{}, fmt.Errorf("tensor %q of shape %v claims bytes %d to %d of %d", name, e.Shape, from, to, len(f.body))
	}
	t := Tensor{name, e.Shape, make([]float32, int(count))}
	for i := range t.Values {
		t.Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(f.body[from+4*i:]))
	}
	return t, nil
}
