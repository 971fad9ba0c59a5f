// Package study asks questions that take many fits or many predictions: how well a
// recipe does on rows it has not seen ([CrossValidate]), which settings do better
// ([Tune]), and which columns a model relies on ([Importance]).
package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A Summary is the mean of some figures, and their sample standard deviation,
// which is 0 for a single figure.
type Summary struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

func summarise(figures []float64) (s Summary) {
	for _, v := range figures {
		s.Mean += v
	}
	s.Mean /= float64(len(figures))
	for _, v := range figures {
		s.Deviation += (v - s.Mean) * (v - s.Mean)
	}
	s.Deviation = math.Sqrt(s.Deviation / float64(max(1, len(figures)-1)))
	return s
}

// A Fold is one split, and how the model trained on one side did on the other.
type Fold struct {
	data.Split
	Evaluation *mlp.Evaluation // of the Test rows, in their order
}

// A CrossValidation is what [CrossValidate] found.
type CrossValidation struct {
	Folds []Fold
	// Score, Baseline and Loss sum up those fields of the folds' evaluations.
	Score, Baseline, Loss Summary
}

// Summary sums up any other figure of the folds' evaluations.
func (cv *CrossValidation) Summary(figure func(*mlp.Evaluation) float64) Summary {
	figures := make([]float64, len(cv.Folds))
	for i, fold := range cv.Folds {
		figures[i] = figure(fold.Evaluation)
	}
	return summarise(figures)
}

// Verdict judges the folds together: each figure is their mean, and luck counts for less.
func (cv *CrossValidation) Verdict() mlp.Verdict {
	var pooled mlp.Verdict
	var orders []*mlp.Order
	folds, imbalanced := float64(len(cv.Folds)), 0
	for _, fold := range cv.Folds {
		v := fold.Evaluation.Verdict()
		pooled.Metric = v.Metric
		pooled.Score, pooled.Baseline, pooled.Below = pooled.Score+v.Score/folds, pooled.Baseline+v.Baseline/folds, pooled.Below+v.Below/folds
		if v.Order != nil {
			orders = append(orders, v.Order)
		}
		if v.Imbalanced {
			imbalanced++
		}
	}
	if pooled.Imbalanced = imbalanced > 0 && 2*imbalanced >= len(orders); len(orders) == 0 {
		return pooled
	}
	mean, n := mlp.Order{Class: orders[0].Class}, float64(len(orders))
	for _, o := range orders {
		mean.ROCAUC, mean.AveragePrecision = mean.ROCAUC+o.ROCAUC/n, mean.AveragePrecision+o.AveragePrecision/n
		mean.Prevalence += o.Prevalence / n
		mean.LuckyROCAUC = math.Hypot(mean.LuckyROCAUC, (o.LuckyROCAUC-0.5)/n) // variances add
	}
	mean.LuckyROCAUC += 0.5
	pooled.Order = &mean
	return pooled
}

// CrossValidate trains a model on each split's Train rows and measures it on the
// Test rows. [data.Set.Folds], [data.Set.GroupFolds] and [data.Set.TimeFolds] make
// splits.
//
// The recipe, such as [mlp.Auto], is called once for each split, in order, and sees
// only the training rows. So does the encoding: no scale, quantile or list of
// categories is learned from a row that tests it.
func CrossValidate(ctx context.Context, set *data.Set, splits []data.Split, recipe func(train *data.Set) mlp.Config) (*CrossValidation, error) {
	return crossValidate(ctx, set, splits, recipe, (*mlp.Model).Evaluate)
}

// CrossScore is [CrossValidate] with [mlp.Model.Score] in place of [mlp.Model.Evaluate],
// so that its memory does not grow with rows × classes.
func CrossScore(ctx context.Context, set *data.Set, splits []data.Split, recipe func(train *data.Set) mlp.Config) (*CrossValidation, error) {
	return crossValidate(ctx, set, splits, recipe, (*mlp.Model).Score)
}

func crossValidate(
	ctx context.Context, set *data.Set, splits []data.Split,
	recipe func(*data.Set) mlp.Config, measure func(*mlp.Model, *data.Set) (*mlp.Evaluation, error),
) (*CrossValidation, error) {
	if set == nil || len(splits) == 0 || recipe == nil {
		return nil, errors.New("cross-validation needs a set, at least one split and a recipe")
	}
	for i, split := range splits {
		if err := checkSplit(split, set.Rows()); err != nil {
			return nil, fmt.Errorf("fold %d: %w", i+1, err)
		}
	}
	cv := &CrossValidation{}
	for i, split := range splits {
		train, fold := set.Subset(split.Train), Fold{Split: split}
		model, err := mlp.Fit(ctx, train, recipe(train))
		if err == nil {
			fold.Evaluation, err = measure(model, set.Subset(split.Test))
		}
		if err != nil {
			return nil, fmt.Errorf("fold %d: %w", i+1, err)
		}
		cv.Folds = append(cv.Folds, fold)
	}
	cv.Score = cv.Summary(func(e *mlp.Evaluation) float64 { return e.Score })
	cv.Baseline = cv.Summary(func(e *mlp.Evaluation) float64 { return e.Baseline })
	cv.Loss = cv.Summary(func(e *mlp.Evaluation) float64 { return e.Loss })
	return cv, nil
}

func checkSplit(split data.Split, rows int) error {
	if len(split.Train) == 0 || len(split.Test) == 0 {
		return errors.New("it needs rows both to train and to test on")
	}
	for _, row := range slices.Concat(split.Train, split.Test) {
		if row < 0 || row >= rows {
			return fmt.Errorf("it names row %d, but the set's rows are 0 to %d", row, rows-1)
		}
	}
	trained := make([]bool, rows)
	for _, row := range split.Train {
		trained[row] = true
	}
	if i := slices.IndexFunc(split.Test, func(row int) bool { return trained[row] }); i >= 0 {
		return fmt.Errorf("row %d is both trained and tested on, which would flatter the score; keep it on one side", split.Test[i])
	}
	return nil
}
