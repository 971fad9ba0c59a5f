package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// These date from ONNX 1.8, of 2020.
const (
	irVersion = 7
	opset     = 13
	mlOpset   = 2
)

// A graph is a file being built. Its values go by their names.
type graph struct {
	wire.Model
	matrix bool      // whether the columns come as one input
	number wire.Type // of the numbers that go in, and of a regression's answers
	work   wire.Type // in which they are encoded
	taken  map[string]bool
	tables map[string]encode.Table
	notes  []string
}

func newGraph(parts *model.Model) *graph {
	g := &graph{
		Model:  wire.Model{IRVersion: irVersion, Producer: "mlp", Opsets: map[string]int{"": opset}},
		matrix: !parts.Inputs.Named && parts.Inputs.IsNumeric(),
		number: wire.Double, work: wire.Double, taken: map[string]bool{}, tables: maps.Collect(parts.Inputs.Tables()),
	}
	// A number that lies n spreads from zero is rounded by n·6e-8 spreads in float32.
	var column, target float64
	for _, c := range parts.Inputs.Columns {
		column = max(column, math.Abs(c.Center*c.Factor))
		for k := range c.RampMeans { // a ramp rises by ½, so its spread is twice its length
			column = max(column, math.Abs(c.Knots[k])/(c.Knots[k+1]-c.Knots[k])/2)
		}
	}
	for j, mean := range parts.Target.Mean {
		target = max(target, math.Abs(mean/parts.Target.Scale[j]))
	}
	if g.matrix && column <= 100 && target <= 32 {
		g.number = wire.Float
		if _, _, err := parts.Inputs.Affine(); err == nil && column <= 4 {
			g.work = wire.Float // for the runtimes that have no float64
		}
	}
	return g
}

// name returns a name that no value has yet. Columns are named first, so they keep theirs.
func (g *graph) name(wish string) string {
	for g.taken[wish] {
		wish += "_"
	}
	g.taken[wish] = true
	return wish
}

func (g *graph) input(name string, t wire.Type, width int) {
	g.Inputs = append(g.Inputs, wire.Port{Name: g.name(name), Type: t, Shape: []int{wire.Free, width}})
}

func (g *graph) output(name, value string, t wire.Type, rowShape ...int) {
	name = g.name(name)
	g.Nodes = append(g.Nodes, &wire.Node{Name: name, Op: "Identity", Inputs: []string{value}, Outputs: []string{name}})
	g.Outputs = append(g.Outputs, wire.Port{Name: name, Type: t, Shape: append([]int{wire.Free}, rowShape...)})
}

// op adds a node, and returns its output.
func (g *graph) op(op string, inputs ...string) string {
	name := g.name(op + "_" + strconv.Itoa(len(g.Nodes)))
	g.Nodes = append(g.Nodes, &wire.Node{Name: name, Op: op, Inputs: inputs, Outputs: []string{name}})
	return name
}

// with sets an attribute of the newest node, whose output it passes on.
func (g *graph) with(output, name string, value any) string {
	n := g.Nodes[len(g.Nodes)-1]
	n.Attributes = append(n.Attributes, wire.Attribute{Name: name, Value: value})
	return output
}

// inDomain says whose operator the newest node is.
func (g *graph) inDomain(domain string, version int) {
	g.Nodes[len(g.Nodes)-1].Domain, g.Opsets[domain] = domain, version
}

// table adds one of the encoding's tables, under the name by which restore finds it.
func (g *graph) table(name string) string {
	table := g.tables[name]
	t := wire.Numbers(wire.Float, *table.Values, table.Shape[:]...)
	t.Name = name
	return g.constant(t)
}

// softClip returns z/√(1 + softness·z²).
func (g *graph) softClip(z, softness string, t wire.Type) string {
	return g.op("Div", z, g.op("Sqrt", g.op("Add", g.op("Mul", g.op("Mul", z, softness), z), g.scalar(t, 1))))
}

func (g *graph) constant(t *wire.Tensor) string {
	if t.Name == "" {
		t.Name = "constant_" + strconv.Itoa(len(g.Initializers))
	}
	t.Name, g.Initializers = g.name(t.Name), append(g.Initializers, t)
	return t.Name
}

func (g *graph) scalar(t wire.Type, value float64) string {
	return g.constant(wire.Numbers(t, []float64{value}))
}

func (g *graph) vector(t wire.Type, values []float64) string {
	return g.constant(wire.Numbers(t, values, len(values)))
}

func (g *graph) indexes(values []int) string {
	return g.constant(wire.Numbers(wire.Int64, values, len(values)))
}

// byColumn applies an operator with a constant for each column, unless all are neutral.
func (g *graph) byColumn(op, x string, t wire.Type, values []float64, neutral float64) string {
	if !slices.ContainsFunc(values, func(v float64) bool { return v != neutral }) {
		return x
	}
	return g.op(op, x, g.vector(t, values))
}

func (g *graph) cast(x string, from, to wire.Type) string {
	if from == to {
		return x
	}
	return g.with(g.op("Cast", x), "to", int64(to))
}

// pick returns some columns of a matrix.
func (g *graph) pick(x string, columns []int) string {
	return g.with(g.op("Gather", x, g.indexes(columns)), "axis", int64(1))
}

// join lays matrices side by side.
func (g *graph) join(matrices ...string) string {
	if len(matrices) == 1 {
		return matrices[0]
	}
	return g.with(g.op("Concat", matrices...), "axis", int64(1))
}

func (g *graph) notices() []string {
	return append([]string{fmt.Sprintf("the graph takes %s, and gives %s", spell(g.Inputs), spell(g.Outputs))}, g.notes...)
}

func spell(ports []wire.Port) string {
	const most = 8
	var items []string
	for _, p := range ports[:min(most, len(ports))] {
		shape := "rows"
		for _, n := range p.Shape[1:] {
			shape += "×" + strconv.Itoa(n)
		}
		items = append(items, fmt.Sprintf("%.80q (%v, %s)", p.Name, p.Type, shape))
	}
	if len(ports) > most {
		items = append(items, fmt.Sprintf("%d more", len(ports)-most))
	}
	return strings.Join(items, ", ")
}
