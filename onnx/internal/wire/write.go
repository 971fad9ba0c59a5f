package wire

import (
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is built field by field; the numbers are those of onnx.proto.
type message []byte

func (m message) whole(field protowire.Number, v int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) float(field protowire.Number, v float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(v))
}

func (m message) bytes(field protowire.Number, v []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

func (m message) text(field protowire.Number, texts ...string) message {
	for _, text := range texts {
		m = m.bytes(field, []byte(text))
	}
	return m
}

// Bytes returns the model as a file.
func (m *Model) Bytes() []byte {
	out := message{}.whole(1, int64(m.IRVersion)).text(2, m.Producer).bytes(7, m.Graph())
	for _, domain := range slices.Sorted(maps.Keys(m.Opsets)) {
		out = out.bytes(8, message{}.text(1, domain).whole(2, int64(m.Opsets[domain])))
	}
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		out = out.bytes(14, message{}.text(1, key).text(2, m.Metadata[key]))
	}
	return out
}

// Graph returns the GraphProto. It is the same for a model and for that model parsed
// from its Bytes.
func (m *Model) Graph() []byte {
	var out message
	for _, n := range m.Nodes {
		out = out.bytes(1, n.message())
	}
	out = out.text(2, "mlp")
	for _, t := range m.Initializers {
		out = out.bytes(5, t.message())
	}
	for _, p := range m.Inputs {
		out = out.bytes(11, p.message())
	}
	for _, p := range m.Outputs {
		out = out.bytes(12, p.message())
	}
	return out
}

func (n *Node) message() message {
	out := message{}.text(1, n.Inputs...).text(2, n.Outputs...).text(3, n.Name).text(4, n.Op)
	for _, a := range n.Attributes {
		out = out.bytes(5, a.message())
	}
	return out.text(7, n.Domain)
}

func (a Attribute) message() message {
	out, kind := message{}.text(1, a.Name), int64(0)
	switch v := a.Value.(type) {
	case float32:
		out, kind = out.float(2, v), floatKind
	case int64:
		out, kind = out.whole(3, v), intKind
	case string:
		out, kind = out.text(4, v), stringKind
	case *Tensor:
		out, kind = out.bytes(5, v.message()), tensorKind
	case []float32:
		for _, x := range v {
			out = out.float(7, x)
		}
		kind = floatsKind
	case []int64:
		for _, x := range v {
			out = out.whole(8, x)
		}
		kind = intsKind
	case []string:
		out, kind = out.text(9, v...), stringsKind
	}
	return out.whole(20, kind)
}

func (t *Tensor) message() (out message) {
	for _, n := range t.Shape {
		out = out.whole(1, int64(n))
	}
	if out = out.whole(2, int64(t.Type)).text(6, t.Strings...).text(8, t.Name); t.Type != String {
		out = out.bytes(9, t.Raw)
	}
	return out
}

func (p Port) message() message {
	var shape message
	for _, n := range p.Shape {
		if n == Free {
			shape = shape.bytes(1, message{}.text(2, "rows"))
		} else {
			shape = shape.bytes(1, message{}.whole(1, int64(n)))
		}
	}
	tensor := message{}.whole(1, int64(p.Type)).bytes(2, shape)
	return message{}.text(1, p.Name).bytes(2, message{}.bytes(1, tensor))
}
