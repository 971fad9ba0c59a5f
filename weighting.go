package mlp

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
)

// classWeights returns a weight for each class, or nil.
func (p *problem) classWeights() ([]float64, error) {
	c, classes := &p.config, p.target.Classes
	if !c.BalanceClasses && len(c.ClassWeights) == 0 {
		return nil, nil
	}
	if p.target.Task != data.Classify {
		const problem = "needs one class a row, but the task is %s; weight the rows instead"
		return nil, cmp.Or(refuse(c.BalanceClasses, "BalanceClasses", problem, p.target.Task), refuse(true, "ClassWeights", problem, p.target.Task))
	}
	weights := slices.Repeat([]float64{1}, len(classes))
	if c.BalanceClasses {
		counts := make([]int, len(classes))
		for _, label := range p.parts[engine.Train].Labels {
			counts[label]++
		}
		if p.spread != nil {
			counts = p.spread.totals.Counts
		}
		for class, count := range counts {
			weights[class] = float64(p.trainRows()) / float64(len(classes)*max(count, 1))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.ClassWeights)) {
		class := slices.Index(classes, name)
		if err := cmp.Or(refuse(class < 0, "ClassWeights", "names %q, but the classes are %q", name, classes), amount("ClassWeights", c.ClassWeights[name])); err != nil {
			return nil, err
		}
		weights[class] *= c.ClassWeights[name]
	}
	return weights, nil
}

// weigh gives rows their weights. For a mean loss they are scaled to average 1,
// which makes it the weighted mean.
func (p *problem) weigh(rows *engine.Rows, set *data.Set, classWeights []float64) error {
	weights, total := slices.Clone(set.Weights()), 0.0
	if weights == nil && classWeights == nil {
		return nil
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, set.Rows())
	}
	for i := range weights {
		if classWeights != nil {
			weights[i] *= classWeights[rows.Labels[i]]
		}
		total += weights[i]
	}
	if total == 0 {
		return errors.New("every training or validation row has weight 0; give some a positive weight")
	}
	factor := p.weightFactor(len(weights), total)
	rows.Weights = make([]float32, len(weights))
	for i, w := range weights {
		rows.Weights[i] = float32(w * factor)
	}
	return nil
}

// weightFactor scales the weights of so many rows, which have the given total.
func (p *problem) weightFactor(rows int, total float64) float64 {
	if p.config.SumLoss {
		return 1
	}
	return float64(rows) / total
}
