package onnx

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// An export's metadata describes the model as its own file does, so that any encoding
// can be imported again. The checksum ties that description to the graph.
const (
	descriptionKey = "mlp.model"
	versionKey     = "mlp.version"
	checksumKey    = "mlp.crc32"
)

func describe(file *wire.Model, parts *model.Model) error {
	described := *parts
	described.Training = nil
	file.Metadata = map[string]string{versionKey: strconv.Itoa(model.Version)}
	for key, value := range map[string]any{
		descriptionKey: &described, "task": parts.Target.Task, "columns": parts.Inputs.Names(),
		"targets": parts.Target.Columns, "classes": parts.Target.Classes, "dates": dateOrders(parts.Inputs),
	} {
		text, err := json.Marshal(value)
		if err != nil {
			return err
		}
		if string(text) != "null" {
			file.Metadata[key] = string(text)
		}
	}
	file.Metadata[checksumKey] = checksum(file)
	return nil
}

// dateOrders returns the order of day, month and year in each column of dates.
func dateOrders(in *encode.Inputs) map[string]data.DateOrder {
	orders := map[string]data.DateOrder{}
	for _, c := range in.Columns {
		if c.Format.Kind == data.KindDate {
			orders[c.Name] = cmp.Or(c.Format.Dates, data.YearFirst)
		}
	}
	return orders
}

func checksum(file *wire.Model) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(append(file.Graph(), file.Metadata[descriptionKey]...)))
}

func isUnchangedExport(file *wire.Model) bool {
	stored := file.Metadata[checksumKey]
	return stored != "" && stored == checksum(file)
}

// restore returns the model that an unchanged export was made from.
func restore(file *wire.Model) (*model.Model, error) {
	if version, _ := strconv.Atoi(file.Metadata[versionKey]); version > model.Version {
		return nil, fmt.Errorf("the graph's description has format version %d, and this release reads up to %d; upgrade mlp", version, model.Version)
	}
	parts := &model.Model{}
	err := json.Unmarshal([]byte(file.Metadata[descriptionKey]), parts)
	if err == nil {
		err = model.CheckNetwork(parts.Layers, 1)
	}
	if err == nil {
		params, size := parameters(file), parts.Network().Size()
		if parts.Members = slices.Collect(slices.Chunk(params, size)); len(params)%size != 0 {
			err = errors.New("the weights do not fit its layers")
		}
	}
	if err == nil {
		restoreTables(file, parts.Inputs)
		err = parts.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the graph's description is damaged: %w; export the model again", err)
	}
	return parts, nil
}

// parameters returns the layers' weights and biases in the order in which they were written.
func parameters(file *wire.Model) (params []float32) {
	used := map[string]bool{}
	for _, n := range file.Nodes {
		for _, name := range n.Inputs {
			used[name] = used[name] || n.Op == denseOp
		}
	}
	for _, t := range file.Initializers {
		for i := 0; used[t.Name] && t.Type == wire.Float && i < t.Len(); i++ {
			params = append(params, float32(t.At(i)))
		}
	}
	return params
}

func restoreTables(file *wire.Model, in *encode.Inputs) {
	tables := maps.Collect(in.Tables())
	for _, t := range file.Initializers {
		table, ok := tables[strings.TrimRight(t.Name, "_")] // a column may have had the name
		for i := 0; ok && t.Type == wire.Float && i < t.Len(); i++ {
			*table.Values = append(*table.Values, float32(t.At(i)))
		}
	}
}
