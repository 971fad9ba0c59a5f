package onnx_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mlp/mlp/onnx"
	"github.com/mlp/mlp/onnx/internal/wire"
)

func anyOf[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// mutate changes a graph's structure, which flipping a file's bytes seldom does without
// breaking the file. It borrows operators and attributes from the donors.
func mutate(r *rand.Rand, m *wire.Model, donors []*wire.Node) {
	at, donor := r.IntN(len(m.Nodes)), anyOf(r, donors)
	n, names := m.Nodes[at], []string{"", m.Inputs[0].Name, anyOf(r, m.Initializers).Name}
	for _, earlier := range m.Nodes[max(0, at-3):at] {
		names = append(names, earlier.Outputs[0])
	}
	switch choice := r.IntN(7); {
	case choice == 0:
		n.Op, n.Domain, n.Attributes = donor.Op, donor.Domain, slices.Clone(donor.Attributes)
	case choice == 1 && len(n.Inputs) > 0:
		n.Inputs[r.IntN(len(n.Inputs))] = anyOf(r, names)
	case choice == 2:
		slices.Reverse(n.Inputs)
	case choice == 3 && len(n.Attributes) > 0:
		n.Attributes[r.IntN(len(n.Attributes))].Value = anyOf(r, []any{int64(r.IntN(6) - 3), r.Float32(), []int64{int64(r.IntN(6) - 3)}})
	case choice == 4:
		c := anyOf(r, m.Initializers)
		c.Shape = anyOf(r, [][]int{{c.Len()}, {1, c.Len()}, {c.Len(), 1}, {1, 1, c.Len()}})
	case choice == 5:
		m.Nodes, m.Outputs = m.Nodes[:at+1], []wire.Port{{Name: n.Outputs[0], Type: wire.Float}}
	default:
		n.Op, n.Domain, n.Attributes, n.Inputs = donor.Op, donor.Domain, slices.Clone(donor.Attributes), nil
		for range donor.Inputs {
			n.Inputs = append(n.Inputs, anyOf(r, names))
		}
	}
}

func TestARewiredGraphIsImportedOrRefusedWithoutAPanic(t *testing.T) {
	var graphs [][]byte
	var donors []*wire.Node
	for _, name := range fixtureNames(t) {
		graph, _ := fixture(name)
		graphs, donors = append(graphs, graph), append(donors, sure(wire.Parse(graph)).Nodes...)
	}
	const tries = 3000
	r, imported := rand.New(rand.NewPCG(1, 0)), 0
	for range tries {
		m := sure(wire.Parse(anyOf(r, graphs)))
		for range 1 + r.IntN(3) {
			mutate(r, m, donors)
		}
		if _, _, err := onnx.Import(bytes.NewReader(m.Bytes()), onnx.Options{}); err == nil {
			imported++
		}
	}
	if imported < tries/20 || imported > tries/2 {
		t.Errorf("%d of %d graphs were imported; the changes should often pass, and mostly not", imported, tries)
	}
}
