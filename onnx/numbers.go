package onnx

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// A number is a column of numbers or dates, its place among all columns, and that of its first encoded input.
type number struct {
	*encode.Column
	index, start int
}

// numbers applies the formulas of encode.Column to all the columns of raw at once.
func (g *graph) numbers(raw string, columns []number) []block {
	missing := g.missing(raw, columns)
	var fills []float64
	for _, c := range columns {
		fills = append(fills, c.Fill)
	}
	x := g.op("Where", missing, g.vector(g.work, fills), g.cast(raw, g.number, g.work))
	within := g.within(x, columns)
	blocks := []block{
		g.later(g.scaled(within, columns), x, columns), g.later(g.ramps(within, columns), x, columns),
		g.trends(x, within, columns), g.waves(x, missing, columns), g.marks(missing, columns),
	}
	for i, c := range columns {
		if width := c.Embedding.Width(); width > 0 {
			row := g.op("Where", g.pick(missing, []int{i}), g.scalar(wire.Int64, 0), g.keyRow(g.pick(x, []int{i}), c))
			blocks = append(blocks, block{g.embed(c.index, row), span(c.start+c.Width()-width, c.start+c.Width())})
		}
	}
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
	var sources []int
	var centers, factors, softness []float64
	for i, c := range columns {
		if c.Nominal {
			continue
		}
		b.places, sources = append(b.places, c.start), append(sources, i)
		centers, factors = append(centers, c.Center), append(factors, c.Factor)
		if softness = append(softness, 0); c.Clip {
			softness[len(softness)-1] = 1.0 / 9
		}
	}
	if sources == nil {
		return b
	} else if len(sources) < len(columns) {
		x = g.pick(x, sources)
	}
	z := g.byColumn("Mul", g.byColumn("Sub", x, g.work, centers, 0), g.work, factors, 1)
	if slices.Max(softness) > 0 {
		z = g.softClip(z, g.vector(g.work, softness), g.work)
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
		first := c.start + c.Width() - c.Embedding.Width() - 2*len(c.Periods)
		if c.MarkMissing {
			first--
		}
		for k := range 2 * len(c.Periods) {
			period := c.Periods[k/2]
			b.places, sources = append(b.places, first+k), append(sources, i)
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
			b.places, sources = append(b.places, c.start+c.Width()-c.Embedding.Width()-1), append(sources, i)
		}
	}
	if sources != nil {
		b.value = g.cast(g.pick(missing, sources), wire.Bool, wire.Float)
	}
	return b
}

// keyRow returns 1 plus the place of x among a column's keys, or 0, by binary search.
func (g *graph) keyRow(x string, c number) string {
	if !c.Nominal {
		x = g.cast(g.cast(x, g.work, wire.Float), wire.Float, g.work)
	}
	size := 1 << bits.Len(uint(len(c.Embedding.Keys)))
	padding := slices.Repeat([]float64{math.NaN()}, size-1-len(c.Embedding.Keys))
	keys, row := g.vector(g.work, slices.Concat([]float64{math.NaN()}, c.Embedding.Keys, padding)), g.scalar(wire.Int64, 0)
	for step := size / 2; step > 0; step /= 2 {
		next := g.op("Add", row, g.scalar(wire.Int64, float64(step)))
		row = g.op("Where", g.op("LessOrEqual", g.op("Gather", keys, next), x), next, row)
	}
	return g.op("Where", g.op("Equal", g.op("Gather", keys, row), x), row, g.scalar(wire.Int64, 0))
}
