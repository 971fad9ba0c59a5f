package onnx

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// within moves the values of the columns that have a trend into their training range.
func (g *graph) within(x string, columns []number) string {
	lows, highs := slices.Repeat([]float64{math.Inf(-1)}, len(columns)), slices.Repeat([]float64{math.Inf(1)}, len(columns))
	for i, c := range columns {
		if c.Trend != nil {
			lows[i], highs[i] = c.Min, c.Max
		}
	}
	return g.byColumn("Min", g.byColumn("Max", x, g.work, lows, math.Inf(-1)), g.work, highs, math.Inf(1))
}

// trends applies the formula of encode.Trend.
func (g *graph) trends(x, within string, columns []number) (b block) {
	var sources []int
	var factors, slopes []float64
	for i, c := range columns {
		if c.Trend != nil {
			b.places, sources = append(b.places, c.start+1+len(c.RampMeans)), append(sources, i)
			factors, slopes = append(factors, c.Trend.Factor), append(slopes, c.Trend.Slope)
		}
	}
	if sources == nil {
		return b
	}
	overshoot := g.op("Mul", g.pick(g.op("Sub", x, within), sources), g.vector(g.work, factors))
	overshoot = g.softClip(overshoot, g.scalar(g.work, 1.0/encode.TrendReach/encode.TrendReach), g.work)
	b.value = g.cast(g.op("Mul", overshoot, g.vector(g.work, slopes)), g.work, wire.Float)
	return b
}

// addTrend adds the trends among encoded rows to the network's output.
func (g *graph) addTrend(z, rows string, in *encode.Inputs) string {
	if len(in.TrendInputs()) == 0 {
		return z
	}
	return g.op("Add", z, g.op("ReduceSum", g.pick(rows, in.TrendInputs()), g.indexes([]int{1})))
}

// later replaces a block's inputs by their column's Later, where x is beyond its last date.
func (g *graph) later(b block, x string, columns []number) block {
	sources, standIns := make([]int, len(b.places)), make([]float64, len(b.places))
	limits := slices.Repeat([]float64{math.Inf(1)}, len(b.places))
	for i, c := range columns {
		for k, input := range c.Later {
			if at, found := slices.BinarySearch(b.places, c.start+k); found {
				sources[at], limits[at], standIns[at] = i, c.Max, float64(input)
			}
		}
	}
	if slices.ContainsFunc(limits, func(limit float64) bool { return !math.IsInf(limit, 1) }) {
		isLater := g.op("Greater", g.pick(x, sources), g.vector(g.work, limits))
		b.value = g.op("Where", isLater, g.vector(wire.Float, standIns), b.value)
	}
	return b
}
