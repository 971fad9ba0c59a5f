package onnx

import (
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// A block is a float32 matrix of encoded inputs, with each one's place in an encoded row.
type block struct {
	value  string
	places []int
}

// encode declares the graph's inputs, and returns the rows that the network takes.
func (g *graph) encode(in *encode.Inputs) (string, error) {
	if err := g.declare(in); err != nil {
		return "", err
	}
	var blocks []block
	var numbers []number
	var names []string
	for i := range in.Columns {
		c := &in.Columns[i]
		from, to := in.Span(i)
		if c.Format.Kind != data.KindCategory {
			numbers, names = append(numbers, number{c, from}), append(names, c.Name)
			continue
		}
		oneHot, err := g.oneHot(c)
		if err != nil {
			return "", fmt.Errorf("the categories of column %.80q: %w", c.Name, err)
		}
		blocks = append(blocks, block{oneHot, span(from, to)})
	}
	if g.matrix {
		names = []string{g.Inputs[0].Name}
	}
	if len(numbers) > 0 {
		blocks = append(blocks, g.numbers(g.join(names...), numbers)...)
	}
	_, width := in.Span(len(in.Columns) - 1)
	return g.addTerms(g.arrange(blocks, width), width, in.Terms()), nil
}

func (g *graph) declare(in *encode.Inputs) error {
	if g.matrix {
		g.input("input", g.number, len(in.Columns))
		return nil
	}
	var texts, dates bool
	for _, c := range in.Columns {
		switch {
		case c.Name == "":
			return fmt.Errorf("column %d has no name, which an ONNX input needs; name it and train again", c.Position+1)
		case c.Format.Kind == data.KindCategory:
			g.input(c.Name, wire.String, 1)
			texts = true
		default:
			g.input(c.Name, g.number, 1)
			dates = dates || c.Format.Kind == data.KindDate
		}
	}
	if texts {
		g.notes = append(g.notes, `give a missing category as "", and others trimmed and spelled as in training: ONNX cannot tidy text, so the graph knows only the common variants of case and spacing`)
	}
	if dates {
		g.notes = append(g.notes, "give a date as seconds since 1970 in UTC: ONNX cannot read one from text")
	}
	return nil
}

// arrange puts the blocks' columns in the order of an encoded row.
func (g *graph) arrange(blocks []block, width int) string {
	var values []string
	order, at := make([]int, width), 0
	for _, b := range blocks {
		values = append(values, b.value)
		for _, place := range b.places {
			order[place] = at
			at++
		}
	}
	rows := g.join(values...)
	if slices.IsSorted(order) {
		return rows
	}
	return g.pick(rows, order)
}

// addTerms appends the polynomial terms a degree at a time, since each multiplies earlier ones.
func (g *graph) addTerms(rows string, width int, terms []encode.Term) string {
	for len(terms) > 0 {
		var a, b []int
		for ; len(terms) > 0 && terms[0].A < width; terms = terms[1:] {
			a, b = append(a, terms[0].A), append(b, terms[0].B)
		}
		rows, width = g.join(rows, g.op("Mul", g.pick(rows, a), g.pick(rows, b))), width+len(a)
	}
	return rows
}

func span(from, to int) []int {
	all := make([]int, to-from)
	for i := range all {
		all[i] = from + i
	}
	return all
}
