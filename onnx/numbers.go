package onnx

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// A number is a column of numbers or dates, and the place of its first encoded input.
type number struct {
	*encode.Column
	start int
}

// numbers applies the formulas of encode.Column to all the columns of raw at once.
func (g *graph) numbers(raw string, columns []number) []block {
	missing := g.missing(raw, columns)
	var fills []float64
	for _, c := range columns {
		fills = append(fills, c.Fill)
	}
	x := g.op("Where", missing, g.vector(g.work, fills), g.cast(raw, g.number, g.work))
	blocks := []block{g.scaled(x, columns), g.ramps(x, columns), g.waves(x, missing, columns), g.marks(missing, columns)}
	return slices.DeleteFunc(blocks, func(b block) bool { return b.places == nil })
}

// missing is true for NaN, and for the numbers that stood for a missing one in training.
func (g *graph) missing(raw string, columns []number) string {
	missing := g.op("IsNaN", raw)
	var rounds [][]float64 // each has at most one such number for a column
	for i, c := range columns {
		for round, value := range standIns(c.Format) {
			if round == len(rounds) {
				rounds = append(rounds, slices.Repeat([]float64{math.NaN()}, len(columns)))
			}
			rounds[round][i] = value
		}
	}
	for _, values := range rounds {
		missing = g.op("Or", missing, g.op("Equal", raw, g.vector(g.number, values)))
	}
	return missing
}

// standIns returns the values of those marks for a missing cell, such as -999, that have one.
func standIns(format tabular.Format) (values []float64) {
	marks := format.Missing
	format.Missing = nil
	for _, mark := range marks {
		table, err := textTable([]string{mark})
		if err != nil {
			continue
		}
		if read, err := tabular.Of(table).Reader(0, format); err == nil {
			values = append(values, 0)
			read(values[len(values)-1:], 0)
		}
	}
	return slices.DeleteFunc(values, math.IsNaN)
}

func (g *graph) scaled(x string, columns []number) (b block) {
	var centers, factors, softness []float64
	for _, c := range columns {
		b.places, centers, factors = append(b.places, c.start), append(centers, c.Center), append(factors, c.Factor)
		if softness = append(softness, 0); c.Clip {
			softness[len(softness)-1] = 1.0 / 9
		}
	}
	z := g.byColumn("Mul", g.byColumn("Sub", x, g.work, centers, 0), g.work, factors, 1)
	if slices.Max(softness) > 0 {
		square := g.op("Mul", g.op("Mul", z, g.vector(g.work, softness)), z)
		z = g.op("Div", z, g.op("Sqrt", g.op("Add", square, g.scalar(g.work, 1))))
	}
	b.value = g.cast(z, g.work, wire.Float)
	return b
}

func (g *graph) ramps(x string, columns []number) (b block) {
	var sources []int
	var feet, lengths, means []float64
	for i, c := range columns {
		for k, mean := range c.RampMeans {
			b.places, sources = append(b.places, c.start+1+k), append(sources, i)
			feet, lengths, means = append(feet, c.Knots[k]), append(lengths, c.Knots[k+1]-c.Knots[k]), append(means, mean)
		}
	}
	if sources == nil {
		return b
	}
	y := g.op("Div", g.op("Sub", g.pick(x, sources), g.vector(g.work, feet)), g.vector(g.work, lengths))
	y = g.op("Sub", g.op("Clip", y, g.scalar(g.work, 0), g.scalar(g.work, 1)), g.vector(g.work, means))
	b.value = g.cast(g.op("Mul", y, g.scalar(g.work, 0.5)), g.work, wire.Float)
	return b
}

// waves takes a cosine as a shifted sine, since runtimes often lack Cos for float64.
func (g *graph) waves(x, missing string, columns []number) (b block) {
	var sources []int
	var periods, speeds, phases []float64
	for i, c := range columns {
		for k := range 2 * len(c.Periods) {
			period := c.Periods[k/2]
			b.places, sources = append(b.places, c.start+1+len(c.RampMeans)+k), append(sources, i)
			periods, speeds, phases = append(periods, period), append(speeds, 2*math.Pi/period), append(phases, float64(k%2)*math.Pi/2)
		}
	}
	if sources == nil {
		return b
	}
	rest := g.with(g.op("Mod", g.pick(x, sources), g.vector(g.work, periods)), "fmod", int64(1))
	y := g.op("Sin", g.op("Add", g.op("Mul", rest, g.vector(g.work, speeds)), g.vector(g.work, phases)))
	b.value = g.cast(g.op("Where", g.pick(missing, sources), g.scalar(g.work, 0), y), g.work, wire.Float)
	return b
}

func (g *graph) marks(missing string, columns []number) (b block) {
	var sources []int
	for i, c := range columns {
		if c.MarkMissing {
			b.places, sources = append(b.places, c.start+c.Width()-1), append(sources, i)
		}
	}
	if sources != nil {
		b.value = g.cast(g.pick(missing, sources), wire.Bool, wire.Float)
	}
	return b
}
