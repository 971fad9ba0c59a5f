package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// An empty message takes two bytes of a file and a hundred of memory, so they are counted.
const mostMessages = 1 << 22

// MaxRank is the limit on a tensor's axes.
const MaxRank = 16

// A reader keeps the first error, after which it yields no more fields.
type reader struct {
	err      error
	messages int
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func damaged(cause error) error {
	return fmt.Errorf("this is not an ONNX model, or it is damaged or cut short (%w); copy it again, or export it again", cause)
}

// A field's body is a view of the file: a varint, fixed bytes, or what a length delimits.
// A packed list is therefore read as a single number is.
type field []byte

func (r *reader) fields(b field) iter.Seq2[protowire.Number, field] {
	if r.messages++; r.messages > mostMessages {
		r.fail(fmt.Errorf("the graph has more than %d parts, which is the limit", mostMessages))
	}
	return func(yield func(protowire.Number, field) bool) {
		for len(b) > 0 && r.err == nil {
			number, kind, size := protowire.ConsumeField(b)
			if size < 0 {
				r.fail(damaged(errors.New("a field is malformed or runs past its end")))
				return
			}
			_, _, tag := protowire.ConsumeTag(b)
			body := b[tag:size:size]
			if b = b[size:]; kind == protowire.BytesType {
				body, _ = protowire.ConsumeBytes(body)
			}
			if !yield(number, body) {
				return
			}
		}
	}
}

func (r *reader) wholes(list []int64, b field) []int64 {
	for len(b) > 0 {
		v, size := protowire.ConsumeVarint(b)
		if size < 0 {
			r.fail(damaged(errors.New("a number is cut short")))
			break
		}
		list, b = append(list, int64(v)), b[size:]
	}
	return list
}

func (b field) whole() int64 {
	v, _ := protowire.ConsumeVarint(b)
	return int64(v)
}

func (b field) floats(list []float32) []float32 {
	for ; len(b) >= 4; b = b[4:] {
		list = append(list, math.Float32frombits(binary.LittleEndian.Uint32(b)))
	}
	return list
}

// Parse reads a file. It allocates in proportion to the file's size, whatever that claims.
func Parse(file []byte) (*Model, error) {
	r, m := &reader{}, &Model{Opsets: map[string]int{}, Metadata: map[string]string{}}
	for number, body := range r.fields(file) {
		switch number {
		case 1:
			m.IRVersion = int(body.whole())
		case 2:
			m.Producer = string(body)
		case 7:
			r.graph(m, body)
		case 8:
			domain, version := r.pair(body)
			m.Opsets[domainOf(domain)] = int(version.whole())
		case 14:
			key, value := r.pair(body)
			m.Metadata[string(key)] = string(value)
		}
	}
	if len(m.Outputs) == 0 || len(m.Opsets) == 0 {
		r.fail(damaged(errors.New("it has no graph with outputs, or no operator set")))
	}
	return m, r.err
}

func domainOf(name field) string {
	if string(name) == "ai.onnx" {
		return ""
	}
	return string(name)
}

// pair returns fields 1 and 2 of a message.
func (r *reader) pair(b field) (first, second field) {
	for number, body := range r.fields(b) {
		switch number {
		case 1:
			first = body
		case 2:
			second = body
		}
	}
	return first, second
}

func (r *reader) graph(m *Model, b field) {
	for number, body := range r.fields(b) {
		switch number {
		case 1:
			m.Nodes = append(m.Nodes, r.node(body))
		case 5:
			m.Initializers = append(m.Initializers, r.tensor(body))
		case 11:
			m.Inputs = append(m.Inputs, r.port(body))
		case 12:
			m.Outputs = append(m.Outputs, r.port(body))
		case 15:
			r.fail(errors.New("the graph has sparse weights, which are not supported; export it with dense ones"))
		}
	}
}

func (r *reader) port(b field) Port {
	name, kind := r.pair(b)
	tensor, _ := r.pair(kind)
	element, shape := r.pair(tensor)
	p := Port{Name: string(name), Type: Type(element.whole())}
	for _, axis := range r.fields(shape) {
		length, _ := r.pair(axis)
		n := length.whole()
		if n < 1 {
			n = Free
		}
		p.Shape = append(p.Shape, int(min(n, math.MaxInt32)))
	}
	return p
}

func (r *reader) node(b field) *Node {
	n := &Node{}
	for number, body := range r.fields(b) {
		switch number {
		case 1:
			n.Inputs = append(n.Inputs, string(body))
		case 2:
			n.Outputs = append(n.Outputs, string(body))
		case 3:
			n.Name = string(body)
		case 4:
			n.Op = string(body)
		case 5:
			n.Attributes = append(n.Attributes, r.attribute(body))
		case 7:
			n.Domain = domainOf(body)
		}
	}
	return n
}

func (r *reader) attribute(b field) (a Attribute) {
	var (
		kind, whole int64
		float       float32
		text        string
		tensor      any
		floats      []float32
		wholes      []int64
		texts       []string
	)
	for number, body := range r.fields(b) {
		switch number {
		case 1:
			a.Name = string(body)
		case 2:
			bits, _ := protowire.ConsumeFixed32(body)
			float = math.Float32frombits(bits)
		case 3:
			whole = body.whole()
		case 4:
			text = string(body)
		case 5:
			tensor = r.tensor(body)
		case 7:
			floats = body.floats(floats)
		case 8:
			wholes = r.wholes(wholes, body)
		case 9:
			texts = append(texts, string(body))
		case 20:
			kind = body.whole()
		}
	}
	byKind := [...]any{floatKind: float, intKind: whole, stringKind: text, tensorKind: tensor, floatsKind: floats, intsKind: wholes, stringsKind: texts}
	if kind >= 0 && kind < int64(len(byKind)) {
		a.Value = byKind[kind]
	}
	return a
}

func (r *reader) tensor(b field) *Tensor {
	t := &Tensor{}
	var shape, wholes []int64
	var location field
	for number, body := range r.fields(b) {
		switch number {
		case 1:
			shape = r.wholes(shape, body)
		case 2:
			t.Type = Type(body.whole())
		case 4, 10: // lists of floats and of doubles are laid out as raw data is
			t.Raw = append(t.Raw, body...)
		case 5, 7:
			wholes = r.wholes(wholes, body)
		case 6:
			t.Strings = append(t.Strings, string(body))
		case 8:
			t.Name = string(body)
		case 9:
			t.Raw = body
		case 13:
			if key, value := r.pair(body); string(key) == "location" {
				location = value
			}
		}
	}
	if location != nil {
		r.fail(fmt.Errorf("tensor %.80q is kept as external data in %.80q, which is not read; pass external_data=False to torch.onnx.export, or join the files with onnx.save(onnx.load(OLD), NEW)", t.Name, string(location)))
	}
	for _, v := range wholes {
		t.Raw = binary.LittleEndian.AppendUint64(t.Raw, uint64(v))[:len(t.Raw)+types[t.Type].bytes]
	}
	for _, n := range shape {
		if n < 0 || n > math.MaxInt32 || len(shape) > MaxRank {
			r.fail(damaged(fmt.Errorf("tensor %.80q claims %d axes, one of length %d", t.Name, len(shape), n)))
			return t
		}
		t.Shape = append(t.Shape, int(n))
	}
	if t.Type != String {
		t.Strings = nil
	}
	if err := t.check(); err != nil {
		r.fail(damaged(err))
	}
	return t
}
