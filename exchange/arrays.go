package exchange

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/matfile"
	"github.com/mlp/mlp/format/npy"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// A variable has the fields that those of MAT and npz files share.
type variable = struct {
	Name     string
	Kind     string
	Shape    []int
	Array    *data.Array
	Text     []string
	Unusable string
}

func readMAT(file []byte) (*network, error) {
	n, err := fromVariables(matfile.Read(bytes.NewReader(file)))
	if err != nil || !reflect.ValueOf(n.facts).IsZero() {
		return n, err
	}
	// MATLAB flattens a picture column by column, and does not record its shape.
	const leastSide = 8
	if side := int(math.Sqrt(float64(n.layers[0].in))); side >= leastSide && side*side == n.layers[0].in {
		n.facts.Inputs.Image = &data.Image{Height: side, Width: side, ColumnMajor: true}
		n.notices = append(n.notices, message.New("in plots, the inputs are taken as %d×%[1]d pixels stored column by column", side).
			Advise("a plot's %v and %v override", message.ImageSize, message.ImageOrder))
	}
	return n, nil
}

func readNPZ(file []byte) (*network, error) {
	return fromVariables(npy.ReadArchive(bytes.NewReader(file), int64(len(file))))
}

func writeMAT(w io.Writer, n *network) error { return toVariables(w, n, matfile.Write) }

func writeNPZ(w io.Writer, n *network) error { return toVariables(w, n, npy.WriteArchive) }

func fromVariables[V ~variable](variables []V, err error) (*network, error) {
	if err != nil {
		return nil, err
	}
	n := &network{}
	var matrices []matrix
	var others []string
	weightName := numberedName
	if !slices.ContainsFunc(variables, func(v V) bool { return numberedName.MatchString(variable(v).Name) }) {
		weightName = loneName // beside numbered layers, a theta is left over from other work
	}
	for _, stored := range variables {
		switch v := variable(stored); {
		case isVast(v) && (v.Name == factsName || weightName.MatchString(v.Name)):
			return nil, fmt.Errorf("%.80q cannot be used as weights: it has more than the limit of %d", v.Name, model.MaxParams)
		case v.Name == factsName:
			if err := n.facts.decodeStored(textOf(v)); err != nil {
				return nil, err
			}
		case !weightName.MatchString(v.Name):
			others = append(others, matrix{name: v.Name, shape: v.Shape}.String())
		case v.Array == nil:
			return nil, fmt.Errorf("%.80q cannot be used as weights: %s", v.Name, cmp.Or(v.Unusable, "it is text; save numbers"))
		default:
			matrices = append(matrices, matrix{v.Name, v.Array.Shape(), v.Array.Float64s()})
		}
	}
	if len(matrices) == 0 {
		return nil, fmt.Errorf("the file holds %s, but no weights by a known name; save them as %s", cmp.Or(message.List(others), "nothing"), schemes)
	}
	if len(others) > 0 {
		n.notice("not read, as their names are not those of weights: %s", message.List(others))
	}
	return n, n.readNumbered(matrices)
}

// isVast reports whether a matrix has too many cells to be made dense, as a small sparse one may.
func isVast(v variable) bool {
	return v.Array != nil && len(v.Shape) == 2 && float64(v.Shape[0])*float64(v.Shape[1]) > model.MaxParams
}

// textOf reads a string, or the vector of UTF-8 bytes that stands for one.
func textOf(v variable) (text []byte) {
	if v.Array == nil {
		return []byte(strings.Join(v.Text, ""))
	}
	for _, code := range v.Array.Float64s() {
		text = append(text, byte(code))
	}
	return text
}

func toVariables[V ~variable](w io.Writer, n *network, write func(io.Writer, []V) error) error {
	text, err := json.Marshal(n.facts)
	if err != nil {
		return err
	}
	var variables []V
	for _, m := range n.numbered() {
		array, err := data.NewArray(m.values, m.shape...)
		if err != nil {
			return err
		}
		variables = append(variables, V{Name: m.name, Array: array})
	}
	description, err := data.NewArray(text, len(text))
	if err != nil {
		return err
	}
	return write(w, append(variables, V{Name: factsName, Array: description}))
}
