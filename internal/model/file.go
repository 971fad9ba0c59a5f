package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/safetensors"
)

// Version is the newest format this release reads, and that of a new model.
const Version = 2

// The checksum is the CRC-32 of the whole file, taken with its own digits as zeros.
const (
	checksumPrefix = `"crc32":"`
	blankChecksum  = "00000000"
)

// checksum returns the file's stored digits, as a view, and the right ones.
func checksum(file []byte) (stored []byte, right string) {
	before, after, found := bytes.Cut(file, []byte(checksumPrefix))
	if !found || len(after) < len(blankChecksum) {
		return nil, blankChecksum
	}
	sum := crc32.ChecksumIEEE(file[:len(before)+len(checksumPrefix)])
	sum = crc32.Update(sum, crc32.IEEETable, []byte(blankChecksum))
	sum = crc32.Update(sum, crc32.IEEETable, after[len(blankChecksum):])
	return after[:len(blankChecksum)], fmt.Sprintf("%08x", sum)
}

// tensors lists one member's tensors, without values.
func tensors(layers []engine.Layer, member int) (list []safetensors.Tensor) {
	for l, layer := range layers {
		prefix := fmt.Sprintf("member.%d.layer.%d.", member, l)
		list = append(list, safetensors.Tensor{Name: prefix + "weight", Shape: []int{layer.In, layer.Out}})
		if layer.Bias {
			list = append(list, safetensors.Tensor{Name: prefix + "bias", Shape: []int{layer.Out}})
		}
	}
	return list
}

// Bytes returns the model as a file.
func (m *Model) Bytes() ([]byte, error) {
	if err := m.Err(); err != nil {
		return nil, err
	}
	var all []safetensors.Tensor
	for member, params := range m.Members {
		for _, t := range tensors(m.Layers, member) {
			size := 1
			for _, n := range t.Shape {
				size *= n
			}
			t.Values, params = params[:size], params[size:]
			all = append(all, t)
		}
	}
	for name, table := range m.Inputs.Tables() {
		all = append(all, safetensors.Tensor{Name: name, Shape: table.Shape[:], Values: *table.Values})
	}
	description, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return sealed(all, map[string]string{
		"format": "mlp", "version": strconv.Itoa(cmp.Or(m.version, Version)),
		"members": strconv.Itoa(len(m.Members)), "model": string(description),
	})
}

// sealed returns a file with its checksum, which sorts first among the metadata.
func sealed(tensors []safetensors.Tensor, metadata map[string]string) ([]byte, error) {
	metadata["crc32"] = blankChecksum
	file, err := safetensors.Encode(tensors, metadata)
	if err != nil {
		return nil, err
	}
	stored, right := checksum(file)
	copy(stored, right)
	return file, nil
}

// Is reports whether a file starts as a model file does.
func Is(start []byte) bool {
	return safetensors.Is(start) && bytes.HasPrefix(start[8:], []byte(`{"__metadata__":{`+checksumPrefix))
}

// ErrNotModel is the error for a file of another kind.
var ErrNotModel = errors.New("this is not an mlp model; `mlp train` and `mlp import` make one")

// Parse checks a file and returns its model. If that has a record of its training, it is
// decoded into training, which becomes its Training.
func Parse(file []byte, training any) (*Model, error) {
	f, err := safetensors.Parse(file)
	if !Is(file) && (err != nil || f.Metadata["format"] != "mlp") {
		return nil, ErrNotModel
	}
	if err != nil {
		return nil, damaged(err)
	}
	if f.Metadata["format"] == checkpointFormat {
		return nil, message.New("this is a checkpoint, not a model").Advise("training with %v finishes its run and gives one", message.Resume)
	}
	if version, _ := strconv.Atoi(f.Metadata["version"]); version > Version {
		return nil, fmt.Errorf("the model has format version %d, and this release reads up to %d; upgrade mlp", version, Version)
	}
	if stored, right := checksum(file); string(stored) != right {
		return nil, damaged(errChecksum)
	}
	m, err := parseContent(f, len(file), training)
	if err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

var errChecksum = errors.New("its checksum does not match")

func damaged(cause error) error {
	return fmt.Errorf("the model is damaged or cut short: %w; copy it again, or train it again", cause)
}

func parseContent(f *safetensors.File, fileSize int, training any) (*Model, error) {
	var record json.RawMessage
	m := &Model{Training: &record}
	if err := json.Unmarshal([]byte(f.Metadata["model"]), m); err != nil {
		return nil, err
	}
	if m.Training = nil; record != nil {
		if err := json.Unmarshal(record, training); err != nil {
			return nil, fmt.Errorf("its record of its training: %w", err)
		}
		m.Training = training
	}
	members, _ := strconv.Atoi(f.Metadata["members"])
	if err := CheckNetwork(m.Layers, members); err != nil {
		return nil, err
	}
	size := engine.Network{Layers: m.Layers}.Size()
	if members*size > fileSize/4 {
		return nil, fmt.Errorf("%d parameters cannot fit in %d bytes", members*size, fileSize)
	}
	for member := range members {
		params := make([]float32, 0, size)
		for _, want := range tensors(m.Layers, member) {
			t, err := f.Tensor(want.Name)
			if err != nil {
				return nil, err
			}
			if !slices.Equal(t.Shape, want.Shape) {
				return nil, fmt.Errorf("tensor %q has shape %v, not %v", t.Name, t.Shape, want.Shape)
			}
			params = append(params, t.Values...)
		}
		m.Members = append(m.Members, params)
	}
	m.version, _ = strconv.Atoi(f.Metadata["version"])
	for name, table := range m.Inputs.Tables() {
		t, err := f.Tensor(name)
		if err != nil {
			return nil, err
		}
		*table.Values = t.Values // Validate checks their number
	}
	return m, m.Validate()
}
