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
			numbers, names = append(numbers, number{c, i, from}), append(names, c.Name)
			continue
		}
		inputs, err := g.category(c, i)
		if err != nil {
			return "", fmt.Errorf("the categories of column %.80q: %w", c.Name, err)
		}
		blocks = append(blocks, block{inputs, span(from, to)})
	}
	if g.matrix {
		names = []string{g.Inputs[0].Name}
	}
	if len(numbers) > 0 {
		blocks = append(blocks, g.numbers(g.join(names...), numbers)...)
	}
	_, width := in.Span(len(in.Columns) - 1)
	rows := g.addTerms(g.arrange(blocks, width), width, in.Terms())
	if in.Contrasts != nil {
		rows = g.join(rows, g.contrasts(rows, in))
	}
	return rows, nil
}

// contrasts applies the formula of encode.Contrasts.
func (g *graph) contrasts(rows string, in *encode.Inputs) string {
	c, n := in.Contrasts, in.Contrasts.Width()
	var places []int
	var scores []float32 // places×n
	weights := make([]float32, n*n)
	for i, column := range c.Columns {
		from, _ := in.Span(column)
		places = append(places, span(from, from+len(c.Scores[i]))...)
		for _, weight := range c.Scores[i] {
			scores = append(scores, make([]float32, n)...)
			scores[len(scores)-n+i] = weight
		}
		for j, weight := range c.Weights[i] {
			weights[j*n+i] = weight
		}
	}
	z := g.op("MatMul", g.pick(rows, places), g.constant(wire.Numbers(wire.Float, scores, len(places), n)))
	z = g.op("Sub", z, g.constant(wire.Numbers(wire.Float, c.Means, n)))
	z = g.op("MatMul", z, g.constant(wire.Numbers(wire.Float, weights, n, n)))
	return g.op("Mul", g.softClip(z, g.scalar(wire.Float, 1.0/9), wire.Float), g.scalar(wire.Float, encode.ContrastScale))
}

func (g *graph) declare(in *encode.Inputs) error {
	if g.matrix {
		g.input("input", g.number, len(in.Columns))
		return nil
	}
	var texts, words, dates bool
	for _, c := range in.Columns {
		switch {
		case c.Name == "":
			return fmt.Errorf("column %d has no name, which an ONNX input needs; name it and train again", c.Position+1)
		case c.Format.Kind == data.KindCategory:
			g.input(c.Name, wire.String, 1)
			texts, words = texts || len(c.Categories) > 0, words || c.Text != nil
		default:
			g.input(c.Name, g.number, 1)
			dates = dates || c.Format.Kind == data.KindDate
		}
	}
	if texts {
		g.notes = append(g.notes, `give a missing category as "", and others trimmed and spelled as in training: ONNX cannot tidy text, so the graph knows only the common variants of case and spacing`)
	}
	if words {
		g.notes = append(g.notes, "the graph splits text into words with an operator that only ONNX Runtime has; for another runtime, train with those columns dropped")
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
