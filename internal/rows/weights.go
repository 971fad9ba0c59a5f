package rows

import (
	"errors"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
)

// Weighting says how much each class counts. A set's own row weights multiply that.
type Weighting struct {
	Balance bool      // every class counts the same
	ByClass []float64 // further factors, or nil
	Summed  bool      // the loss is a sum, so the weights are not scaled to average 1
}

// totals count rows by class. Tasks without classes have one entry.
type totals struct {
	Counts  []int
	Weights []float64
}

// totalsOf counts n rows, whose labels and weights may be nil.
func totalsOf(labels []int32, weights []float64, n, classes int) totals {
	t := totals{make([]int, classes), make([]float64, classes)}
	for row := range n {
		weight := 1.0
		if weights != nil {
			weight = weights[row]
		}
		t.Counts[classOf(labels, row)]++
		t.Weights[classOf(labels, row)] += weight
	}
	return t
}

func (t *totals) add(other totals) {
	for class := range other.Counts {
		t.Counts[class] += other.Counts[class]
		t.Weights[class] += other.Weights[class]
	}
}

func (t totals) rows() (n int) {
	for _, count := range t.Counts {
		n += count
	}
	return n
}

func classOf(labels []int32, row int) int32 {
	if labels == nil {
		return 0
	}
	return labels[row]
}

// classes returns the number of entries in totals.
func (d *Data) classes() int {
	if d.Target.Task == data.Classify {
		return d.Target.Width()
	}
	return 1
}

// classWeights are a Weighting, settled on the training rows.
type classWeights struct {
	Weighting
	weights []float64
}

func (w Weighting) settle(train totals) classWeights {
	weights, rows := slices.Repeat([]float64{1}, len(train.Counts)), train.rows()
	for class, count := range train.Counts {
		if w.Balance {
			weights[class] = float64(rows) / float64(len(weights)*max(count, 1))
		}
		if w.ByClass != nil {
			weights[class] *= w.ByClass[class]
		}
	}
	return classWeights{w, weights}
}

// factors returns, by class, what the row weights of the counted rows are multiplied by.
// For a mean loss they then average 1, which makes it the weighted mean. It returns nil
// if every row counts the same.
func (c classWeights) factors(t totals, hasRowWeights bool) ([]float64, error) {
	if !hasRowWeights && !c.Balance && c.ByClass == nil {
		return nil, nil
	}
	total := 0.0
	for class, weight := range t.Weights {
		total += weight * c.weights[class]
	}
	if total == 0 {
		return nil, errors.New("every training or validation row has weight 0; give some a positive weight")
	}
	factors := slices.Clone(c.weights)
	if !c.Summed {
		scale := float64(t.rows()) / total
		for class := range factors {
			factors[class] *= scale
		}
	}
	return factors, nil
}

// weighted returns n rows' own weights, which may be nil, times the factors of their classes.
func weighted[T float32 | float64](own []T, labels []int32, n int, factors []float64) []float32 {
	if factors == nil {
		return nil
	}
	weights := make([]float32, n)
	for row := range weights {
		weight := T(factors[classOf(labels, row)])
		if own != nil {
			weight *= own[row]
		}
		weights[row] = float32(weight)
	}
	return weights
}

func (d *Data) tilts() bool { return d.options.Tilt && d.Target.Log != nil }

// tilted returns rows' own weights, which may be nil, times those that a log target gives them.
func (d *Data) tilted(own []float64, targets []float32) []float64 {
	if !d.tilts() {
		return own
	}
	weights := make([]float64, len(targets))
	for row, target := range targets {
		if weights[row] = d.Target.Log.Tilt(target); own != nil {
			weights[row] *= own[row]
		}
	}
	return weights
}

// weigh gives a set's encoded rows their weights.
func (d *Data) weigh(rows *engine.Rows, set *data.Set) error {
	own := d.tilted(set.Weights(), rows.Targets)
	factors, err := d.weights.factors(totalsOf(rows.Labels, own, set.Rows(), d.classes()), own != nil)
	rows.Weights = weighted(own, rows.Labels, set.Rows(), factors)
	return err
}
